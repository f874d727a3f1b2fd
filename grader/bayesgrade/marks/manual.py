"""`manual.csv`: what people have decided. The grader writes it once, and then only reads it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from dateutil import parser

from bayesgrade.course import Course
from bayesgrade.errors import UsageError
from bayesgrade.formats.spreadsheet import as_csv, as_text, number, read_table, read_text
from bayesgrade.marks.policy import Policy
from bayesgrade.report import Report, printable

MANUAL = "manual.csv"
COLUMNS = ("student", "exercise", "written", "override", "submitted", "comment")


@dataclass(frozen=True)
class Manual:
    student: str = ""
    exercise: str = ""
    written: float | None = None
    override: float | None = None
    submitted: datetime | None = None
    comment: str = ""

    def remarks(self) -> list[str]:
        return [f"From the marker: {printable(self.comment)}"] if self.comment else []


def blank_table(course: Course, reports: Mapping[str, list[Report]]) -> str:
    handed = [(s, r.exercise) for s in sorted(reports) for r in reports[s]]
    rows = [(as_text(s), name if name in course.exercises else "", *[""] * 4) for s, name in handed]
    return "\ufeff" + as_csv([COLUMNS, *rows])  # the mark tells Excel that it is UTF-8


def read_manual(path: Path, policy: Policy) -> list[Manual]:
    """The rows in which something has been entered."""
    if not (path.exists() and re.search(r"\w", read_text(path))):
        return []
    table = read_table(path, lambda row, _: {"student", "exercise"} <= {*map(str.lower, row)})
    if not table:
        raise UsageError(f"{path} has lost its header: {','.join(COLUMNS)}.")
    header, exercises = [cell.lower() for cell in table.header], policy.course.exercises
    if unknown := [
        name for name in header if name and (name not in COLUMNS or header.count(name) > 1)
    ]:
        raise UsageError(
            f"{path} has a column {unknown[0]!r}. It may have one each of {', '.join(COLUMNS)}."
        )

    entries = []
    for place, row in table.rows.items():
        row = [cell.strip() for cell in row]
        cells = dict.fromkeys(COLUMNS, "") | dict(zip(header, row, strict=False))
        try:
            if row[len(header) :]:
                raise ValueError("it has more values than the header. Quote any that hold a comma")
            if re.search(rf"\n.*[,;\t]({'|'.join(exercises)})[,;\t]", "".join(row)):
                raise ValueError("a quotation mark is not closed, and takes in the next row")
            if any(cells[column] for column in COLUMNS[2:]):
                entries.append(_entry(cells, policy))
        except ValueError as problem:
            raise UsageError(f"{path}, row {place}: {problem}.") from None
    return entries


def read_time(text: str) -> datetime | None:
    """A time whose day and month cannot be confused: ISO, or with the month in English."""
    with suppress(ValueError, OverflowError):
        if re.match(r"\d{4}-\d\d-\d\d[ T]\d", text):
            return datetime.fromisoformat(text)
        # Whatever it leaves out, or could mean two things by, makes the readings differ.
        readings = {
            parser.parse(
                text[:100], default=default, dayfirst=first, yearfirst=not first, tzinfos=_no_zone
            )
            for default, first in [
                (datetime(2001, 1, 1), True),
                (datetime(2002, 3, 2, 1, 1), False),
            ]
        }
        has_month = any(f"{time:%b}".lower() in text.lower() for time in readings)
        return readings.pop() if has_month and len(readings) == 1 else None
    return None


def _no_zone(name: str | None, offset: int | None) -> None:
    if name or offset:
        raise ValueError("the short names of time zones mean different things")


def _entry(cells: dict[str, str], policy: Policy) -> Manual:
    if (exercise := cells["exercise"].lower()) not in policy.course.exercises:
        raise ValueError(f"the exercise must be one of {', '.join(policy.course.exercises)}")
    written = policy.rules(exercise).written
    most = {"written": written, "override": policy.full_marks(exercise)}
    marks = {column: number(cells[column]) for column in most}
    for column, mark in marks.items():
        if cells[column] and column == "written" and not written:
            raise ValueError(f"no policy gives the written answer of {exercise} any points")
        if cells[column] and (mark is None or not 0 <= mark <= most[column] + 0.005):
            raise ValueError(
                f"{column} is {cells[column][:30]!r}, and must be 0 to {most[column]:g}"
            )
    submitted = read_time(cells["submitted"])
    if cells["submitted"] and not submitted:
        raise ValueError(f"submitted is {cells['submitted'][:30]!r}. Write it as 1 Feb 2027 17:05")
    student, comment = cells["student"], cells["comment"]
    return Manual(student, exercise, marks["written"], marks["override"], submitted, comment)
