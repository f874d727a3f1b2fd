"""The groups of failures in the uploads that count, and the marks that staff give to a group."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict

from django.contrib.auth.models import User
from django.db import transaction

from bayesgrade.marks.failures import FailureGroup, Signature, TaskFailure, failure_groups
from bayesgrade.marks.work import Upload
from bayesgrade.service import changes
from bayesgrade.service.deciding import decide
from bayesgrade.service.models import Assignment, Attempt, Findings, GroupMark
from bayesgrade.service.overviews import class_overviews
from bayesgrade.service.records import StudentRecord, record_of


def groups_in(assignment: Assignment) -> list[FailureGroup]:
    wanted = {
        int(counted.upload.key): (each.student.username, counted.upload)
        for each in class_overviews([assignment])
        if (counted := each.mark.counted) and _has_no_name(counted.upload)
    }
    rows = Findings.objects.filter(attempt__assignment=assignment, attempt__needs_search=False)
    keys = [pk for pk in rows.values_list("pk", flat=True) if pk in wanted]
    found = (
        failure
        for start in range(0, len(keys), 500)
        for row in rows.filter(pk__in=keys[start : start + 500]).select_related("attempt")
        for failure in _failures(row, *wanted[row.pk])
    )
    known = [
        Signature(**mark.signature) for mark in GroupMark.objects.filter(assignment=assignment)
    ]
    return failure_groups(sorted(found, key=lambda failure: int(failure.upload.key)), known)


def own_mark(record: StudentRecord, failure: TaskFailure) -> float | None:
    """The points that a person has given to this task, in this code."""
    uploads = [entry.upload for entry in record.entries]
    given = (d for d in record.in_force if (d.kind, d.subject) == ("task", failure.result.name))
    return next((d.points for d in given if d.reaches(failure.upload, uploads)), None)


@transaction.atomic
def mark_group(
    mark: GroupMark,
    members: Sequence[tuple[StudentRecord, TaskFailure]],
    left_out: Collection[User],
    marker: User,
    seen: int,
) -> None:
    """Each member gets a decision of their own, which can be changed or withdrawn as usual."""
    changes.locked(mark.assignment.name)
    for record, failure in sorted(members, key=lambda member: member[0].student.pk):
        decide(record, [failure.marked(mark.points, mark.out_of, mark.comment)], marker, seen)
    fields = {
        name: getattr(mark, name)
        for name in ("signature", "points", "out_of", "comment", "is_for_later")
    }
    stored, _ = GroupMark.objects.update_or_create(
        fields | {"by": marker.username}, assignment=mark.assignment, name=mark.name
    )
    stored.left_out.add(*left_out)
    stored.left_out.remove(*(record.student for record, _ in members))


def new_mark(group: FailureGroup, assignment: Assignment, **fields: object) -> GroupMark:
    return GroupMark(
        name=group.name, assignment=assignment, signature=asdict(group.signature), **fields
    )


def mark_as_its_group(attempt: Attempt) -> None:
    """Gives a new upload the marks for later work. That never lowers or replaces a mark."""
    marks = [*GroupMark.objects.filter(assignment=attempt.assignment_id)]
    if not any(mark.is_for_later for mark in marks):
        return
    record = record_of(attempt.student, attempt.assignment)
    entry, row = record.entry(str(attempt.pk)), Findings.objects.get(attempt=attempt)
    if not (entry and entry.scores):
        return
    for failure in _failures(row, attempt.student.username, entry.upload):
        mark = next((m for m in marks if Signature(**m.signature).is_like(failure.signature)), None)
        task = failure.result.name
        if (
            mark
            and mark.is_for_later
            and failure.has_no_name
            and own_mark(record, failure) is None
            and mark.out_of == record.scheme.tasks[task]
            and mark.points >= record.scheme.earned(entry.scores)[task]
            and not mark.left_out.filter(pk=attempt.student_id).exists()
        ):
            decision = failure.marked(mark.points, mark.out_of, mark.comment)
            decide(record, [decision], User(username=mark.by), record.seen)


def _failures(row: Findings, student: str, upload: Upload) -> Iterator[TaskFailure]:
    report = row.attempt.report()
    results = {result.name: result for result in (report.failures if report else ())}
    for found in (found for found in row.value() if found.task in results):
        yield TaskFailure(student, row.attempt.exercise, upload, results[found.task], found)


def _has_no_name(upload: Upload) -> bool:
    verdicts = upload.scores.tasks.values() if upload.scores else ()
    return any(v.status in ("failed", "too_slow") and not v.mistake for v in verdicts)
