"""Sending stored attempts to the workers, and storing what comes back."""

import logging
import math
import time
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cache
from uuid import uuid4

from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from bayesgrade.core import limits
from bayesgrade.core.report import Report
from bayesgrade.core.settings import Settings, derived, new_seed
from bayesgrade.course import Course
from bayesgrade.jobs.retries import grader_error, reports_of, should_retry
from bayesgrade.jobs.runner import Job
from bayesgrade.jobs.versions import is_outdated
from bayesgrade.jobs.workers import Workers
from bayesgrade.marks.work import Scores
from bayesgrade.service import changes, courses, running
from bayesgrade.service.intake import (
    admit_provisional,
    in_the_course,
    not_cancelled,
    regrade,
    work_available,
)
from bayesgrade.service.models import Attempt, ExerciseKey, Offering, Upload, current, within
from bayesgrade.service.people import id_for
from bayesgrade.service.searching import Searches, with_earlier_findings
from bayesgrade.service.turns import QueuedAttempt, Turns

RUSH_UPLOADS, RUSH_SECONDS = 12, 4
"""While work comes in this fast, the search for faulty lines leaves the cores to grading."""

log = logging.getLogger(__name__)


@dataclass
class Running:
    turn: QueuedAttempt
    offering: Offering
    attempt: Attempt
    settings: Settings
    key: str
    is_stopped: bool = False


class Dispatcher:
    def __init__(
        self, workers: Workers, seed: int | None, time_factor: float, slow_jobs: int | None = None
    ) -> None:
        self._workers, self._seed, self._time_factor = workers, seed, time_factor
        self._running: dict[Future[list[Report]], Running] = {}
        self._turns = Turns(slow_jobs)
        self._searches = Searches(workers)
        self._latest_starts = deque([-math.inf] * RUSH_UPLOADS, RUSH_UPLOADS)
        Attempt.everywhere.filter(state=Attempt.GRADING).update(state=Attempt.QUEUED)
        for offering in _classes_with(status__in=["grader_error", "unreadable"]):
            with within(offering):
                _try_again()

    def step(self) -> None:
        """Store what has finished, stop what is cancelled or in the way, and fill free workers."""
        capacity = self._workers.capacity()
        for future in [future for future in self._running if future.done()]:
            self._finish(self._running[future], future)
            del self._running[future]
        wanted = set(Attempt.everywhere.filter(state=Attempt.GRADING).values_list("pk", flat=True))
        for job in self._running.values():
            if job.turn.attempt not in wanted:
                self._stop(job)
        for offering in _classes_with(state=Attempt.QUEUED, is_provisional=True):
            with within(offering):
                admit_provisional()
        waiting = _waiting() if self._turns.can_change(capacity) else []
        while turn := self._turns.next(waiting, capacity):
            waiting.remove(turn)
            with within(Offering.objects.get(pk=turn.offering)):
                self._start(turn)
        is_clearing = any(job.is_stopped for job in self._running.values())
        if not is_clearing and (turn := self._turns.giving_way(waiting, capacity)):
            self._stop(next(job for job in self._running.values() if job.turn == turn))
        is_a_rush = time.monotonic() - self._latest_starts[0] < RUSH_SECONDS
        self._searches.step(capacity - len(self._running), is_busy=bool(waiting) or is_a_rush)
        running.progress.heartbeat = time.monotonic()

    def requeue_running(self) -> None:
        """An orderly stop, or the loss of a cluster, is no fault of the jobs that were running."""
        _put_back([job.turn.attempt for job in self._running.values()])

    def _stop(self, job: Running) -> None:
        if not job.is_stopped:
            job.is_stopped = True
            self._workers.stop(job.key)

    def _finish(self, job: Running, future: Future[list[Report]]) -> None:
        (report,) = reports_of(future, job.settings)
        offering = Offering.objects.get(pk=job.offering.pk)
        if job.is_stopped or offering.course_version != job.offering.course_version:
            _put_back([job.turn.attempt])
        elif should_retry([report], job.attempt.starts):
            Attempt.everywhere.filter(pk=job.attempt.pk, state=Attempt.GRADING).update(
                state=Attempt.QUEUED
            )
        else:
            with within(offering):
                self._store(job.attempt, report)
        self._turns.end(job.turn, timezone.now(), is_done=not job.is_stopped)

    def _start(self, turn: QueuedAttempt) -> None:
        uploads = Upload.objects.select_related("attempt__student__profile")
        if not (upload := uploads.filter(pk=turn.attempt).first()):
            return  # its student has just been erased
        attempt = upload.attempt
        settings = Settings(self._seed_for(attempt, upload), self._time_factor)
        # A start is counted before it is made, so a job that kills the whole service ends too.
        attempt.starts += 1
        claim = Attempt.objects.filter(pk=attempt.pk, state=Attempt.QUEUED)
        if not claim.update(state=Attempt.GRADING, starts=attempt.starts):
            return
        if attempt.starts > limits.TRIES:
            self._store(attempt, grader_error(settings, "the service kept stopping during it"))
            return
        work, key = (attempt.name, bytes(upload.content)), uuid4().hex
        setup = courses.setup_for(current().course_version)
        job = Job(work, settings, attempt.exercise, account=id_for(attempt), key=key, setup=setup)
        future = self._workers.submit(job)
        self._running[future] = Running(turn, current(), attempt, settings, key)
        self._turns.start(turn)
        self._latest_starts.append(time.monotonic())
        if not turn.is_regrade:
            running.progress.backlog = (timezone.now() - turn.received).total_seconds()
        future.add_done_callback(lambda _: work_available.set())

    def _seed_for(self, attempt: Attempt, upload: Upload) -> int:
        """Feedback shows expected values, so no two uploads may share their inputs."""
        if self._seed is not None:
            return derived(self._seed, upload.digest)
        earlier = attempt.report()
        return new_seed() if not earlier or earlier.seed is None else earlier.seed

    @transaction.atomic
    def _store(self, attempt: Attempt, report: Report) -> None:
        row = Attempt.objects.filter(pk=attempt.pk, state=Attempt.GRADING)
        report, earlier = replace(report, exercise=attempt.exercise), attempt.report()
        if not earlier:
            row.update(**Attempt.fields_for(report))
            return
        exercise = changes.locked_for(attempt).in_the_course()
        if not row.update(state=Attempt.DONE):
            return  # it has just been cancelled
        if (
            report.status == "grader_error"
            and earlier.was_graded
            and exercise.fits(Scores.of(earlier))
        ):
            log.error("The regrade of %s failed, so its mark stands. %s", attempt, *report.notes)
        else:
            changes.offer(attempt, with_earlier_findings(attempt, earlier, report))
        changes.adopt_if_harmless(exercise.name)


