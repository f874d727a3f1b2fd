"""Sending stored attempts to the workers, and storing what comes back."""

from concurrent.futures import Future
from dataclasses import replace
from datetime import datetime

from django.db.models import F
from django.utils import timezone

from bayesgrade.classroom.jobs import Job, reports_of
from bayesgrade.classroom.workers import Workers
from bayesgrade.grading import grader_error
from bayesgrade.report import Report
from bayesgrade.service.intake import news
from bayesgrade.service.models import Attempt, Upload
from bayesgrade.settings import Settings
from bayesgrade.submission.files import read_upload

STARTS = 5
"""A start is counted before it is made, so a job that kills the whole service ends too."""


class Dispatcher:
    def __init__(self, workers: Workers, settings: Settings) -> None:
        self._workers, self._settings = workers, settings
        self._running: dict[Future[list[Report]], Attempt] = {}
        self._last_served: dict[int, datetime] = {}
        Attempt.objects.filter(state=Attempt.GRADING).update(state=Attempt.QUEUED)

    def step(self) -> None:
        """Store what has finished, and fill every free worker."""
        capacity = self._workers.capacity()
        for future in [future for future in self._running if future.done()]:
            attempt = self._running[future]
            (report,) = reports_of(future, self._settings_for(attempt))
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
        running = Attempt.objects.filter(pk__in=[a.pk for a in self._running.values()])
        running.filter(state=Attempt.GRADING).update(state=Attempt.QUEUED, starts=F("starts") - 1)

    def _next(self) -> Attempt | None:
        """Students take turns, with one job each at a time. Regrades wait for new work."""
        busy = [attempt.student_id for attempt in self._running.values()]
        queued = Attempt.objects.filter(state=Attempt.QUEUED).exclude(student__in=busy)
        rows = queued.filter(status="").values_list("pk", "student", "received")
        turns = [(max(t, self._last_served.get(student, t)), pk) for pk, student, t in rows]
        return (queued.filter(pk=min(turns)[1]) if turns else queued).first()

    def _start(self, attempt: Attempt) -> None:
        settings = self._settings_for(attempt)
        attempt.starts += 1
        claim = Attempt.objects.filter(pk=attempt.pk, state=Attempt.QUEUED)
        if not claim.update(state=Attempt.GRADING, starts=attempt.starts):
            return
        if attempt.starts > STARTS:
            self._store(attempt, grader_error(settings, "the service kept stopping during it"))
            return
        folder = read_upload(attempt.name, bytes(Upload.objects.get(attempt=attempt).content))
        future = self._workers.submit(Job(folder, settings, attempt.assignment_id))
        self._running[future] = attempt
        future.add_done_callback(lambda _: news.set())

    def _settings_for(self, attempt: Attempt) -> Settings:
        # Feedback shows expected values. With new inputs each time, copying them in earns nothing.
        return replace(self._settings, seed=self._settings.seed + attempt.number - 1)

    def _store(self, attempt: Attempt, report: Report) -> None:
        Attempt.objects.filter(pk=attempt.pk, state=Attempt.GRADING).update(
            state=Attempt.DONE,
            status=report.status,
            report_json=replace(report, exercise=attempt.assignment_id).to_json(),
            graded=timezone.now(),
        )
