"""Filling in an instructor's own Canvas gradebook or Moodle worksheet."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bayesgrade.checks import exercises
from bayesgrade.classroom.manual import read_time
from bayesgrade.classroom.marks import Mark
from bayesgrade.classroom.people import People
from bayesgrade.classroom.policy import Policy, tidy
from bayesgrade.classroom.sources import Student
from bayesgrade.course import starter_title
from bayesgrade.failure import Refusal
from bayesgrade.feedback.spreadsheet import Rows, as_csv, number, plain, read_rows, words_in

ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.S)
PARTICIPANT = re.compile(r"[^\d\s][^\d]*(\d+)")
MANGLED_ID = re.compile(r"\d[.,]?\d*E\+\d+", re.I)
NUMBERING = {"assignment", "ex", "exercise", "homework", "hw", "lab", "notebook", "week"}


@dataclass
class Gradebook:
    path: Path
    header: list[str]
    rows: Rows
    """All of those below the header."""
    people: People

    def times(self, students: Sequence[Student]) -> dict[str, str]:
        """When each handed in, which only Moodle says."""
        if self.people.lms == "canvas":
            return {}
        column = self._find("Last modified (submission)")
        if column is None:
            # In another language, it is the first column that has times in it.
            timed = [
                i for row in self.people.by_id.values() for i, c in enumerate(row) if _is_time(c)
            ]
            column = min(timed, default=None)
        cells = [
            (s.key, row[column].strip())
            for s in students
            for row in self.people.rows_of(s)
            if column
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
        matched = {s.key: rows for s in students if (rows := self.people.rows_of(s))}
        if not matched:
            raise Refusal(f"nobody in {self.path} has a submission. Is it for this assignment?")
        pairs = [(key, row) for key, rows in matched.items() for row in rows]
        owners: dict[int, str] = {}
        for key, row in pairs:
            if (other := owners.setdefault(id(row), key)) != key:
                raise Refusal(
                    f"both {other} and {key} match {self.people.name(row)} in {self.path}. "
                    "Leave one out of the submissions."
                )

        for column, names in self._columns(marks, policy, chosen, title).items():
            most = sum(map(policy.full_marks, names))
            totals = {key: _total(by_student[key], names) for key in matched}
            replaced = []
            for key, row in pairs:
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
        rest = [
            self.people.name(row) for row in self.people.by_id.values() if id(row) not in owners
        ]
        _list(say, "No submission from", rest)
        # The mark tells Excel that it is UTF-8, and both systems' own exports have one.
        return "\ufeff" + as_csv([self.header, *self.rows])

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
            wanted = policy.rules(name).column if self.people.lms == "canvas" else None
            found = [i for i in titles if _is_about(titles[i], name)]
            if wanted:
                columns[self._require(wanted)].append(name)
            else:
                columns[found[0] if len(found) == 1 else self._grade_column(titles)].append(name)
        return columns

    def _grade_column(self, titles: dict[int, str]) -> int:
        if self.people.lms == "moodle" and (column := self._find("Grade")) is not None:
            return column
        options = titles.values() if self.people.lms == "canvas" else self.header
        raise Refusal(f"choose the column for the marks with --column: {', '.join(options)}.")

    def _find(self, title: str) -> int | None:
        found = [
            i
            for i, cell in enumerate(self.header)
            if plain(title) in (plain(cell), plain(ASSIGNMENT.sub(r"\1", cell)))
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
        if self.people.lms == "moodle":
            cell = [*row, ""][self._find("Maximum Grade") or column + 1]
        else:
            above = [r for r in self.rows[:3] if r not in self.people.by_id.values()]
            possible = [
                r for r in above if "pointspossible" in map(plain, r) or any(map(number, r))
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
            return Gradebook(
                path, header, below, People("canvas", header, _by_id(path, ids, below))
            )
        ids = [m[1] if (m := PARTICIPANT.fullmatch(row[0].strip())) else "" for row in below]
        is_header = sum(map(bool, header)) > 2 and not PARTICIPANT.fullmatch(header[0])
        if is_header and 2 * sum(map(bool, ids)) > len(ids):
            return Gradebook(
                path, header, below, People("moodle", header, _by_id(path, ids, below))
            )
    raise Refusal(
        f"{path} is neither a Canvas gradebook, with a column ID, nor a Moodle grading worksheet, "
        "with a participant in the first column."
    )


def _by_id(path: Path, ids: list[str], rows: Rows) -> dict[str, list[str]]:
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
    words, name, heading = (
        words_in(text) - NUMBERING for text in (title, exercise, starter_title(exercise))
    )
    return (name <= words or heading <= words) and words <= name | heading


def _list(say: Callable[[str], None], heading: str, names: Sequence[str]) -> None:
    if names:
        say(f"{heading} ({len(names)}): {'; '.join(names)}")
