"""The search for each graded upload's faulty lines, on workers that grading has no use for."""

from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from django.core.cache.backends.locmem import LocMemCache
from django.db import transaction

from bayesgrade.core import limits
from bayesgrade.core.findings import Finding, with_findings
from bayesgrade.core.report import Report
from bayesgrade.jobs.lines.classmates import right_functions
from bayesgrade.jobs.retries import findings_of
from bayesgrade.jobs.runner import SearchJob
from bayesgrade.jobs.workers import Workers
from bayesgrade.marks.similarity.writing import graded_code
from bayesgrade.marks.work import Scores
from bayesgrade.service import changes, courses, failures
from bayesgrade.service.intake import work_available
from bayesgrade.service.models import (
    Assignment,
    Attempt,
    Findings,
    Offering,
    Upload,
    current,
    within,
)
from bayesgrade.service.models.attempts import FINDINGS
from bayesgrade.service.people import id_for
from bayesgrade.submission.reading import read_upload

MOST_CLASSMATES, MOST_READ_AT_ONCE = 150, 20

_code = LocMemCache(__name__, {"TIMEOUT": None, "OPTIONS": {"MAX_ENTRIES": 10 * MOST_CLASSMATES}})
"""By attempt. Unlike `lru_cache`, it can say whether it has one without reading it."""


@dataclass
class _Running:
    attempt: Attempt
    key: str
    is_stopped: bool = False


class Searches:
    def __init__(self, workers: Workers) -> None:
        self._workers, self._running = workers, dict[Future[Any], _Running]()
        self._failures: dict[int, int] = {}
        """By attempt, how often its search has failed since the service started."""

    def step(self, free: int, *, is_busy: bool) -> None:
        """`free` is the number of workers that are not grading."""
        for future in [future for future in self._running if future.done()]:
            self._finish(self._running.pop(future), future)
        for job in [*self._running.values()][max(free, 0) :]:
            if not job.is_stopped:
                job.is_stopped = True
                self._workers.stop(job.key)
        # Workers share cores, so even with idle ones a search could slow the next upload down.
        room = min(free, max(self._workers.capacity() // 4, 1)) - len(self._running)
        if room > 0 and not is_busy:
            taken = [job.attempt.pk for job in self._running.values()]
            taken += [pk for pk, count in self._failures.items() if count >= limits.SEARCH_TRIES]
            due = Attempt.everywhere.filter(needs_search=True, state=Attempt.DONE)
            for attempt in due.exclude(pk__in=taken).order_by("-pk")[:room]:
                with within(Offering.objects.get(pk=attempt.offering_id)):
                    self._start(attempt)

    def _start(self, attempt: Attempt) -> None:
        if not (
            (upload := Upload.objects.filter(pk=attempt.pk).first())
            and (report := attempt.report())
        ):
            return  # its student has just been erased
        if report.exercise not in current().course.exercises:  # until it comes back, at a restart
            self._failures[attempt.pk] = limits.SEARCH_TRIES
            return
        work, key = (attempt.name, bytes(upload.content)), uuid4().hex
        classmates = {report.exercise: _classmates(report)}
        setup = courses.setup_for(current().course_version)
        future = self._workers.submit(
            SearchJob(work, [report], classmates, id_for(attempt), key, setup)
        )
        self._running[future] = _Running(attempt, key)
        future.add_done_callback(lambda _: work_available.set())

    def _finish(self, job: _Running, future: Future[Any]) -> None:
        attempt = job.attempt
        if job.is_stopped and (future.cancelled() or future.exception()):
            return
        if (found := findings_of(future)) is None:
            self._failures[attempt.pk] = self._failures.get(attempt.pk, 0) + 1
        elif offering := Offering.open().filter(pk=attempt.offering_id).first():
            with within(offering):
                _store(attempt, found[attempt.exercise])


@transaction.atomic
def _store(attempt: Attempt, findings: list[Finding]) -> None:
    """Nothing is stored if the upload has been graded again meanwhile."""
    changes.locked_for(attempt)
    if report := attempt.report():
        fields = Attempt.fields_for(with_findings(report, findings))
        del fields["state"], fields["graded"]
        if Attempt.objects.filter(pk=attempt.pk, graded=attempt.graded).update(**fields):
            found = FINDINGS.dump_python(findings, mode="json")
            Findings.objects.update_or_create({"found": found}, attempt=attempt)
            failures.mark_as_its_group(attempt)


def with_earlier_findings(attempt: Attempt, earlier: Report, report: Report) -> Report:
    """A regrade keeps what was found, if the same code fails. Its mark then need not wait."""
    row = Findings.objects.filter(attempt=attempt).first()
    same = {(t.name, t.code_digest, t.status) for t in earlier.failures}
    if not (row and all((t.name, t.code_digest, t.status) in same for t in report.failures)):
        return report
    names = {task.name for task in report.failures}
    return with_findings(report, [found for found in row.value() if found.task in names])


def _classmates(report: Report) -> dict[str, list[str]]:
    """From recent uploads. Only a few are read afresh, since grading waits for this."""
    wanted, works, read = {task.name for task in report.failures}, [], 0
    assignment = Assignment.objects.get(name=report.exercise)
    recent = Attempt.objects.filter(assignment=assignment, status="graded").order_by("-pk")
    for pk, scores in recent.values_list("pk", "scores")[:MOST_CLASSMATES]:
        right = {name for name, own in Scores.from_json(scores or {}).tasks.items() if own.is_right}
        if right & wanted and (pk in _code or (read := read + 1) <= MOST_READ_AT_ONCE):
            works.append((right & wanted, _code_of(pk)))
    return right_functions(current().course.exercises[report.exercise], works)


def _code_of(attempt: int) -> str:
    if (code := _code.get(attempt)) is None:
        upload = Upload.objects.select_related("attempt").filter(pk=attempt).first()
        if not (upload and (report := upload.attempt.report())):
            return ""
        files = read_upload(upload.attempt.name, bytes(upload.content)).code
        _code.set(attempt, code := graded_code(current().course, report, files))
    return str(code)


def forget() -> None:
    _code.clear()
