"""People's roles and sections, and the links that let them in."""

import secrets
from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from bayesgrade.service.models import Invitation, Profile


def role_of(person: User) -> str:
    return "student" if not person.is_staff else "instructor" if person.is_superuser else "marker"


def give_role(person: User, role: str) -> None:
    person.is_staff, person.is_superuser = role != "student", role == "instructor"


def named(person: User) -> str:
    """Their user name and full name, for a list."""
    return f"{person.username} {person.get_full_name()}".strip()


def profile_of(person: User) -> Profile:
    return person.profile if hasattr(person, "profile") else Profile()


def update_profile(person: User, **fields: str) -> None:
    Profile.objects.update_or_create({n: text[:200] for n, text in fields.items()}, user=person)


def section_of(person: User) -> str:
    return profile_of(person).section


def id_of(person: User) -> str:
    """What their own data are made from."""
    return profile_of(person).first_username or person.username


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
