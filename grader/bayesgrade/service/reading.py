"""An exercise's notebook as a web page. Its equations are MathML, so the page needs no script."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from markupsafe import Markup

from bayesgrade.course import Course
from bayesgrade.course.starter import Starter
from bayesgrade.feedback.markdown import parser
from bayesgrade.formats.cells import Cell
from bayesgrade.loader.pictures import Pictures


@dataclass(frozen=True)
class ShownCell:
    kind: Literal["prose", "code", "figure"]
    content: str


@cache
def cells(course: Course, exercise: str) -> list[ShownCell]:
    markdown, shown, left_out = parser(), [], course.outdated_tags() | {"answer"}
    usual = markdown.validateLink
    vars(markdown)["validateLink"] = lambda url: usual(url) or url.startswith("data:image/svg")
    starter = course.exercises[exercise].starter
    for cell in starter.cells:
        source = cell.source.strip()
        if not left_out.isdisjoint(cell.labels) or source.startswith("bayesgrade.check("):
            continue
        if cell.is_code and source:
            shown.append(ShownCell("figure" if "@figure" in source else "code", source))
        elif source:
            prose = re.sub(r"\A# .*", "", source) if starter.title else source
            prose = _with_pictures(re.sub(r"<!--.*?-->", "", prose, flags=re.S), cell, starter)
            shown.append(ShownCell("prose", Markup(_focusable(markdown.render(prose)))))
    return shown


def _with_pictures(prose: str, cell: Cell, starter: Starter) -> str:
    """Each picture becomes a data URI, since the page may fetch nothing."""
    pictures = Pictures(starter.pictures, most=len(prose))
    prose = pictures.in_text(prose, (cell.stored or {}).get("attachments"), keeps_words=True)
    return re.sub(r"(?<=\()picture:\w+", lambda name: pictures.kept[name[0]], prose)


def _focusable(page: str) -> str:
    """A wide equation scrolls, and must do so by keyboard too."""
    return page.replace('<div class="math ', '<div tabindex="0" class="math ')
