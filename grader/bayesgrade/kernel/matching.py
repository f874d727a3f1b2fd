"""Matching a student's files with an assignment's notebooks, and their cells with its cells.

Names, ids and order are all lost in real work, so each is only evidence.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import PurePosixPath
from typing import NamedTuple

from bayesgrade.formats.assignment import SourceCell, SourceNotebook
from bayesgrade.formats.cells import Cell, distinctive_lines

DEFINED = re.compile(r"^(?:def|class) +(\w+)|^([\w, ]+?) *=(?!=)", re.M)
ALIKE, SAME = 0.5, 0.8


class Signs(NamedTuple):
    """What a copy of one notebook can be known by."""

    assignment: str
    name: str
    labels: frozenset[str]
    lines: frozenset[str]
    defined: frozenset[str]

    @classmethod
    def of(cls, assignment: str, notebook: SourceNotebook) -> "Signs":
        cells = notebook.cells
        labels = frozenset(label for cell in cells for label in cell.labels)
        lines = frozenset(line for cell in cells for line in distinctive_lines(cell.released or ""))
        defined = {n for cell in cells if cell.role == "answer" for n in defined_in(cell.source)}
        return cls(assignment, notebook.name, labels, lines, frozenset(defined))


def likeness(file: str, cells: Sequence[Cell], signs: Signs) -> float:
    """How surely the file is a copy of that notebook. Anything under 1 is too little to go on."""

    def share(wanted: frozenset[str], found: set[str]) -> float:
        return len(wanted & found) / len(wanted) if wanted else 0

    path, text = PurePosixPath(file), [cell.source for cell in cells]
    content = share(signs.labels, {label for cell in cells for label in cell.labels})
    content += share(signs.lines, {line for own in text for line in distinctive_lines(own)})
    content += share(signs.defined, {name for own in text for name in defined_in(own)})
    is_named = path.name.partition(".ipynb")[0].casefold() == signs.name.casefold()
    return 3 * content + is_named + 0.75 * (signs.assignment in path.parts[:-1])


def slots_of(cells: Sequence[Cell], notebook: SourceNotebook) -> list[int | None]:
    """For each of the student's cells, the place of the source's cell that it is a copy of."""
    source = {p: cell for p, cell in enumerate(notebook.cells) if cell.released is not None}
    by_label = {label: place for place, cell in source.items() for label in cell.labels}
    by_text = defaultdict(list)
    for place, own in source.items():
        by_text[_plain(own.released or "")].append(place)

    slots: list[int | None] = []
    for cell in cells:
        labelled = next((by_label[label] for label in cell.labels if label in by_label), None)
        same = by_text.get(_plain(cell.source), [])
        is_intact = len(same) == 1 and cell.source.strip() and labelled not in same
        slots.append(
            same[0]
            if is_intact and (labelled is None or source[same[0]].role != "answer")
            else labelled
        )
    _drop_reused_copies(cells, source, slots)
    _match_by_content(cells, source, slots)
    _match_by_position(cells, source, slots)
    return slots


def _drop_reused_copies(
    cells: Sequence[Cell], source: Mapping[int, SourceCell], slots: list[int | None]
) -> None:
    """A copy of a cell keeps its id, even if the student goes on to use it for something else."""
    for place in {slot for slot in slots if slot is not None and slots.count(slot) > 1}:
        copies = {
            i: _similarity(cells[i], source[place]) for i, s in enumerate(slots) if s == place
        }
        for index, similarity in copies.items():
            if similarity < min(max(copies.values()), ALIKE) and (
                source[place].role != "answer" or cells[index].is_code
            ):
                slots[index] = None


def _match_by_content(
    cells: Sequence[Cell], source: Mapping[int, SourceCell], slots: list[int | None]
) -> None:
    free = [place for place in source if place not in slots]
    loose = [index for index, slot in enumerate(slots) if slot is None][:300]
    pairs = [
        (similarity, -abs(index / len(cells) - place / (max(source) + 1)), index, place)
        for index in loose
        for place in free
        if cells[index].is_code == source[place].is_code and cells[index].source.strip()
        if _fits(index, place, slots) or not is_stub(cells[index].source, source[place])
        if (
            similarity := _similarity(cells[index], source[place])
            + 0.2 * _fits(index, place, slots)
        )
        >= (SAME if source[place].role == "test" else ALIKE + 0.2 * _fits(index, place, slots))
    ]
    for _, _, index, place in sorted(pairs, reverse=True):
        if slots[index] is None and place not in slots:
            slots[index] = place


def _match_by_position(
    cells: Sequence[Cell], source: Mapping[int, SourceCell], slots: list[int | None]
) -> None:
    """An answer that has replaced all of its stub still lies between the same two cells."""
    for place in (p for p, cell in source.items() if cell.role == "answer" and p not in slots):
        for index, cell in enumerate(cells):
            is_free = slots[index] is None and cell.source.strip()
            if is_free and cell.is_code == source[place].is_code and _fits(index, place, slots):
                slots[index] = place
                break


def _fits(index: int, place: int, slots: Sequence[int | None]) -> bool:
    before = next((slot for slot in reversed(slots[:index]) if slot is not None), -1)
    after = next((slot for slot in slots[index + 1 :] if slot is not None), place + 1)
    return before < place < after


def _similarity(cell: Cell, own: SourceCell) -> float:
    theirs, ours = (re.findall(r"\w+|\S", t[:3000]) for t in (cell.source, own.released or ""))
    matcher = SequenceMatcher(None, theirs, ours, autojunk=False)
    text = matcher.ratio() if matcher.quick_ratio() >= ALIKE else 0
    wanted = defined_in(own.source) if own.role == "answer" and own.is_code else set()
    return max(text, len(wanted & defined_in(cell.source)) / len(wanted) if wanted else 0)


def defined_in(code: str) -> set[str]:
    return {name for found in DEFINED.findall(code) for name in re.findall(r"\w+", "".join(found))}


def is_stub(source: str, own: SourceCell) -> bool:
    """Whether an answer cell is as it was released, give or take its comments."""
    if own.role != "answer" or own.released == own.source:
        return False
    bare = (
        re.sub(r"#.*", "", text) if own.is_code else text for text in (source, own.released or "")
    )
    theirs, released = map(_plain, bare)
    return theirs in (released, "")


def _plain(text: str) -> str:
    return " ".join(text.split())
