"""`manual.csv`: what people have decided. The grader writes it once, and then only reads it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from dateutil import parser

from bayesgrade.checks import exercises
from bayesgrade.classroom.policy import Policy
from bayesgrade.failure import Refusal
from bayesgrade.feedback.spreadsheet import as_csv, as_text, number, read_rows
from bayesgrade.report import Report, printable

MANUAL = "manual.csv"
COLUMNS = ("student", "exercise", "written", "override", "submitted", "comment")
# It must have a day, and cannot have a time zone, whose short names mean different things.
IN_WORDS = re.compile(
    r"([a-z]+,? )?(\d\d?[ -][a-z]+|[a-z]+ \d\d?),?[ -]\d{4},? \d\d?(:\d\d){1,2}(\s?[ap]m)?", re.I
)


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


def blank_table(reports: Mapping[str, list[Report]]) -> str:
    handed = [(s, r.exercise) for s in sorted(reports) for r in reports[s]]
    rows = [(as_text(s), name if name in exercises() else "", *[""] * 4) for s, name in handed]
    return "\ufeff" + as_csv([COLUMNS, *rows])  # the mark tells Excel that it is UTF-8


def read_manual(path: Path, policy: Policy) -> list[Manual]:
    """The rows in which something has been entered."""
    rows = [[cell.strip() for cell in row] for row in read_rows(path)] if path.exists() else []
    if not any(map(any, rows)):
        return []
    headers = [i for i, row in enumerate(rows) if {"student", "exercise"} <= {*map(str.lower, row)}]
    if not headers:
        raise Refusal(f"{path} has lost its header: {','.join(COLUMNS)}.")
    header = [cell.lower() for cell in rows[headers[0]]]
    if unknown := [
        name for name in header if name and (name not in COLUMNS or header.count(name) > 1)
    ]:
        raise Refusal(
            f"{path} has a column {unknown[0]!r}. It may have one each of {', '.join(COLUMNS)}."
        )

    entries = []
    for place, row in enumerate(rows[headers[0] + 1 :], headers[0] + 2):
        cells = dict.fromkeys(COLUMNS, "") | dict(zip(header, row, strict=False))
        try:
            if row[len(header) :] and any(row):
                raise ValueError("it has more values than the header. Quote any that hold a comma")
            if re.search(rf"\n.*[,;\t]({'|'.join(exercises())})[,;\t]", "".join(row)):
                raise ValueError("a quotation mark is not closed, and takes in the next row")
            if any(cells[column] for column in COLUMNS[2:]):
                entries.append(_entry(cells, policy))
        except ValueError as problem:
            raise Refusal(f"{path}, row {place}: {problem}.") from None
    return entries


def read_time(text: str) -> datetime | None:
    """A time whose day and month cannot be confused: ISO, or with the month in English."""
    with suppress(ValueError, OverflowError):
        if re.match(r"\d{4}-\d\d-\d\d[ T]\d", text):
            return datetime.fromisoformat(text)
        if IN_WORDS.fullmatch(text):
            return parser.parse(text)
    return None


def _entry(cells: dict[str, str], policy: Policy) -> Manual:
    if (exercise := cells["exercise"].lower()) not in exercises():
        raise ValueError(f"the exercise must be one of {', '.join(exercises())}")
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
