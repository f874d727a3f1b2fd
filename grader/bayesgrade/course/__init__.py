"""A course: read from a folder into one value, and passed to whatever needs it."""

from bayesgrade.course.course import Course
from bayesgrade.course.exercise import Exercise
from bayesgrade.course.folder import default_course, read_course

__all__ = ["Course", "Exercise", "default_course", "read_course"]
