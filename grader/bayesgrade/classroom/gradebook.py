"""Filling in an instructor's own Canvas gradebook or Moodle worksheet."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from bayesgrade.checks import exercises
from bayesgrade.classroom.manual import read_time
from bayesgrade.classroom.marks import Mark
from bayesgrade.classroom.policy import Policy, tidy
from bayesgrade.classroom.sources import Student
from bayesgrade.course import starter_title
from bayesgrade.failure import Refusal
from bayesgrade.feedback.spreadsheet import Rows, as_csv, number, read_rows

ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.S)
PARTICIPANT = re.compile(r"[^\d\s][^\d]*(\d+)")
MANGLED_ID = re.compile(r"\d[.,]?\d*E\+\d+", re.I)
NUMBERING = {"assignment", "ex", "exercise", "homework", "hw", "lab", "notebook", "week"}


@dataclass
class Gradebook:
    path: Path
    lms: Literal["canvas", "moodle"]
    header: list[str]
    rows: Rows
    """All of those below the header."""
    people: dict[str, list[str]]
    """The students' rows, by id."""

    def rows_of(self, student: Student) -> Rows:
        """The student's own row, or those of a group's members. No row is better than a guess."""
        if not student.lms:
            rows = self._by_login.get(student.key.casefold(), [])
            return rows if len(rows) == 1 else []
        if student.lms != self.lms:
            return []
        if members := self._members(student):
            return members
        row = self.people.get(student.id)
        if row is None or self.lms == "canvas":
            return [row] if row else []
        # The number may be a group's. Where there is no sign of groups, half of a name will do.
        shared = {word for word in _words(student.name) & _words(row[1]) if len(word) > 1}
        return [row] if _has_name(row, student.name) or (shared and not self._by_group) else []

    def identified(self, students: Sequence[Student]) -> list[Student]:
        """A group's number must never be taken for a participant's."""
        return [replace(s, id="") if self._members(s) else s for s in students]

    def _members(self, student: Student) -> Rows:
        row = self.people.get(student.id)
        if student.lms != "moodle" or (row and _plain(row[1]) == _plain(student.name)):
            return []
        rows = self._by_group.get(_plain(student.name), {})
        if len(rows) > 1:
            names = " and ".join(map(repr, rows))
            raise Refusal(f"{student.key} could be from any of {names}. Rename one in Moodle.")
        return next(iter(rows.values()), [])

    @cached_property
    def _by_login(self) -> dict[str, Rows]:
        """A folder that is not from the LMS may be named by id, login, address or full name."""
        halves = ("lastname", "firstname")
        columns = [i for i, title in enumerate(self.header) if _plain(title) not in halves][:4]
        index = defaultdict(list)
        for person, row in self.people.items():
            for cell in {cell.strip().casefold() for cell in (person, *(row[i] for i in columns))}:
                index[cell].append(row)
        return index

    @cached_property
    def _by_group(self) -> dict[str, dict[str, Rows]]:
        """By a group's name as a folder may spell it, and then as the worksheet does."""
        column = self._find("Group")
        if self.lms == "canvas" or (column is None and self._find("Identifier") is not None):
            return {}
        # In another language, it is one of the few that stand between the name and the marks.
        columns = range(2, 6) if column is None else [column]
        index: dict[str, dict[str, Rows]] = defaultdict(lambda: defaultdict(list))
        for row in self.people.values():
            for cell in {row[i].strip() for i in columns if i < len(row)} - {""}:
                index[_plain(cell)][cell].append(row)
        return index

    def times(self, students: Sequence[Student]) -> dict[str, str]:
        """When each handed in, which only Moodle says."""
        if self.lms == "canvas":
            return {}
        column = self._find("Last modified (submission)")
        if column is None:
            # In another language, it is the first column that has times in it.
            timed = [i for row in self.people.values() for i, c in enumerate(row) if _is_time(c)]
            column = min(timed, default=None)
        cells = [
            (s.key, row[column].strip()) for s in students for row in self.rows_of(s) if column
        ]
        return {key: cell for key, cell in cells if cell not in ("", "-")}

    def fill(
        self,
        marks: Sequence[Mark],
        policy: Policy,
        chosen: Sequence[str],
        title: str | None,
        say: Callable[[str], None],
    ) -> str:
        """The file with the marks in it. `chosen` exercises share the column with this `title`."""
        by_student = defaultdict(list)
        for mark in marks:
            by_student[mark.student.key].append(mark)
        students = [own[0].student for own in by_student.values()]
        matched = {s.key: rows for s in students if (rows := self.rows_of(s))}
        if not matched:
            raise Refusal(f"nobody in {self.path} has a submission. Is it for this assignment?")
        owners: dict[int, str] = {}
        for key, row in ((key, row) for key, rows in matched.items() for row in rows):
            if (other := owners.setdefault(id(row), key)) != key:
                raise Refusal(
                    f"both {other} and {key} match {self._name(row)} in {self.path}. "
                    "Leave one out of the submissions."
                )

        for column, names in self._columns(marks, policy, chosen, title).items():
            most = sum(map(policy.full_marks, names))
            totals = {key: _total(by_student[key], names) for key in matched}
            replaced = []
            for key, row in ((key, row) for key, rows in matched.items() for row in rows):
                total, before = totals[key], row[column].strip()
                if total is not None and before.upper() != "EX":
                    row[column] = self._scaled(total / most, most, row, column)
                    if before and number(before) != number(row[column]):
                        replaced.append(f"{key}, {before} → {row[column]}")
            say(f"Filled {self.header[column]!r} with {' + '.join(names)}.")
            _list(say, "Marks that it already had are replaced", replaced)
            _list(say, "Not filled", [key for key, total in totals.items() if total is None])
        _list(
            say, f"Not found in {self.path.name}", [s.key for s in students if s.key not in matched]
        )
        rest = [self._name(row) for row in self.people.values() if id(row) not in owners]
        _list(say, "No submission from", rest)
        # The mark tells Excel that it is UTF-8, and both systems' own exports have one.
        return "\ufeff" + as_csv([self.header, *self.rows])

    def _name(self, row: list[str]) -> str:
        return row[0 if self.lms == "canvas" else 1]

    def _columns(
        self, marks: Sequence[Mark], policy: Policy, chosen: Sequence[str], title: str | None
    ) -> dict[int, list[str]]:
        chosen = chosen or [_assignment(marks)]
        if title:
            return {self._require(title): [*chosen]}
        titles = {
            i: m[1] for i, cell in enumerate(self.header) if (m := ASSIGNMENT.fullmatch(cell))
        }
        columns: dict[int, list[str]] = defaultdict(list)
        for name in chosen:
            wanted = policy.rules(name).column if self.lms == "canvas" else None
            found = [i for i in titles if _is_about(titles[i], name)]
            if wanted:
                columns[self._require(wanted)].append(name)
            else:
                columns[found[0] if len(found) == 1 else self._grade_column(titles)].append(name)
        return columns

    def _grade_column(self, titles: dict[int, str]) -> int:
        if self.lms == "moodle" and (column := self._find("Grade")) is not None:
            return column
        options = titles.values() if self.lms == "canvas" else self.header
        raise Refusal(f"choose the column for the marks with --column: {', '.join(options)}.")

    def _find(self, title: str) -> int | None:
        found = [
            i
            for i, cell in enumerate(self.header)
            if _plain(title) in (_plain(cell), _plain(ASSIGNMENT.sub(r"\1", cell)))
        ]
        if len(found) > 1:
            raise Refusal(f"{self.path} has more than one column {title!r}. Add its number.")
        return found[0] if found else None

    def _require(self, title: str) -> int:
        if (column := self._find(title)) is None:
            raise Refusal(f"{self.path} has no column {title!r}.")
        return column

    def _scaled(self, share: float, most: float, row: list[str], column: int) -> str:
        """Out of the LMS's own maximum, and in its way of writing numbers."""
        if self.lms == "moodle":
            cell = [*row, ""][self._find("Maximum Grade") or column + 1]
        else:
            above = [r for r in self.rows[:3] if r not in self.people.values()]
            possible = [
                r for r in above if "pointspossible" in map(_plain, r) or any(map(number, r))
            ]
            cell = possible[0][column] if possible else str(most)
        if not (maximum := number(cell)):
            raise Refusal(
                f"the maximum for {self.header[column]!r} in {self.path} is {cell[:30]!r}. "
                "The assignment has to be marked in points."
            )
        mark = str(tidy(share * maximum))
        return mark.replace(".", ",") if "," in cell else mark


