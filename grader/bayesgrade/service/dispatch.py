"""Sending stored attempts to the workers, and storing what comes back."""

import logging
from concurrent.futures import Future
from dataclasses import replace
from datetime import datetime

from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from bayesgrade.classroom.jobs import Job, reports_of
from bayesgrade.classroom.workers import Workers
from bayesgrade.grading import grader_error
from bayesgrade.report import Report
from bayesgrade.service.intake import news, regrade
from bayesgrade.service.models import Attempt, Upload
from bayesgrade.settings import Settings, derived, new_seed

log = logging.getLogger(__name__)

STARTS = 5
"""A start is counted before it is made, so a job that kills the whole service ends too."""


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
        failed = Attempt.objects.filter(status="grader_error", starts__lte=STARTS)
        regrade(failed.exclude(Exists(later)))

    def step(self) -> None:
        """Store what has finished, and fill every free worker."""
        capacity = self._workers.capacity()
        for future in [future for future in self._running if future.done()]:
            attempt, settings = self._running[future]
            (report,) = reports_of(future, settings)
            if report.status == "grader_error" and attempt.starts < STARTS:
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
        queued = Attempt.objects.filter(state=Attempt.QUEUED).exclude(student__in=busy)
        rows = queued.filter(status="").values_list("pk", "student", "received")
        turns = [(max(t, self._last_served.get(student, t)), pk) for pk, student, t in rows]
        return (queued.filter(pk=min(turns)[1]) if turns else queued).first()

    def _start(self, attempt: Attempt) -> None:
        upload = Upload.objects.get(attempt=attempt)
        settings = Settings(self._seed_for(attempt, upload), self._time_factor)
        attempt.starts += 1
        claim = Attempt.objects.filter(pk=attempt.pk, state=Attempt.QUEUED)
        if not claim.update(state=Attempt.GRADING, starts=attempt.starts):
            return
        if attempt.starts > STARTS:
            self._store(attempt, grader_error(settings, "the service kept stopping during it"))
            return
        job = Job((attempt.name, bytes(upload.content)), settings, attempt.assignment_id)
        future = self._workers.submit(job)
        self._running[future] = attempt, settings
        future.add_done_callback(lambda _: news.set())

    def _seed_for(self, attempt: Attempt, upload: Upload) -> int:
        """Feedback shows expected values, so no two uploads may share their inputs."""
        if self._seed is not None:
            return derived(self._seed, upload.digest)
        return earlier.seed if (earlier := attempt.report()) else new_seed()

    def _store(self, attempt: Attempt, report: Report) -> None:
        row = Attempt.objects.filter(pk=attempt.pk, state=Attempt.GRADING)
        if report.status == "grader_error" and attempt.status == "graded":
            log.error("The regrade of %s failed, so its mark stands. %s", attempt, *report.notes)
            row.update(state=Attempt.DONE)
            return
        row.update(
            state=Attempt.DONE,
            status=report.status,
            report_json=replace(report, exercise=attempt.assignment_id).to_json(),
            graded=timezone.now(),
        )
