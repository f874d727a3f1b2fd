"""An instructor's own table, checked and rewritten as the course's notebooks expect it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from bayesgrade.core.errors import UsageError
from bayesgrade.course.config import Replaceable, TableColumn
from bayesgrade.course.course import Course
from bayesgrade.formats.spreadsheet import read_table


def with_tables(course: Course, paths: Mapping[str, Path]) -> Course:
    rules = course.config.tables
    tables = {name: rewritten(path, rules[name]).encode() for name, path in paths.items()}
    return replace(course, own_tables=tables)


def rewritten(path: Path, rules: Replaceable) -> str:
    """As CSV, with the course's columns in its order."""
    known = {name: {*map(_plain, [name, *column.also])} for name, column in rules.columns.items()}

    def is_header(cells: list[str], below: object) -> bool:
        found = sum(not names.isdisjoint(map(_plain, cells)) for names in known.values())
        return found >= min(len(known), 2)

    if not (table := read_table(path, is_header, is_numeric=True)):
        raise UsageError(f"{path} has no header row. It needs the columns {', '.join(known)}.")
    headings, places = [_plain(cell) for cell in table.header], {}
    for name, names in known.items():
        if len(found := [i for i, heading in enumerate(headings) if heading in names]) != 1:
            raise UsageError(f"{path} has {'more than one' if found else 'no'} column for {name}.")
        places[name] = found[0]

    rows: list[str] = []
    skipped = 0 if rules.has_names else 1
    for number, row in table.rows.items():
        cells, place = [cell.strip() for cell in row], f"{path}, row {number}"
        # A comment, as opposed to a name such as #12 or a spreadsheet's #N/A.
        if re.match(r"#(?:$| |[^\dA-Z])", cells[0]):
            continue
        if any(cells[len(headings) :]):
            raise UsageError(f"{place} has more values than the header. Is there a decimal comma?")
        cells += [""] * len(headings)
        values = [_value(f"{place}: {n}", cells[i], rules.columns[n]) for n, i in places.items()]
        name = cells[headings.index("name")] if "name" in headings else ""
        # A notebook may read this with np.loadtxt, and a student may open it in a spreadsheet.
        name = re.sub(r"[^\w.-]|^-", "_", name, flags=re.ASCII) or f"row{len(rows) + 1}"
        rows.append(",".join([name, *map(repr, values)][skipped:]))
    if not rules.least_rows <= len(rows) <= rules.most_rows:
        allowed = f"{rules.least_rows} to {rules.most_rows}"
        raise UsageError(f"{path} has {len(rows)} rows. It needs {allowed}.")
    return "\n".join([",".join(["name", *known][skipped:]), *rows, ""])


def _plain(heading: str) -> str:
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", heading.casefold())


def _value(place: str, cell: str, column: TableColumn) -> float:
    if not cell:
        raise UsageError(f"{place} is empty.")
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        raise UsageError(f"{place} is {cell[:30]!r}, which is not a number.") from None
    if not column.above < value <= column.at_most:
        allowed = f"above {column.above:g} and at most {column.at_most:g}"
        raise UsageError(f"{place} is {cell[:30]}. It must be {allowed}.")
    return value
