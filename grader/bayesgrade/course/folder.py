"""Reading a course from its folder."""

import os
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from bayesgrade.core import limits
from bayesgrade.core.errors import CourseError, UsageError
from bayesgrade.core.places import COURSE_VARIABLE, installed_course
from bayesgrade.course.config import BUNDLED, CONFIG, IMPORTED, Config, Folders, slips_in
from bayesgrade.course.course import Course
from bayesgrade.formats import toml
from bayesgrade.formats.documents import PICTURES

KINDS = {
    "exercises": (".py", ".ipynb", *PICTURES, *map(str.upper, PICTURES)),
    "checks": (".py",),
    "reference": (".py", ".toml"),
    "data": ("",),
    "imported": ("",),
}


@cache
def default_course() -> Course:
    """For code that no command line reaches: a notebook, or the service's pages."""
    return read_course(Path(os.environ.get(COURSE_VARIABLE) or installed_course()))


def read_course(folder: Path, only: Collection[str] = ()) -> Course:
    """Of imported assignments, which are slow to read, `only` some may be wanted."""
    folder = folder.expanduser().resolve()
    if "exercises" not in (settings := _settings(folder)) or (
        (folder / "source").is_dir() and not (folder / "exercises").is_dir()
    ):
        return _imported(folder, settings, only)
    config = _config(folder)
    places = _places(folder, config.folders, "")
    if any(name.startswith(IMPORTED) for name in config.exercises):  # a saved copy
        places[IMPORTED] = folder / IMPORTED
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
    _require_room(folder, places, sum(path.stat().st_size for path in paths.values()))
    files = {name: path.read_bytes() for name, path in paths.items()}
    return Course(config, files, places | {"": folder})


def _imported(folder: Path, settings: dict[str, Any], only: Collection[str]) -> Course:
    """A course of nbgrader's or otter's, with whatever an author has added beside it."""
    from bayesgrade.course.imported.reading import read_assignments

    listed = settings.get("exercises")
    files, names, refused = read_assignments(
        folder, only or (listed if type(listed) is list else ())
    )
    if refused and not names:
        raise CourseError(
            f"{folder}: " + "; ".join(f"{n}: {why}" for n, why in refused.items()) + "."
        )
    if not names and settings:
        _config(folder)  # it says what is missing
    if not names:
        raise UsageError(
            f"{folder} has no {CONFIG}, no assignments in nbgrader's source folder, and no otter "
            "source notebook. `bayesgrade new DIR` writes a course."
        )
    found = {"exercises": [IMPORTED + name for name in names], "refused": refused}
    if only and type(settings.get("tasks")) is dict:
        found["tasks"] = {name: own for name, own in settings["tasks"].items() if name in names}
    usual = {"title": folder.name[:80], "other_packages": True, "packages": []}
    with slips_in(folder / CONFIG):
        config = toml.checked(Config, usual | settings | found, folder / CONFIG)
    places = _places(folder, config.folders, "")
    for prefix in ("checks/", "reference/"):
        own = (pair for pair in _files(places, prefix) if pair[0].endswith(".py"))
        files |= {prefix + name: path.read_bytes() for name, path in own}
    places = {"checks/": places["checks/"], "reference/": places["reference/"], IMPORTED: folder}
    _require_room(folder, places, sum(map(len, files.values())))
    return Course(config, files, places | {"": folder})


def _require_room(folder: Path, places: Collection[str], size: int) -> None:
    if size > (most := limits.IMPORTED_COURSE_SIZE if IMPORTED in places else limits.COURSE_SIZE):
        raise CourseError(
            f"{folder}: its files come to more than the limit of {most // limits.MB} MB."
        )


def _settings(folder: Path) -> dict[str, Any]:
    if not (path := folder / CONFIG).is_file():
        return {}
    with slips_in(path):
        return toml.parsed(path.read_text("utf-8-sig"), path)


def _config(folder: Path) -> Config:
    with slips_in(path := folder / CONFIG):
        return toml.checked(Config, _settings(folder), path)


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
