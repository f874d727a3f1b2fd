"""An exercise as an nbgrader source notebook, and how to know one again."""

import re
from functools import cache, lru_cache
from itertools import chain, count
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions
from traitlets.config import Config

from bayesgrade.core.errors import UsageError
from bayesgrade.core.places import installed_course
from bayesgrade.course import Course, read_course
from bayesgrade.course.exercise import Exercise
from bayesgrade.course.starter import Starter
from bayesgrade.formats.cells import Cell, read_cells
from bayesgrade.publish import notebooks
from bayesgrade.publish.handout import data_files
from bayesgrade.publish.packaging import Contents

TEST_PREFIX = "bayesgrade-"
"""A task's test cell has this before the task's name. Its answer cell has the bare name."""
LABEL = "# Exercise: "
WRITTEN_POINTS = 2
STUB = "    raise NotImplementedError"
# nbgrader gives full marks to a test cell that runs quietly, as a self-check does.
FAILING_TEST = 'raise RuntimeError("Not graded: nbgrader_config.py did not load bayesgrade.")'


def source_files(course: Course, exercise: Exercise, config: Config) -> Contents:
    """Students get every one of these files, so none holds a solution."""
    notebook = notebooks.starter(course, exercise)
    _add_roles(notebook, course, exercise, config)
    text, data = notebooks.as_notebook(notebook), data_files(course, [exercise])
    is_needed = any(Path(name).name in text for name in data)
    return {f"{exercise.name}.ipynb": text.encode(), **exercise.starter.pictures} | (
        data if is_needed else {}
    )


def configured_course(config: Config) -> Course:
    return _read(config.SandboxGrader.get("course") or str(installed_course()))


@cache
def _read(folder: str) -> Course:
    return read_course(Path(folder))


@lru_cache(maxsize=8)
def released_starter(exercise: Exercise, text: str) -> tuple[Starter, list[str]]:
    """What students were given, and the name of each written answer's cell."""
    cells: list[Cell] = []
    names = []
    for cell in read_cells(text):
        role = (cell.stored or {}).get("metadata", {}).get("nbgrader", {})
        is_answer = bool(cells and role.get("solution") and (role.get("grade") or not cell.is_code))
        labels = [label for label in cell.labels if label != "answer"]
        if is_answer:
            labels.append("answer")
            names.append(role["grade_id"])
        cells.append(cell._replace(labels=tuple(labels), stored=None))
    return Starter(exercise.starter.file, text, cells), names


def tasks_of(notebook: Any) -> set[str]:
    """Those that a notebook in the gradebook has test cells for. Only ours have any."""
    names = [cell.name for cell in notebook.grade_cells]
    return {name.removeprefix(TEST_PREFIX) for name in names if name.startswith(TEST_PREFIX)}


def exercise_of(course: Course, notebook: Any) -> Exercise:
    """What one of our notebooks is for. Its name and its assignment's are free to change."""
    cells = tasks_of(notebook)
    # The gradebook keeps a cell's hidden part, which no student sees or can change.
    sources = "\n".join(cell.source or "" for cell in notebook.source_cells)
    if (found := re.search(rf"^{LABEL}(\w+)", sources, re.M)) and found[1] in course.exercises:
        return course.exercises[found[1]]

    def evidence(exercise: Exercise) -> tuple[bool, float]:
        names = {task.name for task in exercise.tasks}
        is_named = exercise.name in (notebook.name, notebook.assignment.name)
        return is_named, len(names & cells) / len(names | cells)

    best = max(map(evidence, course.exercises.values()))
    likeliest = [exercise for exercise in course.exercises.values() if evidence(exercise) == best]
    if found or not any(best):
        raise UsageError(f"no exercise of {course.path('')} has the tasks of {notebook.name}.")
    if likeliest[1:]:
        names = " or ".join(exercise.name for exercise in likeliest)
        raise UsageError(f"{notebook.name} could be {names}. Give it the name of its exercise.")
    return likeliest[0]


def _add_roles(notebook: NotebookNode, course: Course, exercise: Exercise, config: Config) -> None:
    # A course may have markers of its own.
    solutions, tests = ClearSolutions(config=config), ClearHiddenTests(config=config)
    gap = (
        f"    ### {solutions.begin_solution_delimeter}\n{STUB}\n"
        f"    ### {solutions.end_solution_delimeter}"
    )
    hidden = (
        f"\n### {tests.begin_test_delimeter}\n{LABEL}{exercise.name}\n{FAILING_TEST}\n"
        f"### {tests.end_test_delimeter}"
    )
    calls = {notebooks.self_check(course, exercise, task): task for task in exercise.tasks}

    names = chain(["written_answer"], (f"written_answer_{number}" for number in count(2)))
    for cell in notebook.cells:
        stubs = [t for t in exercise.tasks if notebooks.stub_of(t).search(cell.source)]
        if "answer" in cell.metadata.get("tags", []):
            _set_role(cell, next(names), solution=True, points=WRITTEN_POINTS)
        elif task := calls.get(cell.source):
            cell.source += hidden
            _set_role(cell, TEST_PREFIX + task.name, solution=False, points=task.points)
        elif stubs and cell.cell_type == "code":
            cell.source, gaps = re.subn(rf"^{STUB}\b.*", gap, cell.source, flags=re.M)
            if gaps:  # nbgrader would empty an answer cell that has none
                _set_role(cell, stubs[0].name, solution=True)


def _set_role(
    cell: NotebookNode, name: str, *, solution: bool, points: float | None = None
) -> None:
    cell.metadata.nbgrader = {
        "schema_version": 3,
        "grade_id": name,
        "grade": points is not None,
        "solution": solution,
        "locked": not solution,
        "task": False,
    } | ({} if points is None else {"points": points})
