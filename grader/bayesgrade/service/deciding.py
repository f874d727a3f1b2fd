"""Storing what a marker decides, without replacing anything that they have not seen."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from bayesgrade.marks import work
from bayesgrade.report import round_points
from bayesgrade.service.models import Decision
from bayesgrade.service.records import StudentRecord


class EditConflict(Exception):
    """Another decision on the same topic came first. The message says what it was."""


@transaction.atomic
def decide(
    record: StudentRecord, decisions: Sequence[work.Decision], marker: User, seen: int
) -> None:
    """All are stored, or none."""
    whose = {"student": record.student, "assignment": record.assignment}
    User.objects.select_for_update().get(pk=record.student.pk)
    topics = {decision.topic for decision in decisions}
    for row in Decision.objects.filter(**whose, pk__gt=seen).reverse():
        if row.value().topic in topics:
            raise EditConflict(
                f"Not saved. Since you opened this page, {row.by or 'someone'} has saved "
                f"{described(record, row.value())}. To replace that, save again."
            )
    for decision in decisions:
        fields = vars(decision) | {"by": marker.username, "made": timezone.now()}
        fields["attempt_id"] = fields.pop("upload") or None
        del fields["was_right"]
        Decision.objects.create(**whose, **fields)


def described(record: StudentRecord, decision: work.Decision) -> str:
    entry = record.entry(decision.upload)
    upload = entry.upload.name if entry else "an upload"
    parts = [*decision.items]
    if decision.points is not None:
        parts.append(f"{round_points(decision.points)} of {round_points(decision.out_of or 0)}")
    points = " + ".join(parts) or "none of the items"
    said = f" “{decision.text}”" if decision.text else ""
    words = {
        "written": f"{points} for the written answer in {upload}{said}",
        "task": f"{points} for {decision.subject} in {upload}",
        "accept": f"the acceptance of {upload} as it stands",
        "choose": f"the choice of {upload} to count",
        "override": f"an override of {points}",
        "comment": f"the comment{said}",
    }[decision.kind]
    return f"the withdrawal of {words}" if decision.is_withdrawn else words
