"""Students' uploads, and what people have said of them."""

import hashlib
from dataclasses import fields
from typing import Any, ClassVar

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from pydantic import TypeAdapter

from bayesgrade.core.findings import Finding
from bayesgrade.core.report import Report, read_report
from bayesgrade.marks import work
from bayesgrade.service import running
from bayesgrade.service.models.rules import Assignment, ExerciseKey, OnItsExercises

FINDINGS = TypeAdapter(list[Finding])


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
    status = models.CharField(max_length=20, blank=True, db_index=True, help_text="The report's.")
    report_json = models.TextField(blank=True)
    scores = models.JSONField(null=True)
    graded = models.DateTimeField(null=True, blank=True)
    is_provisional = models.BooleanField(default=False)
    """Whether it is graded only if the uploads before it turn out to leave an attempt for it."""
    needs_search = models.BooleanField(default=False, db_index=True)
    """Whether its faulty lines are still to be looked for."""
    data_id = models.CharField(max_length=150, blank=True)
    """The id that its student's own data were made from, if that has changed since."""

    objects = OnItsExercises["Attempt"]()
    everywhere = models.Manager["Attempt"]()

    class Meta:
        ordering = ("pk",)
        constraints: ClassVar = [
            models.UniqueConstraint(name="numbered", fields=["student", "assignment", "number"])
        ]
        # SQLite would otherwise read through each report, to reach the columns after it.
        indexes: ClassVar = [
            models.Index(
                name="progress",
                fields=["assignment", "student", "state", "received", "graded", "needs_search"],
            )
        ]

    def __str__(self) -> str:
        return f"{self.student}, {self.assignment}, upload {self.number}"

    @property
    def exercise(self) -> str:
        return ExerciseKey.read(self.assignment_id).name

    @property
    def offering_id(self) -> int:
        return ExerciseKey.read(self.assignment_id).offering

    def report(self) -> Report | None:
        """During a regrade, the earlier one stands."""
        return read_report(self.report_json) if self.report_json else None

    def pause(self) -> int:
        return running.progress.pause((timezone.now() - self.received).total_seconds())

    @staticmethod
    def fields_for(report: Report) -> dict[str, Any]:
        scores = vars(work.Scores.of(report))
        stored = {"status": report.status, "report_json": report.to_json(), "scores": scores}
        progress = {"state": Attempt.DONE, "needs_search": report.needs_search}
        return stored | progress | {"graded": timezone.now()}


class Regrade(models.Model):
    """A newer report on an upload. It takes effect only through `service.changes`."""

    attempt = models.OneToOneField(Attempt, models.CASCADE, primary_key=True)
    report_json = models.TextField()
    scores = models.JSONField()


class Findings(models.Model):
    """What the search for an attempt's faulty lines found. Much of it is for staff only."""

    attempt = models.OneToOneField(Attempt, models.CASCADE, primary_key=True)
    found = models.JSONField()

    def value(self) -> list[Finding]:
        return FINDINGS.validate_python(self.found)


class GroupMark(models.Model):
    """A mark that staff have given to a group of failures, and perhaps to later ones too."""

    name = models.CharField(max_length=300)
    assignment = models.ForeignKey(Assignment, models.CASCADE)
    signature = models.JSONField()
    points = models.FloatField()
    out_of = models.FloatField()
    comment = models.TextField(blank=True)
    is_for_later = models.BooleanField(default=False)
    left_out = models.ManyToManyField(User)
    by = models.CharField(max_length=150)

    objects = OnItsExercises["GroupMark"]()

    class Meta:
        ordering = ("pk",)
        constraints: ClassVar = [
            models.UniqueConstraint(name="one_for_a_group", fields=["assignment", "name"])
        ]


class Change(models.Model):
    """What a regrade did to an upload."""

    attempt = models.ForeignKey(Attempt, models.CASCADE)
    made = models.DateTimeField(auto_now_add=True)
    before = models.CharField(max_length=40)
    after = models.CharField(max_length=40)
    tasks = models.TextField()


class Upload(models.Model):
    """An attempt's file, in its own table so that lists and changes of state do not touch it."""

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
    was_right = models.BooleanField(default=False)
    question = models.CharField(max_length=64, blank=True)
    reason = models.TextField(blank=True)
    """Why a mark in a past term was corrected. Only staff see it."""

    objects = OnItsExercises["Decision"]()
    everywhere = models.Manager["Decision"]()

    class Meta:
        ordering = ("pk",)

    def value(self) -> work.Decision:
        names = (field.name for field in fields(work.Decision) if field.name != "upload")
        upload = str(self.attempt_id or "")
        return work.Decision(upload=upload, **{name: getattr(self, name) for name in names})


class Claim(models.Model):
    """A written answer that a marker has open, so that no other marker is given it."""

    marker = models.ForeignKey(User, models.CASCADE)
    attempt = models.ForeignKey(Attempt, models.CASCADE)
    question = models.IntegerField()
    until = models.DateTimeField()

    class Meta:
        constraints: ClassVar = [
            models.UniqueConstraint(name="one_marker", fields=["attempt", "question"])
        ]


class Query(models.Model):
    """A student's question about a mark."""

    student = models.ForeignKey(User, models.PROTECT)
    assignment = models.ForeignKey(Assignment, models.PROTECT)
    text = models.TextField()
    made = models.DateTimeField(auto_now_add=True)
    reply = models.TextField(blank=True)
    by = models.CharField(max_length=150, blank=True)
    answered = models.DateTimeField(null=True)
    is_reply_read = models.BooleanField(default=False)

    objects = OnItsExercises["Query"]()

    class Meta:
        ordering = ("pk",)

    @classmethod
    def unanswered(cls) -> models.QuerySet["Query"]:
        return Query.objects.filter(assignment__in=Assignment.objects.all(), answered=None)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
