"""Taking on the settings of a policy file."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Model, Q

from bayesgrade.core.errors import UsageError
from bayesgrade.marks.policy import Policy
from bayesgrade.service.models import Assignment, Extension, Term, first_fault


@transaction.atomic
def adopt(policy: Policy) -> None:
    """Take on the settings that a policy file for `grade` gives, and leave the others."""
    term = Term.get()
    if policy.timezone:
        term.timezone, term.is_zone_chosen = str(policy.timezone), True
    for name in policy.late.model_fields_set - {"flagged_days"}:
        setattr(term, name, getattr(policy.late, name))
    columns = {"named": "credit", "mistakes": "credit_by_mistake", "slip": "credit_for_slip"}
    for name, field in columns.items():
        if name in policy.credit.model_fields_set:
            setattr(term, field, getattr(policy.credit, name))
    term.save()

    def placed(moment: datetime | None) -> datetime | None:
        return moment.replace(tzinfo=moment.tzinfo or term.zone()) if moment else None

    for exercise, rules in policy.exercises.items():
        fields = dict(rules) | {"due": placed(rules.due), "column": rules.column or ""}
        assignment = Assignment.objects.select_for_update(no_key=True).get(pk=exercise)
        for name in rules.model_fields_set - {"lines"}:
            setattr(assignment, name, fields[name])
        if "lines" in rules.model_fields_set:
            assignment.hides_lines = not rules.lines
        _save(assignment)
    granted = []
    for extension in policy.extensions:
        name = str(extension.student)
        student = User.objects.filter(Q(username__iexact=name) | Q(email__iexact=name)).first()
        if not student:
            raise UsageError(f"{name} has an extension, but is not a user name on the roster.")
        whose = {"student": student, "assignment_id": extension.exercise, "is_imported": True}
        Extension.objects.filter(**whose).delete()
        granted.append(Extension(**whose, days=extension.days, until=placed(extension.until)))
    for row in granted:
        _save(row)


def _save(row: Model) -> None:
    if fault := first_fault(row):
        raise UsageError(f"{row}, {fault[0]}: {fault[1]}")
    row.save()
