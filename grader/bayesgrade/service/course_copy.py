"""The home's copy of the course that the service last ran.

A backup holds it, so a restore needs nothing else. A start uses it too, and its tables,
unless it is given others.
"""

import shutil
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from bayesgrade.core.places import installed_course
from bayesgrade.course import Course
from bayesgrade.course.tables import with_tables
from bayesgrade.publish.packaging import saved, write
from bayesgrade.service.home import COURSE_COPY, EARLIER_COPIES, TABLES


def remembered(home: Path) -> Path | None:
    """The copy's folder. There is none for the bundled course."""
    return home / COURSE_COPY if (home / COURSE_COPY).is_dir() else None


def remembered_tables(home: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted((home / TABLES).glob("*.csv"))}


def with_remembered_tables(course: Course, home: Path) -> Course:
    """Students keep the tables that they had, unless the course has been given others."""
    open_to_it = course.config.tables.keys() - course.own_tables.keys()
    paths = {name: path for name, path in remembered_tables(home).items() if name in open_to_it}
    tables = {**with_tables(course, paths).own_tables, **course.own_tables}
    return replace(course, own_tables=tables)


def keep(course: Course, home: Path) -> None:
    """Make this the course that the home remembers."""
    _replace(home / TABLES, {f"{name}.csv": table for name, table in course.own_tables.items()})
    if course.places[""] == installed_course().resolve():
        _replace(home / COURSE_COPY, {})
    elif course.places[""] != remembered(home):
        _replace(home / COURSE_COPY, saved(course.config, course.files, "."))


def _replace(folder: Path, files: Mapping[str, bytes]) -> None:
    """What the folder held is set aside. It may be the only copy, and marks may depend on it."""
    held = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    if held == {folder / name: content for name, content in files.items()}:
        return
    new, earlier = folder.with_suffix(".new"), folder.with_name(EARLIER_COPIES)
    shutil.rmtree(new, ignore_errors=True)
    write(new, files)
    if held:
        earlier.mkdir(exist_ok=True)
        folder.rename(earlier / f"{folder.name}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}")
    if files:
        new.rename(folder)
