"""Reading `manual.csv`, where staff type their decisions. Once edited, it is never written to."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path

from bayesgrade.core.errors import UsageError
from bayesgrade.course import Course
from bayesgrade.formats.spreadsheet import (
    as_excel_csv,
    as_text,
    number,
    read_table,
    read_text,
)
from bayesgrade.formats.times import read_time
from bayesgrade.marks.scheme import QuestionScheme, Scheme
from bayesgrade.marks.work import Decision

MANUAL = "manual.csv"
COLUMNS = ("student", "exercise", "written", "override", "submitted", "comment", "accept", "by")
ITEM = re.compile(r"[^\s,;+]+")
YES, NO = ("yes", "y", "x", "true", "1"), ("no", "n", "false", "0")


@dataclass(frozen=True)
class Entered:
    decision: Decision
    """Its `upload` and `basis` are blank until the ledger records it."""
    stars: int = 0
    """A marker adds a `*` to say that they have looked again, and that the decision stands."""
    cell: str = ""
    """For a written mark, the column and content of its cell, which may cover several questions."""


@dataclass(frozen=True)
class Row:
    student: str
    exercise: str
    entered: list[Entered]
    submitted: datetime | None


def blank_table(course: Course, handed: Sequence[tuple[str, str]]) -> str:
    """An empty table, with a row for each student and exercise in `handed`."""
    known = [course.exercises[name] for _, name in handed if name in course.exercises]
    most = max((len(exercise.starter.questions) for exercise in known), default=0)
    header = [*COLUMNS, *(f"written_{n + 1}" for n in range(most) if most > 1)]
    blanks = [""] * (len(header) - 2)
    rows = [(as_text(s), name if name in course.exercises else "", *blanks) for s, name in handed]
    return as_excel_csv([header, *rows])


def read_manual(path: Path, schemes: Mapping[str, Scheme]) -> list[Row]:
    """The rows in which something has been entered."""
    if not (path.exists() and re.search(r"\w", read_text(path))):
        return []
    table = read_table(path, lambda row, _: {"student", "exercise"} <= {*map(str.lower, row)})
    if not table:
        raise UsageError(f"{path} has lost its header: {','.join(COLUMNS)}.")
    ours = {*COLUMNS, *(name for scheme in schemes.values() for name in scheme.tasks)}
    spelling = {name.lower(): name for name in ours}
    header = [spelling.get(cell.lower(), cell.lower()) for cell in table.header]
    ours |= {name for name in header if re.fullmatch(r"written_\d+", name)}
    for column, name in enumerate(header):
        # Markers may add columns of their own, but a misspelt heading must not lose marks.
        has_numbers = any(
            number(row[column]) is not None for row in table.rows.values() if row[column:]
        )
        possible = (ours if has_numbers else {*COLUMNS}) - {*header}
        if name not in ours and (meant := get_close_matches(name, possible, cutoff=0.85)):
            raise UsageError(
                f"{path} has a column {name!r}. If that means {meant[0]}, correct it. If it is a "
                "column of your own, give it another name."
            )
        if name in ours and header.count(name) > 1:
            raise UsageError(f"{path} has two columns called {name}.")

    rows, exercises = [], "|".join(map(re.escape, schemes))
    for place, row in table.rows.items():
        row = [cell.strip() for cell in row]
        cells = {n: cell for n, cell in zip(header, row, strict=False) if n in ours and cell}
        try:
            if any(row[len(header) :]) or (row[len(header) :] and "override" in cells):
                raise ValueError("it has more values than the header. Quote any that hold a comma")
            if re.search(rf"\n.*[,;\t]({exercises})[,;\t]", "".join(row)):
                raise ValueError("a quotation mark is not closed, and takes in the next row")
            if cells.keys() - {"student", "exercise", "by"}:
                rows.append(_row(cells, schemes))
        except ValueError as problem:
            raise UsageError(f"{path}, row {place}: {problem}.") from None
    return rows


def _row(cells: dict[str, str], schemes: Mapping[str, Scheme]) -> Row:
    exercise, in_any_case = cells.pop("exercise", ""), {n.lower(): s for n, s in schemes.items()}
    if not (scheme := schemes.get(exercise) or in_any_case.get(exercise.lower())):
        raise ValueError(
            f"the exercise is {exercise[:30]!r}, and must be one of {', '.join(schemes)}"
        )
    student, by, time = (cells.pop(name, "") for name in ("student", "by", "submitted"))
    stars, time = time.count("*"), time.replace("*", "").strip()
    submitted = read_time(time)
    if time and not submitted:
        raise ValueError(f"submitted is {time[:30]!r}. Write it as 1 Feb 2027 17:05")
    entered = [
        Entered(replace(decision, by=by), _stars(column, cell), _as_typed(decision, column, cell))
        for column, cell in cells.items()
        for decision in _decisions(scheme, column, cell)
    ]
    if submitted:
        entered.append(Entered(Decision("time", text=str(submitted), by=by), stars))
    if len({each.decision.topic for each in entered}) < len(entered):
        raise ValueError("it has a mark under written, and one for a single question too")
    return Row(student, scheme.exercise.name, entered, submitted)


def _as_typed(decision: Decision, column: str, cell: str) -> str:
    """A written mark's cell, normalised so that saving it from a spreadsheet does not change it."""
    if decision.kind != "written":
        return ""
    text = cell.replace("*", "").strip().lower()
    value = sorted({*ITEM.findall(text)}) if (points := number(text)) is None else round(points, 4)
    return json.dumps([column, value, _stars(column, cell)])


