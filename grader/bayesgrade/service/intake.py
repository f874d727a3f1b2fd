"""Taking an upload in, from the web page or from `bayesgrade submit`."""

import threading
from datetime import datetime, timedelta
from pathlib import PureWindowsPath

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from bayesgrade.core import limits
from bayesgrade.core.flags import Flag
from bayesgrade.core.report import Report, printable
from bayesgrade.jobs.versions import is_outdated
from bayesgrade.marks.work import Scores
from bayesgrade.service.models import Assignment, Attempt, Regrade, Upload, current, digest
from bayesgrade.service.pages import when
from bayesgrade.service.records import ScoredAttempt, StudentRecord, record_of
from bayesgrade.submission.kinds import is_named_as_code

RATES = {
    "minute": (timedelta(minutes=1), limits.UPLOADS_A_MINUTE),
    "day": (timedelta(days=1), limits.UPLOADS_A_DAY),
}
work_available = threading.Event()
"""Wakes the dispatcher."""


class Declined(Exception):
    """An upload was not taken. The message is for the student."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def take_in(
    student: User, assignment: Assignment, name: str, content: bytes, received: datetime
) -> tuple[Attempt, str]:
    """The attempt and a receipt for it. By the time this returns, the upload is on disk."""
    name = printable(PureWindowsPath(name).name.replace("\n", " "))[-200:]
    if len(content) > limits.UPLOAD_SIZE:
        raise Declined(413, limits.UPLOAD_TOO_LARGE)
    if not (is_named_as_code(name) or name.lower().endswith(".zip")):
        raise Declined(400, f"{name or 'That'} is not a notebook (.ipynb), script (.py) or zip.")
    if not content:
        raise Declined(400, f"{name} is empty. Save it, and try again.")

    fingerprint = digest(content)
    with transaction.atomic():
        # One upload at a time for each student, or two at once could both pass a limit.
        User.objects.select_for_update(no_key=True).get(pk=student.pk)
        own = Attempt.objects.filter(student=student)
        current().refresh_from_db(fields=["closed"])
        record = record_of(student, assignment)
        if not record.is_open(received):
            raise Declined(403, why_closed(record))
        if same := _repeated(record, record.entries, fingerprint):
            return same, f"That is the same as upload {same.number}, so it is not a new attempt."
        _check_rate_limits(own, received)
        left = None if record.enrolment.is_staff else record.attempts_left()
        if left == 0:
            raise Declined(403, _used_up(assignment))
        ungraded = sum(not entry.upload.scores for entry in record.entries)
        attempt = Attempt.objects.create(
            student=student,
            assignment=assignment,
            number=record.entries[-1].attempt.number + 1 if record.entries else 1,
            name=name,
            received=received,
            is_provisional=left is not None and ungraded > 0,
        )
        Upload.objects.create(attempt=attempt, digest=fingerprint, content=content)
    work_available.set()
    receipt = f"Upload {attempt.number} of {assignment} was received on {when(received)}."
    if left is not None and ungraded >= left:
        receipt += " It is graded only if an earlier upload turns out to use no attempt."
    return attempt, receipt


def why_closed(record: StudentRecord) -> str:
    if current().closed:
        return f"The class “{current()}” has ended."
    if not (record.assignment.has_opened or record.has_anything):
        return f"{record.assignment} is not open."
    end = record.extended_until
    extension = f", and your extension ended on {when(end)}" if end else ""
    return f"{record.assignment} is closed{extension}. Ask an instructor if you need more time."


def admit_provisional() -> None:
    """Let each provisional upload be graded, or turn it down, once those before it are graded."""
    waiting = in_the_course().filter(state=Attempt.QUEUED, is_provisional=True)
    earlier = Attempt.objects.filter(
        student=OuterRef("student"), assignment=OuterRef("assignment"), pk__lt=OuterRef("pk")
    )
    ready = waiting.exclude(Exists(earlier.filter(status="")))
    for attempt in ready.select_related("student", "assignment"):
        record, row = record_of(attempt.student, attempt.assignment), waiting.filter(pk=attempt.pk)
        before = [entry for entry in record.entries if entry.attempt.pk < attempt.pk]
        fingerprint = Upload.objects.filter(pk=attempt.pk).values_list("digest", flat=True).first()
        if same := _repeated(record, before, fingerprint or ""):
            why = f"This is the same as upload {same.number}, so it was not graded again."
        elif record.attempts_left() == 0:
            why = f"{_used_up(attempt.assignment)} This upload is kept, but it was not graded."
        else:
            row.update(is_provisional=False)
            continue
        report = Report(exercise=attempt.exercise, status="unreadable", seed=None, notes=[why])
        row.update(**Attempt.fields_for(report))


def _repeated(
    record: StudentRecord, earlier: list[ScoredAttempt], fingerprint: str
) -> Attempt | None:
    """The attempt with this content, if to hand it in again could change nothing."""
    attempts = [entry.attempt for entry in earlier if entry.uses_an_attempt]
    if record.assignment.counts == "last":
        attempts = attempts[-1:]
    same = Upload.objects.filter(attempt__in=attempts, digest=fingerprint)
    found = {*same.values_list("pk", flat=True)}
    return next((attempt for attempt in attempts if attempt.pk in found), None)


def _used_up(assignment: Assignment) -> str:
    return f"You have used your {assignment.attempts} attempt(s) at {assignment}."


def regrade_those_on_other_tasks(assignment: Assignment) -> None:
    """See that each upload has, or will have, a report on the course's tasks and questions.

    A regrade that is still waiting is dropped if the checks that made it have gone.
    """
    fits, course = assignment.in_the_course().fits, current().course
    waiting = Regrade.objects.filter(attempt__assignment=assignment)
    for pk, scores in [*waiting.values_list("pk", "scores")]:
        if is_outdated(course, assignment.name, scores["versions"]) or not fits(
            Scores.from_json(scores)
        ):
            waiting.filter(pk=pk).delete()
    for pk in on_other_tasks(assignment):
        regrade(Attempt.objects.filter(pk=pk))


def on_other_tasks(assignment: Assignment) -> list[int]:
    """The uploads whose newest report is not on the course's tasks and questions."""
    fits = assignment.in_the_course().fits
    graded = Attempt.objects.filter(assignment=assignment, scores__isnull=False)
    rows = graded.values_list("pk", "scores", "regrade__scores")
    return [pk for pk, old, new in rows if (s := new or old) and not fits(Scores.from_json(s))]


