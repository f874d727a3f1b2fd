"""Reading a student's notebooks: which file is which, the orders to run it in, and its answers."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from bayesgrade.core import limits
from bayesgrade.core.errors import Unreadable
from bayesgrade.formats.assignment import SourceNotebook
from bayesgrade.formats.cells import Cell, decoded, is_notebook, read_cells
from bayesgrade.kernel.matching import Signs, defined_in, is_stub, likeness, slots_of
from bayesgrade.loader.passages import fenced, outputs
from bayesgrade.loader.pictures import Pictures
from bayesgrade.loader.syntax import statements_in

MOST_CELLS = 2000


class Step(NamedTuple):
    """One cell of a run. For a test, there is only its `slot`."""

    slot: int | None
    """The place of the source's cell that it stands for."""
    source: str = ""
    place: str = ""
    """What feedback calls it, such as "cell 4"."""


class Notebooks:
    """A student's files, parsed once."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._cells: dict[str, list[Cell]] = {}
        self.unreadable: dict[str, str] = {}
        for name, content in files.items():
            try:
                self._cells[name] = _cells_of(decoded(content))
            except Unreadable as reason:
                self.unreadable[name] = str(reason)

    def likenesses(self, known: Sequence[Signs]) -> dict[str, list[float]]:
        return {
            name: [likeness(name, cells, s) for s in known] for name, cells in self._cells.items()
        }

    def read(self, file: str, notebook: SourceNotebook, prefix: str) -> bytes:
        """As JSON: the orders to try, the answer cells that are attempted, and written answers."""
        cells = self._cells[file]
        slots = slots_of(cells, notebook)
        steps = [*_steps(cells, slots, notebook, prefix)]
        steps = _with_loose_answers(steps, notebook)
        attempted = {
            step.slot
            for step in steps
            if step.slot is not None and not is_stub(step.source, notebook.cells[step.slot])
        }
        # A stub must not take the place of a real answer.
        steps = [
            s
            for s in steps
            if not (s.slot in attempted and s.source and is_stub(s.source, notebook.cells[s.slot]))
        ]
        orders = [_as_handed_in(steps, notebook), _in_the_sources_order(steps, notebook)]
        found = {
            "orders": orders[: 1 if orders[0] == orders[1] else 2],
            "attempted": sorted(p for p in attempted if notebook.cells[p].role == "answer"),
            "answers": dict(_answers(cells, slots, notebook)),
        }
        return json.dumps(found).encode()


def _cells_of(text: str) -> list[Cell]:
    cells = read_cells(text)
    if not is_notebook(text):  # each statement of a script is like a cell
        cells = [
            c._replace(source=s)
            for c in cells
            for s in (statements_in(c.source) if c.is_code else [c.source])
        ]
    if (
        sum(len(cell.source) for cell in cells if cell.is_code) > limits.CODE_SIZE
        or cells[MOST_CELLS:]
    ):
        raise Unreadable(
            f"it has more than {limits.CODE_SIZE // limits.MB} MB of code, or {MOST_CELLS} cells"
        )
    if not any(cell.source.strip() for cell in cells):
        raise Unreadable("it is empty")
    return cells


def _steps(
    cells: Sequence[Cell], slots: Sequence[int | None], notebook: SourceNotebook, prefix: str
) -> Iterator[Step]:
    """The student's code, with the source's own text for each cell that they may not change."""
    seen = set()
    for index, (cell, slot) in enumerate(zip(cells, slots, strict=True)):
        own = None if slot is None else notebook.cells[slot]
        place = prefix + (f"cell {cell.number}" if cell.number else f"statement {index + 1}")
        if own and own.role in ("test", "locked"):
            if own.is_code and slot not in seen:
                yield Step(slot) if own.role == "test" else Step(slot, own.source, place)
            seen.add(slot)
        elif (
            (cell.is_code or (own and own.is_code))
            and cell.source.strip()
            and "otter_ignore" not in cell.labels
        ):
            yield Step(slot if own and own.is_code else None, cell.source, place)


def _with_loose_answers(steps: list[Step], notebook: SourceNotebook) -> list[Step]:
    """A new cell counts as an answer if it defines what an unanswered cell should have."""
    for place, own in enumerate(notebook.cells):
        theirs = [step for step in steps if step.slot == place]
        if own.role == "answer" and own.is_code and all(is_stub(s.source, own) for s in theirs):
            wanted = defined_in(own.source)
            steps = [
                s._replace(slot=place) if s.slot is None and wanted & defined_in(s.source) else s
                for s in steps
            ]
    return steps


def _missing(steps: Sequence[Step], notebook: SourceNotebook, roles: Sequence[str]) -> list[Step]:
    present = {step.slot for step in steps}
    return [
        Step(place) if own.role == "test" else Step(place, own.source, "a cell that was deleted")
        for place, own in enumerate(notebook.cells)
        if own.is_code and own.role in roles and place not in present
    ]


def _as_handed_in(steps: Sequence[Step], notebook: SourceNotebook) -> list[Step]:
    order = [*steps]
    for step in _missing(steps, notebook, ("test", "locked")):
        later = (i for i, s in enumerate(order) if s.slot is not None and s.slot > (step.slot or 0))
        order.insert(next(later, len(order)), step)
    return order


def _in_the_sources_order(steps: Sequence[Step], notebook: SourceNotebook) -> list[Step]:
    """An added cell follows the one that it followed, unless it is needed sooner."""
    keyed, previous = [], -1.0
    known = {name for step in steps if step.slot is not None for name in defined_in(step.source)}
    for step in steps:
        previous = previous if step.slot is None else step.slot
        key = previous
        if step.slot is None:
            imported = re.findall(r"^(?:import|from) .*?(\w+) *$", step.source, re.M)
            new = {*defined_in(step.source), *imported} - known
            users = (
                s.slot
                for s in steps
                if s.slot is not None and new & {*re.findall(r"\w+", s.source)}
            )
            key = min(previous, min(users, default=previous + 1) - 0.5)
        keyed.append((key, step))
    keyed += [
        (step.slot or 0, step) for step in _missing(steps, notebook, ("test", "locked", "given"))
    ]
    return [step for _, step in sorted(keyed, key=lambda pair: pair[0])]


def _answers(
    cells: Sequence[Cell], slots: Sequence[int | None], notebook: SourceNotebook
) -> Iterator[tuple[str, Any]]:
    """For each written question, its Markdown and its pictures. Cells added after it count too."""
    theirs: dict[str, list[Cell]] = {own.name: [] for own in notebook.cells if own.is_written}
    name = ""
    for cell, slot in zip(cells, slots, strict=True):
        own = None if slot is None else notebook.cells[slot]
        if own:
            name = own.name if own.is_written else ""
        is_untouched = own and (
            own.role != "answer" or cell.source.split() == (own.released or "").split()
        )
        if name and not is_untouched:
            theirs[name].append(cell)
    for name, own_cells in theirs.items():
        pictures, parts = Pictures({}), []
        for cell in own_cells:
            if cell.is_code:
                parts += [fenced(cell.source, "python"), outputs(cell, pictures)]
            else:
                parts.append(pictures.in_text(cell.source, (cell.stored or {}).get("attachments")))
        yield name, ["\n\n".join(filter(str.strip, parts))[: limits.WRITTEN_ANSWER], pictures.kept]
