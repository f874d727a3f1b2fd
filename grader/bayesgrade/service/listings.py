"""An upload's code, to be read beside its report. None of it is run or rendered."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from bayesgrade.core.errors import Unreadable
from bayesgrade.core.report import printable
from bayesgrade.course import Exercise
from bayesgrade.formats.cells import decoded, read_cells
from bayesgrade.submission.reading import read_upload

MOST_CHARACTERS = 200_000
MOST_CELLS = 500


class Listing(NamedTuple):
    place: str
    source: str
    is_own: bool
    """False for a cell that is as the starter had it."""


def listings(
    exercise: Exercise, name: str, content: bytes, graded: str | None
) -> Iterator[Listing]:
    """The graded file comes first. Places are numbered as feedback numbers them."""
    given = {cell.source.strip() for cell in exercise.starter.cells}
    files, room, count = read_upload(name, content).code, MOST_CHARACTERS, 0
    for file in sorted(files, key=lambda file: file != graded):
        with suppress(Unreadable):
            cells = read_cells(text := decoded(files[file]).replace("\r\n", "\n"))
            is_script = not any(cell.number for cell in cells)
            parts = (
                [("", text)]
                if is_script
                else [(f", cell {c.number}", c.source) for c in cells if c.is_code]
            )
            for place, source in parts:
                if room <= 0 or (count := count + 1) > MOST_CELLS:
                    yield Listing("The rest is in the file", "", True)
                    return
                is_own = source.strip() not in given and not source.startswith("bayesgrade.check(")
                yield Listing(
                    printable(file + place), printable(source.expandtabs(4), room), is_own
                )
                room -= len(source)
