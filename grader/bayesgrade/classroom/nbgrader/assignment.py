"""An exercise as an nbgrader source notebook, and how to know one again."""

import re
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions
from traitlets.config import Config

from bayesgrade.checks import exercises
from bayesgrade.publish import notebooks
from bayesgrade.publish.handout import data_files
from bayesgrade.publish.packaging import Files
from bayesgrade.task import Exercise

TEST_PREFIX = "bayesgrade-"
"""A task's test cell has this before the task's name. Its answer cell has the bare name."""
WRITTEN_POINTS = 2
STUB = "    raise NotImplementedError"
# nbgrader gives full marks to a test cell that runs quietly, as a self-check does.
TRIPWIRE = 'raise RuntimeError("Not graded: nbgrader_config.py did not load bayesgrade.")'


def source_files(name: str, table: Path | None, config: Config) -> Files:
    """Students get every one of these files, so none holds a solution."""
    notebook = notebooks.starter(name, own_table=table is not None)
    _add_roles(notebook, exercises()[name], config)
    text = notebooks.as_notebook(notebook)
    data = data_files(table)
    return {f"{name}.ipynb": text.encode()} | (data if any(path in text for path in data) else {})


def exercise_of(notebook: Any) -> Exercise | None:
    """What a notebook in the gradebook is for. Its name and its assignment's are free to change."""
    cells = {cell.name for cell in notebook.grade_cells}
    for exercise in exercises().values():
        if any(TEST_PREFIX + task.name in cells for task in exercise.tasks):
            return exercise
    return None


def _add_roles(notebook: NotebookNode, exercise: Exercise, config: Config) -> None:
    # A course may have markers of its own.
    solutions, tests = ClearSolutions(config=config), ClearHiddenTests(config=config)
    gap = (
        f"    ### {solutions.begin_solution_delimeter}\n{STUB}\n"
        f"    ### {solutions.end_solution_delimeter}"
    )
    hidden = f"\n### {tests.begin_test_delimeter}\n{TRIPWIRE}\n### {tests.end_test_delimeter}"

    for cell in notebook.cells:
        if "answer" in cell.metadata.get("tags", []):
            _set_role(cell, "written_answer", solution=True, points=WRITTEN_POINTS)
        for task in exercise.tasks:
            if re.search(rf"^def {task.name}\(", cell.source, re.M) and STUB in cell.source:
                cell.source = cell.source.replace(STUB, gap)
                _set_role(cell, task.name, solution=True)
            elif cell.source == f"bayesgrade.check({task.name})":
                cell.source += hidden
                _set_role(cell, TEST_PREFIX + task.name, solution=False, points=task.points)


def _set_role(cell: NotebookNode, name: str, *, solution: bool, points: int | None = None) -> None:
    cell.metadata.nbgrader = {
        "schema_version": 3,
        "grade_id": name,
        "grade": points is not None,
        "solution": solution,
        "locked": not solution,
        "task": False,
    } | ({} if points is None else {"points": points})
