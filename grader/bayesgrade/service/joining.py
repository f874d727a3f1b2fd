"""Joining two accounts of one student, with all their work."""

from collections import Counter

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from lti_tool.models import LtiUser

from bayesgrade.core.errors import UsageError
from bayesgrade.service import overviews
from bayesgrade.service.lti import members as lms
from bayesgrade.service.models import (
    Attempt,
    Decision,
    Enrolment,
    Extension,
    GroupMark,
    Query,
    Token,
    within,
)
from bayesgrade.service.people import enrol, enrolment_of, id_of, keep_id, members
from bayesgrade.service.trust import governs

ABOUT = ("section", "team", "number", "lms_id")


def candidates(person: User, editor: User) -> QuerySet[User]:
    """The accounts that could be this person's too. A slip must not pass on another role."""
    found = members(role=enrolment_of(person).role, is_dummy=False)
    found = found.exclude(pk__in=[person.pk, editor.pk])
    # The LMS has one gradebook row for each of its people, so two of those are two people.
    return found.filter(lti_users=None) if LtiUser.objects.filter(auth_user=person) else found


def spare_for(kept: User, key: int, editor: User) -> User:
    """Raises a UsageError unless the editor may join the account with this key to `kept`."""
    if not (spare := candidates(kept, editor).filter(pk=key).first()):
        raise UsageError(
            "That account has gone, has another role, or is another person in the LMS."
        )
    if not (governs(editor, kept) and governs(editor, spare)):
        raise UsageError("One of these accounts is also in a class that you do not teach.")
    return spare


@transaction.atomic
def join(kept: User, spare: User, editor: User) -> None:
    """All that belongs to the `spare` account passes to the `kept` one, in every class."""
    lms.lock()
    list(User.objects.select_for_update().filter(pk__in=[kept.pk, spare.pk]).order_by("pk"))
    spare_for(kept, spare.pk, editor)
    _keep_their_own_data(kept, spare)
    for own in Enrolment.everywhere.filter(user=spare).select_related("offering"):
        with within(own.offering):
            _move(own, kept)
    LtiUser.objects.filter(auth_user=spare).update(auth_user=kept)
    Token.objects.filter(user=spare).update(user=kept)
    for name in ("first_name", "last_name", "email"):
        setattr(kept, name, getattr(kept, name) or getattr(spare, name))
    kept.password = kept.password if kept.has_usable_password() else spare.password
    spare.delete()
    kept.save()


def _keep_their_own_data(kept: User, spare: User) -> None:
    """Each upload keeps the id that it was made with, and new work gets that of the latest."""
    for person in (kept, spare):
        Attempt.everywhere.filter(student=person, data_id="").update(data_id=id_of(person))
    if latest := Attempt.everywhere.filter(student__in=[kept, spare]).last():
        keep_id(kept, latest.data_id)


def _move(own: Enrolment, kept: User) -> None:
    spare, theirs = own.user, enrolment_of(kept)
    if theirs.pk and theirs.role != own.role:
        raise UsageError(f"These accounts have different roles in “{own.offering}”.")
    about = {name: getattr(theirs, name) or getattr(own, name) for name in ABOUT}
    is_present = theirs.is_present or own.is_present
    is_leaver = (theirs.is_leaver or own.is_leaver) and not is_present
    enrol(kept, role=own.role, is_present=is_present, is_leaver=is_leaver, **about)

    attempts, numbers = Attempt.objects.filter(student__in=[kept, spare]), Counter[str]()
    attempts.update(number=-F("number"))  # so that no two share a number on the way
    for pk, assignment in [*attempts.values_list("pk", "assignment")]:
        numbers[assignment] += 1
        attempts.filter(pk=pk).update(student=kept, number=numbers[assignment])
    for model in (Decision, Extension, Query):
        model.objects.filter(student=spare).update(student=kept)
    for mark in GroupMark.objects.filter(left_out=spare):
        mark.left_out.add(kept)
    overviews.forget()
