"""The notebooks with the model answers filled in, run so that they show their figures."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbformat import NotebookNode, v4
from traitlets.config import Config

from bayesgrade.core.errors import CourseError, UsageError
from bayesgrade.core.places import COURSE_VARIABLE
from bayesgrade.course import Course, Exercise
from bayesgrade.course.rubric import Rubric
from bayesgrade.publish import notebooks, packaging
from bayesgrade.publish.filling import filled
from bayesgrade.publish.handout import data_files, pictures_of

NO_MODEL_ANSWER = "*The course has no model answer for this question.*"


def write_solutions(course: Course, exercises: Sequence[Exercise], folder: Path) -> None:
    if course.is_imported:
        raise UsageError("this course's source notebooks are its worked solutions already.")
    try:
        import ipykernel  # noqa: F401
        from nbclient import NotebookClient
        from nbclient.exceptions import CellExecutionError
        from nbconvert import HTMLExporter
    except ImportError:
        raise UsageError("this needs the notebooks extra: pip install '.[notebooks]'") from None

    packaging.require_empty(folder)
    contents = data_files(course, exercises) | pictures_of(exercises)
    with TemporaryDirectory() as scratch:
        packaging.write(Path(scratch), contents)
        for exercise in exercises:
            notebook, name = worked(course, exercise), exercise.name
            client = NotebookClient(notebook, config=Config(KernelManager=_connection(scratch)))
            try:
                client.execute(
                    cwd=scratch, env=os.environ | {COURSE_VARIABLE: str(course.path(""))}
                )
            except CellExecutionError as error:
                file = course.path(exercise.origin + exercise.starter.file)
                raise CourseError(f"{file}: a cell raises {error.ename}: {error.evalue}") from None
            page, _ = HTMLExporter().from_notebook_node(notebook, {"metadata": {"name": name}})
            contents[f"{name}.ipynb"] = notebooks.as_notebook(notebook).encode()
            contents[f"{name}.html"] = page.encode()
    packaging.write(folder, contents)


def worked(course: Course, exercise: Exercise) -> NotebookNode:
    """The notebook with nothing left to fill in. Written answers come from the rubric."""
    notebook = filled(course, exercise)
    rubrics = iter(course.rubrics(exercise))
    cells = notebook.cells[:1]
    for cell in notebook.cells[1:]:
        if "answer" in cell.metadata.get("tags", []):
            model = next(rubrics, Rubric()).model.strip()
            text = f"**Model answer.** {model}" if model else NO_MODEL_ANSWER
            make: Any = v4.new_markdown_cell
            cells.append(make(text, id=cell.id, metadata=cell.metadata))
        elif not _is_left_blank(cell):
            cells.append(cell)
    notebook.cells = cells
    return notebook


def _is_left_blank(cell: NotebookNode) -> bool:
    """Whether it is a cell for the student's own code, with only a prompt such as `# Your fit.`"""
    return cell.cell_type == "code" and bool(re.fullmatch(r"# Your .*", cell.source.strip()))


def _connection(folder: str) -> dict[str, str]:
    """Sockets in a private folder, where there are such things, in place of open ports."""
    return {"transport": "ipc", "ip": f"{folder}/kernel"} if os.name == "posix" else {}
