"""Reading an otter source notebook, with `otter assign`'s own code."""

import re
import warnings
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from otter.assign import Assignment as Settings
from otter.assign.blocks import (
    BlockType,
    extract_all_fenced_otter_cells,
    get_cell_config,
    is_block_boundary_cell,
)
from otter.assign.notebook_transformer import NotebookTransformer
from otter.assign.output import write_output_dir
from otter.assign.solutions import ANSWER_CELL_TAG, SOLUTION_CELL_TAG
from otter.assign.tests_manager import AssignmentTestsManager
from otter.test_files.abstract_test import TestFile

from bayesgrade.core import limits
from bayesgrade.course.imported.source import Imported, files_in, require_python, with_stable_ids
from bayesgrade.formats.assignment import Assignment, SourceCell, SourceNotebook, TestCase

PLACE, QUESTION = "bayesgrade_place", "bayesgrade_question"
CHECK = re.compile(r'grader\.check\("(.*)"\)')


def read(path: Path) -> Imported:
    master = nbformat.read(path, 4)
    require_python(master, path.name)
    known = {cell.get("id") for cell in master.cells}
    master.cells = [*_with_their_questions(extract_all_fenced_otter_cells(master.cells))]
    settings = Settings()
    settings.master, settings.lang = path, "python"
    tests = AssignmentTestsManager(settings)
    with (
        TemporaryDirectory() as scratch,
        chdir(path.parent),
        warnings.catch_warnings(action="ignore"),
    ):
        made = NotebookTransformer(settings, tests).transform_notebook(master)
        full = with_stable_ids(made.transformed_nb, known).cells
        questions = [cell.metadata.pop(QUESTION, None) for cell in full]
        settings.tests.files |= bool(settings.tests.url_prefix)
        write_output_dir(made, Path(scratch), settings, sanitize=True)
        release = dict(files_in(Path(scratch)))
        for place, cell in enumerate(full):
            cell.metadata[PLACE] = place
        public = {c.metadata[PLACE]: c.source for c in made._get_sanitized_nb().cells}
    cells = [*_cells(full, questions, public, tests, settings)]
    placed = {cell.name for cell in cells if cell.role == "test"}
    cells += [  # otter runs the tests that no cell asks for after the last cell
        _as_a_test(SourceCell("test", "", None), name, tests, settings)
        for name, question in tests._questions.items()
        if tests.has_tests(question) and str(name) not in placed
    ]
    extra = dict(pair for name in settings.autograder_files for pair in _files(path.parent, name))
    used = "\n".join(cell.source for cell in cells if cell.role != "test")
    secret = [name for name in extra if name not in release and Path(name).stem not in used]
    notebook = SourceNotebook(path.stem, cells, _seeding(settings))
    return Imported(
        Assignment("otter", [notebook], limits.CELL_SECONDS, [], secret), release, extra
    )


def _with_their_questions(cells: list[Any]) -> Iterator[Any]:
    name = ""
    for cell in cells:
        if is_block_boundary_cell(cell, BlockType.QUESTION):
            name = get_cell_config(cell).get("name", "")
        cell.metadata[QUESTION] = name
        if is_block_boundary_cell(cell, BlockType.QUESTION, end=True):
            name = ""
        yield cell


def _cells(
    full: list[Any], questions: list[Any], public: dict[int, str], tests: Any, settings: Any
) -> Iterator[SourceCell]:
    for place, cell in enumerate(full):
        is_code, labels = cell.cell_type == "code", [*filter(None, [cell.get("id")])]
        own = SourceCell("given", cell.source, public.get(place), is_code, labels)
        if questions[place] is None and (check := CHECK.fullmatch(cell.source)):
            yield _as_a_test(own, check[1], tests, settings)
            continue
        if {ANSWER_CELL_TAG, SOLUTION_CELL_TAG} & {*cell.metadata.get("tags", [])}:
            # The cell that otter adds for a written answer comes just before the solution.
            own.role, question = "answer", tests._questions[next(filter(None, questions[place:]))]
            if question.manual:
                own.name = str(question.name)
                own.points = 0 if tests.has_tests(question) else question.points or 0
        yield own
        for name in cell.metadata.get("otter", {}).get("tests", []):  # these have no check cell
            yield _as_a_test(SourceCell("test", "", None), name, tests, settings)


def _as_a_test(cell: SourceCell, name: str, tests: Any, settings: Any) -> SourceCell:
    info = tests._create_test_file_info(
        next(key for key in tests._questions if str(key) == str(name))
    )
    kind: Any = "doctest" if settings.tests.ok_format else "function"
    for case in TestFile.resolve_test_file_points(info["points"], info["test_cases"]):
        hidden = [*range(1, case.body.count("\n") + 2)] if case.hidden else []
        cell.cases.append(
            TestCase(kind, case.body, case.points, hidden, case.failure_message or "")
        )
    cell.role, cell.name, cell.is_all_or_nothing = "test", str(name), info["all_or_nothing"]
    cell.points = round(sum(case.points for case in cell.cases), 5)
    return cell


def _seeding(settings: Any) -> str:
    if settings.seed and settings.seed.variable:
        return f"{settings.seed.variable} = {settings.seed.autograder_value}"
    seed, variable = (getattr(settings.generate, key, None) for key in ("seed", "seed_variable"))
    if seed is None:
        return ""
    both = f"__import__('numpy').random.seed({seed}); __import__('random').seed({seed})"
    return f"{variable} = {seed}" if variable else both


def _files(folder: Path, name: str) -> Iterator[tuple[str, bytes]]:
    if (path := folder / name).is_dir():
        yield from ((f"{name.rstrip('/')}/{inner}", data) for inner, data in files_in(path))
    else:
        yield name, path.read_bytes()
