"""People's places in the current class, and the links that let them in."""

import re
import secrets
from itertools import count
from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db.models import Prefetch, Q, QuerySet
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from bayesgrade.marks.student import Student
from bayesgrade.service.models import Attempt, Enrolment, Invitation, Profile, current


def members(*conditions: Q, **fields: object) -> QuerySet[User]:
    """The people whose enrolments in this class match. By default, even those who have left."""
    people = User.objects.filter(
        pk__in=Enrolment.objects.filter(*conditions, **fields).values("user")
    )
    own = Prefetch("enrolments", Enrolment.objects.all(), to_attr="enrolled_here")
    return people.prefetch_related(own).order_by("username")


def enrolment_of(person: User) -> Enrolment:
    """For someone who has none in this class, it is that of a student who is not present."""
    found = getattr(person, "enrolled_here", None) or Enrolment.objects.filter(user=person.pk)
    return next(iter(found), None) or Enrolment(is_present=False)


def enrol(person: User, **fields: Any) -> None:
    """Adds a person to this class, or changes their enrolment."""
    vars(person).pop("enrolled_here", None)
    fields = {name: own[:200] if isinstance(own, str) else own for name, own in fields.items()}
    before = enrolment_of(person)
    now, is_new = Enrolment.objects.update_or_create(fields, user=person, offering=current())
    # Whoever made an earlier link must not get, with it, more than they were trusted with.
    if (is_new and person.has_usable_password()) or (now.is_staff and now.role != before.role):
        Invitation.objects.filter(user=person).delete()
    has_a_class = Enrolment.everywhere.filter(user=person, is_present=True).exists()
    if person.is_active != has_a_class:
        person.is_active = has_a_class
        person.save(update_fields=["is_active"])


def new_account(person: User) -> User:
    """Stores an account that is in no class yet."""
    if not person.password:
        person.set_unusable_password()
    return User.objects.bulk_create([person])[0]


def unused_name(wanted: str) -> str:
    name = re.sub(r"[^\w.@+'-]", "_", wanted)[:140]
    names = (f"{name}-{n}" if n > 1 else name for n in count(1))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())


def named(person: User) -> str:
    """Their user name and full name, for a list."""
    return f"{person.username} {person.get_full_name()}".strip()


def section_of(person: User) -> str:
    return enrolment_of(person).section


def as_student(person: User, own: Enrolment) -> Student:
    about = {"number": own.number, "email": person.email, "section": own.section}
    return Student(person.username, person.get_full_name(), **about)  # type: ignore[arg-type]


def id_of(person: User) -> str:
    """What their own data are made from."""
    return (person.profile.first_username if hasattr(person, "profile") else "") or person.username


def keep_id(person: User, given: str) -> None:
    Profile.objects.update_or_create({"first_username": given}, user=person)


def id_for(attempt: Attempt) -> str:
    return attempt.data_id or id_of(attempt.student)


class _LatestOnly(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        """Django's has the address in it too, and so would end a link when that is added."""
        latest = Invitation.objects.filter(user=user).values_list("nonce", flat=True).first()
        signed_in = user.last_login.replace(microsecond=0, tzinfo=None) if user.last_login else ""
        return f"{user.pk}{user.password}{signed_in}{timestamp}{latest}"


links = _LatestOnly()


def invitation_link(user: User, *, ends_others: bool = True) -> str:
    """Django's link to reset a password. It dies when it is used or replaced, or at a sign-in."""
    if ends_others:
        Invitation.objects.filter(user=user).delete()
    Invitation.objects.get_or_create(user=user, defaults={"nonce": secrets.token_hex(16)})
    who = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("invitation", args=[who, links.make_token(user)])
