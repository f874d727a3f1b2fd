"""The course's own files."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path


def course_folder(name: str) -> Path:
    """`data` or `exercises`: inside the package in a wheel, and at the top of a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parents[1] / name


@cache
def tables() -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in sorted(course_folder("data").glob("*.csv"))}


def starter_text(exercise: str) -> str:
    return (course_folder("exercises") / f"{exercise}.py").read_text(encoding="utf-8")


@cache
def starter_title(exercise: str) -> str:
    heading = re.search(r"^# # (.+)", starter_text(exercise), re.M)
    return heading[1] if heading else exercise


def has_reference() -> bool:
    """Staff have it. The students' handout does not, and so can only self-check."""
    return find_spec("bayesgrade_reference") is not None
