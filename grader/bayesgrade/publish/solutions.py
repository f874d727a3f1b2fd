"""The notebooks with the model answers filled in, run so that they show their figures."""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from traitlets.config import Config

from bayesgrade.course import Course, Exercise
from bayesgrade.errors import CourseError, UsageError
from bayesgrade.places import COURSE_VARIABLE
from bayesgrade.publish import notebooks, packaging
from bayesgrade.publish.filling import filled
from bayesgrade.publish.handout import data_files


def write_solutions(course: Course, exercises: Sequence[Exercise], folder: Path) -> None:
    try:
        import ipykernel  # noqa: F401
        from nbclient import NotebookClient
        from nbclient.exceptions import CellExecutionError
        from nbconvert import HTMLExporter
    except ImportError:
        raise UsageError("this needs the notebooks extra: pip install '.[notebooks]'") from None

    packaging.require_empty(folder)
    contents = data_files(course, exercises)
    with TemporaryDirectory() as scratch:
        packaging.write(Path(scratch), contents)
        for exercise in exercises:
            notebook, name = filled(course, exercise), exercise.name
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


def _connection(folder: str) -> dict[str, str]:
    """Sockets in a private folder, where there are such things, in place of open ports."""
    return {"transport": "ipc", "ip": f"{folder}/kernel"} if os.name == "posix" else {}