def _stars(column: str, cell: str) -> int:
    """Counts a cell's stars, apart from those inside a comment, as in `a*b` or `*very* good`."""
    if column != "comment":
        return cell.count("*")
    words = cell.rstrip("*")
    return len(cell) - len(words) if "*" not in words or words.endswith(" ") else 0


def _decisions(scheme: Scheme, column: str, cell: str) -> list[Decision]:
    if column == "comment":
        return [Decision("comment", text=cell[: len(cell) - _stars(column, cell)].strip())]
    cell, name = cell.replace("*", "").strip().lower(), scheme.exercise.name
    if column == "accept":
        if cell not in YES + NO:
            raise ValueError(f"accept is {cell[:30]!r}, and must be yes or empty")
        return [Decision("accept")] if cell in YES else []
    if column == "override":
        return [
            Decision("override", points=points_in(column, cell, scheme.most), out_of=scheme.most)
        ]
    if (worth := scheme.tasks.get(column)) is not None:
        return [Decision("task", column, points=points_in(column, cell, worth), out_of=worth)]
    asked = [q for q in scheme.questions if column in ("written", f"written_{q.number + 1}")]
    if column.startswith("written") and not scheme.policy.rules(name).written:
        raise ValueError(
            f"no policy gives the written answer of {name} any points. Give --policy a file "
            f"with a line such as: exercises.{name}.written = 2"
        )
    if not asked:
        raise ValueError(f"{name} has no {column}")
    return _written(asked, column, cell)


def _written(asked: list[QuestionScheme], column: str, cell: str) -> list[Decision]:
    """The decisions in a cell for written answers. One number is shared among the questions."""
    known, items = [name for q in asked for name in q.items], ITEM.findall(cell)
    if known and re.match(r"[a-z]", cell):
        if unknown := [item for item in items if item not in (*known, "none")]:
            raise ValueError(f"{column} has {unknown[0][:30]!r}. Its items are {', '.join(known)}")
        return [
            Decision("written", str(q.number), items=[name for name in q.items if name in items])
            for q in asked
        ]
    share = points_in(column, cell, worth := sum(q.points for q in asked)) / worth
    return [
        Decision("written", str(q.number), points=share * q.points, out_of=q.points) for q in asked
    ]


def points_in(column: str, cell: str, most: float) -> float:
    if (points := number(cell)) is None or not 0 <= points <= most + 0.005:
        raise ValueError(f"{column} is {cell[:30]!r}, and must be 0 to {round(most, 2):g}")
    return points
