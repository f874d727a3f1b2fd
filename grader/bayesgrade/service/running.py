"""The course that this service runs. It changes only with a restart."""

import time

from django.conf import settings

from bayesgrade.course import Course, default_course


def course() -> Course:
    given: Course | None = getattr(settings, "COURSE", None)
    return given or default_course()


_beats: list[float] = []


def beat() -> None:
    """The dispatcher says that it is at work."""
    _beats[:] = [time.monotonic()]


def is_grading() -> bool:
    return any(time.monotonic() - beat < 30 for beat in _beats)
