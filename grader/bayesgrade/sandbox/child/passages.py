"""A student's file as passages of prose and of code, and each of those as Markdown."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

from bayesgrade import limits
from bayesgrade.errors import Unreadable
from bayesgrade.formats.cells import Cell, decoded, read_cells
from bayesgrade.sandbox.child.pictures import Pictures, joined

COMMENTED = "commented"
"""The label of prose that was a comment or a string, and may be only a note on the code."""
PROSE = re.compile(r"((?:^#.*\n?)+)|^r?(\"{3}|'{3})((?s:.){0,50000}?)\2[ \t]*$", re.M)
# What editors, exporters and nbgrader write.
MACHINERY = re.compile(
    r"#!|# ?%%|# In ?\[|#.*coding[:=]|#+ ?(BEGIN|END) [A-Z]|# YOUR CODE HERE|# (noqa|type:|fmt:)"
)
COLOUR = re.compile(r"\x1b\[[\d;]*m")


def passages(content: bytes) -> list[Cell]:
    """A script has its prose in comments and strings. So may a notebook's cell of code."""
    try:
        cells = read_cells(decoded(content))
    except Unreadable:
        return []
    found: list[Cell] = []
    for cell in cells:
        is_split = cell.is_code and (cell.number is None or not PROSE.sub("", cell.source).strip())
        found += _split(cell) if is_split else [cell]
    return found


def _split(cell: Cell) -> Iterator[Cell]:
    place = 0
    for match in PROSE.finditer(cell.source):
        if (code := cell.source[place : match.start()]).strip():
            yield Cell(None, code.strip("\n"), True, cell.labels)
        lines = [line for line in (match[1] or "").split("\n") if not MACHINERY.match(line)]
        text = match[3] or re.sub(r"^# ?", "", "\n".join(lines), flags=re.M)
        yield Cell(None, textwrap.dedent(text), False, (*cell.labels, COMMENTED))
        place = match.end()
    if (code := cell.source[place:]).strip():
        yield Cell(None, code.strip("\n"), True, cell.labels)


def remarks_in(code: str) -> str:
    """The lines that have a comment or a sentence."""
    lines = (line[:1000].strip() for line in code.split("\n") if not MACHINERY.search(line[:200]))
    return "\n".join(line for line in lines if _is_wordy(line))


def _is_wordy(line: str) -> bool:
    is_quoted = re.search(r"(^|\s)#+ *\S+ +\S|[\"']\w+( +[^\s\"']+){2}", line)
    # A line from the middle of a long string has no quotation mark.
    words = re.sub(r"\b(for|in|if|else|and|or|not|is|as|import|from|return|lambda)\b", "()", line)
    return bool(is_quoted or re.search(r"\b[^\W\d]{2,30} +\w{1,30} +\w", words))


def fenced(text: str, kind: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{kind}\n{text.strip(chr(10))}\n{fence}" if text.strip() else ""


def outputs(cell: Cell, pictures: Pictures) -> str:
    """What the cell showed when the student ran it."""
    found = (cell.stored or {}).get("outputs")
    shown = (_output(output, pictures) for output in found[:100]) if isinstance(found, list) else ()
    return "\n\n".join(filter(None, shown))


def _output(output: Any, pictures: Pictures) -> str:
    match output:
        case {"data": dict(bundle)}:
            marked_up = joined(bundle.get("text/markdown") or bundle.get("text/latex"))
            return pictures.in_bundle(bundle) or marked_up or _printed(bundle.get("text/plain"))
        case {"ename": name, "evalue": message}:
            return _printed(f"{name}: {message}")
        case {"text": text}:
            return _printed(text)
    return ""


def _printed(lines: Any) -> str:
    text, half = COLOUR.sub("", joined(lines)), limits.FEEDBACK // 2
    return fenced(f"{text[:half]}\n…\n{text[-half:]}" if text[2 * half :] else text, "output")
