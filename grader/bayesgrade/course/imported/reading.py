"""Finding the assignments in a folder, and turning them into a course's files."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from bayesgrade.core import limits
from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import UNKNOWN_EXERCISE
from bayesgrade.course.config import IMPORTED
from bayesgrade.course.imported.analysis import analyse_notebook
from bayesgrade.course.imported.exercise import ASSIGNMENT, FOR_GRADING, RELEASE, as_json
from bayesgrade.course.imported.source import Imported, Refused

OTTER_QUESTION = re.compile(rb'(?:"|otter\\n",\s*"|otter\\n)# *BEGIN QUESTION', re.I)
DEEPEST = 3
LONGEST_NAME = 50

Reader = Callable[[], Imported]


def read_assignments(
    folder: Path, only: Collection[str] = ()
) -> tuple[dict[str, bytes], list[str], dict[str, str]]:
    """The course's files, the assignments' names, and the reason for each that is left out."""
    files, names, refused = dict[str, bytes](), list[str](), dict[str, str]()
    for name, read in _readers(folder):
        if only and name not in only:
            continue
        try:
            if name in names or name == UNKNOWN_EXERCISE or name[LONGEST_NAME:]:
                raise Refused(f"its name must be unique, and at most {LONGEST_NAME} characters")
            own = _files(read())
        except Refused as reason:
            refused[name] = str(reason)
        except Exception as error:  # the tools refuse a faulty notebook in many ways
            lines = [line for line in str(error).splitlines() if line.strip()]
            refused[name] = f"{type(error).__name__}: {' '.join(lines[:1] + lines[1:][-1:])}"[:400]
        else:
            names.append(name)
            files |= {f"{IMPORTED}{name}/{file}": content for file, content in own.items()}
    return files, names, refused


def _readers(folder: Path) -> Iterator[tuple[str, Reader]]:
    paths = (p for n in range(DEEPEST) for p in sorted(folder.glob("[!.]*/" * n + "[!.]*.ipynb")))
    is_nbgrader = (folder / "source").is_dir() or (folder / "nbgrader_config.py").is_file()
    paths = (p for p in paths if not is_nbgrader or p.is_relative_to(folder / "source"))
    if otter := [path for path in paths if OTTER_QUESTION.search(path.read_bytes())]:
        _require("otter", folder)
        from bayesgrade.course.imported import from_otter

        yield from ((path.stem, partial(from_otter.read, path)) for path in otter)
    elif is_nbgrader:
        _require("nbgrader", folder)
        from bayesgrade.course.imported.from_nbgrader import NbgraderCourse

        course = NbgraderCourse(folder)
        yield from ((n, partial(course.read, n, path)) for n, path in course.assignments().items())


def _require(tool: str, folder: Path) -> None:
    if not find_spec(tool):
        raise UsageError(
            f"{folder} is a course for {tool}, which needs the {tool} extra: "
            f"pip install '.[{tool}]'"
        )


def _files(imported: Imported) -> dict[str, bytes]:
    notebooks, support = imported.assignment.notebooks, imported.release | imported.for_grading
    if (
        sum(len(c) for n, c in support.items() if not n.endswith(".ipynb"))
        > limits.ASSIGNMENT_FILES_SIZE
    ):
        most = limits.ASSIGNMENT_FILES_SIZE // limits.MB
        raise Refused(f"its files come to more than the limit of {most} MB")
    uses = Counter(name for notebook in notebooks for name in {c.name for c in notebook.cells})
    if not uses.keys() - {""}:
        raise Refused("it has no graded cell")
    for notebook in notebooks:
        analyse_notebook(notebook, support)
        for cell in notebook.cells:
            if cell.name and uses[cell.name] > 1:
                cell.name = f"{notebook.name}.{cell.name}"
    return {
        ASSIGNMENT: as_json(imported.assignment),
        **{RELEASE + name: content for name, content in imported.release.items()},
        **{FOR_GRADING + name: content for name, content in imported.for_grading.items()},
    }
