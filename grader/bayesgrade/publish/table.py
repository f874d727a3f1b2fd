"""An instructor's own table of supernovae, checked and rewritten as the notebooks expect it."""

import csv
import re
from pathlib import Path

from bayesgrade.failure import Refusal
from bayesgrade.feedback.spreadsheet import read_text

LEAST_ROWS, MOST_ROWS = 5, 20_000
HEADINGS = {
    "z": ("z", "redshift", "zhd"),
    "mu": ("mu", "μ", "distancemodulus"),
    "sigma": ("sigma", "σ", "sigmamu", "σμ", "muerr", "muerror", "dmu", "err", "error"),
}
# Any real supernova fits in these. A velocity or an apparent magnitude does not.
RANGES = {"z": (0, 3), "mu": (28, 50), "sigma": (0, 1000)}


def read_supernovae(path: Path) -> str:
    """The table as CSV, with the header `name,z,mu,sigma`."""
    lines = read_text(path).splitlines()
    start, separator, headings = _find_header(path, lines)
    columns = {column: _column(path, column, headings) for column in HEADINGS}

    rows: list[str] = []
    for number, cells in enumerate(_rows(lines[start + 1 :], separator), start + 2):
        # A comment, as opposed to a name such as #12 or a spreadsheet's #N/A.
        if not any(cells) or re.match(r"#(?:$| |[^\dA-Z])", cells[0]):
            continue
        place = f"{path}, row {number}"
        if any(cells[len(headings) :]):
            raise Refusal(f"{place} has more values than the header. Is there a decimal comma?")
        cells += [""] * len(headings)
        values = [_value(place, column, cells[i]) for column, i in columns.items()]
        name = cells[headings.index("name")] if "name" in headings else ""
        # The notebooks read this with np.loadtxt, and a student may open it in a spreadsheet.
        name = re.sub(r"[^\w.-]|^-", "_", name, flags=re.ASCII) or f"sn{len(rows) + 1}"
        rows.append(",".join([name, *map(repr, values)]))
    if not LEAST_ROWS <= len(rows) <= MOST_ROWS:
        raise Refusal(f"{path} has {len(rows)} supernovae. It needs {LEAST_ROWS} to {MOST_ROWS}.")
    return "\n".join(["name,z,mu,sigma", *rows, ""])


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """Its index, the separator, and its headings. A title may stand above it."""
    for index, line in enumerate(lines[:100]):
        for separator in ",;\t| ":
            (cells,) = _rows([line.lstrip("# ")], separator)
            headings = [re.sub(r"\(.*\)|\[.*\]|[\W_]", "", cell.casefold()) for cell in cells]
            known = sum(not set(names).isdisjoint(headings) for names in HEADINGS.values())
            is_prose = (
                separator == " " and index + 1 < len(lines) and not _fits(lines, index, cells)
            )
            if known >= 2 and not is_prose:
                return index, separator, headings
    raise Refusal(
        f"{path} has no header row. It should be a CSV file with columns z, mu and sigma."
    )


def _fits(lines: list[str], index: int, cells: list[str]) -> bool:
    """Whether the next line has a number under each of these words."""
    below = next((line.split() for line in lines[index + 1 :] if line.strip()), [])
    return len(below) == len(cells) and any(cell[0].isdigit() for cell in below)


def _column(path: Path, column: str, headings: list[str]) -> int:
    found = [i for i, heading in enumerate(headings) if heading in HEADINGS[column]]
    if len(found) != 1:
        raise Refusal(f"{path} has {'more than one' if found else 'no'} column for {column}.")
    return found[0]


def _rows(lines: list[str], separator: str) -> list[list[str]]:
    if separator == " ":
        return [line.split() for line in lines]
    try:
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise Refusal(
            f"the table is not CSV, or has a quote that is never closed ({error})."
        ) from None
    return [[cell.strip() for cell in row] for row in rows]


def _value(place: str, column: str, cell: str) -> float:
    if not cell:
        raise Refusal(f"{place}: {column} is empty.")
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        raise Refusal(f"{place}: {column} is {cell[:30]!r}, which is not a number.") from None
    low, high = RANGES[column]
    if not low < value <= high:
        raise Refusal(
            f"{place}: {column} is {cell[:30]}. It must be above {low} and at most {high}."
        )
    return value