def read_gradebook(path: Path) -> Gradebook:
    rows = [row for row in read_rows(path) if "".join(row).strip()]
    for start, header in enumerate(rows[:10]):
        header = [cell.strip() for cell in header]
        below = [row + [""] * (len(header) - len(row)) for row in rows[start + 1 :]]
        names = [cell.casefold() for cell in header]
        # In some languages, Moodle's first column is called ID too.
        if "id" in names[1:] and len(header) > 2:
            ids = [row[names.index("id")].strip() for row in below]
            return Gradebook(path, "canvas", header, below, _people(path, ids, below))
        ids = [m[1] if (m := PARTICIPANT.fullmatch(row[0].strip())) else "" for row in below]
        is_header = sum(map(bool, header)) > 2 and not PARTICIPANT.fullmatch(header[0])
        if is_header and 2 * sum(map(bool, ids)) > len(ids):
            return Gradebook(path, "moodle", header, below, _people(path, ids, below))
    raise Refusal(
        f"{path} is neither a Canvas gradebook, with a column ID, nor a Moodle grading worksheet, "
        "with a participant in the first column."
    )


def _people(path: Path, ids: list[str], rows: Rows) -> dict[str, list[str]]:
    people = {}
    for person, row in zip(ids, rows, strict=True):
        if MANGLED_ID.fullmatch(person):
            raise Refusal(
                f"a spreadsheet has rounded an id in {path} to {person}. Export it again."
            )
        if (person := re.sub(r"[.,]0+$", "", person)) in people:
            raise Refusal(f"{path} has two rows with the id {person}.")
        if person:
            people[person] = row
    return people


