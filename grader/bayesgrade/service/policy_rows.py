"""Filling the rows that the policy is made from."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Model, Q

from bayesgrade.checks import exercises
from bayesgrade.classroom.policy import Policy
from bayesgrade.failure import Refusal
from bayesgrade.service.models import Assignment, Course, Extension, first_fault


def add_exercises() -> None:
    """A row for each exercise. New ones are closed."""
    Course.objects.get_or_create(pk=1)
    for name, exercise in exercises().items():
        Assignment.objects.update_or_create(exercise=name, defaults={"number": exercise.number})


@transaction.atomic
def adopt(policy: Policy) -> None:
    """Take on the settings that a policy file for `grade` gives, and leave the others."""
    course = Course.get()
    course.timezone = str(policy.timezone or course.timezone)
    for name in policy.late.model_fields_set - {"flagged_days"}:
        setattr(course, name, getattr(policy.late, name))
    course.save()

    def placed(moment: datetime | None) -> datetime | None:
        return moment.replace(tzinfo=moment.tzinfo or course.zone()) if moment else None

    for exercise, rules in policy.exercises.items():
        fields = dict(rules) | {"due": placed(rules.due), "column": rules.column or ""}
        assignment = Assignment.objects.get(pk=exercise)
        for name in rules.model_fields_set:
            setattr(assignment, name, fields[name])
        _save(assignment)
    granted = []
    for extension in policy.extensions:
        name = str(extension.student)
        student = User.objects.filter(Q(username__iexact=name) | Q(email__iexact=name)).first()
        if not student:
            raise Refusal(f"{name} has an extension, but is not a user name on the roster.")
        whose = {"student": student, "assignment_id": extension.exercise}
        Extension.objects.filter(**whose).delete()
        granted.append(Extension(**whose, days=extension.days, until=placed(extension.until)))
    for row in granted:
        _save(row)


def _save(row: Model) -> None:
    if fault := first_fault(row):
        raise Refusal(f"{row}, {fault[0]}: {fault[1]}")
    row.save()
