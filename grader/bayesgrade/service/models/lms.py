"""What is known of the LMS."""

from typing import ClassVar

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q

from bayesgrade.service.models.attempts import Attempt, Decision
from bayesgrade.service.models.rules import Assignment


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
    """The mark that the LMS holds. While there is a `fault`, the LMS may hold another."""

    column = models.ForeignKey(Column, models.CASCADE)
    student = models.ForeignKey(User, models.CASCADE)
    score = models.FloatField(null=True)
    out_of = models.FloatField(null=True)
    fault = models.TextField(blank=True)
    tries = models.IntegerField(default=0)
    retry = models.DateTimeField(null=True)
    delays_all = models.BooleanField(default=False)
    """Whether the LMS asked to be left alone, so that every other mark waits for `retry` too."""
    submitted = models.DateTimeField(null=True)
    """When the latest upload that the LMS has been told of was handed in."""


class Sending(models.Model):
    """Whether marks may be sent. There is one row, which `lti.restores` keeps."""

    is_paused = models.BooleanField(default=False)
    stamp = models.CharField(max_length=32)
    previous_stamp = models.CharField(max_length=32, blank=True)


class UnconfirmedInstructor(models.Model):
    """A member whom a launch called an instructor, and whom no roster has called one since."""

    membership = models.OneToOneField(
        "lti_tool.LtiMembership", models.CASCADE, primary_key=True, related_name="+"
    )


class DummyStudent(models.Model):
    """The account behind Canvas's Student View. It sees what students see, but is not counted."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)


class Leaver(models.Model):
    """Someone whom the LMS no longer calls a student. The row goes when staff confirm that."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)

    @staticmethod
    def people() -> models.QuerySet[User]:
        """Those who have lost their way in, and those who have joined the staff but have marks."""
        has_work = Q(pk__in=Attempt.objects.values("student")) | Q(
            pk__in=Decision.objects.values("student")
        )
        has_left = Q(is_staff=False, is_active=False) | (Q(is_staff=True) & has_work)
        return User.objects.filter(has_left, leaver__isnull=False)
