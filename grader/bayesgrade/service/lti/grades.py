"""Sending marks back. What is to be sent is whatever differs from what is known to have arrived."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple
from urllib.parse import urlsplit

import requests
from django.db import IntegrityError, transaction
from django.utils import timezone
from lti_tool.models import LtiMembership
from pylti1p3.service_connector import ServiceConnector

from bayesgrade.marks.final import Mark
from bayesgrade.service.lti import platform, restores
from bayesgrade.service.models import Assignment, Column, SentMark, current
from bayesgrade.service.overviews import Overview, class_students
from bayesgrade.service.records import record_of

MOST_AT_ONCE = 200
LONGEST_WAIT = 900
CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
PAUSED = (
    "After a restore or an upgrade, the LMS may hold another mark. "
    "Nothing is sent until an instructor confirms the marks here."
)


class Place(NamedTuple):
    """A student's place in a linked course."""

    course: int
    sub: str
    is_active: bool


@dataclass(frozen=True)
class Unsent:
    overview: Overview
    column: Column | None
    """None until someone opens the exercise from the LMS."""
    sub: str
    """The student's id in the LMS, or empty if they are not in its course."""
    sent: SentMark | None
    is_paused: bool = False

    @property
    def why(self) -> str:
        if not self.sub:
            return "This student is not in the LMS's course."
        if self.is_paused:
            return PAUSED
        if not self.column:
            return "Nobody has opened this exercise from the LMS yet."
        return self.sent.fault if self.sent and self.sent.fault else "It is about to be sent."


def not_arrived(overviews: list[Overview]) -> list[Unsent]:
    """The marks that the LMS is not known to hold, apart from those that are held back."""
    if not (places := _places()):
        return []
    columns, found, paused = defaultdict(list), [], restores.is_paused()
    for column in Column.objects.select_related("course__context__deployment__registration"):
        columns[column.course_id, column.assignment_id].append(column)
    sent = {(row.column_id, row.student_id): row for row in SentMark.objects.all()}
    for overview in (overview for overview in overviews if not overview.assignment.is_held):
        student = overview.student.pk
        for course, sub, is_active in places.get(student, [Place(0, "", False)]):
            known: Sequence[Column | None] = columns[course, overview.assignment.pk]
            for own in known or [None]:
                row = sent.get((own.pk, student)) if own else None
                arrived = (row.score, row.out_of) if row else (None, None)
                if (row and row.fault) or _score_of(overview.mark) != arrived:
                    found.append(Unsent(overview, own, sub if is_active else "", row, paused))
    return found


def send(overviews: list[Overview]) -> None:
    """Send the marks that are due. One that differs from `overviews` by now is left out."""
    now = timezone.now()
    is_delayed = SentMark.everywhere.filter(delays_all=True, retry__gt=now).exists
    if not restores.may_send() or is_delayed():
        return
    due = [
        (unsent, unsent.column)
        for unsent in not_arrived(overviews)
        if unsent.column and unsent.sub
        if not (unsent.sent and unsent.sent.retry and unsent.sent.retry > now)
    ]
    with platform.TimeoutSession() as session:
        lms = None
        for unsent, column in due[:MOST_AT_ONCE]:
            lms = lms or platform.connector(column.course.context.deployment.registration, session)
            if not _send_one(lms, unsent, column):
                return


def _places() -> dict[int, list[Place]]:
    """Each student's current courses. For one who has none, the courses that they have left."""
    learners = LtiMembership.objects.filter(is_learner=True, context__linked__offering=current())
    places = defaultdict(list)
    for student, *place in learners.values_list(
        "user__auth_user", "context", "user__sub", "is_active"
    ):
        places[student].append(Place(*place))
    return {student: [p for p in own if p.is_active] or own for student, own in places.items()}


def _score_of(mark: Mark) -> tuple[float | None, float | None]:
    """The score that the LMS should hold, and what it is out of."""
    return (None, None) if mark.final is None else (mark.final, mark.most)


