"""All that the service stores. Marks are not stored: `records` works them out from these."""

import hashlib
import secrets
from dataclasses import fields
from datetime import datetime
from functools import cache
from typing import Any, ClassVar
from zoneinfo import ZoneInfo, available_timezones

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from bayesgrade.marks import work
from bayesgrade.report import Report, read_report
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
    lms_site = models.CharField(max_length=200, blank=True)

    def __str__(self) -> str:
        return self.title

    @classmethod
    def get(cls) -> "Term":
        return Term.objects.filter(pk=1).first() or Term(pk=1)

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
        help_text="Students see their reports, but no final mark or comment until the release.",
    )
    rubric = models.JSONField(default=dict, editable=False)
    column = models.CharField(
        max_length=200, blank=True, help_text="The title of its column in a Canvas gradebook."
    )

    objects = InTheCourse()

    class Meta:
        verbose_name = "exercise"
        ordering = ("number",)

    def __str__(self) -> str:
        return running.course().exercises[self.exercise].title

    def current_points(self) -> dict[str, float]:
        """Without those for tasks that the exercise no longer has."""
        names = [task.name for task in running.course().exercises[self.exercise].tasks]
        return {name: points for name, points in self.points.items() if name in names}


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

    class Meta:
        constraints: ClassVar = [
            models.CheckConstraint(
                name="one_length",
                condition=models.Q(days__isnull=True) ^ models.Q(until__isnull=True),
                violation_error_message="Give either days or a time.",
            )
        ]

    def __str__(self) -> str:
        return f"{self.student}, {self.assignment_id or 'every exercise'}"


class Attempt(models.Model):
    """One upload. Its row is also its job: whatever is not `done` at start-up is graded."""

    QUEUED, GRADING, DONE = "queued", "grading", "done"

    student = models.ForeignKey(User, models.PROTECT)
    assignment = models.ForeignKey(Assignment, models.PROTECT, verbose_name="exercise")
    number = models.IntegerField(help_text="Among this student's uploads of this exercise.")
    name = models.CharField("file", max_length=200)
    received = models.DateTimeField()
    state = models.CharField(max_length=7, default=QUEUED, db_index=True)
    starts = models.IntegerField(default=0, help_text="How often this grading has been started.")
    status = models.CharField(max_length=20, blank=True, help_text="The report's.")
    report_json = models.TextField(blank=True)
    scores = models.JSONField(null=True)
    graded = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ("pk",)
        constraints: ClassVar = [
            models.UniqueConstraint(name="numbered", fields=["student", "assignment", "number"])
        ]
        # SQLite would otherwise read through each report, to reach the columns after it.
        indexes: ClassVar = [
            models.Index(
                name="progress", fields=["assignment", "student", "state", "received", "graded"]
            )
        ]

    def __str__(self) -> str:
        return f"{self.student}, {self.assignment_id}, upload {self.number}"

    def report(self) -> Report | None:
        """During a regrade, the earlier one stands."""
        return read_report(self.report_json) if self.report_json else None

    @staticmethod
    def fields_for(report: Report) -> dict[str, Any]:
        scores = vars(work.Scores.of(report))
        stored = {"status": report.status, "report_json": report.to_json(), "scores": scores}
        return stored | {"state": Attempt.DONE, "graded": timezone.now()}

    def fits(self, report: Report) -> bool:
        return running.course().exercises[self.assignment_id].fits(report)


class Change(models.Model):
    """What a regrade did to an upload."""

    attempt = models.ForeignKey(Attempt, models.CASCADE)
    made = models.DateTimeField(auto_now_add=True)
    before = models.CharField(max_length=40)
    after = models.CharField(max_length=40)
    tasks = models.TextField()


class Upload(models.Model):
    """Apart from its attempt, so that lists and changes of state leave the bytes alone."""

    attempt = models.OneToOneField(Attempt, models.CASCADE, primary_key=True)
    digest = models.CharField(max_length=64)
    content = models.BinaryField()


