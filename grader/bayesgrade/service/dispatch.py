"""Sending stored attempts to the workers, and storing what comes back."""

import logging
from concurrent.futures import Future
from dataclasses import replace
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from bayesgrade import limits
from bayesgrade.engine.settings import Settings, derived, new_seed
from bayesgrade.feedback.wording import outcome, score
from bayesgrade.grading.jobs import Job
from bayesgrade.grading.retries import grader_error, reports_of, should_retry
from bayesgrade.grading.versions import versions
from bayesgrade.grading.workers import Workers
from bayesgrade.marks.scheme import schemes
from bayesgrade.marks.work import Scores
from bayesgrade.report import Report
from bayesgrade.service import running
from bayesgrade.service.intake import regrade, work_available
from bayesgrade.service.models import Assignment, Attempt, Change, Upload
from bayesgrade.service.records import course_policy

log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, workers: Workers, seed: int | None, time_factor: float) -> None:
        self._workers, self._seed, self._time_factor = workers, seed, time_factor
        self._running: dict[Future[list[Report]], tuple[Attempt, Settings]] = {}
        self._last_served: dict[int, datetime] = {}
        Attempt.objects.filter(state=Attempt.GRADING).update(state=Attempt.QUEUED)
        # The machine may have been mended. Where there is a later upload, it has taken the place.
        later = Attempt.objects.filter(
            student=OuterRef("student"), assignment=OuterRef("assignment"), pk__gt=OuterRef("pk")
        )
        failed = Attempt.objects.filter(status="grader_error", starts__lte=limits.TRIES)
        regrade(failed.exclude(Exists(later)))
        done = _in_the_course().filter(status__in=["graded", "unreadable"], state=Attempt.DONE)
        for pk in [
            attempt.pk for attempt in done.defer("report_json") if _has_no_mark_to_keep(attempt)
        ]:
            regrade(Attempt.objects.filter(pk=pk))

    def step(self) -> None:
        """Store what has finished, and fill every free worker."""
        capacity = self._workers.capacity()
        for future in [future for future in self._running if future.done()]:
            attempt, settings = self._running[future]
            (report,) = reports_of(future, settings)
            if should_retry([report], attempt.starts):
                Attempt.objects.filter(pk=attempt.pk).update(state=Attempt.QUEUED)
            else:
                self._store(attempt, report)
            del self._running[future]
            self._last_served[attempt.student_id] = timezone.now()
        while len(self._running) < capacity and (chosen := self._next()):
            self._start(chosen)

    def hand_back(self) -> None:
        """An orderly stop, or the loss of a cluster, is no fault of the jobs that were running."""
        running = Attempt.objects.filter(pk__in=[a.pk for a, _ in self._running.values()])
        running.filter(state=Attempt.GRADING).update(state=Attempt.QUEUED, starts=F("starts") - 1)

    def _next(self) -> Attempt | None:
        """Students take turns, with one job each at a time. Regrades wait for new work."""
        busy = [attempt.student_id for attempt, _ in self._running.values()]
        queued = _in_the_course().filter(state=Attempt.QUEUED).exclude(student__in=busy)
        rows = queued.filter(status="").values_list("pk", "student", "received")
        turns = [(max(t, self._last_served.get(student, t)), pk) for pk, student, t in rows]
        return (queued.filter(pk=min(turns)[1]) if turns else queued).first()

    def _start(self, attempt: Attempt) -> None:
        upload = Upload.objects.get(attempt=attempt)
        settings = Settings(self._seed_for(attempt, upload), self._time_factor)
        # A start is counted before it is made, so a job that kills the whole service ends too.
        attempt.starts += 1
        claim = Attempt.objects.filter(pk=attempt.pk, state=Attempt.QUEUED)
        if not claim.update(state=Attempt.GRADING, starts=attempt.starts):
            return
        if attempt.starts > limits.TRIES:
            self._store(attempt, grader_error(settings, "the service kept stopping during it"))
            return
        job = Job((attempt.name, bytes(upload.content)), settings, attempt.assignment_id)
        future = self._workers.submit(job)
        self._running[future] = attempt, settings
        future.add_done_callback(lambda _: work_available.set())

    def _seed_for(self, attempt: Attempt, upload: Upload) -> int:
        """Feedback shows expected values, so no two uploads may share their inputs."""
        if self._seed is not None:
            return derived(self._seed, upload.digest)
        earlier = attempt.report()
        return new_seed() if not earlier or earlier.seed is None else earlier.seed

    @transaction.atomic
    def _store(self, attempt: Attempt, report: Report) -> None:
        row, earlier = (
            Attempt.objects.filter(pk=attempt.pk, state=Attempt.GRADING),
            attempt.report(),
        )
        if report.status == "grader_error" and earlier and earlier.tasks and attempt.fits(earlier):
            log.error("The regrade of %s failed, so its mark stands. %s", attempt, *report.notes)
            row.update(state=Attempt.DONE)
            return
        report = replace(report, exercise=attempt.assignment_id)
        if (
            row.update(state=Attempt.DONE, graded=timezone.now(), **Attempt.fields_for(report))
            and earlier
        ):
            _note_change(attempt, earlier, report)


def _in_the_course() -> QuerySet[Attempt]:
    return Attempt.objects.filter(assignment__in=Assignment.objects.all())


def _has_no_mark_to_keep(attempt: Attempt) -> bool:
    if not attempt.scores:
        return False
    course, scores = running.course(), Scores.from_json(attempt.scores)
    if scores.tasks:
        return scores.tasks.keys() != {
            task.name for task in course.exercises[attempt.assignment_id].tasks
        }
    return scores.versions != versions(course, attempt.assignment_id)


def _note_change(attempt: Attempt, *reports: Report) -> None:
    before, after = ({task.name: outcome(task) for task in report.tasks} for report in reports)
    tasks = [
        f"{name}: {before.get(name, 'no such task')} → {after.get(name, 'no such task')}"
        for name in before | after
        if before.get(name) != after.get(name)
    ]
    if tasks:
        scheme = schemes(course_policy([attempt.assignment]))[attempt.assignment_id]
        old, new = (score(scheme.weighted(r) if attempt.fits(r) else r) for r in reports)
        listed = "; ".join(tasks) if before and after else ""
        Change.objects.create(attempt=attempt, before=old, after=new, tasks=listed)
