"""The cells of a notebook or script. What a file holds decides how it is read, and not its name."""

import json
import re
from typing import Any, NamedTuple

from bayesgrade.core import limits
from bayesgrade.core.errors import Unreadable

ANOTHER_EXERCISE = -1
EMPTY = "it is empty of code"
DISTINCTIVE = 15
"""A shorter line, such as `$$`, is in the starter and in an answer by chance."""
SCRIPT_CELL = re.compile(r"^# ?%%((?: .*)?)$\n?", re.M)


class Cell(NamedTuple):
    number: int | None
    """Its place among all the cells of a notebook. Those of a script have none."""
    source: str
    is_code: bool = True
    labels: tuple[str, ...] = ()
    """Its tags, its id and its nbgrader id."""
    stored: Any = None
    """All that a notebook has of it, such as its outputs."""
    title: str = ""
    """What a script has after `# %%`."""


class StarterCell(NamedTuple):
    """A cell of a starter, to tell from what a student has added."""

    source: str
    question: int | None = None
    """The number of the question that it asks or is the stub for, or `ANOTHER_EXERCISE`."""
    is_stub: bool = False
    labels: frozenset[str] = frozenset()
    """Those that no other cell has."""
    lines: tuple[str, ...] = ()
    """Its distinctive lines."""
    is_retired: bool = False


def distinctive_lines(text: str) -> list[str]:
    lines = (" ".join(line.split()) for line in text.split("\n", 2000)[:2000] if len(line) < 2000)
    return [line for line in lines if len(line) >= DISTINCTIVE and not line.startswith("\\")]


def decoded(content: bytes) -> str:
    import ftfy  # a check in a notebook reads no student's file, and works without it

    return ftfy.guess_bytes(content)[0].lstrip("\ufeff")


def is_notebook(text: str) -> bool:
    return text.lstrip().startswith("{")


def read_cells(text: str) -> list[Cell]:
    """A script is split where it has `# %%`, and its Markdown loses its comment marks."""
    if is_notebook(text):
        return _notebook(text)
    before, *rest = SCRIPT_CELL.split(_with_newlines(text))
    cells = [Cell(None, before)] if before.strip() else []
    for header, source in zip(rest[::2], rest[1::2], strict=True):
        is_code = not re.search(r"\[(markdown|md|raw)\]", header)
        tags = tuple(re.findall(r'"([\w-]+)"', header.partition("tags=")[2]))
        source = source if is_code else re.sub(r"^# ?", "", source, flags=re.M)
        title = re.sub(r"\[\w+\]|\b\w+=[\[{\"].*", "", header).strip()
        cells.append(Cell(None, source, is_code, tags, title=title))
    return cells


def code_in(text: str, cells: list[Cell]) -> list[Cell]:
    """What Python would be given: each cell of code in a notebook, or a script as one."""
    if is_notebook(text):
        code = [Cell(cell.number, cell.source) for cell in cells if cell.is_code]
    else:
        code = [Cell(None, _with_newlines(text))]
    if not any(cell.source.strip("\0 \t\n") for cell in code):
        raise Unreadable(EMPTY)
    if sum(len(cell.source) for cell in code) > limits.CODE_SIZE:
        limit = limits.CODE_SIZE // limits.MB
        raise Unreadable(f"it has more than the limit of {limit} MB of code")
    return code


def _notebook(text: str) -> list[Cell]:
    try:
        notebook = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        cause = (
            "has an unresolved merge conflict" if "\n<<<<<<< " in text else "is cut off or damaged"
        )
        raise Unreadable(f"the notebook {cause} ({error})") from None
    try:
        # Notebooks from before 2015 keep their cells in worksheets.
        sheets = notebook.get("worksheets", [notebook])
        found = enumerate((cell for sheet in sheets for cell in sheet["cells"]), start=1)
        return [_cell(number, cell) for number, cell in found if isinstance(cell, dict)]
    except (KeyError, TypeError):
        raise Unreadable("it is JSON, but does not hold a notebook's cells") from None


def _cell(number: int, fields: dict[str, Any]) -> Cell:
    is_code = fields.get("cell_type", "code") == "code"
    lines = next(filter(None, map(fields.get, ("source", "input", "code", "text"))), "")
    lines = [lines] if isinstance(lines, str) else lines
    if not is_code and not (isinstance(lines, list) and all(isinstance(s, str) for s in lines)):
        lines = []  # damaged prose must not cost the marks for the code
    # The first two formats left out the ends of lines.
    has_ends = "source" in fields or any(str(line).endswith("\n") for line in lines)
    labels = [fields.get("id")]
    match fields:
        case {"metadata": {"tags": list(tags)}}:
            labels += tags
    match fields:
        case {"metadata": {"nbgrader": {"grade_id": name}}}:
            labels.append(name)
    source = _with_newlines(("" if has_ends else "\n").join(lines))
    return Cell(number, source, is_code, tuple(s for s in labels if isinstance(s, str)), fields)


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
