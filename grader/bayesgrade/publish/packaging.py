"""Copies of this product's own code, and of a course, to hand out or to upload."""

import json
import re
from collections.abc import Collection, Mapping
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

import tomli_w

from bayesgrade import __version__
from bayesgrade.core.errors import UsageError
from bayesgrade.core.places import PACKAGE
from bayesgrade.course import Course
from bayesgrade.course.config import CONFIG, Config
from bayesgrade.course.imported.exercise import ImportedExercise
from bayesgrade.jobs.versions import distribution_of

Contents = dict[str, bytes]
"""By relative path."""

PUBLIC = """
    authoring cli core course engine feedback formats jobs kernel loader repair sandbox student
    submission
"""
"""Of this package, students get only these folders and the modules beside them."""
LIBRARIES = """
    cloudpickle contourpy ftfy hypothesis ipython jinja2 latex2mathml markdown-it-py markupsafe
    matplotlib mdit-py-plugins nh3 numpy pillow psutil pydantic pytest scipy tqdm
"""
SANDBOX, SANDBOX_LIBRARIES = "sandbox/confine.py", "landlockpy pyseccomp"


def checker(course: Course, *, with_sandbox: bool, optional: Collection[str] = ()) -> Contents:
    """A project that installs the `check` command, with no course.

    The `optional` packages are installed only with its extra, `all`.
    """
    paths = [*PACKAGE.glob("*.py"), *(p for f in PUBLIC.split() for p in (PACKAGE / f).rglob("*"))]
    names = {
        p.relative_to(PACKAGE).as_posix() for p in paths if p.suffix in (".py", ".html", ".css")
    }
    also = SANDBOX_LIBRARIES.split() if with_sandbox else []
    if not with_sandbox:
        names.remove(SANDBOX)
    ours = (r for r in metadata.requires("bayesgrade") or [] if "extra ==" not in r)
    floors = {re.split(r"[^\w-]", requirement)[0]: requirement for requirement in ours}
    floors["hypothesis"] = pinned("hypothesis")
    extra = sorted({*map(distribution_of, optional)} - {*LIBRARIES.split()})
    needs = [name for name in libraries(course, also) if name not in extra]
    needed, more = (json.dumps([floors.get(name, name) for name in own]) for own in (needs, extra))
    contents = {f"bayesgrade/{name}": (PACKAGE / name).read_bytes() for name in sorted(names)}
    project = template("pyproject.toml.in", version=__version__, needs=needed, extra=more)
    return contents | {"pyproject.toml": project}


def libraries(course: Course, also: Collection[str] = ()) -> list[str]:
    """What the checker and the students' code need, by the names that pip knows them by."""
    imported = (e for e in course.exercises.values() if isinstance(e, ImportedExercise))
    packages = [
        *course.config.packages,
        *(name for e in imported for name in e.packages() if find_spec(name)),
    ]
    return sorted({*LIBRARIES.split(), *map(distribution_of, packages), *also})


def pinned(library: str) -> str:
    """Two versions of Hypothesis draw different inputs, and a self-check must try grading's own."""
    return f"{library}=={metadata.version(library)}" if library == "hypothesis" else library


def saved(config: Config, files: Mapping[str, bytes], folder: str) -> Contents:
    """A course in the usual layout. Its settings are written afresh, so no comment goes along."""
    settings = tomli_w.dumps(config.model_dump(exclude_defaults=True, exclude={"folders"}))
    return {f"{folder}/{n}": data for n, data in {**files, CONFIG: settings.encode()}.items()}


def template(name: str, **values: str) -> bytes:
    text = (Path(__file__).parent / "files" / name).read_text(encoding="utf-8")
    return re.sub(r"@(\w+)@", lambda match: values[match[1]], text).encode()


def write(folder: Path, contents: Mapping[str, bytes]) -> None:
    require_empty(folder)
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def require_empty(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise UsageError(
            f"{folder} is not empty, and may hold someone's work. Choose a new folder."
        )
