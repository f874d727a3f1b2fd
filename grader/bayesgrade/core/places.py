"""Where the courses that come with the package are."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
COURSE_VARIABLE = "BAYESGRADE_COURSE"
INSTALLED_COURSE, EXAMPLE_COURSE = "installed_course", "example_course"


def installed_course() -> Path:
    """In a wheel the bundled course, in a handout its own, and in a checkout the top level."""
    return _packaged(INSTALLED_COURSE, ".")


def example_course() -> Path:
    return _packaged(EXAMPLE_COURSE, "docs/example_course")


def _packaged(name: str, in_a_checkout: str) -> Path:
    return PACKAGE / name if (PACKAGE / name).is_dir() else PACKAGE.parents[1] / in_a_checkout
