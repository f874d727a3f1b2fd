"""CSV that spreadsheets write, and CSV that they will open."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import ftfy

from bayesgrade.core import limits
from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import printable

MOST_ABOVE = 100

Rows = list[list[str]]


class Table(NamedTuple):
    header: list[str]
    rows: dict[int, list[str]]
    """Those that are not blank, by their numbers in a spreadsheet."""


def as_text(cell: str) -> str:
    """A spreadsheet takes a cell that starts with one of these for a formula."""
    cell = printable(cell).replace("\n", " ")
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def as_csv(rows: Iterable[Sequence[object]], *, quote_all: bool = False) -> str:
    table = io.StringIO()
    csv.writer(
        table, lineterminator="\n", quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    ).writerows(rows)
    return table.getvalue()


def as_excel_csv(rows: Iterable[Sequence[object]], *, quote_all: bool = False) -> str:
    """Excel takes a file for UTF-8 only if it starts with a byte-order mark."""
    return "\ufeff" + as_csv(rows, quote_all=quote_all)


def read_text(path: Path, *, has_names: bool = False) -> str:
    if path.stat().st_size > limits.DATA_FILE_SIZE:
        raise UsageError(f"{path} is larger than {limits.DATA_FILE_SIZE // limits.MB} MB.")
    if (content := path.read_bytes()).startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{path} is a workbook. Save it as CSV.")
    text, encoding = ftfy.guess_bytes(content)
    if has_names and not encoding.startswith("utf"):
        raise UsageError(
            f"{path} is not Unicode, so its names may be garbled. Save it as CSV UTF-8."
        )
    return text.lstrip("\ufeff")


def read_table(
    path: Path, is_header: Callable[[list[str], Rows], bool], *, is_numeric: bool = False
) -> Table | None:
    """Split by the separator that gives a header, which may have a title above it.

    `is_header` is given a row, and some of those below. A table that `is_numeric` has no people's
    names, and may come from a program, with bars or spaces between its columns.
    """
    text = read_text(path, has_names=not is_numeric)

    def split(separator: str, *, strict: bool) -> Iterator[list[str]]:
        if separator == " ":
            return (line.split() for line in re.sub(r"^#+ +", "#", text, flags=re.M).splitlines())
        lines = io.StringIO(text, newline="")
        return csv.reader(lines, delimiter=separator, strict=strict, skipinitialspace=is_numeric)

    def headers(separator: str) -> Iterator[tuple[int, int]]:
        top = list(islice(split(separator, strict=False), 2 * MOST_ABOVE))
        for start, row in enumerate(top[:MOST_ABOVE]):
            below = [row for row in top[start + 1 :] if "".join(row).strip()]
            is_prose = separator == " " and below and not _has_numbers_under(row, below[0])
            if is_header([cell.strip() for cell in row], below) and not is_prose:
                yield start, -len(row)

    try:
        separators = ",;\t| " if is_numeric else ",;\t"
        found = {s: first for s in separators if (first := next(headers(s), None))}
        if not found:
            return None
        separator = min(found, key=found.__getitem__)
        rows = enumerate(split(separator, strict=not is_numeric), start=1)
        (_, header), *below = islice(rows, found[separator][0], None)
    except csv.Error as error:
        raise UsageError(f"{path} has a quotation mark out of place ({error}).") from None
    return Table([cell.strip() for cell in header], {n: r for n, r in below if "".join(r).strip()})


def _has_numbers_under(words: list[str], below: list[str]) -> bool:
    return len(below) == len(words) and any(cell[0].isdigit() for cell in below)


def plain(text: str) -> str:
    """A title or a name, without what differs from one typing of it to another."""
    text = unicodedata.normalize("NFC", text).casefold()
    return re.sub(r"[\W_]", "", text).replace("isation", "ization")


def words_in(text: str) -> set[str]:
    return set(map(plain, re.findall(r"[^\W\d_]+", text)))


def whole_number(cell: str) -> str:
    """An id, without the decimals that a spreadsheet may have given it."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell.strip())


def number(cell: str) -> float | None:
    """With a decimal point or a decimal comma."""
    try:
        value = float(cell.strip().replace(",", "."))
    except ValueError:
        return None
    return value if abs(value) < 1e9 else None
