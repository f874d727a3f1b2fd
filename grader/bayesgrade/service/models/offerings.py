"""The service's classes, and the one that the code is working in.

Every other model's `objects` holds only the rows of that current class. So a page cannot reach
another class's rows by mistake, even if it is given their keys. `everywhere` has all the rows.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import ClassVar, TypeVar
from zoneinfo import ZoneInfo, available_timezones

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import get_script_prefix, set_script_prefix
from django.utils import timezone

from bayesgrade.course import Course
from bayesgrade.service import courses

AMOUNT = [MinValueValidator(0), MaxValueValidator(10_000)]
FIRST = "first"
"""The address of a service's first class."""
Row = TypeVar("Row", bound=models.Model)


@cache
def _time_zones() -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(available_timezones())]


class InstalledCourse(models.Model):
    """A course that the operator has installed, and that instructors can make classes of."""

    name = models.SlugField(max_length=60, primary_key=True)
    title = models.TextField()
    version = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return f"{self.title} ({self.name})"


class Offering(models.Model):
    """A class: one running of a course, with its own people and rules. A past term is closed."""

    address = models.SlugField(max_length=60, unique=True)
    is_home = models.BooleanField(default=False)
    """Whether its pages are at the service's plain address. One open class's are."""
    series = models.CharField(max_length=60, blank=True)
    """It is the same for a class and for the terms that follow from it."""
    closed = models.DateTimeField(null=True)
    course_name = models.CharField(max_length=60, default=courses.MAIN)
    course_version = models.CharField(max_length=64, blank=True)
    """It follows the installed course of that name, until the class is closed."""
    checked_with = models.CharField(max_length=64, blank=True)
    """A digest of the course and the software that its exercises were last brought up to."""
    title = models.CharField(max_length=80, default="Exercises")
    timezone = models.CharField(
        "time zone",
        max_length=80,
        default="UTC",
        choices=_time_zones,
        help_text="All times are shown and typed in it. Set it before any due date.",
    )
    is_zone_chosen = models.BooleanField(default=False)
    per_day = models.FloatField(
        "late penalty",
        default=0,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
        help_text="The share of the full marks lost for each day, or part of one, such as 0.1.",
    )
    zero_after_days = models.FloatField(
        null=True,
        blank=True,
        validators=AMOUNT,
        help_text="Work that is later than this earns nothing. With 0, due dates are strict.",
    )
    grace_minutes = models.FloatField(
        default=0, validators=AMOUNT, help_text="Lateness up to this is free."
    )
    free_days = models.FloatField(
        "free late days",
        default=0,
        validators=AMOUNT,
        help_text="Each student's budget for the term. They are spent before any penalty.",
    )
    credit = models.FloatField(
        default=0,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
        help_text="The share of a task's points for a mistake that has a name, such as 0.5.",
    )
    credit_by_mistake = models.JSONField(default=dict, blank=True)
    credit_for_slip = models.FloatField(
        "credit for a slip",
        default=0,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
        help_text="The share of a task's points for a failure that one small edit repairs.",
    )
    lms_site = models.CharField(max_length=200, blank=True)
    is_sending_paused = models.BooleanField(default=False)
    """Whether marks wait for an instructor before they go to the LMS, as after a restore."""

    class Meta:
        ordering = ("pk",)
        constraints: ClassVar = [
            models.UniqueConstraint(
                name="one_home", fields=["is_home"], condition=models.Q(is_home=True)
            )
        ]

    def __str__(self) -> str:
        return self.title

    @classmethod
    def home(cls) -> "Offering":
        return Offering.objects.get_or_create({"address": FIRST}, is_home=True)[0]

    @classmethod
    def open(cls) -> models.QuerySet["Offering"]:
        return Offering.objects.filter(closed=None)

    @property
    def course(self) -> Course:
        return courses.load(self.course_version)

    @property
    def prefix(self) -> str:
        """What the address of each of its pages starts with."""
        return "/" if self.is_home else f"/c/{self.address}/"

    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


_current: ContextVar[Offering] = ContextVar("offering")


def current() -> Offering:
    """Outside `within`, as in Django's own commands, it is the home class."""
    return _current.get(None) or Offering.home()


@contextmanager
def within(offering: Offering) -> Iterator[None]:
    """Makes this class the current one. Times are then in its zone, and links lead to its pages."""
    token, prefix = _current.set(offering), get_script_prefix()
    set_script_prefix(offering.prefix)
    try:
        with timezone.override(offering.zone()):
            yield
    finally:
        set_script_prefix(prefix)
        _current.reset(token)


class OfTheClass(models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(offering_id=current().pk)
