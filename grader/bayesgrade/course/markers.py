"""Removes what an author has marked as secret in a starter, in nbgrader's or otter's way."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any, NamedTuple

from bayesgrade.formats.cells import SCRIPT_CELL, read_cells

EDGE = r"\b(BEGIN|END)[ _-]+(SOLUTION|HIDDEN[ _-]TEST|TEST(?=S)|MARK(?:ING)?[ _-]?SCHEME)S?\b"
# In capitals a marker counts anywhere in a line, as in nbgrader. Otherwise it must stand alone.
EDGE_ANYWHERE = re.compile(EDGE)
EDGE_ALONE = re.compile(rf"^(?:\W*comment)?\W*{EDGE}(?: no prompt)?\W*$", re.I)
REST_IS_SOLUTION = re.compile(r"\W*SOLUTION\W*$|[#\s]*(\*\*|<strong>)SOLUTION\b")
REST_IS_HIDDEN = re.compile(r"\s*#+ *(HIDDEN|IGNORE|(?i:hidden tests?))\W*$")
SOLUTION_LINE = re.compile(r"#+ *SOLUTION( NO PROMPT)?\s*$")
ASSIGNED = re.compile(r"[ \t]*[\w, ]+=(?!=)")
PROMPT_EDGE = re.compile(r"#+ *(BEGIN|END) PROMPT\s*$")
OTTER_SETTINGS = re.compile(r"\W*((BEGIN|END) QUESTION|ASSIGNMENT CONFIG)\s*$")
UNANSWERED = re.compile(
    r"NotImplementedError|your (answer|code)|(^|[=:])\s*(\.\.\.|pass)\s*$", re.I
)


class Unclear(Exception):
    """It cannot be told what students should get. The message starts with the place."""


class Line(NamedTuple):
    place: str
    """Where it is in the author's file, such as "cell 2, line 5"."""
    text: str


class Marker(NamedTuple):
    line: Line
    begins: bool
    kind: str


@dataclass
class Cell:
    lines: list[Line]
    is_code: bool = True
    is_solution: bool = False
    """Whether all of it is a solution, unless markers inside it say which part is."""
    header: str | None = None
    """Its `# %%` line, in a script."""
    stored: dict[str, Any] = field(default_factory=dict)
    """Its JSON, in a notebook."""

    @property
    def source(self) -> str:
        return "\n".join(line.text for line in self.lines)


def without_secrets(text: str) -> str:
    """The starter as students get it. One with no markers is returned as it is."""
    written = cells_of(text)
    if (public := [*public_cells(written)]) == written:
        return text
    if _is_notebook(text):
        if "worksheets" in (notebook := json.loads(text, strict=False)):
            raise Unclear("line 1: this format of notebook is too old. Save it again in Jupyter")
        return json.dumps(notebook | {"cells": [*map(_as_json, public)]})
    return "\n".join(f"{c.header}\n{c.source}" if c.header else c.source for c in public)


def cells_of(text: str) -> list[Cell]:
    cells = []
    if _is_notebook(text):
        for cell in read_cells(text):
            numbered = enumerate(cell.source.split("\n"), 1)
            lines = [Line(f"cell {cell.number}, line {n}", line) for n, line in numbered]
            match cell.stored:
                case {"metadata": {"nbgrader": {"solution": True}}}:
                    cells.append(Cell(lines, cell.is_code, is_solution=True, stored=cell.stored))
                case _:
                    cells.append(Cell(lines, cell.is_code, stored=cell.stored))
        return cells
    cells.append(Cell([]))
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        if SCRIPT_CELL.match(line):
            is_code = read_cells(line)[0].is_code
            cells.append(Cell([], is_code, '"solution": true' in line, header=line))
        else:
            cells[-1].lines.append(Line(f"line {number}", line))
    return cells if cells[0].lines else cells[1:]


def public_cells(cells: Iterable[Cell]) -> Iterator[Cell]:
    """A cell that holds nothing but a marker begins or ends a block of cells, as in otter."""
    block: Marker | None = None
    for cell in cells:
        filled = [line for line in cell.lines if re.search(r"\w", line.text)]
        if len(filled) == 1 and len(markers := markers_in(filled[0])) == 1:
            block = _open_after(block, markers[0])
        elif filled and not cell.is_code and OTTER_SETTINGS.match(filled[0].text):
            continue
        elif not block or block.kind == "SOLUTION":
            yield _public(replace(cell, is_solution=True) if block else cell)
    if block:
        raise Unclear(f"{block.line.place}: this marker has no END after it")


