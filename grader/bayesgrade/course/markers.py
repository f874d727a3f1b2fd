"""Removes what an author has marked as secret in a starter, in nbgrader's or otter's way."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, takewhile
from typing import Any, NamedTuple

from bayesgrade.formats.cells import SCRIPT_CELL, is_notebook, read_cells

REGION = r"(?P<kind>SOLUTION|HIDDEN[\s_-]TEST|TEST(?=S)|MARK(?:ING)?[\s_-]?SCHEME)S?"
END = r"(?P<end>BEGIN|START|END)"
EDGES = rf"\b{END}[\s_-]+{REGION}\b", rf"\b{REGION}[\s_-]+{END}S?\b"
# In capitals a marker counts anywhere in a line, as in nbgrader. Otherwise it must stand alone.
EDGE_FORMS = [
    *map(re.compile, EDGES),
    *(re.compile(rf"^(?:\W*comment)?\W*{e}(?: no prompt| ?\(.*\))?\W*$", re.I) for e in EDGES),
]
REST_IS_SOLUTION = re.compile(r"\W*SOLUTION(\W*$|:)|[#\s]*(\*\*|<strong>)SOLUTION\b")
REST_IS_HIDDEN = re.compile(r"\s*#+ *(HIDDEN|IGNORE|(?i:hidden tests?))\W*$")
SOLUTION_LINE = re.compile(r"#+ *SOLUTION( NO PROMPT)?\s*$")
ASSIGNED = re.compile(r"[ \t]*[\w, ]+=(?!=)")
PROMPT_EDGE = re.compile(r"#+ *(BEGIN|END) PROMPT\s*$")
OTTER_SETTINGS = re.compile(r"\W*((BEGIN|END) QUESTION|ASSIGNMENT CONFIG)\s*$")
SOLUTION_HEADER = re.compile(r'"solution"\s*:\s*true|tags\s*=\s*\[[^]]*"solution"')
PLACEHOLDER = re.compile(r"\W*(((type|write|put) )?your answer( \w+){0,8})?\W*", re.I)
REWORD = "If it is an ordinary comment, reword it"


class Unclear(Exception):
    """It cannot be told what students should get. The message starts with the place."""


class Line(NamedTuple):
    place: str
    """Where it is in the author's file, such as "cell 2, line 5"."""
    text: str


class Delimiter(NamedTuple):
    line: Line
    begins: bool
    kind: str


@dataclass
class MarkedCell:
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
    if is_notebook(text):
        if "worksheets" in (notebook := json.loads(text, strict=False)):
            raise Unclear("line 1: this format of notebook is too old. Save it again in Jupyter")
        return json.dumps(notebook | {"cells": [*map(_as_json, public)]})
    return "\n".join(f"{c.header}\n{c.source}" if c.header else c.source for c in public)


def left_out(text: str) -> list[str]:
    """Where each run of lines that students do not get begins, and how long it is."""
    written = cells_of(text)
    kept = {line for cell in public_cells(written) for line in cell.lines}
    filled = (line for cell in written for line in cell.lines if line.text.strip())
    runs = ([*run] for is_kept, run in groupby(filled, kept.__contains__) if not is_kept)
    return [f"{len(run)} line(s) from {run[0].place}" for run in runs]


def cells_of(text: str) -> list[MarkedCell]:
    cells = []
    if is_notebook(text):
        for cell in read_cells(text):
            numbered = enumerate(cell.source.split("\n"), 1)
            lines = [Line(f"cell {cell.number}, line {n}", line) for n, line in numbered]
            match cell.stored:
                case {"metadata": {"nbgrader": {"solution": True}}}:
                    is_solution = True
                case {"metadata": {"tags": list(tags)}}:
                    is_solution = "solution" in tags
                case _:
                    is_solution = False
            cells.append(MarkedCell(lines, cell.is_code, is_solution, stored=cell.stored))
        return cells
    cells.append(MarkedCell([]))
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        if SCRIPT_CELL.match(line):
            first = read_cells(line)[0]
            title = Line(f"line {number}", first.title)
            if markers_in(title):  # it marks whole cells, as if it had a cell to itself
                cells.append(MarkedCell([title]))
                line = line.replace(title.text, "").rstrip()
            cells.append(
                MarkedCell([], first.is_code, bool(SOLUTION_HEADER.search(line)), header=line)
            )
        else:
            cells[-1].lines.append(Line(f"line {number}", line))
    return cells if cells[0].lines else cells[1:]


