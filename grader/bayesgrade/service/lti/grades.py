"""Sending marks back. What is to be sent is whatever differs from what is known to have arrived."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlsplit

import requests
from django.utils import timezone
from lti_tool.models import LtiMembership

from bayesgrade.service.lti import platform
from bayesgrade.service.models import Assignment, Attempt, Column, SentMark
from bayesgrade.service.overviews import Overview

MOST_AT_ONCE = 200
LONGEST_WAIT = 900


@dataclass(frozen=True)
class Unsent:
    overview: Overview
    column: Column | None
    """None until someone opens the exercise from the LMS."""
    sub: str
    sent: SentMark | None

    @property
    def why(self) -> str:
        if not self.sub:
            return "This student is not in the LMS's course."
        if not self.column:
            return "Nobody has opened this exercise from the LMS yet."
        return self.sent.fault if self.sent and self.sent.fault else "It is about to be sent."


def not_arrived(overviews: list[Overview]) -> list[Unsent]:
    members = LtiMembership.objects.filter(
        is_active=True, is_learner=True, context__linked__isnull=False
    )
    places, columns, found = defaultdict(list), defaultdict(list), []
    for student, context, sub in members.values_list("user__auth_user", "context", "user__sub"):
        places[student].append((context, sub))
    if not places:
        return []
    for column in Column.objects.select_related("course__context__deployment__registration"):
        columns[column.course_id, column.assignment_id].append(column)
    sent = {(row.column_id, row.student_id): row for row in SentMark.objects.all()}
    for overview in (overview for overview in overviews if not overview.assignment.is_held):
        final, student = overview.mark.final, overview.student.pk
        for context, sub in places.get(student, [(0, "")]):
            known: Sequence[Column | None] = columns[context, overview.assignment.pk]
            for own in known or [None]:
                row = sent.get((own.pk, student)) if own else None
                wanted = (None, None) if final is None else (final, overview.mark.most)
                arrived = (row.score, row.out_of) if row else (None, None)
                if (row and row.fault) or wanted != arrived:
                    found.append(Unsent(overview, own, sub, row))
    return found


def send(overviews: list[Overview]) -> None:
    now = timezone.now()
    due = [
        u for u in not_arrived(overviews) if not (u.sent and u.sent.retry and u.sent.retry > now)
    ]
    ready = [(unsent, unsent.column) for unsent in due if unsent.column][:MOST_AT_ONCE]
    with platform.TimeoutSession() as session:
        lms = None
        for unsent, column in ready:
            if Assignment.objects.filter(pk=column.assignment_id, is_held=True).exists():
                continue  # since this pass began
            lms = lms or platform.connector(column.course.context.deployment.registration, session)
            row = unsent.sent or SentMark(column=column, student=unsent.overview.student)
            # Noted first. After a crash or a lost reply, nobody knows what the LMS has.
            row.fault, row.tries = "It has been sent, and no answer has come.", row.tries + 1
            row.retry = now + timedelta(seconds=min(2 ** min(row.tries + 1, 10), LONGEST_WAIT))
            row.save()
            try:
                lms.make_service_request(
                    [platform.SCORE_SCOPE],
                    _scores_url(column.url),
                    is_post=True,
                    data=json.dumps(_score(unsent)),
                    content_type="application/vnd.ims.lis.v1.score+json",
                )
            except platform.FAULTS as error:
                row.fault = platform.fault_of(error)
                row.save()
                if isinstance(error, requests.ConnectionError | requests.Timeout):
                    return
            else:
                mark = unsent.overview.mark
                row.score, row.out_of = mark.final, None if mark.final is None else mark.most
                row.fault, row.tries, row.retry = "", 0, None
                row.save()


def _score(unsent: Unsent) -> dict[str, object]:
    mark = unsent.overview.mark
    score: dict[str, object] = {
        "userId": unsent.sub,
        "timestamp": timezone.now().isoformat(timespec="milliseconds"),
        "activityProgress": "Completed",
        "gradingProgress": "PendingManual" if mark.final is None else "FullyGraded",
    }
    if mark.final is not None:
        score |= {"scoreGiven": mark.final, "scoreMaximum": mark.most}
    if mark.counted:  # or Canvas takes the work to have come when its mark did
        received = Attempt.objects.values_list("received", flat=True).get(
            pk=mark.counted.upload.key
        )
        score["https://canvas.instructure.com/lti/submission"] = {
            "submitted_at": received.isoformat()
        }
    return score


def _scores_url(column: str) -> str:
    """Moodle's have a query."""
    parts = urlsplit(column)
    return parts._replace(path=f"{parts.path.rstrip('/')}/scores").geturl()
