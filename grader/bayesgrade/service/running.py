"""The course that this service runs. It changes only with a restart."""

from django.conf import settings

from bayesgrade.course import Course, default_course


def course() -> Course:
    given: Course | None = getattr(settings, "COURSE", None)
    return given or default_course()