def public_cells(cells: Iterable[MarkedCell]) -> Iterator[MarkedCell]:
    """A cell that holds nothing but a marker begins or ends a block of cells, as in otter."""
    block: Delimiter | None = None
    for cell in cells:
        filled = [line for line in cell.lines if re.search(r"\w", line.text)]
        if len(filled) == 1 and len(markers := markers_in(filled[0])) == 1:
            block = _open_after(block, markers[0])
        elif filled and not cell.is_code and OTTER_SETTINGS.match(filled[0].text):
            continue
        elif not block or block.kind == "SOLUTION":
            yield _public(replace(cell, is_solution=True) if block else cell)
    if block:
        raise Unclear(f"{block.line.place}: this marker has no END after it. {REWORD}")


def markers_in(line: Line) -> list[Delimiter]:
    found = next(filter(None, ([*form.finditer(line.text)] for form in EDGE_FORMS)), [])
    return [Delimiter(line, match["end"].upper() != "END", _kind(match["kind"])) for match in found]


def _kind(name: str) -> str:
    return re.sub(r"ING|[^A-Z]", "", name.upper())


def _open_after(begun: Delimiter | None, marker: Delimiter) -> Delimiter | None:
    """The region that is open after this marker. Regions cannot be nested."""
    if not begun and not marker.begins:
        raise Unclear(f"{marker.line.place}: this marker has no BEGIN before it")
    if begun and (marker.begins or marker.kind != begun.kind):
        raise Unclear(f"{begun.line.place}: this marker has no END before the next marker")
    return None if begun else marker


def _public(cell: MarkedCell) -> MarkedCell:
    kept: list[Line] = []
    region: Delimiter | None = None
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
        raise Unclear(f"{region.line.place}: this marker has no END in its cell. {REWORD}")

    if cell.is_solution and not has_solution and not _is_unanswered(replace(cell, lines=kept)):
        kept = [*_stub(cell, cell.lines[:1], []), Line(cell.lines[0].place, "")]
    public = replace(cell, lines=kept)
    if cell.is_code and public != cell and _parsed(cell) and not _parsed(public):
        first = next(line for line in cell.lines if line not in kept)
        raise Unclear(f"{first.place}: the code is not valid Python without what is marked here")
    return public


def _is_unanswered(cell: MarkedCell) -> bool:
    """Whether an answer cell already holds a stub, as those of a released notebook do."""
    if not cell.is_code:
        return all(PLACEHOLDER.fullmatch(line.text) for line in cell.lines)
    if not (module := _parsed(cell)):
        return False
    if not module.body:
        return all(re.search(r"^\W*$|your code", line.text, re.I) for line in cell.lines)
    return any(map(_is_stub, ast.walk(module)))


def _is_stub(node: ast.AST) -> bool:
    match node:
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == "NotImplementedError"
        case ast.Assign(_, ast.Constant(value)) | ast.Expr(ast.Constant(value)):
            return value is Ellipsis
        case ast.FunctionDef(body=[ast.Pass()] | [ast.Expr(ast.Constant()), ast.Pass()]):
            return True
    return False


def _stub(cell: MarkedCell, solution: list[Line], before: list[Line]) -> list[Line]:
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


def _parsed(cell: MarkedCell) -> ast.Module | None:
    try:
        return ast.parse(re.sub(r"^[%!].*", "", cell.source, flags=re.M))
    except (SyntaxError, ValueError):
        return None


def _as_json(cell: MarkedCell) -> dict[str, Any]:
    """A picture that only a removed line showed is removed with it."""
    stored: dict[str, Any] = cell.stored | {"source": cell.source}
    if "attachments" in stored:
        shown = cell.source.replace("%20", " ")
        pictures = stored["attachments"].items()
        stored["attachments"] = {n: p for n, p in pictures if f"attachment:{n}" in shown}
    return stored
