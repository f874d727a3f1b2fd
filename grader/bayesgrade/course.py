"""The course's own files."""

from pathlib import Path


def course_folder(name: str) -> Path:
    """`data` or `exercises`: inside the package in a wheel, and at the top of a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parents[1] / name