def _send_one(lms: ServiceConnector, unsent: Unsent, column: Column) -> bool:
    """Returns whether it is worth going on to the next mark."""
    try:
        # This may take seconds, so it comes before the last look at the mark.
        lms.get_access_token([platform.SCORE_SCOPE])
    except platform.FAULTS as error:
        if begun := _begin(unsent, column):
            _note_failure(begun[0], error)
        return False
    if not (begun := _begin(unsent, column)):
        return True
    row, handed_in = begun
    score, out_of = _score_of(unsent.overview.mark)
    # Canvas uses up an attempt for each new submission, and a regrade is not one.
    is_new = bool(
        score is not None and handed_in and (not row.submitted or handed_in > row.submitted)
    )
    restores.renew_stamp()
    try:
        try:
            _post(lms, unsent, column, handed_in, is_new=is_new)
        except platform.FAULTS as error:
            if not (is_new and platform.status_of(error) == 422):
                raise
            # Canvas has no attempts left for this student, but still takes the score.
            if not _begin(unsent, column):
                return True
            _post(lms, unsent, column, handed_in, is_new=False)
    except platform.FAULTS as error:
        return _note_failure(row, error)
    # An update cannot bring back a row that was deleted meanwhile, as saving it would.
    SentMark.objects.filter(pk=row.pk).update(
        score=score,
        out_of=out_of,
        submitted=handed_in if is_new else row.submitted,
        fault="",
        tries=0,
        retry=None,
    )
    return True


def _begin(unsent: Unsent, column: Column) -> tuple[SentMark, datetime | None] | None:
    """Note that a mark is on its way, unless something has changed since it was worked out.

    Returns its row, and the time at which the upload that counts was handed in.
    """
    overview = unsent.overview
    membership = LtiMembership.objects.filter(
        user__sub=unsent.sub, context=column.course_id, is_active=True, is_learner=True
    )
    try:
        with transaction.atomic():
            students = class_students().filter(lti_users__memberships__in=membership)
            student = students.filter(pk=overview.student.pk).first()
            assignment = Assignment.objects.filter(pk=column.assignment_id, is_held=False).first()
            has_column = Column.objects.filter(pk=column.pk, assignment=assignment).exists()
            if not (student and assignment and has_column) or restores.is_paused():
                return None
            record = record_of(student, assignment)
            if _score_of(record.mark) != _score_of(overview.mark):
                return None
            rows = SentMark.objects.select_for_update().filter(column=column, student=student)
            row = rows.first() or SentMark(column=column, student=student)
            # After a crash or a lost reply, nobody knows what the LMS holds.
            row.fault, row.tries = "It has been sent, and no answer has come.", row.tries + 1
            row.retry, row.delays_all = timezone.now() + _wait_after(row.tries), False
            row.save()
    except IntegrityError:  # the student or the column was deleted at this very moment
        return None
    return row, record.counted.attempt.received if record.counted else None


def _wait_after(tries: int) -> timedelta:
    return timedelta(seconds=min(2 ** min(tries + 1, 10), LONGEST_WAIT))


def _note_failure(row: SentMark, error: Exception) -> bool:
    """Returns whether the trouble may be with this mark alone."""
    asked = platform.retry_after(error)
    is_busy = bool(asked) or platform.status_of(error) == 429
    SentMark.objects.filter(pk=row.pk).update(
        fault=platform.fault_of(error),
        retry=timezone.now() + max(asked, _wait_after(row.tries)),
        delays_all=is_busy,
    )
    return not (is_busy or isinstance(error, requests.ConnectionError | requests.Timeout))


def _post(
    lms: ServiceConnector,
    unsent: Unsent,
    column: Column,
    handed_in: datetime | None,
    *,
    is_new: bool,
) -> None:
    score, out_of = _score_of(unsent.overview.mark)
    # Without the time, Canvas takes the work to have come when its mark did.
    about = {"submitted_at": handed_in.isoformat()} if handed_in else {"submission_type": "none"}
    message: dict[str, object] = {
        "userId": unsent.sub,
        "timestamp": timezone.now().isoformat(timespec="milliseconds"),
        "activityProgress": "Completed",
        "gradingProgress": "PendingManual" if score is None else "FullyGraded",
        CANVAS_SUBMISSION: {"new_submission": is_new, **about},
    }
    if score is not None:
        message |= {"scoreGiven": score, "scoreMaximum": out_of}
    parts = urlsplit(column.url)  # Moodle's address has a query
    lms.make_service_request(
        [platform.SCORE_SCOPE],
        parts._replace(path=f"{parts.path.rstrip('/')}/scores").geturl(),
        is_post=True,
        data=json.dumps(message),
        content_type="application/vnd.ims.lis.v1.score+json",
    )
