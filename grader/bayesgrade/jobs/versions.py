"""The versions of everything that marks depend on, apart from the student's work."""

import platform
import re
import sys
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from pathlib import Path

from bayesgrade import __version__
from bayesgrade.core.places import PACKAGE
from bayesgrade.course import Course, Exercise
from bayesgrade.course.course import SECRET_FOLDERS, digest_of
from bayesgrade.course.imported.exercise import ImportedExercise
from bayesgrade.course.modules import CONFTEST, with_imports

GRADING = "authoring core course engine formats jobs kernel loader sandbox submission"
"""The parts of this package that make a report. A change to a page or an export outdates none."""


@cache
def versions(course: Course, exercise: str) -> dict[str, str]:
    """The versions to store in a report. Editing one exercise does not change another's."""
    own = [_checks(course, course.exercises[exercise])] if exercise in course.exercises else []
    return {
        "checks": digest_of([_source(), *own]),
        "python": platform.python_version(),
        "bayesgrade": __version__,
        **_libraries(course),
    }


def is_outdated(course: Course, exercise: str, graded_with: Mapping[str, str]) -> bool:
    """Whether grading the same work again might give other marks. Every route asks this."""
    return graded_with != versions(course, exercise)


@cache
def software(course: Course) -> dict[str, str]:
    """The versions that a worker must share with the process that sends it jobs."""
    return {"bayesgrade": f"{__version__} ({_source()})", **_libraries(course)}


@cache
def installed() -> list[str]:
    """Lists every package, since installing one that a student imports can change their mark."""
    # Some libraries add their own bundled copies to the path as they are imported.
    folders = [Path(folder) for folder in sys.path if folder.endswith("-packages")]
    return sorted({record.name for folder in folders for record in folder.glob("*-info")})


def distribution_of(package: str) -> str:
    """The name under which pip installs a package."""
    name = package.partition(".")[0]
    if any(metadata.distributions(name=name)):  # the usual case, and far quicker
        return name
    return metadata.packages_distributions().get(name, [name])[0]


@cache
def _libraries(course: Course) -> dict[str, str]:
    """Versions of Hypothesis, NumPy, SciPy, and the listed packages that the course imports."""
    code = b"\n".join(content for name, content in course.files.items() if _is_run(name))
    imported = {word.decode() for word in re.findall(rb"^\s*(?:from|import) +(\w+)", code, re.M)}
    names = ["hypothesis", "numpy", "scipy", *sorted(imported.intersection(course.config.packages))]
    found = {name: metadata.distributions(name=distribution_of(name)) for name in names}
    return {name: next((d.version for d in own), "none") for name, own in found.items()}


def _is_run(file: str) -> bool:
    return file.endswith(".py") and "exercises/" not in file and "right_answers/" not in file


@cache
def _source() -> str:
    files = (file for part in GRADING.split() for file in sorted((PACKAGE / part).rglob("*.py")))
    return digest_of(file.read_bytes() for file in files)


def _checks(course: Course, exercise: Exercise) -> str:
    folders = ["checks/", *(f"reference/{folder}" for folder in SECRET_FOLDERS)]
    own = [CONFTEST, *(f"{folder}{exercise.name}.py" for folder in folders)]
    files = with_imports((exercise.origin + file for file in own), course.files)
    # Points are applied to stored reports, so a change to those needs no regrade.
    changes = [
        (task, fields)
        for name in sorted({Path(file).stem for file in files})
        for task, changed in course.config.tasks.get(name, {}).items()
        if (fields := changed.model_dump(exclude={"points"}, exclude_none=True))
    ]
    rules = repr((changes, course.config.packages, course.config.other_packages))
    if isinstance(exercise, ImportedExercise):
        files.append(exercise.file)
        rules += repr((course.config.follow_through, course.config.cell_seconds))
    tables = [table for name, table in course.data(exercise).items() if name != "README.md"]
    return digest_of([rules, *(course.files[file] for file in files), *tables])