def markers_in(line: Line) -> list[Marker]:
    found = EDGE_ANYWHERE.findall(line.text) or EDGE_ALONE.findall(line.text)
    return [Marker(line, edge.upper() == "BEGIN", _kind(name)) for edge, name in found]


def _kind(name: str) -> str:
    return re.sub(r"ING|[^A-Z]", "", name.upper())


def _open_after(begun: Marker | None, marker: Marker) -> Marker | None:
    """The region that is open after this marker. Regions cannot be nested."""
    if not begun and not marker.begins:
        raise Unclear(f"{marker.line.place}: this marker has no BEGIN before it")
    if begun and (marker.begins or marker.kind != begun.kind):
        raise Unclear(f"{begun.line.place}: this marker has no END before the next marker")
    return None if begun else marker


def _public(cell: Cell) -> Cell:
    kept: list[Line] = []
    region: Marker | None = None
    hidden: list[Line] = []
    has_solution = False
    for line in cell.lines:
        if (markers := markers_in(line)) or region:
            hidden.append(line)
            for marker in markers:
                if not (region := _open_after(region, marker)):
                    if marker.kind == "SOLUTION":
                        kept += _stub(cell, hidden, kept)
                        has_solution = True
                    hidden = [line] if markers[1:] else []
        elif REST_IS_SOLUTION.match(line.text):
            kept += [*_stub(cell, [line], kept), Line(line.place, "")]
            has_solution = True
            break
        elif cell.is_code and REST_IS_HIDDEN.match(line.text):
            kept.append(Line(line.place, ""))
            break
        elif cell.is_code and SOLUTION_LINE.search(line.text):
            if (names := ASSIGNED.match(line.text)) and "NO PROMPT" not in line.text:
                kept.append(Line(line.place, f"{names[0]} ..."))
            else:
                kept += _stub(cell, [line], kept)
            has_solution = True
        elif not PROMPT_EDGE.search(line.text):
            kept.append(line)
    if region:
        raise Unclear(f"{region.line.place}: this marker has no END in its cell")

    is_answered = not any(UNANSWERED.search(line.text) for line in kept)
    if cell.is_solution and not has_solution and is_answered and cell.source.strip():
        kept = [*_stub(cell, cell.lines[:1], []), Line(cell.lines[0].place, "")]
    public = replace(cell, lines=kept)
    if cell.is_code and public != cell and _is_python(cell) and not _is_python(public):
        first = next(line for line in cell.lines if line not in kept)
        raise Unclear(f"{first.place}: the code is not valid Python without what is marked here")
    return public


def _stub(cell: Cell, solution: list[Line], before: list[Line]) -> list[Line]:
    """What students get in place of these lines."""
    place, marker = solution[0]
    if not cell.is_code:
        comment = "# " if cell.header and not cell.source.startswith(('"""', "'''")) else ""
        return [Line(place, f"{comment}*Your answer here.*")]
    starts_a_block = "".join(line.text for line in before).rstrip().endswith(":")
    if "NO PROMPT" in marker and not starts_a_block:
        return []
    code = (line.text for line in solution if line.text.strip()[:1] not in ("", "#"))
    indent = "".join(takewhile(str.isspace, next(code, marker)))
    # Outside a function, an exception would stop the rest of the notebook from running.
    return [Line(place, f"{indent}raise NotImplementedError" if indent else "# Your code here.")]


def _is_python(cell: Cell) -> bool:
    try:
        ast.parse(re.sub(r"^[%!].*", "", cell.source, flags=re.M))
    except (SyntaxError, ValueError):
        return False
    return True


def _as_json(cell: Cell) -> dict[str, Any]:
    """A picture that only a removed line showed is removed with it."""
    stored: dict[str, Any] = cell.stored | {"source": cell.source}
    if "attachments" in stored:
        shown = cell.source.replace("%20", " ")
        pictures = stored["attachments"].items()
        stored["attachments"] = {n: p for n, p in pictures if f"attachment:{n}" in shown}
    return stored


def _is_notebook(text: str) -> bool:
    return text.lstrip().startswith("{")
