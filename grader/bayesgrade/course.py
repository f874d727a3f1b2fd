"""The course's own files."""

from importlib.util import find_spec
from pathlib import Path


def course_folder(name: str) -> Path:
    """`data` or `exercises`: inside the package in a wheel, and at the top of a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parents[1] / name


def has_reference() -> bool:
    """Staff have it. The students' handout does not, and so can only self-check."""
    return find_spec("bayesgrade_reference") is not None
