"""Copies of this product's own code, to hand out or to upload."""

import json
import re
from collections.abc import Collection, Mapping
from importlib import metadata
from importlib.resources import files
from pathlib import Path

from bayesgrade import __version__
from bayesgrade.course import tables
from bayesgrade.failure import Refusal

Files = dict[str, bytes]
"""Contents by relative path."""

STAFF_ONLY = (
    "classroom", "publish", "service", "exercises", "filelock", "jupytext", "pydantic",
    "django", "django-axes", "dj-database-url", "latex2mathml", "markdown-it-py",
    "mdit-py-plugins", "waitress", "whitenoise",
)  # fmt: skip
LINUX_ONLY = ("confine.py", "rations.py", "landlockpy", "pyseccomp")


def package(name: str, without: Collection[str] = ()) -> Files:
    root = Path(str(files(name)))
    return {
        path.relative_to(root.parent).as_posix(): path.read_bytes()
        for path in sorted(root.rglob("*"))
        if path.is_file() and {"__pycache__", *without}.isdisjoint(path.relative_to(root).parts)
    }


def checker(without: Collection[str], also: Collection[str] = ()) -> Files:
    """A project that installs the `check` command. `without` names modules and dependencies."""
    needs = [r for r in metadata.requires("bayesgrade") or [] if "extra ==" not in r]
    kept = [r for r in needs if re.split(r"[^\w-]", r)[0] not in without]
    project = template("pyproject.toml.in", version=__version__, needs=json.dumps([*kept, *also]))
    own = {f"bayesgrade/{name}": content for name, content in data().items()}
    return package("bayesgrade", without) | own | {"pyproject.toml": project}


def data() -> Files:
    return {f"data/{name}": table for name, table in tables().items()}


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
        raise Refusal(f"{folder} is not empty, and may hold someone's work. Choose a new folder.")