def _classes_with(**attempt: object) -> list[Offering]:
    """The open classes that have such an upload."""
    keys = Attempt.everywhere.filter(**attempt).order_by().values_list("assignment", flat=True)
    found = {ExerciseKey.read(key).offering for key in {*keys}}
    return [*Offering.open().filter(pk__in=found)] if found else []


def _try_again() -> None:
    # Retry the grader's errors, as the machine may be mended, unless a later upload exists.
    later = Attempt.everywhere.filter(
        student=OuterRef("student"), assignment=OuterRef("assignment"), pk__gt=OuterRef("pk")
    )
    failed = Attempt.objects.filter(status="grader_error", starts__lte=limits.TRIES)
    regrade(failed.exclude(Exists(later)))
    # Newer software may be able to read what older could not.
    unread = not_cancelled(in_the_course().filter(status="unreadable", regrade=None))
    for pk, name, scores in [*unread.values_list("pk", "assignment__name", "scores")]:
        if scores and is_outdated(current().course, name, scores["versions"]):
            regrade(Attempt.objects.filter(pk=pk))


def _waiting() -> list[QueuedAttempt]:
    queued = Attempt.everywhere.filter(state=Attempt.QUEUED, is_provisional=False)
    if not (rows := [*queued.values_list("pk", "student", "assignment", "received", "status")]):
        return []
    keys = {key for _, _, key, _, _ in rows}
    classes = Offering.open().filter(pk__in={ExerciseKey.read(key).offering for key in keys})
    known = {
        str(ExerciseKey(offering.pk, name)): (offering.pk, limit)
        for offering in classes
        for name, limit in _limits_in(offering.course).items()
    }
    return [
        QueuedAttempt(pk, who, *known[key], when, bool(status))
        for pk, who, key, when, status in rows
        if key in known
    ]


@cache
def _limits_in(course: Course) -> dict[str, float]:
    """By exercise, the most seconds that it allows one call."""
    return {
        name: max((task.seconds for task in exercise.tasks), default=0)
        for name, exercise in course.exercises.items()
    }


def _put_back(attempts: list[int]) -> None:
    rows = Attempt.everywhere.filter(pk__in=attempts, state=Attempt.GRADING)
    rows.update(state=Attempt.QUEUED, starts=F("starts") - 1)