def regrade(attempts: QuerySet[Attempt]) -> int:
    count = attempts.filter(state=Attempt.DONE).update(state=Attempt.QUEUED, starts=0)
    transaction.on_commit(work_available.set)
    return count


def in_the_course() -> QuerySet[Attempt]:
    return Attempt.objects.filter(assignment__in=Assignment.objects.all())


def unfinished() -> QuerySet[Attempt]:
    return in_the_course().filter(state__in=[Attempt.QUEUED, Attempt.GRADING])


@transaction.atomic
def cancel(attempts: QuerySet[Attempt], by: User) -> int:
    """The dispatcher stops any that is running. An earlier report stands."""
    count, why = 0, f"Its grading was cancelled by {by.username}. Hand it in again."
    for name in set(attempts.values_list("assignment__name", flat=True)):
        flags = [Flag("cancelled", why)]
        report = Report(exercise=name, status="unreadable", seed=None, notes=[why], flags=flags)
        own = attempts.filter(assignment=Assignment.stored.get(name=name))
        count += own.filter(status="").update(**Attempt.fields_for(report))
        count += own.update(state=Attempt.DONE)
    transaction.on_commit(work_available.set)
    return count


def not_cancelled(attempts: QuerySet[Attempt]) -> QuerySet[Attempt]:
    unread = attempts.filter(status="unreadable").values_list("pk", "scores")
    return attempts.exclude(
        pk__in=[pk for pk, scores in unread if not scores or Scores.from_json(scores).was_cancelled]
    )


def _check_rate_limits(own: QuerySet[Attempt], now: datetime) -> None:
    for unit, (span, most) in RATES.items():
        recent = own.filter(received__gt=now - span).order_by("-received")
        if oldest := recent.values_list("received", flat=True)[most - 1 : most]:
            again = when(oldest[0] + span + timedelta(seconds=1))
            raise Declined(429, f"The limit is {most} uploads a {unit}. Try again after {again}.")
