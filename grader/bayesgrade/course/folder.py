"""Reading a course from its folder."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from bayesgrade.core import limits
from bayesgrade.core.errors import CourseError, UsageError
from bayesgrade.core.places import COURSE_VARIABLE, installed_course
from bayesgrade.course.config import BUNDLED, CONFIG, Config, Folders, slips_in
from bayesgrade.course.course import Course
from bayesgrade.formats import toml

KINDS = {
    "exercises": (".py", ".ipynb"),
    "checks": (".py",),
    "reference": (".py", ".toml"),
    "data": ("",),
}


@cache
def default_course() -> Course:
    """For code that no command line reaches: a notebook, or the service's pages."""
    return read_course(Path(os.environ.get(COURSE_VARIABLE) or installed_course()))


def read_course(folder: Path) -> Course:
    folder = folder.expanduser().resolve()
    config = _config(folder)
    places = _places(folder, config.folders, "")
    if any(name.startswith(BUNDLED) for name in config.exercises):
        if (folder / BUNDLED).is_dir():  # a saved course brings its own copy
            places |= _places(folder / BUNDLED, Folders(), BUNDLED)
        else:
            bundled = _config(installed_course())
            for name in {n.removeprefix(BUNDLED) for n in config.exercises if BUNDLED in n}:
                if name not in bundled.exercises:
                    known = ", ".join(bundled.exercises)
                    raise CourseError(f"{folder / CONFIG}: {name} is not bundled. Try {known}.")
            places |= _places(installed_course(), bundled.folders, BUNDLED)
            config = config.including(bundled)

    paths = {prefix + name: path for prefix in places for name, path in _files(places, prefix)}
    if sum(path.stat().st_size for path in paths.values()) > limits.COURSE_SIZE:
        most = limits.COURSE_SIZE // limits.MB
        raise CourseError(f"{folder}: its files come to more than the limit of {most} MB.")
    files = {name: path.read_bytes() for name, path in paths.items()}
    return Course(config, files, places | {"": folder})


def _config(folder: Path) -> Config:
    if not (path := folder / CONFIG).is_file():
        raise UsageError(f"{folder} has no {CONFIG}. `bayesgrade new DIR` writes a course.")
    with slips_in(path):
        return toml.checked(Config, toml.parsed(path.read_text("utf-8-sig"), path), path)


def _places(folder: Path, folders: Folders, origin: str) -> dict[str, Path]:
    """Where each part is on disk, by how the names of its files start."""
    public = {"exercises/": "exercises", "data/": "data", "checks/": folders.checks}
    secret = {"reference/": folders.reference, "reference/right_answers/": folders.right_answers}
    places = {part: (folder / name).resolve() for part, name in (public | secret).items()}
    for part in public:
        if any(places[other].is_relative_to(places[part]) for other in secret):
            raise CourseError(f"{places[part]}: students get this folder, and it holds secrets.")
    return {origin + part: path for part, path in places.items()}


def _files(places: dict[str, Path], prefix: str) -> Iterator[tuple[str, Path]]:
    endings = KINDS[prefix.removeprefix(BUNDLED).partition("/")[0]]
    for path in sorted(places[prefix].rglob("*")):
        name = path.relative_to(places[prefix])
        is_system_file = any(part.startswith((".", "~$", "__pycache__")) for part in name.parts)
        if path.is_file() and path.name.endswith(endings) and not is_system_file:
            yield name.as_posix(), path
