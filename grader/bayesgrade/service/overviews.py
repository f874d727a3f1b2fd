"""A whole class's marks. Each is kept until something that it depends on changes."""

import threading
from collections import defaultdict
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.db.models import Count, Max, Q, QuerySet

from bayesgrade.marks.final import Mark
from bayesgrade.service.models import (
    STUDENT,
    Assignment,
    Attempt,
    Decision,
    Enrolment,
    Extension,
    current,
)
from bayesgrade.service.people import as_student, enrolment_of, members
from bayesgrade.service.records import course_policy, records

AT_ONCE = 50

Key = tuple[int, str]


@dataclass(frozen=True, slots=True)
class Overview:
    """What a page about many students needs of one `StudentRecord`."""

    student: User
    assignment: Assignment
    mark: Mark
    uploads: int
    outdated: int
    seen: int
    """The latest decision."""

    @property
    def has_anything(self) -> bool:
        return bool(self.uploads or self.mark.decisions)


@dataclass
class _Kept:
    """One class's marks."""

    marks: dict[Key, tuple[int, Mark, int, int, int]] = field(default_factory=dict)
    working: threading.Lock = field(default_factory=threading.Lock)


_open: dict[int, _Kept] = {}
_closed: dict[int, _Kept] = {}
"""Only the past term that was last looked at is kept."""


def class_students() -> QuerySet[User]:
    """Everyone whose marks count. Whoever leaves the LMS's course counts until staff confirm it."""
    is_present = Q(role=STUDENT, is_present=True, is_dummy=False)
    return members(is_present | Enrolment.of_leavers())


def students_with_work(assignments: list[Assignment]) -> QuerySet[User]:
    """Every student who has an upload or a decision on these, even if they have left the class."""
    uploaded = Attempt.objects.filter(assignment__in=assignments).values("student")
    decided = Decision.objects.filter(assignment__in=assignments).values("student")
    students = members(Q(role=STUDENT, is_dummy=False) | Enrolment.of_leavers())
    return students.filter(Q(pk__in=uploaded) | Q(pk__in=decided))


def class_overviews(
    assignments: list[Assignment] | None = None, students: list[User] | None = None
) -> list[Overview]:
    """For each student in turn, every assignment. By default they are the class and the course."""
    students = [*class_students()] if students is None else students
    assignments = [*Assignment.objects.all()] if assignments is None else assignments
    offering = current()
    if offering.closed and offering.pk not in _closed:
        _closed.clear()
    kept = (_closed if offering.closed else _open).setdefault(offering.pk, _Kept())
    with kept.working:
        _update(kept, students, assignments)
        return [Overview(s, a, *kept.marks[s.pk, a.pk][1:]) for s in students for a in assignments]


def _update(kept: _Kept, students: list[User], assignments: list[Assignment]) -> None:
    # These are read before the rows, so a change in between is only worked out twice.
    stamps, stale = _stamps(students, assignments), defaultdict(list)
    for student in students:
        keys = {a: (student.pk, a.pk) for a in assignments}
        own = (a for a, key in keys.items() if kept.marks.get(key, [None])[0] != stamps[key])
        stale[(*own,)].append(student)
    for chosen, people in stale.items():
        for start in range(0, len(people) if chosen else 0, AT_ONCE):
            for r in records(people[start : start + AT_ONCE], [*chosen]):
                key = r.student.pk, r.assignment.pk
                kept.marks[key] = stamps[key], r.mark, len(r.entries), r.outdated(), r.seen


def forget() -> None:
    """Drops the current class's marks."""
    for kept in (_open, _closed):
        kept.pop(current().pk, None)


def _stamps(students: list[User], assignments: list[Assignment]) -> dict[Key, int]:
    parts: dict[object, list[object]] = defaultdict(list)
    # With a budget of late days, each of a student's marks depends on all of their work.
    is_linked = bool(current().free_days)
    bearing = [*{*Assignment.counted(), *assignments}] if is_linked else assignments
    done = Count("pk", filter=Q(state=Attempt.DONE))
    unsearched = Count("pk", filter=Q(needs_search=True))
    attempts = Attempt.everywhere.filter(assignment__in=bearing).order_by()
    decisions = Decision.everywhere.filter(assignment__in=bearing).order_by()
    pairs = ("assignment", "student")
    for key, student, *totals in [
        *attempts.values_list(*pairs).annotate(
            Count("pk"), Max("received"), Max("graded"), n=done, searches=unsearched
        ),
        *decisions.values_list(*pairs).annotate(Max("pk"), Max("made")),
    ]:
        parts[student if is_linked else (student, key)] += totals
    for extension in Extension.objects.values_list("student", "assignment", "days", "until"):
        parts[extension[0]].append(extension)
    policy = course_policy(bearing)
    rules = {a.pk: repr((policy.rules(a.name), a.counts, a.breakdown)) for a in bearing}
    shared = (
        policy.course.key,
        policy.timezone,
        policy.late.model_dump(),
        policy.credit.model_dump(),
    )
    every_rule = repr((shared, sorted(rules.items()) if is_linked else ()))
    found: dict[Key, int] = {}
    for s in students:
        who = as_student(s, enrolment_of(s))
        own = hash(
            (every_rule, who.key, who.name, who.number, who.email, who.section, *parts[s.pk])
        )
        found |= {(s.pk, a.pk): hash((own, rules[a.pk], *parts[s.pk, a.pk])) for a in assignments}
    return found
