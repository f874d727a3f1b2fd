"""Following each student's free late days through a term, although Moodle renumbers students."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from bayesgrade.batch.term import Person
from bayesgrade.formats.spreadsheet import plain
from bayesgrade.integrations.systems import system
from bayesgrade.marks.final import Mark
from bayesgrade.marks.student import Student


class Budget(NamedTuple):
    """The free late days that a student has left."""

    most: float
    least: float
    doubts: list[str]
    """The earlier work that may have used the days between those two figures."""


@dataclass(frozen=True)
class _Spending:
    student: Student
    days: float
    most_if_theirs: float
    """The most that it may come to, if the work is known to be a student's own."""
    most_if_unsure: float


class FreeDays:
    """Give it the marks in order of due date, with `spend`."""

    def __init__(self, allowance: float, people: Iterable[Person]) -> None:
        self._allowance = allowance
        self._spent: dict[str, dict[str, _Spending]] = defaultdict(dict)
        self._index: dict[tuple[str, str, str], list[Student]] = defaultdict(list)
        for person in people:
            for exercise in {*person.exercises, *person.work}:
                for field, value in _labels(person.student).items():
                    self._index[exercise, field, value].append(person.student)

    def spend(self, mark: Mark, *, is_time_known: bool) -> None:
        if not self._allowance or not mark.counted:
            return
        most = mark.free_days if is_time_known or mark.override else math.inf
        # Staff settle a doubt about free days with an override, which may stand for some of them.
        unsure = max(most, mark.days_late) if mark.override else most
        if unsure:
            spending = _Spending(mark.student, mark.free_days, most, unsure)
            self._spent[mark.exercise][mark.student.key] = spending

    def left(self, student: Student, exercise: str) -> Budget:
        most = least = self._allowance
        doubts = []
        for earlier, spent in self._spent.items():
            if earlier == exercise:
                continue
            found, is_sure = self._find(student, earlier)
            possible = [spent[other.key] for other in found if other.key in spent]
            if not found:  # they may have been renamed, marked blind or in a group
                possible = [
                    each
                    for each in spent.values()
                    if _may_be_same(student, each.student)
                    and not self._find(each.student, exercise)[0]
                ]
            if not possible:
                continue
            worst = max(possible, key=lambda each: each.most_if_unsure)
            sure, at_most = worst.days, worst.most_if_theirs
            if not is_sure:
                sure, at_most = 0, worst.most_if_unsure
            most, least = most - sure, least - at_most
            if at_most > sure:
                doubts.append(f"{worst.student.key} on {earlier}")
        return Budget(max(most, 0), max(least, 0), doubts)

    def _find(self, student: Student, exercise: str) -> tuple[list[Student], bool]:
        """Who may be this student in the exercise, and whether that is certain."""
        shared: list[Student] = []
        for field, value in _labels(student).items():
            found = [s for s in self._index[exercise, field, value] if _may_be_same(student, s)]
            if len(found) == 1 and field != "name":
                return found, True
            shared = found or shared
        return shared, False


def _labels(student: Student) -> dict[str, str]:
    """What a student can be recognised by, with the surest first."""
    labels = {
        "key": student.key,
        "number": student.number.casefold(),
        "email": student.email.casefold(),
        "name": plain(student.name),
    }
    return {field: value for field, value in labels.items() if value}


def _may_be_same(one: Student, other: Student) -> bool:
    if one.key == other.key:
        return True
    if system(one.lms).has_lasting_ids and system(other.lms).has_lasting_ids:
        return False
    pairs = (one.number, other.number), (one.email, other.email)
    agreements = [a.casefold() == b.casefold() for a, b in pairs if a and b]
    return any(agreements) or not agreements
