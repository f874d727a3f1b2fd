"""An exercise's notebook as a web page. Its equations are MathML, so the page needs no script."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from markupsafe import Markup

from bayesgrade.course import Course
from bayesgrade.feedback.markdown import parser


@dataclass(frozen=True)
class ShownCell:
    kind: Literal["prose", "code", "figure"]
    content: str


@cache
def cells(course: Course, exercise: str) -> list[ShownCell]:
    markdown, shown, left_out = parser(), [], course.outdated_tags() | {"answer"}
    for cell in course.exercises[exercise].starter.cells:
        source = cell.source.strip()
        if not left_out.isdisjoint(cell.labels) or source.startswith("bayesgrade.check("):
            continue
        if cell.is_code:
            shown.append(ShownCell("figure" if "@figure" in source else "code", source))
        else:
            prose = re.sub(r"\A# .*", "", source)
            shown.append(ShownCell("prose", Markup(_focusable(markdown.render(prose)))))
    return shown


def _focusable(page: str) -> str:
    """A wide equation scrolls, and must do so by keyboard too."""
    return page.replace('<div class="math ', '<div tabindex="0" class="math ')
