"""An exercise's notebook as a web page. Its equations are MathML, so the page needs no script."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from markupsafe import Markup

from bayesgrade.course import Course
from bayesgrade.feedback.markdown import parser


@dataclass(frozen=True)
class Cell:
    kind: Literal["prose", "code", "figure"]
    content: str


@cache
def cells(course: Course, exercise: str) -> list[Cell]:
    from bayesgrade.publish.notebooks import starter  # jupytext is slow to import

    markdown, shown = parser(), []
    for cell in starter(course, course.exercises[exercise]).cells:
        if cell.cell_type == "code" and not cell.source.startswith("bayesgrade.check("):
            shown.append(Cell("figure" if "@figure" in cell.source else "code", cell.source))
        elif cell.cell_type == "markdown" and "answer" not in cell.metadata.get("tags", []):
            prose = re.sub(r"\A# .*", "", cell.source)
            shown.append(Cell("prose", Markup(_focusable(markdown.render(prose)))))
    return shown


def _focusable(page: str) -> str:
    """A wide equation scrolls, and must do so by keyboard too."""
    return page.replace('<div class="math ', '<div tabindex="0" class="math ')