def _assignment(marks: Sequence[Mark]) -> str:
    """The exercise that most students worked on. Others' columns must not be filled by a guess."""
    reports = [mark.report for mark in marks if mark.report.exercise in exercises()]
    started = [r for r in reports if {task.status for task in r.tasks} != {"not_attempted"}]
    counts = Counter(report.exercise for report in started)
    usual = [name for name, count in counts.items() if 2 * count > max(counts.values())]
    if len(usual) != 1:
        raise Refusal("say which exercises this assignment is, with --exercise.")
    return usual[0]


def _total(marks: Sequence[Mark], names: Sequence[str]) -> float | None:
    """None if there is nothing to mark, or if any of it waits for a person."""
    relevant = [
        m for m in marks if m.report.exercise in names or m.report.exercise not in exercises()
    ]
    finals = [mark.final for mark in relevant if mark.final is not None]
    return sum(finals) if relevant and len(finals) == len(relevant) else None


def _is_time(cell: str) -> bool:
    return bool(re.search(r"\d{4}.*\d:\d\d", cell) or read_time(cell))


def _is_about(title: str, exercise: str) -> bool:
    """It is the exercise's name or heading, with nothing more than "Week 3" or the like."""
    words, name, heading = map(_words, (title, exercise, starter_title(exercise)))
    return (name <= words or heading <= words) and words <= name | heading


def _words(title: str) -> set[str]:
    return {*map(_plain, re.findall(r"[^\W\d_]+", title))} - NUMBERING


def _has_name(row: list[str], name: str) -> bool:
    """With blind marking, a folder's name is the word that is in the identifier."""
    plain, full = _plain(name), _plain(row[1])
    # Moodle once put a group's name before each member's.
    return bool(full and plain.endswith(full)) or plain == _plain(row[0]).rstrip("0123456789")


def _plain(title: str) -> str:
    title = unicodedata.normalize("NFC", title)
    return re.sub(r"[\W_]", "", title.casefold()).replace("isation", "ization")


def _list(say: Callable[[str], None], heading: str, names: Sequence[str]) -> None:
    if names:
        say(f"{heading} ({len(names)}): {'; '.join(names)}")
