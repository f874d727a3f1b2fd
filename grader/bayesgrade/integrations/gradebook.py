"""Filling in an instructor's own export from their LMS."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NoReturn

from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import round_points
from bayesgrade.course import Exercise
from bayesgrade.formats.spreadsheet import (
    Rows,
    Table,
    as_excel_csv,
    number,
    plain,
    whole_number,
)
from bayesgrade.integrations.download import most_usual
from bayesgrade.marks.final import Mark
from bayesgrade.marks.policy import Policy
from bayesgrade.marks.scheme import Scheme
from bayesgrade.marks.student import Student

MANGLED_ID = re.compile(r"\d[.,]?\d*E\+\d+", re.I)


@dataclass(frozen=True)
class Arrival:
    """What the LMS says about how a student's work came in, in its own words."""

    time: str = ""
    extension: str = ""
    """When their extension ends."""
    doubt: str = ""
    """The text of a flag, if the work may be a draft that was never handed in."""
    is_flagged_late: bool = False
    is_time_unknown: bool = False
    """Whether the LMS has a time for this work, which the results folder has not been given."""
    days_late: float = 0
    """The days late that an earlier version worked out, if the time itself is not known."""


class Gradebook(ABC):
    """An LMS's table of marks. Work that matches no row for certain is left out."""

    lms: Literal["canvas", "moodle"]
    advice: str
    """A warning for staff about what the LMS may do to an import."""

    def __init__(self, path: Path, table: Table) -> None:
        self.path, self.header = path, table.header
        self.rows = [row + [""] * (len(self.header) - len(row)) for row in table.rows.values()]
        self.by_id: dict[str, list[str]] = {}
        for row in self.rows:
            if MANGLED_ID.fullmatch(person := self._id(row)):
                raise UsageError(
                    f"a spreadsheet has rounded an id in {path} to {person}. Export it again."
                )
            if (person := whole_number(person)) in self.by_id:
                raise UsageError(f"{path} has two rows with the id {person}.")
            if person:
                self.by_id[person] = row

    @abstractmethod
    def _id(self, row: list[str]) -> str: ...

    @abstractmethod
    def _name(self, row: list[str]) -> str: ...

    @abstractmethod
    def _own_rows(self, student: Student) -> Rows: ...

    @abstractmethod
    def _column_for(self, exercise: Exercise, policy: Policy) -> int: ...

    @abstractmethod
    def _maximum(self, row: list[str], column: int) -> str | None: ...

    def _titles(self, heading: str) -> set[str]:
        return {plain(heading)}

    def _kept(self, filled: Iterable[int]) -> Iterable[int]:
        """The columns to send back."""
        return range(len(self.header))

    def arrival(self, student: Student) -> Arrival:
        return Arrival()

    def hints(self, students: Sequence[Student]) -> Iterable[str]:
        """Possible reasons why some students have no row, or no submission."""
        return ()

    def members(self, student: Student) -> Rows:
        """The rows of a group's members. It is empty for a single student."""
        return []

    def rows_of(self, student: Student) -> Rows:
        """The student's own row, or those of a group's members."""
        if not student.lms:
            rows = self._by_login.get(student.key.casefold(), [])
            return rows if len(rows) == 1 else []
        if student.lms != self.lms:
            return []
        return self.members(student) or self._own_rows(student)

    def name_of(self, person: str) -> str:
        """The name in the row with this id, or "" if there is no such row."""
        return self._name(self.by_id[person]) if person in self.by_id else ""

    def absent(self, students: Sequence[Student]) -> dict[str, str]:
        """The names, by id, of everyone who has a row and is not among these students."""
        found = {id(row) for student in students for row in self.rows_of(student)}
        return {key: self._name(row) for key, row in self.by_id.items() if id(row) not in found}

    def fill(
        self,
        marks: Sequence[Mark],
        policy: Policy,
        chosen: Sequence[str],
        title: str | None,
        say: Callable[[str], None],
        withheld: Mapping[str, str] | None = None,
    ) -> str:
        """The file with the marks in it. `chosen` exercises share the column with this `title`.

        `withheld` has, by exercise, a reason to leave its column as it is.
        """
        by_student = defaultdict(list)
        for mark in marks:
            by_student[mark.student.key].append(mark)
        students = [own[0].student for own in by_student.values()]
        matched = {s.key: rows for s in students if (rows := self.rows_of(s))}
        if not matched:
            hint = " ".join(self.hints(students)) or "Is it for this assignment?"
            raise UsageError(f"nobody in {self.path} has a submission. {hint}")
        pairs = [(key, row) for key, rows in matched.items() for row in rows]
        owners: dict[int, str] = {}
        for key, row in pairs:
            if (other := owners.setdefault(id(row), key)) != key:
                raise UsageError(
                    f"both {other} and {key} match {self._name(row)} in {self.path}. "
                    "Leave one out of the submissions."
                )

        filled, withheld = [], withheld or {}
        known = {mark.exercise: mark.scheme for mark in marks if mark.scheme}
        for column, names in self._columns(marks, policy, chosen, title).items():
            schemes = [known.get(n) or Scheme.of(policy, policy.course.exercises[n]) for n in names]
            if held := [s.exercise for s in schemes if s.exercise.name in withheld]:
                reasons = "; ".join(f"{e.title}: {withheld[e.name].rstrip('.')}" for e in held)
                say(f"Nothing is filled in {self.header[column]!r}. {reasons}.")
            else:
                self._fill_column(column, schemes, pairs, by_student, say)
                filled.append(column)
        _list(
            say, f"Not found in {self.path.name}", [s.key for s in students if s.key not in matched]
        )
        _list(say, "No submission from", [*self.absent(students).values()])
        for line in (*self.hints(students), self.advice):
            say(line)
        kept = [*self._kept(filled)]
        return as_excel_csv([row[i] for i in kept] for row in (self.header, *self.rows))

    def _fill_column(
        self,
        column: int,
        schemes: Sequence[Scheme],
        rows: Sequence[tuple[str, list[str]]],
        marks: Mapping[str, Sequence[Mark]],
        say: Callable[[str], None],
    ) -> None:
        """Each of the `rows` comes with the key of its student's `marks`."""
        most, names = sum(s.most for s in schemes), [s.exercise.name for s in schemes]
        replaced, left = [], {}
        for key, row in rows:
            own = [m for m in marks[key] if m.exercise in names or not m.scheme]
            own, before = [mark for mark in own if not mark.is_empty], row[column].strip()
            if before.upper() == "EX":
                left[key] = "the gradebook has them as excused"
            elif not own:
                left[key] = "nothing that they handed in is an attempt at it"
            elif reasons := [mark.waiting[0] for mark in own if mark.final is None]:
                left[key] = reasons[0].rstrip(".")
            else:
                total = sum(mark.final or 0 for mark in own)
                row[column] = self._scaled(total / most, most, row, column)
                if before and number(before) != number(row[column]):
                    replaced.append(f"{key}, {before} → {row[column]}")
        titles = " and ".join(f"“{scheme.exercise.title}”" for scheme in schemes)
        say(f"Filled {self.header[column]!r} with the marks for {titles}.")
        _list(say, "Marks that it already had are replaced", replaced)
        by_reason = defaultdict(list)
        for key, reason in left.items():
            by_reason[reason].append(key)
        for reason, keys in by_reason.items():
            say(f"Not filled ({len(keys)}): {'; '.join(keys)}. Reason: {reason}.")

    def _columns(
        self, marks: Sequence[Mark], policy: Policy, chosen: Sequence[str], title: str | None
    ) -> dict[int, list[str]]:
        chosen = chosen or [_assignment(marks)]
        columns: dict[int, list[str]] = defaultdict(list)
        for name in chosen:
            exercise = policy.course.exercises[name]
            column = self._require(title) if title else self._column_for(exercise, policy)
            columns[column].append(name)
        return columns

    def _ask_for_column(self, options: Iterable[str]) -> NoReturn:
        raise UsageError(f"choose the column for the marks with --column: {', '.join(options)}.")

    @cached_property
    def _by_login(self) -> dict[str, Rows]:
        """A folder that is not from the LMS may be named by id, login, address or full name."""
        halves = ("lastname", "firstname")
        columns = [i for i, title in enumerate(self.header) if plain(title) not in halves][:4]
        index = defaultdict(list)
        for person, row in self.by_id.items():
            for cell in {cell.strip().casefold() for cell in (person, *(row[i] for i in columns))}:
                index[cell].append(row)
        return index

    def _find(self, title: str) -> int | None:
        found = [i for i, cell in enumerate(self.header) if plain(title) in self._titles(cell)]
        if len(found) > 1:
            raise UsageError(f"{self.path} has more than one column {title!r}. Add its number.")
        return found[0] if found else None

    def _require(self, title: str) -> int:
        if (column := self._find(title)) is None:
            raise UsageError(f"{self.path} has no column {title!r}.")
        return column

    def _scaled(self, share: float, most: float, row: list[str], column: int) -> str:
        """The mark out of the LMS's own maximum, with its decimal point or comma."""
        cell = str(most) if (given := self._maximum(row, column)) is None else given
        if not (maximum := number(cell)):
            raise UsageError(
                f"the maximum for {self.header[column]!r} in {self.path} is {cell[:30]!r}. "
                "The assignment has to be marked in points."
            )
        mark = str(round_points(share * maximum))
        return mark.replace(".", ",") if "," in cell else mark


def _assignment(marks: Sequence[Mark]) -> str:
    """The exercise that most students worked on. It refuses to guess between several."""
    usual = most_usual(mark.exercise for mark in marks if mark.scheme and not mark.is_empty)
    if len(usual) != 1:
        raise UsageError("say which exercises this assignment is, with --exercise.")
    return usual[0]


def _list(say: Callable[[str], None], heading: str, names: Sequence[str]) -> None:
    if names:
        say(f"{heading} ({len(names)}): {'; '.join(names)}")