class Decision(models.Model):
    """A row for `marks.work.Decision`. Rows are only ever added."""

    student = models.ForeignKey(User, models.PROTECT)
    assignment = models.ForeignKey(Assignment, models.PROTECT)
    kind = models.CharField(max_length=8)
    subject = models.CharField(max_length=200, blank=True)
    attempt = models.ForeignKey(Attempt, models.PROTECT, null=True)
    basis = models.CharField(max_length=64, blank=True)
    points = models.FloatField(null=True)
    out_of = models.FloatField(null=True)
    items = models.JSONField(default=list)
    text = models.TextField(blank=True)
    is_withdrawn = models.BooleanField(default=False)
    by = models.CharField(max_length=150, blank=True)
    made = models.DateTimeField(null=True)

    class Meta:
        ordering = ("pk",)

    def value(self) -> work.Decision:
        names = (field.name for field in fields(work.Decision) if field.name != "upload")
        upload = str(self.attempt_id or "")
        return work.Decision(upload=upload, **{name: getattr(self, name) for name in names})


class Claim(models.Model):
    """The written answer that a marker has open, so that no other is given it."""

    marker = models.OneToOneField(User, models.CASCADE, primary_key=True)
    attempt = models.ForeignKey(Attempt, models.CASCADE)
    question = models.IntegerField()
    until = models.DateTimeField()

    class Meta:
        constraints: ClassVar = [
            models.UniqueConstraint(name="one_marker", fields=["attempt", "question"])
        ]


class Invitation(models.Model):
    """It goes into a user's link, so that making a new link ends the one before."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    nonce = models.CharField(max_length=300)


class Profile(models.Model):
    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    section = models.CharField(max_length=200, blank=True)


class Query(models.Model):
    """A student's question about a mark."""

    student = models.ForeignKey(User, models.PROTECT)
    assignment = models.ForeignKey(Assignment, models.PROTECT)
    text = models.TextField()
    made = models.DateTimeField(auto_now_add=True)
    reply = models.TextField(blank=True)
    by = models.CharField(max_length=150, blank=True)
    answered = models.DateTimeField(null=True)

    class Meta:
        ordering = ("pk",)


class LinkedCourse(models.Model):
    """A course in the LMS whose people may come in."""

    context = models.OneToOneField(
        "lti_tool.LtiContext", models.CASCADE, primary_key=True, related_name="linked"
    )
    members_url = models.TextField(blank=True)
    roster_asked = models.DateTimeField(null=True)
    roster_fault = models.TextField(blank=True)


class Column(models.Model):
    """Where an exercise's marks go in the LMS's gradebook."""

    course = models.ForeignKey(LinkedCourse, models.CASCADE)
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="+")
    url = models.TextField()

    class Meta:
        constraints: ClassVar = [
            models.UniqueConstraint(name="one_column", fields=["course", "url"])
        ]


class SentMark(models.Model):
    """What the LMS has. With a `fault`, that is not known."""

    column = models.ForeignKey(Column, models.CASCADE)
    student = models.ForeignKey(User, models.CASCADE)
    score = models.FloatField(null=True)
    out_of = models.FloatField(null=True)
    fault = models.TextField(blank=True)
    tries = models.IntegerField(default=0)
    retry = models.DateTimeField(null=True)


class Token(models.Model):
    """For `bayesgrade submit`. It is random and long, so a plain hash is enough to hide it."""

    user = models.ForeignKey(User, models.CASCADE)
    name = models.CharField(max_length=60)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.user}: {self.name}"

    @classmethod
    def issue(cls, user: User, name: str) -> str:
        secret = f"bg_{secrets.token_urlsafe(32)}"
        Token.objects.create(user=user, name=name, digest=digest(secret.encode()))
        return secret

    @classmethod
    def owner(cls, secret: str) -> User | None:
        found = Token.objects.filter(digest=digest(secret.encode()), user__is_active=True)
        return token.user if (token := found.select_related("user").first()) else None


def first_fault(row: models.Model, **options: Any) -> tuple[str, str] | None:
    """For rows that no form has checked: a field, and what is wrong with it."""
    try:
        row.full_clean(validate_unique=False, **options)
    except ValidationError as error:
        return next((field, problems[0]) for field, problems in error.message_dict.items())
    return None


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
