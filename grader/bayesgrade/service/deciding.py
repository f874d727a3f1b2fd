"""Storing what a marker decides, without replacing anything that they have not seen."""

from collections.abc import Sequence
from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from bayesgrade.core.report import round_points
from bayesgrade.marks import work
from bayesgrade.service.models import Decision
from bayesgrade.service.records import StudentRecord


class EditConflict(Exception):
    """Another decision on the same topic came first. The message says what it was."""


@transaction.atomic
def decide(
    record: StudentRecord,
    decisions: Sequence[work.Decision],
    marker: User,
    seen: int,
    reason: str = "",
) -> None:
    """All are stored, or none. One that this marker has just saved is not stored twice."""
    whose = {"student": record.student, "assignment": record.assignment}
    User.objects.select_for_update(no_key=True).get(pk=record.student.pk)
    rows = Decision.objects.filter(**whose, pk__gt=seen)
    since = {earlier.topic: earlier for earlier in (row.value() for row in rows)}
    new = []
    for decision in decisions:
        if not (earlier := since.get(decision.topic)):
            new.append(decision)
        elif not _is_the_same(earlier, replace(decision, by=marker.username)):
            raise EditConflict(
                f"Not saved. Since you opened this page, {earlier.by or 'someone'} has saved "
                f"{described(record, earlier)}. To replace that, save again."
            )
    for decision in new:
        fields = vars(decision) | {"by": marker.username, "made": timezone.now()}
        fields["attempt_id"] = fields.pop("upload") or None
        Decision.objects.create(**whose, **fields, reason=reason)


def _is_the_same(stored: work.Decision, sent: work.Decision) -> bool:
    return replace(stored, made=None) == replace(sent, made=None, items=[*sent.items])


def described(record: StudentRecord, decision: work.Decision) -> str:
    entry = record.entry(decision.upload)
    upload = entry.upload.name if entry else "an upload"
    says = {name: item.says for q in record.scheme.questions for name, item in q.items.items()}
    parts = [f"“{says.get(name, name)}”" for name in decision.items]
    if decision.points is not None:
        parts.append(f"{round_points(decision.points)} of {round_points(decision.out_of or 0)}")
    points = " + ".join(parts) or "none of the items"
    said = f" “{decision.text}”" if decision.text else ""
    words = {
        "written": f"{points} for the written answer in {upload}"
        + (f", with the comment{said}" if said else ""),
        "task": f"{points} for {decision.subject} in {upload}",
        "accept": f"the acceptance of {upload} as it stands",
        "choose": f"the choice of {upload} to count",
        "override": f"an override of {points}",
        "comment": f"the comment{said}" + (f" on {upload}" if entry else ""),
    }[decision.kind]
    return f"the withdrawal of {words}" if decision.is_withdrawn else words
