"""`course.toml`. `docs/reference/course.md` explains each setting."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from bayesgrade.core.errors import CourseError, UsageError
from bayesgrade.core.report import UNKNOWN_EXERCISE
from bayesgrade.formats.toml import Section

CONFIG = "course.toml"
BUNDLED = "bundled/"
"""Starts the name of an exercise, or of a file, that comes from the bundled course."""
IMPORTED = "imported/"
"""The same, for one that has been read from nbgrader's or otter's source."""

Amount = Annotated[int | float, Field(ge=0, lt=1e300)]
Module = Annotated[str, Field(pattern=r"^[A-Za-z_]\w*(\.\w+)*$")]


class Folders(Section):
    checks: str = "checks"
    reference: str = "reference"
    right_answers: str = "reference/right_answers"


class TaskChanges(Section):
    points: Amount | None = None
    rtol: Amount | None = None
    atol: Amount | None = None
    seconds: Annotated[Amount, Field(gt=0)] | None = None
    forbid: list[Module] | None = None


class TableColumn(Section):
    also: list[str] = []
    above: float = -1e300
    at_most: float = 1e300


class Replaceable(Section):
    """A table in `data` that whoever runs the course may replace, with an option of its name."""

    columns: dict[str, TableColumn]
    least_rows: int = 1
    most_rows: int = 20_000
    has_names: bool = False
    """Whether its first column is `name`."""
    tag: str = ""
    """Of the cells that describe the course's own table."""


class Config(Section):
    title: Annotated[str, Field(max_length=80)]
    exercises: Annotated[list[str], Field(min_length=1)]
    packages: list[Module] = ["matplotlib", "numpy", "scipy"]
    other_packages: bool = False
    preload: list[Module] = []
    tasks: dict[str, dict[str, TaskChanges]] = {}
    tables: dict[str, Replaceable] = {}
    folders: Folders = Folders()
    is_handout: bool = False
    # These are for imported assignments.
    follow_through: bool = True
    cell_seconds: Annotated[Amount, Field(gt=0)] | None = None
    refused: dict[str, str] = {}
    """Why each assignment that is left out cannot be graded."""

    @model_validator(mode="after")
    def _has_usable_names(self) -> Self:
        # A starter is saved under its exercise's name, where it would hide a module.
        taken = {*sys.stdlib_module_names, *self.packages, "bayesgrade", "data", UNKNOWN_EXERCISE}
        names = self.names()
        for name in (n for n in names if IMPORTED + n not in self.exercises):
            if not re.fullmatch(r"[a-z][a-z0-9_]{0,49}", name):
                raise ValueError(f"the exercise {name!r} needs a name like week_1")
            if name in taken or names.count(name) > 1:
                raise ValueError(f"the name of the exercise {name} is taken")
        if unknown := self.tasks.keys() - set(names):
            raise ValueError(f"tasks.{min(unknown)}: that is not among the exercises")
        return self

    def names(self) -> list[str]:
        return [name.removeprefix(BUNDLED).removeprefix(IMPORTED) for name in self.exercises]

    def including(self, bundled: "Config") -> Self:
        """With all that the bundled exercises need."""
        return self.model_copy(
            update={
                "packages": sorted({*self.packages, *bundled.packages}),
                "preload": sorted({*self.preload, *bundled.preload}),
                "tables": bundled.tables | self.tables,
            }
        )


@contextmanager
def slips_in(path: Path) -> Iterator[None]:
    """A fault in one of a course's TOML files is its author's."""
    try:
        yield
    except UnicodeDecodeError:
        raise CourseError(f"{path}: save it as UTF-8.") from None
    except UsageError as error:
        raise CourseError(error) from None
