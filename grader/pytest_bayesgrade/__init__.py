"""The pytest plugin behind `pytest checks`, which runs a course's checks as the grader does.

pytest loads this module in every project, so it imports bayesgrade only once it finds a course. A
handout brings its own copy of bayesgrade, which an earlier import would hide.
"""

import tomllib
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("bayesgrade")
    with suppress(ValueError):  # another project may have an option of this name
        group.addoption("--submission", metavar="FILE", help="check this student's file")
    group.addoption("--grading-seed", type=int, default=0, metavar="N", help="chooses the inputs")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "points(n): the test's own part of its task's points")


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
    usual, is_named = (yield), parent.session.isinitpath(file_path)
    if file_path.suffix != ".py" or not (folder := _course_with(file_path, is_named)):
        return usual
    from bayesgrade.publish.testing import ChecksFile

    return [ChecksFile.from_parent(parent, path=file_path, course_folder=folder)]


def _course_with(file: Path, is_named: bool) -> Path | None:
    """The course that has this file as the checks of an exercise.

    If the file `is_named` in the command, it is enough that the exercise has a starter.
    """
    for folder in file.parents[1:4]:
        with suppress(OSError, ValueError, AttributeError, TypeError):
            settings = tomllib.loads((folder / "course.toml").read_text("utf-8-sig"))
            checks = folder / settings.get("folders", {}).get("checks", "checks")
            has_starter = is_named and any(folder.glob(f"exercises/{file.stem}.*"))
            is_an_exercise = file.stem in settings.get("exercises", ()) or has_starter
            if is_an_exercise and checks.samefile(file.parent) and not settings.get("is_handout"):
                return folder
    return None
