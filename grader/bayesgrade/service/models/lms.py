"""What is known of the LMS."""

from typing import ClassVar

from django.contrib.auth.models import User
from django.db import models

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
    """What the LMS has. With a `fault`, that is not known."""

    column = models.ForeignKey(Column, models.CASCADE)
    student = models.ForeignKey(User, models.CASCADE)
    score = models.FloatField(null=True)
    out_of = models.FloatField(null=True)
    fault = models.TextField(blank=True)
    tries = models.IntegerField(default=0)
    retry = models.DateTimeField(null=True)
