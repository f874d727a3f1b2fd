"""What an exercise's starter says: its title, its functions' signatures and its questions."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from bayesgrade.course import markers
from bayesgrade.formats.cells import (
    ANOTHER_EXERCISE,
    Cell,
    StarterCell,
    distinctive_lines,
    read_cells,
)

HEADING = re.compile(r"^#+ +(.+)", re.M)


@dataclass(frozen=True)
class Question:
    """For a person to mark. It is a cell tagged `answer`, and the cell before that."""

    title: str
    text: str
    place: int
    """Of its answer among the starter's cells."""
    is_figure: bool = False
    """Whether that is a cell of code, which is to draw something."""


@dataclass(frozen=True, eq=False)
class Starter:
    file: str
    text: str
    cells: list[Cell]
    retired: Sequence[Cell] = ()
    """Passages that earlier copies had. They are still no part of a student's answer."""
    unclear: str = ""
    """Where and why its marked regions could not be removed. If so, it must not be published."""
    left_out: Sequence[str] = ()
    """The marked regions that were removed, in words for its author."""
    pictures: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """The files beside it that its text may show, by their paths from there."""

    def for_students(self, needed: Iterable[str]) -> "Starter":
        """The starter without its marked regions. It must still define the `needed` names.

        If that cannot be done, it is kept as it was written, so that work can still be graded.
        """
        try:
            text = markers.without_secrets(self.text)
        except markers.Unclear as problem:
            return replace(self, unclear=str(problem))
        if text == self.text:
            return self
        left_out = markers.left_out(self.text)
        public = replace(self, text=text, cells=read_cells(text), left_out=left_out)
        lost = [
            rf"def {name}\(|{name} = \.\.\."
            for name in needed
            if self._defines(name) and not public._defines(name)
        ]
        for line in (line for cell in markers.cells_of(self.text) for line in cell.lines):
            if lost and re.match("|".join(lost), line.text):
                advice = "Put `### BEGIN SOLUTION` and `### END SOLUTION` round the answer alone"
                why = f"{line.place}: students need this line, but it is marked as a secret"
                return replace(self, unclear=f"{why}. {advice}")
        if len(public.questions) != len(self.questions):
            why = "a cell that is tagged `answer`: it lies in a block of cells that is hidden"
            return replace(self, unclear=why)
        return public

    def _defines(self, name: str) -> bool:
        return bool(self.signature(name)) or self.has_blank(name)

    @cached_property
    def title(self) -> str | None:
        return _heading("\n".join(cell.source for cell in self.cells if not cell.is_code))

    @cached_property
    def questions(self) -> list[Question]:
        places = [i for i, cell in enumerate(self.cells) if i and "answer" in cell.labels]
        texts = {place: self.cells[place - 1].source for place in places}
        return [
            Question(
                _heading(text, last=True) or f"Question {n}",
                _under_heading(text),
                place,
                self.cells[place].is_code,
            )
            for n, (place, text) in enumerate(texts.items(), 1)
        ]

    @cached_property
    def given(self) -> list[StarterCell]:
        numbers = {q.place + step: n for n, q in enumerate(self.questions) for step in (-1, 0)}
        stubs = {question.place for question in self.questions}
        labels = [label for cell in self.cells for label in cell.labels]
        return [
            StarterCell(
                cell.source,
                numbers.get(place),
                place in stubs,
                frozenset(label for label in cell.labels if labels.count(label) == 1),
                tuple(distinctive_lines(cell.source)),
                place >= len(self.cells),
            )
            for place, cell in enumerate([*self.cells, *self.retired])
        ]

    @cached_property
    def given_elsewhere(self) -> list[StarterCell]:
        """The same, for when another exercise's answers are wanted."""
        return [
            cell if cell.question is None else cell._replace(question=ANOTHER_EXERCISE)
            for cell in self.given
        ]

    def has_blank(self, name: str) -> bool:
        return any(cell.is_code and blank(name).search(cell.source) for cell in self.cells)

    def signature(self, name: str) -> tuple[tuple[str, ...], int] | None:
        """A function's parameters, and how many of them have no default."""
        code = "\n".join(cell.source for cell in self.cells if cell.is_code)
        for start in re.finditer(rf"^def {name}\(", code, re.M):
            # A cell may have magics, so only the heading is parsed. It ends at one of these.
            for colon in re.finditer(":", code[start.end() : start.end() + 2000]):
                with suppress(SyntaxError):
                    match ast.parse(code[start.start() : start.end() + colon.end()] + " 0").body:
                        case [ast.FunctionDef(_, given)]:
                            names = tuple(a.arg for a in [*given.posonlyargs, *given.args])
                            return names, len(names) - len(given.defaults)
        return None


def blank(name: str) -> re.Pattern[str]:
    """The line in which a student reports a value."""
    return re.compile(rf"^{name} = \.\.\.", re.M)


def _under_heading(markdown: str) -> str:
    return HEADING.split(markdown)[-1].strip()


def _heading(markdown: str, *, last: bool = False) -> str | None:
    headings: list[str] = HEADING.findall(markdown)
    return headings[-1 if last else 0].strip() if headings else None
