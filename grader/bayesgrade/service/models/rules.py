"""What an instructor sets."""

from datetime import datetime
from functools import cache
from typing import Any, ClassVar
from zoneinfo import ZoneInfo, available_timezones

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from bayesgrade.course import Course
from bayesgrade.marks.breakdown import Breakdown
from bayesgrade.service import running

AMOUNT = [MinValueValidator(0), MaxValueValidator(10_000)]


def plausible(moment: datetime) -> None:
    if not 2000 <= moment.year < 2100:
        raise ValidationError("The year must be from 2000 to 2099. For never, leave it blank.")


@cache
def _time_zones() -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(available_timezones())]


class Term(models.Model):
    """One running of the course. There is one row."""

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

    @classmethod
    def get(cls) -> "Term":
        return next(iter(Term.objects.all()), Term(pk=1))

    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


class InTheCourse(models.Manager["Assignment"]):
    """An exercise that has left the course keeps its rows, in case it comes back."""

    def get_queryset(self) -> models.QuerySet["Assignment"]:
        return super().get_queryset().filter(pk__in=running.course().config.names())


class Assignment(models.Model):
    """How the course uses one exercise."""

    exercise = models.CharField(primary_key=True, max_length=80, editable=False)
    number = models.IntegerField(editable=False)
    is_open = models.BooleanField(
        "open", default=False, help_text="Students can read it, and hand work in."
    )
    due = models.DateTimeField(null=True, blank=True, validators=[plausible])
    attempts = models.PositiveSmallIntegerField(
        "attempt limit", null=True, blank=True, validators=[MinValueValidator(1)]
    )
    counts = models.CharField(
        "which counts", max_length=4, default="best", choices=[("best", "best"), ("last", "last")]
    )
    written = models.FloatField(
        "written points",
        default=0,
        validators=AMOUNT,
        help_text="If above 0, a mark is not final until its written answer has been marked.",
    )
    points = models.JSONField(default=dict, blank=True)
    has_opened = models.BooleanField(default=False)
    is_held = models.BooleanField(
        "hold marks back",
        default=False,
        help_text="Students see their feedback, but no score, mark or comment until the release.",
    )
    hides_lines = models.BooleanField(
        "hide faulty lines",
        default=False,
        help_text="Students are not shown which line is wrong, as for an exam. "
        "Staff still see the repairs.",
    )
    rubric = models.JSONField(default=dict, editable=False)
    column = models.CharField(
        max_length=200, blank=True, help_text="The title of its column in a Canvas gradebook."
    )
    breakdown = models.JSONField(null=True, editable=False)
    """What marks are worked out from. It follows the course only through `service.changes`."""
    has_left = models.BooleanField(default=False, editable=False)
    """Whether staff have confirmed that the exercise is no longer in the course."""

    objects = InTheCourse()

    class Meta:
        verbose_name = "exercise"
        ordering = ("number",)

    def __str__(self) -> str:
        exercise = running.course().exercises.get(self.exercise)
        return exercise.title if exercise else (self.breakdown or {}).get("title", self.exercise)

    @classmethod
    def counted(cls) -> list["Assignment"]:
        """Those whose marks count: the course's, and any whose leaving is yet to be confirmed."""
        is_leaving = models.Q(has_left=False, breakdown__isnull=False)
        is_in_the_course = models.Q(pk__in=running.course().config.names())
        return [*Assignment._base_manager.filter(is_in_the_course | is_leaving).order_by("number")]

    @property
    def is_in_the_course(self) -> bool:
        return self.exercise in running.course().exercises

    def in_force(self) -> Breakdown:
        return Breakdown.model_validate(self.breakdown)

    def in_the_course(self) -> Breakdown:
        return _breakdown_in(running.course(), self.exercise)

    @property
    def has_changed(self) -> bool:
        """Whether the course now says something else about its marks, or no longer has it."""
        return not self.is_in_the_course or self.in_the_course() != self.in_force()

    def ignored_points(self) -> list[str]:
        """The tasks that were given points here, and that the exercise no longer has."""
        return [name for name in self.points if name not in self.in_force().points]


@cache
def _breakdown_in(course: Course, name: str) -> Breakdown:
    return Breakdown.of(course, course.exercises[name])


class Extension(models.Model):
    student = models.ForeignKey(User, models.CASCADE)
    assignment = models.ForeignKey(
        Assignment,
        models.CASCADE,
        verbose_name="exercise",
        null=True,
        blank=True,
        help_text="Leave it blank for every exercise.",
    )
    days = models.FloatField(null=True, blank=True, validators=AMOUNT)
    until = models.DateTimeField("or until", null=True, blank=True, validators=[plausible])
    is_imported = models.BooleanField(default=False)
    """Whether it came from a policy file. A later file replaces only those."""

    class Meta:
        constraints: ClassVar = [
            models.CheckConstraint(
                name="one_length",
                condition=models.Q(days__isnull=True) ^ models.Q(until__isnull=True),
                violation_error_message="Give either days or a time.",
            )
        ]

    def __str__(self) -> str:
        return f"{self.student}, {self.assignment or 'every exercise'}"


def first_fault(row: models.Model, **options: Any) -> tuple[str, str] | None:
    """For rows that no form has checked: a field, and what is wrong with it."""
    try:
        row.full_clean(validate_unique=False, **options)
    except ValidationError as error:
        return next((field, problems[0]) for field, problems in error.message_dict.items())
    return None
