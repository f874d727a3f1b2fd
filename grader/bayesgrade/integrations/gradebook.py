"""Filling in an instructor's own export from their LMS."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NoReturn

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
    words_in,
)
from bayesgrade.integrations.download import key_for, most_usual
from bayesgrade.marks.final import Mark
from bayesgrade.marks.policy import Policy
from bayesgrade.marks.scheme import Scheme
from bayesgrade.marks.student import LmsName, Student

MANGLED_ID = re.compile(r"\d[.,]?\d*E\+\d+", re.I)
ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")
EXCUSED = ("ex", "exempt")
NUMBERING = {"assignment", "ex", "exercise", "homework", "hw", "lab", "notebook", "week"}


@dataclass(frozen=True)
class Arrival:
    """What the LMS says about how a student's work came in, in its own words."""

    time: str = ""
    extension: str = ""
    """When their extension ends."""
    doubt: str = ""
    """The text of a flag, if the work may be a draft, or not the attempt that should count."""
    is_flagged_late: bool = False
    is_time_unknown: bool = False
    """Whether the LMS has a time for this work, which the results folder has not been given."""
    days_late: float = 0
    """The days late that an earlier version worked out, if the time itself is not known."""


class Gradebook(ABC):
    """An LMS's table of marks. Work that matches no row for certain is left out."""

    lms: LmsName
    description: str
    """How to know one, for the message about a file that is no gradebook."""
    advice: str
    """A warning for staff about what the LMS may do to an import."""
    has_times = False
    """Whether it says when work came in."""
    no_mark = re.compile("")
    """What a cell that has no mark yet may say."""

    def __init__(self, path: Path, table: Table, groups: Mapping[str, str]) -> None:
        """`groups` has each member's group, for an LMS whose gradebook does not."""
        self.path, self.header, self._groups = path, table.header, groups
        self._titled = [plain(title) for title in table.header]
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

    @staticmethod
    @abstractmethod
    def is_header(row: list[str], below: Rows) -> bool: ...

    @abstractmethod
    def _id(self, row: list[str]) -> str: ...

    @abstractmethod
    def _name(self, row: list[str]) -> str: ...

    @abstractmethod
    def _details(self, row: list[str]) -> dict[str, str]:
        """What the row says about its student, by the fields of `Student`."""

    @abstractmethod
    def _maximum(self, row: list[str], column: int) -> str | None: ...

    @abstractmethod
    def _written(self, filled: Collection[int]) -> str:
        """The file to send back, once these columns have been filled."""

    def _own_rows(self, student: Student) -> Rows:
        return [self.by_id[student.id]] if student.id in self.by_id else []

    def _student_in(self, person: str, row: list[str]) -> Student:
        """The student in the row with this id, who has handed nothing in."""
        return Student(key_for(plain(self._name(row)), person), self._name(row), self.lms, person)

    def _logins(self, row: list[str]) -> Iterable[str]:
        """What else, beside its id and address, a plain folder for this row may be called."""
        halves = ("lastname", "firstname")
        return [row[i] for i, title in enumerate(self._titled) if title not in halves][:4]

    def _title(self, heading: str) -> str:
        """The assignment's own title in a heading. It is empty for any other column."""
        return ""

    def _titles(self, heading: str) -> set[str]:
        """What `--column` may call the column with this heading."""
        return {plain(heading), plain(self._title(heading))}

    def _column_for(self, exercise: Exercise, policy: Policy) -> int:
        if wanted := policy.rules(exercise.name).column:
            return self._require(wanted)
        titles = {i: title for i, cell in enumerate(self.header) if (title := self._title(cell))}
        found = [i for i in titles if _is_about(titles[i], exercise)]
        return found[0] if len(found) == 1 else self._ask_for_column(titles.values())

    def id_in(self, name: str) -> str:
        """The id of the row that is meant by a name in `manual.csv`."""
        return whole_number(name.rpartition("_")[2])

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
            rows = self._by_login.get(student.key.casefold()) or self._by_number.get(
                student.number, []
            )
            return rows if len(rows) == 1 else []
        if student.lms != self.lms:
            return []
        return self.members(student) or self._own_rows(student)

    def name_of(self, person: str) -> str:
        """The name in the row with this id, or "" if there is no such row."""
        return self._name(self.by_id[person]) if person in self.by_id else ""

    def describe(self, students: Sequence[Student]) -> None:
        """Gives each student the number, email and section in their row. A group has none."""
        for student in students:
            if not self.members(student):
                for row in self.rows_of(student):
                    self._describe(student, row)

    def absent(self, students: Sequence[Student]) -> dict[str, Student]:
        """By id, everyone who has a row and is not among these students."""
        found = {id(row) for student in students for row in self.rows_of(student)}
        rows = {person: row for person, row in self.by_id.items() if id(row) not in found}
        absent = {person: self._student_in(person, row) for person, row in rows.items()}
        for person, student in absent.items():
            self._describe(student, rows[person])
        return absent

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
        _list(say, "No submission from", [s.name for s in self.absent(students).values()])
        for line in (*self.hints(students), self.advice):
            say(line)
        return self._written(filled)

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
            if before.casefold() in EXCUSED:
                left[key] = "the gradebook has them as excused"
            elif not own:
                left[key] = "nothing that they handed in is an attempt at it"
            elif reasons := [mark.waiting[0] for mark in own if mark.final is None]:
                left[key] = reasons[0].rstrip(".")
            else:
                total = sum(mark.final or 0 for mark in own)
                row[column] = self._scaled(total / most, most, row, column)
                if not self.no_mark.fullmatch(before) and number(before) != number(row[column]):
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
        if not (titles := ", ".join(options)):
            raise UsageError(f"{self.path} has no column for an assignment's points. Export one.")
        raise UsageError(f"choose the column for the marks with --column: {titles}.")

    def _cell(self, row: list[str], *titles: str) -> str:
        """The row's cell under the first of these plain titles that the table has, or ""."""
        return next((row[self._titled.index(t)].strip() for t in titles if t in self._titled), "")

    def _full_name(self, row: list[str]) -> str:
        return f"{self._cell(row, 'firstname')} {self._cell(row, 'lastname')}".strip()

    def _email(self, row: list[str]) -> str:
        """Without a heading in English, it is any cell that is an address, such as a login."""
        cells = (cell.strip().removeprefix("#") for cell in row if "@" in cell)
        return self._cell(row, "email", "emailaddress") or next(
            filter(ADDRESS.fullmatch, cells), ""
        )

    def _describe(self, student: Student, row: list[str]) -> None:
        for name, cell in {**self._details(row), "email": self._email(row)}.items():
            if cell and not MANGLED_ID.fullmatch(cell):
                setattr(student, name, whole_number(cell))

    def _only(self, columns: Iterable[int]) -> str:
        kept = sorted({*columns})
        return as_excel_csv([row[i] for i in kept] for row in (self.header, *self.rows))

    @cached_property
    def _by_number(self) -> dict[str, Rows]:
        index = defaultdict(list)
        for row in self.by_id.values():
            if cell := whole_number(self._details(row)["number"]):
                index[cell].append(row)
        return index

    @cached_property
    def _by_login(self) -> dict[str, Rows]:
        """A folder that is not from the LMS may be named by id, login, address or full name."""
        index = defaultdict(list)
        for person, row in self.by_id.items():
            cells = (person, self._email(row), *self._logins(row))
            for cell in {cell.strip().casefold() for cell in cells}:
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


def _is_about(title: str, exercise: Exercise) -> bool:
    """Whether the title is the exercise's name or heading, with at most "Week 3" or the like."""
    words, name, heading = (
        words_in(text) - NUMBERING for text in (title, exercise.name, exercise.title)
    )
    return (name <= words or heading <= words) and words <= name | heading


def _assignment(marks: Sequence[Mark]) -> str:
    """The exercise that most students worked on. It refuses to guess between several."""
    usual = most_usual(mark.exercise for mark in marks if mark.scheme and not mark.is_empty)
    if len(usual) != 1:
        raise UsageError("say which exercises this assignment is, with --exercise.")
    return usual[0]


def _list(say: Callable[[str], None], heading: str, names: Sequence[str]) -> None:
    if names:
        say(f"{heading} ({len(names)}): {'; '.join(names)}")
