"""CSV that spreadsheets write, and CSV that they will open."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import ftfy

from bayesgrade import limits
from bayesgrade.failure import Refusal
from bayesgrade.report import printable

Rows = list[list[str]]


def as_text(cell: str) -> str:
    """A spreadsheet takes a cell that starts with one of these for a formula."""
    cell = printable(cell).replace("\n", " ")
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows(rows)
    return table.getvalue()


def read_text(path: Path) -> str:
    if path.stat().st_size > limits.DATA_FILE_SIZE:
        raise Refusal(f"{path} is larger than {limits.DATA_FILE_SIZE // limits.MB} MB.")
    if (content := path.read_bytes()).startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise Refusal(f"{path} is a workbook. Save it as CSV.")
    return ftfy.guess_bytes(content)[0].lstrip("\ufeff")


def read_rows(path: Path) -> Rows:
    """Every row, blank ones too, split by whichever separator gives the first rows most cells."""
    text = read_text(path)

    def split(separator: str) -> Rows:
        try:
            return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
        except csv.Error as error:
            raise Refusal(
                f"{path} is not CSV, or has a quote that is never closed ({error})."
            ) from None

    def headings(rows: Rows) -> int:
        return max((sum(cell[:1].isalpha() for cell in row) for row in rows[:5]), default=0)

    return max(map(split, ",;\t"), key=headings)


def number(cell: str) -> float | None:
    """With a decimal point or a decimal comma."""
    try:
        value = float(cell.strip().replace(",", "."))
    except ValueError:
        return None
    return value if abs(value) < 1e9 else None
