"""Filling the rows that the policy is made from."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Model, Q

from bayesgrade.errors import UsageError
from bayesgrade.marks.policy import Policy
from bayesgrade.service import running
from bayesgrade.service.models import Assignment, Attempt, Extension, Term, first_fault


def add_exercises() -> None:
    """A row for each exercise. New ones are closed."""
    course, held = running.course(), set(Attempt.objects.values_list("assignment", flat=True))
    if held and held.isdisjoint(course.exercises):
        raise UsageError(
            f"the database holds work on {', '.join(sorted(held))}, which this course lacks. "
            "Give its --course, or else another --home."
        )
    Term.objects.get_or_create(pk=1, defaults={"title": course.config.title})
    for name, exercise in course.exercises.items():
        Assignment.objects.update_or_create(exercise=name, defaults={"number": exercise.number})


@transaction.atomic
def adopt(policy: Policy) -> None:
    """Take on the settings that a policy file for `grade` gives, and leave the others."""
    term = Term.get()
    term.timezone = str(policy.timezone or term.timezone)
    for name in policy.late.model_fields_set - {"flagged_days"}:
        setattr(term, name, getattr(policy.late, name))
    term.save()

    def placed(moment: datetime | None) -> datetime | None:
        return moment.replace(tzinfo=moment.tzinfo or term.zone()) if moment else None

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
            raise UsageError(f"{name} has an extension, but is not a user name on the roster.")
        whose = {"student": student, "assignment_id": extension.exercise}
        Extension.objects.filter(**whose).delete()
        granted.append(Extension(**whose, days=extension.days, until=placed(extension.until)))
    for row in granted:
        _save(row)


def _save(row: Model) -> None:
    if fault := first_fault(row):
        raise UsageError(f"{row}, {fault[0]}: {fault[1]}")
    row.save()
