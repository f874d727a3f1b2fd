"""An imported assignment as an exercise: each test is a task, and each marked cell a question."""

import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from pydantic import TypeAdapter

from bayesgrade.authoring.check import Check
from bayesgrade.authoring.mistakes import Mistake, mistakes_in
from bayesgrade.authoring.task import Task
from bayesgrade.course.config import IMPORTED
from bayesgrade.course.exercise import Exercise
from bayesgrade.course.rubric import Rubric
from bayesgrade.course.starter import Question, Starter
from bayesgrade.formats.assignment import Assignment, SourceCell, SourceNotebook
from bayesgrade.formats.cells import Cell, read_cells

ASSIGNMENT, RELEASE, FOR_GRADING = "assignment.json", "release/", "for_grading/"
"""The parts of an assignment's own folder among a course's files."""


@dataclass(eq=False)
class CellTask(Task):
    """A test cell of nbgrader's, or a question of otter's."""

    functions: tuple[str, ...] = ()
    """The names in the answers that it is about."""

    def checks(self) -> list[Check]:
        return []

    def mistakes(self) -> list[Mistake]:
        return [mistake for _, own in self.mistakes_by_function() for mistake in own]

    def mistakes_by_function(self) -> Iterator[tuple[str, list[Mistake]]]:
        reference = self.secrets("")
        for name in self.functions:
            if callable(model := getattr(reference, name, None)):
                yield name, [*mistakes_in(model)]


@dataclass(frozen=True)
class ReleasedStarter(Starter):
    """The cells of all of an assignment's notebooks, as they are released."""

    asked: tuple[Question, ...] = ()

    @cached_property
    def title(self) -> str | None:
        return None  # a course's notebooks often share one heading, so the name says more

    @cached_property
    def questions(self) -> list[Question]:
        return [*self.asked]


@dataclass(eq=False, kw_only=True)
class ImportedExercise(Exercise):
    assignment: Assignment
    release: Mapping[str, bytes] = field(repr=False)
    support: Mapping[str, bytes] = field(repr=False)
    """The files that are beside a notebook when it is graded."""

    @property
    def file(self) -> str:
        return f"{IMPORTED}{self.name}/{ASSIGNMENT}"

    @property
    def written_points(self) -> float:
        return sum(cells[0].points for cells in _written(self.assignment).values())

    def functions(self) -> list[Task]:
        return [task for task in super().functions() if not isinstance(task, CellTask)]

    def packages(self) -> list[str]:
        """Those that it imports, apart from Python's own and its own modules."""
        notebooks = self.assignment.notebooks
        names = {name.partition(".")[0] for notebook in notebooks for name in notebook.imports}
        own = {part.removesuffix(".py") for file in self.support for part in file.split("/")}
        written = (c.source for notebook in notebooks for c in notebook.cells)
        own |= {
            name for source in written for name in re.findall(r"^%%\w*file .*?(\w+)\.py", source)
        }
        return sorted(names - own - sys.stdlib_module_names - {"__main__", "nose"})

    def added(self) -> Exercise:
        """The tasks that an author has added in `checks/`, as an ordinary exercise."""
        tasks = [task for task in self.tasks if not isinstance(task, CellTask)]
        return Exercise(self.name, self.number, self.origin, self.starter, tasks)

    def rubrics(self) -> list[Rubric]:
        return [
            Rubric(model="\n\n".join(filter(None, map(_as_model, cells))), share=cells[0].points)
            for cells in _written(self.assignment).values()
        ]

    def as_written(self) -> Starter:
        """The source's own code, whose functions have their real parameters."""
        cells = [
            Cell(None, c.source) for n in self.assignment.notebooks for c in n.cells if c.is_code
        ]
        return Starter(f"the source of {self.name}", "", cells)


def imported_exercise(name: str, number: int, files: Mapping[str, bytes]) -> ImportedExercise:
    def part(folder: str) -> dict[str, bytes]:
        start = f"{IMPORTED}{name}/{folder}"
        return {n.removeprefix(start): data for n, data in files.items() if n.startswith(start)}

    assignment, release = _ADAPTER.validate_json(part(ASSIGNMENT)[""]), part(RELEASE)
    notebooks = [f"{notebook.name}.ipynb" for notebook in assignment.notebooks]
    support = {n: data for n, data in (release | part(FOR_GRADING)).items() if n not in notebooks}
    tasks: list[Task] = [
        CellTask(
            int(test.points) if test.points == int(test.points) else test.points,
            name=test.name,
            exercise=name,
            functions=tuple(n for place in test.tests for n in notebook.cells[place].binds),
        )
        for notebook in assignment.notebooks
        for test in notebook.tests().values()
    ]
    cells = [cell for file in notebooks for cell in read_cells(release[file].decode())]
    asked = tuple(question for n in assignment.notebooks for question in _questions(n))
    starter = ReleasedStarter(notebooks[0], "", cells, pictures=release, asked=asked)
    return ImportedExercise(
        name, number, "", starter, tasks, assignment=assignment, release=release, support=support
    )


def as_json(assignment: Assignment) -> bytes:
    return _ADAPTER.dump_json(assignment, exclude_defaults=True)


def without_hidden_tests(notebook: SourceNotebook) -> SourceNotebook:
    def visible(cell: SourceCell) -> SourceCell:
        cases = [replace(case, source=case.visible, hidden_lines=[]) for case in cell.cases]
        return replace(cell, cases=[case for case in cases if case.source.strip()])

    return replace(notebook, cells=[*map(visible, notebook.cells)])


_ADAPTER = TypeAdapter(Assignment)


def _written(assignment: Assignment) -> dict[str, list[SourceCell]]:
    found: dict[str, list[SourceCell]] = {}
    for cell in (c for notebook in assignment.notebooks for c in notebook.cells if c.is_written):
        found.setdefault(cell.name, []).append(cell)
    return found


def _questions(notebook: SourceNotebook) -> Iterator[Question]:
    """A question's text is that of its own cell, or else the prose before its answer."""
    prose, seen = "", set()
    for place, cell in enumerate(notebook.cells):
        if (
            cell.role != "answer"
            and not cell.is_code
            and re.sub(r"<!--.*?-->", "", cell.released or "").strip()
        ):
            prose = re.sub(r"<!--.*?-->", "", cell.released or "").strip()
        if cell.is_written and cell.name not in seen:
            seen.add(cell.name)
            yield Question(cell.name, prose, place)


def _as_model(cell: SourceCell) -> str:
    if cell.source == cell.released:
        return ""
    return f"```python\n{cell.source}\n```" if cell.is_code else cell.source
