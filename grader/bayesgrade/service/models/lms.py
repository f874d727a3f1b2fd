"""What is known of the LMS."""

from typing import ClassVar

from django.contrib.auth.models import User
from django.db import models

from bayesgrade.service.models.offerings import Offering, OfTheClass
from bayesgrade.service.models.rules import Assignment, OnItsExercises


class LinkedCourse(models.Model):
    """A course in the LMS whose people may come in to one class."""

    context = models.OneToOneField(
        "lti_tool.LtiContext", models.CASCADE, primary_key=True, related_name="linked"
    )
    offering = models.ForeignKey(Offering, models.PROTECT)
    members_url = models.TextField(blank=True)
    roster_asked = models.DateTimeField(null=True)
    roster_fault = models.TextField(blank=True)

    objects = OfTheClass["LinkedCourse"]()
    everywhere = models.Manager["LinkedCourse"]()


class PastCourse(models.Model):
    """A course in the LMS that was linked to a class when its term ended."""

    offering = models.ForeignKey(Offering, models.CASCADE)
    deployment = models.ForeignKey("lti_tool.LtiDeployment", models.CASCADE, related_name="+")
    id_on_platform = models.TextField()

    objects = OfTheClass["PastCourse"]()
    everywhere = models.Manager["PastCourse"]()


class Column(models.Model):
    """Where an exercise's marks go in the LMS's gradebook."""

    course = models.ForeignKey(LinkedCourse, models.CASCADE)
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="+")
    url = models.TextField()

    objects = OnItsExercises["Column"]()

    class Meta:
        constraints: ClassVar = [
            models.UniqueConstraint(name="one_column", fields=["course", "url"])
        ]


class InItsColumns(models.Manager["SentMark"]):
    def get_queryset(self) -> models.QuerySet["SentMark"]:
        return super().get_queryset().filter(column__in=Column.objects.values("pk"))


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

    objects = InItsColumns()
    everywhere = models.Manager["SentMark"]()


class Sending(models.Model):
    """What tells this database from an older copy. `lti.restores` keeps its one row."""

    stamp = models.CharField(max_length=32)
    previous_stamp = models.CharField(max_length=32, blank=True)


class UnconfirmedInstructor(models.Model):
    """A member whom a launch called an instructor, and whom no roster has called one since."""

    membership = models.OneToOneField(
        "lti_tool.LtiMembership", models.CASCADE, primary_key=True, related_name="+"
    )
