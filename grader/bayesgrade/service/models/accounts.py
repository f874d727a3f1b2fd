"""What a person has besides Django's account."""

import secrets
from typing import Any, ClassVar

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q
from django.db.models.signals import post_save
from django.dispatch import receiver

from bayesgrade.service.models.attempts import Attempt, Decision, digest
from bayesgrade.service.models.offerings import Offering, OfTheClass

STUDENT, MARKER, INSTRUCTOR = ROLES = "student", "marker", "instructor"


class Enrolment(models.Model):
    """One person's place in one class. It stays when they leave, and so does their work."""

    user = models.ForeignKey(User, models.CASCADE, related_name="enrolments")
    offering = models.ForeignKey(Offering, models.PROTECT)
    role = models.CharField(max_length=10, default=STUDENT)
    is_present = models.BooleanField(default=True)
    is_leaver = models.BooleanField(default=False)
    """Whether the LMS no longer calls them a student, and staff have yet to confirm that."""
    is_dummy = models.BooleanField(default=False)
    """Whether it is Canvas's Student View, which sees what students see but is not counted."""
    section = models.CharField(max_length=200, blank=True)
    team = models.CharField(max_length=200, blank=True)
    number = models.CharField(max_length=200, blank=True)
    """The university's number for them."""
    lms_id = models.CharField(max_length=200, blank=True)
    """Their id in the LMS that the roster was exported from."""

    objects = OfTheClass["Enrolment"]()
    everywhere = models.Manager["Enrolment"]()

    class Meta:
        constraints: ClassVar = [
            models.UniqueConstraint(name="one_role", fields=["user", "offering"])
        ]

    @property
    def is_staff(self) -> bool:
        return self.role != STUDENT

    @property
    def is_instructor(self) -> bool:
        return self.role == INSTRUCTOR

    @staticmethod
    def of_leavers() -> Q:
        """Those who have lost their way in, and those who have joined the staff but have marks."""
        has_work = Q(user__in=Attempt.objects.values("student"))
        has_work |= Q(user__in=Decision.objects.values("student"))
        has_left = Q(role=STUDENT, is_present=False) | (~Q(role=STUDENT) & has_work)
        return Q(has_left, is_leaver=True)


@receiver(post_save, sender=User)
def _enrol_at_home(instance: User, created: bool, raw: bool, **_: Any) -> None:
    """An account from Django's own commands, such as `createsuperuser`, joins the home class.

    The service makes its own accounts with `bulk_create`, which sends no signal.
    """
    if created and not raw:
        role = INSTRUCTOR if instance.is_superuser else MARKER if instance.is_staff else STUDENT
        Enrolment.everywhere.create(
            user=instance, offering=Offering.home(), role=role, is_present=instance.is_active
        )


class Invitation(models.Model):
    """It goes into a user's link, so that making a new link ends the one before."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    nonce = models.CharField(max_length=300)


class Profile(models.Model):
    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    first_username = models.CharField(max_length=150, blank=True)
    """Their own data are made from this, so that a change of name leaves those as they were."""


class Token(models.Model):
    """For `bayesgrade submit`. It is random and long, so a plain hash is enough to hide it."""

    user = models.ForeignKey(User, models.CASCADE)
    name = models.CharField(max_length=60)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(auto_now_add=True)

    @classmethod
    def issue(cls, user: User, name: str) -> str:
        secret = f"bg_{secrets.token_urlsafe(32)}"
        Token.objects.create(user=user, name=name, digest=digest(secret.encode()))
        return secret

    @classmethod
    def owner(cls, secret: str) -> User | None:
        found = Token.objects.filter(digest=digest(secret.encode()), user__is_active=True)
        return token.user if (token := found.select_related("user").first()) else None
