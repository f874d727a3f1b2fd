"""The groups of failures in the uploads that count, and the marks that staff give to a group."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from functools import lru_cache

from django.contrib.auth.models import User
from django.db import transaction

from bayesgrade.core.findings import Finding
from bayesgrade.core.report import TaskResult
from bayesgrade.marks.failures import FailureGroup, Signature, TaskFailure, failure_groups
from bayesgrade.marks.work import Upload
from bayesgrade.service import changes
from bayesgrade.service.deciding import decide
from bayesgrade.service.models import Assignment, Attempt, Findings, GroupMark
from bayesgrade.service.overviews import Overview
from bayesgrade.service.records import StudentRecord, record_of


def groups_in(assignment: Assignment, overviews: Sequence[Overview]) -> list[FailureGroup]:
    """`overviews` are the class's. They may be on other exercises too."""
    wanted = {
        int(counted.upload.key): (each.student.username, counted.upload)
        for each in overviews
        if each.assignment is assignment
        and (counted := each.mark.counted)
        and _has_no_name(counted.upload)
    }
    rows = Findings.objects.filter(attempt__assignment=assignment, attempt__needs_search=False)
    found = (
        TaskFailure(wanted[pk][0], assignment.name, wanted[pk][1], result, finding)
        for pk, graded in rows.values_list("pk", "attempt__graded")
        if pk in wanted
        for result, finding in _found(pk, graded)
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
    for pair in _with_results(row):
        failure = TaskFailure(attempt.student.username, attempt.exercise, entry.upload, *pair)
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


def forget() -> None:
    _found.cache_clear()


@lru_cache(maxsize=2000)
def _found(attempt: int, graded: object) -> list[tuple[TaskResult, Finding]]:
    """`graded` is only for the cache's key, so that a regrade is read afresh."""
    return _with_results(Findings.objects.filter(pk=attempt).select_related("attempt").first())


def _with_results(row: Findings | None) -> list[tuple[TaskResult, Finding]]:
    if not (row and (report := row.attempt.report())):
        return []
    results = {result.name: result for result in report.failures}
    return [(results[found.task], found) for found in row.value() if found.task in results]


def _has_no_name(upload: Upload) -> bool:
    verdicts = upload.scores.tasks.values() if upload.scores else ()
    return any(v.status in ("failed", "too_slow") and not v.mistake for v in verdicts)
