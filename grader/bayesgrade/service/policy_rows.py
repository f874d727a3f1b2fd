"""Taking on the settings of a policy file."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Model, Q

from bayesgrade.core.errors import UsageError
from bayesgrade.marks.policy import Policy
from bayesgrade.service.models import Assignment, Extension, Offering, current, first_fault
from bayesgrade.service.people import members


@transaction.atomic
def adopt(policy: Policy) -> None:
    """Take on the settings that a policy file for `grade` gives, and leave the others."""
    offering = Offering.objects.select_for_update(no_key=True).get(pk=current().pk)
    if policy.timezone:
        offering.timezone, offering.is_zone_chosen = str(policy.timezone), True
    for name in policy.late.model_fields_set - {"flagged_days"}:
        setattr(offering, name, getattr(policy.late, name))
    columns = {"named": "credit", "mistakes": "credit_by_mistake", "slip": "credit_for_slip"}
    for name, field in columns.items():
        if name in policy.credit.model_fields_set:
            setattr(offering, field, getattr(policy.credit, name))
    offering.save()

    def placed(moment: datetime | None) -> datetime | None:
        return moment.replace(tzinfo=moment.tzinfo or offering.zone()) if moment else None

    for exercise, rules in policy.exercises.items():
        fields = dict(rules) | {"due": placed(rules.due), "column": rules.column or ""}
        assignment = Assignment.objects.select_for_update(no_key=True).get(name=exercise)
        for name in rules.model_fields_set - {"lines"}:
            setattr(assignment, name, fields[name])
        if "lines" in rules.model_fields_set:
            assignment.hides_lines = not rules.lines
        _save(assignment)
    granted = []
    for extension in policy.extensions:
        name = str(extension.student)
        own = Assignment.objects.get(name=extension.exercise) if extension.exercise else None
        whose = {"student": _student(name), "assignment": own, "is_imported": True}
        Extension.objects.filter(**whose).delete()
        granted.append(Extension(**whose, days=extension.days, until=placed(extension.until)))
    for row in granted:
        _save(row)


def _student(name: str) -> User:
    """By user name, or else by email address, the LMS's id or the university's number."""
    ways = [Q(user__username__iexact=name), Q(user__email__iexact=name)]
    for way in [*ways, Q(lms_id=name) | Q(number__iexact=name)]:
        if len(found := [*members(way)]) > 1:
            raise UsageError(f"{name} has an extension, but could be {found[0]} or {found[1]}.")
        if found:
            return found[0]
    raise UsageError(f"{name} has an extension, but is not a user name or an id on the roster.")


def _save(row: Model) -> None:
    if fault := first_fault(row, exclude=["offering"]):
        raise UsageError(f"{row}, {fault[0]}: {fault[1]}")
    row.save()
