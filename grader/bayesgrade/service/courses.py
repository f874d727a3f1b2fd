"""The courses that the service runs. Each version is a folder in its home, and never changes."""

import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from django.conf import settings

from bayesgrade.course import Course, default_course, read_course
from bayesgrade.course.course import digest_of
from bayesgrade.jobs.runner import WorkerSetup
from bayesgrade.publish.packaging import saved, write
from bayesgrade.service.home import COURSES, sync

MAIN = "main"
"""The name of the course that `serve` was started with. Its version is empty."""
OWN_TABLES = "own-tables"


def load(version: str) -> Course:
    main: Course = getattr(settings, "COURSE", None) or default_course()
    is_main = not version or version == _version_of(main)
    return main if is_main else _read(settings.HOME / COURSES / version)


def store(course: Course) -> str:
    """Gives the version. When this returns, its folder is on the disk."""
    if not (folder := settings.HOME / COURSES / (version := _version_of(course))).exists():
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial = Path(mkdtemp(".partial", dir=folder.parent))
        try:
            write(partial, _files_of(course))
            for path in partial.rglob("*"):
                sync(path)
            partial.rename(folder)
            sync(folder.parent)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return version


def tables_in(version: str) -> dict[str, Path]:
    """The operator's own tables, in a stored version."""
    return _tables_in(settings.HOME / COURSES / version)


def _tables_in(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.glob(f"{OWN_TABLES}/*.csv"))}


def _files_of(course: Course) -> dict[str, bytes]:
    tables = {f"{OWN_TABLES}/{name}.csv": table for name, table in course.own_tables.items()}
    return saved(course.config, course.files, ".") | tables


@cache
def _version_of(course: Course) -> str:
    return digest_of(part for pair in sorted(_files_of(course).items()) for part in pair)


@cache
def _read(folder: Path) -> Course:
    tables = {name: path.read_bytes() for name, path in _tables_in(folder).items()}
    return replace(read_course(folder), own_tables=tables)


@cache
def setup_for(version: str) -> WorkerSetup | None:
    """None for the main course, which the workers have already."""
    private = settings.HOME, *load("").private()
    return None if load(version) is load("") else WorkerSetup(load(version), True, private)
