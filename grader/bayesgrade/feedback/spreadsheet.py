"""CSV that spreadsheets write, and CSV that they will open."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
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


def read_text(path: Path, *, has_names: bool = False) -> str:
    if path.stat().st_size > limits.DATA_FILE_SIZE:
        raise Refusal(f"{path} is larger than {limits.DATA_FILE_SIZE // limits.MB} MB.")
    if (content := path.read_bytes()).startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise Refusal(f"{path} is a workbook. Save it as CSV.")
    text, encoding = ftfy.guess_bytes(content)
    if has_names and not encoding.startswith("utf"):
        raise Refusal(f"{path} is not Unicode, so its names may be garbled. Save it as CSV UTF-8.")
    return text.lstrip("\ufeff")


def read_rows(path: Path) -> Rows:
    """Every row, blank ones too, split by the separator that gives the most headings."""
    text = read_text(path, has_names=True)

    def rows(separator: str, *, strict: bool) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=strict)

    def headings(separator: str) -> int:
        first = islice(rows(separator, strict=False), 5)
        return max((sum(cell.lstrip()[:1].isalpha() for cell in row) for row in first), default=0)

    try:
        return list(rows(max(",;\t", key=headings), strict=True))
    except csv.Error as error:
        raise Refusal(f"{path} has a quotation mark out of place ({error}).") from None


def plain(text: str) -> str:
    """A title or a name, without what differs from one typing of it to another."""
    text = unicodedata.normalize("NFC", text).casefold()
    return re.sub(r"[\W_]", "", text).replace("isation", "ization")


def words_in(text: str) -> set[str]:
    return set(map(plain, re.findall(r"[^\W\d_]+", text)))


def number(cell: str) -> float | None:
    """With a decimal point or a decimal comma."""
    try:
        value = float(cell.strip().replace(",", "."))
    except ValueError:
        return None
    return value if abs(value) < 1e9 else None
