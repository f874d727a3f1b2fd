"""A whole class's marks. Each is kept until something that it depends on changes."""

import threading
from collections import defaultdict
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Count, Max, Q, QuerySet

from bayesgrade.marks.final import Mark
from bayesgrade.service import running
from bayesgrade.service.models import Assignment, Attempt, Decision, Extension, Leaver
from bayesgrade.service.records import course_policy, records

AT_ONCE = 100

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


_kept: dict[Key, tuple[int, Mark, int, int, int]] = {}
_working = threading.Lock()


def class_students() -> QuerySet[User]:
    """Everyone whose marks count. Whoever leaves the LMS's course counts until staff confirm it."""
    is_present = Q(is_staff=False, is_active=True, dummystudent=None)
    students = User.objects.filter(is_present | Q(pk__in=Leaver.people()))
    return students.select_related("profile").order_by("username")


def students_with_work(assignments: list[Assignment]) -> QuerySet[User]:
    """Every student who has an upload or a decision on these, even if they have left the class."""
    uploaded = Attempt.objects.filter(assignment__in=assignments).values("student")
    decided = Decision.objects.filter(assignment__in=assignments).values("student")
    is_student = Q(is_staff=False, dummystudent=None) | Q(pk__in=Leaver.people())
    students = User.objects.filter(is_student, Q(pk__in=uploaded) | Q(pk__in=decided))
    return students.order_by("username")


def class_overviews(
    assignments: list[Assignment] | None = None, students: list[User] | None = None
) -> list[Overview]:
    """For each student in turn, every assignment. By default they are the class and the course."""
    students = [*class_students()] if students is None else students
    assignments = [*Assignment.objects.all()] if assignments is None else assignments
    with _working:
        _update(students, assignments)
        return [Overview(s, a, *_kept[s.pk, a.pk][1:]) for s in students for a in assignments]


def _update(students: list[User], assignments: list[Assignment]) -> None:
    # These are read before the rows, so a change in between is only worked out twice.
    stamps = _stamps(students, assignments)
    for assignment in assignments:
        keys = {student: (student.pk, assignment.pk) for student in students}
        stale = [s for s, key in keys.items() if key not in _kept or _kept[key][0] != stamps[key]]
        for start in range(0, len(stale), AT_ONCE):
            for r in records(stale[start : start + AT_ONCE], [assignment]):
                key = keys[r.student]
                _kept[key] = stamps[key], r.mark, len(r.entries), r.outdated(), r.seen


def forget() -> None:
    with _working:
        _kept.clear()


def _stamps(students: list[User], assignments: list[Assignment]) -> dict[Key, int]:
    parts: dict[object, list[object]] = defaultdict(list)
    done = Count("pk", filter=Q(state=Attempt.DONE))
    unsearched = Count("pk", filter=Q(needs_search=True))
    attempts = Attempt.objects.filter(assignment__in=assignments).order_by()
    decisions = Decision.objects.filter(assignment__in=assignments).order_by()
    pairs = ("assignment", "student")
    for name, student, *totals in [
        *attempts.values_list(*pairs).annotate(
            Count("pk"), Max("received"), Max("graded"), n=done, searches=unsearched
        ),
        *decisions.values_list(*pairs).annotate(Max("pk"), Max("made")),
    ]:
        parts[student, name] += totals
    for extension in Extension.objects.values_list("student", "assignment", "days", "until"):
        parts[extension[0]].append(extension)
    policy = course_policy(assignments)
    shared = running.course().key, policy.timezone, policy.late, policy.credit, policy.credit.slip
    rules = {a.pk: repr((shared, policy.rules(a.pk), a.counts, a.breakdown)) for a in assignments}
    return {
        (s.pk, name): hash(
            (rule, s.username, s.first_name, s.last_name, *parts[s.pk], *parts[s.pk, name])
        )
        for s in students
        for name, rule in rules.items()
    }
