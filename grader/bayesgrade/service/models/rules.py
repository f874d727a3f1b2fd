"""What an instructor sets."""

from datetime import datetime
from functools import cache
from typing import Any, ClassVar, NamedTuple

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models

from bayesgrade.course import Course
from bayesgrade.marks.breakdown import Breakdown
from bayesgrade.service.models.offerings import AMOUNT, Offering, OfTheClass, Row, current


def plausible(moment: datetime) -> None:
    if not 2000 <= moment.year < 2100:
        raise ValidationError("The year must be from 2000 to 2099. For never, leave it blank.")


class ExerciseKey(NamedTuple):
    """An `Assignment`'s primary key, which is stored as text such as "3/bayes"."""

    offering: int
    name: str

    def __str__(self) -> str:
        return f"{self.offering}/{self.name}"

    @classmethod
    def read(cls, text: str) -> "ExerciseKey":
        offering, _, name = text.partition("/")
        return cls(int(offering), name)


class InTheCourse(OfTheClass["Assignment"]):
    """An exercise that has left the course keeps its rows, in case it comes back."""

    def get_queryset(self) -> models.QuerySet["Assignment"]:
        return super().get_queryset().filter(name__in=current().course.config.names())


class OnItsExercises(models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        # This needs no join. With one, PostgreSQL would not test an update's conditions again.
        start = str(ExerciseKey(current().pk, ""))
        return super().get_queryset().filter(assignment__key__startswith=start)


class Assignment(models.Model):
    """How one class uses one exercise."""

    key = models.CharField(primary_key=True, max_length=100, editable=False)
    """An `ExerciseKey`. So any row that refers to it tells its class and exercise."""
    offering = models.ForeignKey(Offering, models.PROTECT, editable=False)
    name = models.CharField(max_length=80, editable=False)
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
        help_text="Students see no score, mark or comment until the release. They still see their "
        "feedback, which says which tasks passed, so they can work out their score from "
        "the checks.",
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
    stored = OfTheClass["Assignment"]()
    """With those that have left the course."""

    class Meta:
        verbose_name = "exercise"
        ordering = ("number",)

    def __str__(self) -> str:
        exercise = current().course.exercises.get(self.name)
        return exercise.title if exercise else (self.breakdown or {}).get("title", self.name)

    @classmethod
    def new(cls, name: str, **fields: Any) -> "Assignment":
        key = str(ExerciseKey(current().pk, name))
        return Assignment(key, offering=current(), name=name, **fields)

    @classmethod
    def counted(cls) -> list["Assignment"]:
        """Those whose marks count: the course's, and any whose leaving is yet to be confirmed."""
        is_leaving = models.Q(has_left=False, breakdown__isnull=False)
        is_in_the_course = models.Q(name__in=current().course.config.names())
        return [*Assignment.stored.filter(is_in_the_course | is_leaving).order_by("number")]

    @property
    def is_in_the_course(self) -> bool:
        return self.name in current().course.exercises

    def in_force(self) -> Breakdown:
        return Breakdown.model_validate(self.breakdown)

    def in_the_course(self) -> Breakdown:
        return _breakdown_in(current().course, self.name)

    @property
    def has_changed(self) -> bool:
        """Whether the course now says something else about its marks, or no longer has it."""
        if current().closed:
            return False
        return not self.is_in_the_course or self.in_the_course() != self.in_force()

    def ignored_points(self) -> list[str]:
        """The tasks that were given points here, and that the exercise no longer has."""
        return [name for name in self.points if name not in self.in_force().points]


@cache
def _breakdown_in(course: Course, name: str) -> Breakdown:
    return Breakdown.of(course, course.exercises[name])


class Extension(models.Model):
    offering = models.ForeignKey(Offering, models.PROTECT, editable=False)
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

    objects = OfTheClass["Extension"]()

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

    def save(self, *arguments: Any, **options: Any) -> None:
        self.offering = current()
        super().save(*arguments, **options)


def first_fault(row: models.Model, **options: Any) -> tuple[str, str] | None:
    """For rows that no form has checked: a field, and what is wrong with it."""
    try:
        row.full_clean(validate_unique=False, **options)
    except ValidationError as error:
        return next((field, problems[0]) for field, problems in error.message_dict.items())
    return None
