"""An exercise's notebook as a web page. Its equations are MathML, so the page needs no script."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from bayesgrade.course import Course


@dataclass(frozen=True)
class Cell:
    kind: Literal["prose", "code", "figure"]
    content: str


@cache
def cells(course: Course, exercise: str) -> list[Cell]:
    from bayesgrade.publish.notebooks import starter  # jupytext is slow to import

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    markdown.use(dollarmath_plugin, renderer=_equation, allow_labels=False, double_inline=True)
    shown = []
    for cell in starter(course, course.exercises[exercise]).cells:
        if cell.cell_type == "code" and not cell.source.startswith("bayesgrade.check("):
            shown.append(Cell("figure" if "@figure" in cell.source else "code", cell.source))
        elif cell.cell_type == "markdown" and "answer" not in cell.metadata.get("tags", []):
            prose = re.sub(r"\A# .*", "", cell.source)
            shown.append(Cell("prose", Markup(markdown.render(prose))))
    return shown


def _equation(tex: str, options: dict[str, Any]) -> str:
    # This lets markup in \text{} through, so it is for the course's own text alone.
    try:
        return convert(tex, display="block" if options["display_mode"] else "inline")
    except Exception:  # it has a class for each kind of TeX that it cannot read
        return Markup("<code>{}</code>").format(tex)
