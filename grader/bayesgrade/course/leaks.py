"""Finds the secrets in a course's public files that cannot simply be left out of them."""

import ast
import codecs
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate

from bayesgrade.course import markers
from bayesgrade.course.markers import Line

SHORTEST_BODY = 16
SHORTEST_EXPRESSION = 30
"""Shorter code than this, not counting its spaces, may be in a starter by chance."""


def bodies_in(reference: bytes) -> dict[str, str]:
    """The code of each function in a file, without its heading and its docstring."""
    try:
        nodes = ast.parse(reference).body
    except (SyntaxError, ValueError):  # this is reported, with its line, when the file is imported
        return {}
    bodies, lines = {}, reference.removeprefix(codecs.BOM_UTF8).splitlines()
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            for first in (node.body[1:] if ast.get_docstring(node) else node.body)[:1]:
                code = b"\n".join(lines[first.lineno - 1 : node.end_lineno])
                bodies[node.name] = code[first.col_offset :].decode(errors="replace")
    return bodies


def model_answers_in(starter: str, bodies: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Where students would get any of these named model answers with the starter."""
    lines = [line for c in markers.public_cells(markers.cells_of(starter)) for line in c.lines]
    for name, body in bodies:
        # The answer may have been commented out, or its comments may have been changed.
        if place := _find(body, lines, _squeezed) or _find(body, lines, _without_comments):
            yield (
                f"{place}: this gives away the model answer for {name}. Remove it, or put it "
                "between `### BEGIN SOLUTION` and `### END SOLUTION`"
            )


def markers_in(content: bytes) -> Iterator[str]:
    """Where there is a marked region in a file that students get exactly as it is."""
    for number, text in enumerate(content.split(b"\n") if b"BEGIN" in content else [], 1):
        if b"BEGIN" in text and markers.markers_in(Line("", text.decode(errors="replace"))):
            yield (
                f"line {number}: students get all of this file, since marked regions are removed "
                "only from starters. Move this region to the reference folder"
            )


def _find(body: str, lines: list[Line], simplified: Callable[[str], str]) -> str | None:
    wanted = simplified(body)
    expression = wanted.removeprefix("return")
    if len(expression) < SHORTEST_BODY or wanted.startswith("raiseNotImplementedError"):
        return None
    parts = [simplified(line.text) for line in lines]
    start = "".join(parts).find(expression if len(expression) >= SHORTEST_EXPRESSION else wanted)
    return None if start < 0 else lines[bisect_right([*accumulate(map(len, parts))], start)].place


def _squeezed(code: str) -> str:
    return re.sub(r"[\s#]", "", code).replace("'", '"')


def _without_comments(code: str) -> str:
    return _squeezed(re.sub(r"#.*", "", code))
