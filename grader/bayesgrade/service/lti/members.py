"""Accounts for the people in a linked LMS course. Only the LMS's own id ever finds one."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from lti_tool.models import LtiContext, LtiMembership, LtiRegistration, LtiUser

from bayesgrade.core.errors import UsageError
from bayesgrade.service.lti import platform, rosters
from bayesgrade.service.lti.rosters import Member
from bayesgrade.service.models import DummyStudent, Leaver, LinkedCourse, UnconfirmedInstructor
from bayesgrade.service.people import give_role, section_of, update_profile

ROSTER_LASTS = timedelta(hours=1)
ROSTER_RETRY = timedelta(minutes=2)
NOBODY_LISTED = "The LMS lists nobody, as it does once a course has concluded. Nobody was removed."


def lock() -> bool:
    """Make other changes to the LMS's people wait for this transaction. False if it is off."""
    return bool([*LtiRegistration.objects.select_for_update(no_key=True)])


def memberships(person: User) -> QuerySet[LtiMembership]:
    own = LtiMembership.objects.filter(user__auth_user=person, is_active=True)
    return own.filter(context__linked__isnull=False)  # type: ignore[no-any-return]


def known_instructor(course: LinkedCourse, sub: str) -> User | None:
    """The account of the person with this LMS id, if they are already the course's instructor."""
    found = _current(course).filter(user__sub=sub, is_instructor=True).first()
    return found.user.auth_user if found else None


def is_confirmed_instructor(course: LinkedCourse, sub: str) -> bool:
    """Whether a launch that calls this person an instructor is borne out. It may ask the LMS."""
    if known_instructor(course, sub):
        return True
    try:
        return any(m.sub == sub and m.role == "instructor" for m in rosters.fetch(course))
    except platform.FAULTS:
        return False


@transaction.atomic
def admit(course: LinkedCourse, member: Member, *, is_confirmed: bool) -> User:
    """Enrol someone who has launched. The caller holds the `lock`, and has found the course.

    Moodle calls a non-editing teacher an instructor at a launch, and a learner in the roster. So
    an instructor who is not confirmed is a marker, and a roster does not make them a student.
    """
    is_in_doubt = member.role == "instructor" and not is_confirmed
    membership = _enrol(course, replace(member, role="marker") if is_in_doubt else member)
    if is_in_doubt:
        UnconfirmedInstructor.objects.get_or_create(membership=membership)
    elif member.role != "instructor":
        UnconfirmedInstructor.objects.filter(membership=membership).delete()
    return membership.user.auth_user  # type: ignore[no-any-return]


def update_rosters() -> None:
    is_due = Q(roster_asked=None) | Q(roster_asked__lt=timezone.now() - ROSTER_LASTS)
    due = LinkedCourse.objects.filter(is_due).exclude(members_url="")
    for course in due.select_related("context__deployment__registration"):
        fault, asked = "", timezone.now()
        try:
            listed = [member for member in rosters.fetch(course) if member.role]
        except platform.FAULTS as error:
            wait = max(ROSTER_RETRY, platform.retry_after(error))
            fault, asked = platform.fault_of(error), timezone.now() - ROSTER_LASTS + wait
        else:
            if listed:
                _take_roster(course, listed, asked)
            else:
                fault = NOBODY_LISTED
        LinkedCourse.objects.filter(pk=course.pk).update(roster_asked=asked, roster_fault=fault)


def unconfirmed_leavers() -> QuerySet[User]:
    """People whom the LMS no longer calls students, and who still count in the class's tables."""
    return Leaver.people().order_by("username")


def confirm_leavers(people: Iterable[User]) -> None:
    """Take these people out of the class's tables. It has no effect on one who has come back."""
    Leaver.objects.filter(user__in=[person.pk for person in people]).delete()


@transaction.atomic
def unlink(context: LtiContext) -> None:
    """The course's students stay, so that their marks do. Its staff lose their way in."""
    lock()
    LinkedCourse.objects.filter(context=context).delete()
    _review_staff(User.objects.filter(lti_users__memberships__context=context))


@transaction.atomic
def unlink_all() -> None:
    """Unlink every course. Call it before the LMS's registration is deleted."""
    lock()
    LinkedCourse.objects.all().delete()
    _review_staff(User.objects.filter(lti_users__isnull=False))


def unattached(person: User, editor: User) -> QuerySet[LtiUser]:
    """LMS identities that could be this person's: their own accounts have nothing to lose."""
    found = LtiUser.objects.filter(
        auth_user__password__startswith="!",
        auth_user__attempt=None,
        auth_user__decision=None,
        auth_user__extension=None,
        auth_user__dummystudent=None,
    )
    # With another role, a slip here would give that role to this person.
    found = found.filter(
        auth_user__is_staff=person.is_staff, auth_user__is_superuser=person.is_superuser
    )
    found = (
        found.exclude(auth_user=editor).select_related("auth_user").order_by("auth_user__username")
    )
    return found.none() if LtiUser.objects.filter(auth_user=person).exists() else found  # type: ignore[no-any-return]


@transaction.atomic
def attach(person: User, identity: int, editor: User) -> None:
    """An instructor says that an account made for the LMS is this person's."""
    lock()
    if not (found := unattached(person, editor).filter(pk=identity).first()):
        raise UsageError(
            "That account has work of its own, or another role, so it cannot be joined."
        )
    spare, found.auth_user = found.auth_user, person
    found.save()
    spare.delete()


def _current(course: LinkedCourse) -> QuerySet[LtiMembership]:
    return LtiMembership.objects.filter(context=course.pk, is_active=True)  # type: ignore[no-any-return]


def _take_roster(course: LinkedCourse, listed: list[Member], asked: datetime) -> None:
    """`listed` is the whole roster, as it was at the time `asked`."""
    is_linked = LinkedCourse.objects.filter(pk=course.pk).exists
    # A launch that came while the roster was on its way is the later news.
    launched_since = _current(course).filter(datetime_modified__gt=asked)
    for member in {member.sub: member for member in listed}.values():
        with transaction.atomic():
            if not (lock() and is_linked()):
                return
            if not launched_since.filter(user__sub=member.sub).exists():
                _enrol_listed(course, member)
    with transaction.atomic():
        if not (lock() and is_linked()):
            return
        gone = _current(course).filter(datetime_modified__lte=asked)
        gone = gone.exclude(user__sub__in=[member.sub for member in listed])
        if _has_concluded(course, listed):
            gone = gone.filter(is_instructor=False)
        people = [*User.objects.filter(lti_users__memberships__in=gone)]
        gone.update(is_active=False)
        for person in people:
            _follow_the_lms(person)


def _has_concluded(course: LinkedCourse, listed: list[Member]) -> bool:
    """Whether the roster has lost all of its instructors, or all of its students."""
    roles = {member.role for member in listed if not member.is_dummy}
    had_students = LtiMembership.objects.filter(context=course.pk, is_learner=True).exists()
    return "instructor" not in roles or (had_students and "student" not in roles)


def _enrol_listed(course: LinkedCourse, member: Member) -> None:
    if member.is_dummy and not LtiUser.objects.filter(sub=member.sub).exists():
        return  # it needs no account until a teacher uses it
    doubt = UnconfirmedInstructor.objects.filter(
        membership__context=course.pk, membership__user__sub=member.sub
    )
    if member.role != "student":
        doubt.delete()
    _enrol(course, replace(member, role="marker") if doubt.exists() else member)


def _enrol(course: LinkedCourse, member: Member) -> LtiMembership:
    identity, _ = LtiUser.objects.get_or_create(
        registration=course.context.deployment.registration, sub=member.sub
    )
    if not (user := User.objects.select_for_update().filter(pk=identity.auth_user_id).first()):
        user = User(username=_unused(member.email or f"lms-{member.sub}"))
        user.set_unusable_password()
    if member.first_name or member.last_name:
        user.first_name, user.last_name = member.first_name, member.last_name
    user.email = member.email or user.email
    user.is_active |= _keeps_their_role(user)
    user.save()
    identity.auth_user = user
    identity.save()
    if member.is_dummy:
        DummyStudent.objects.get_or_create(user=user)
    standing = {
        "is_active": True,
        "is_learner": member.role == "student",
        "is_instructor": member.role == "instructor",
    }
    membership, _ = LtiMembership.objects.update_or_create(
        standing, user=identity, context=course.context
    )
    _follow_the_lms(user)
    if not section_of(user) and course.context.label:
        update_profile(user, section=course.context.label)
    membership.user = identity
    return membership


def _review_staff(people: QuerySet[User]) -> None:
    """After unlinking, staff need another linked course, or else a password."""
    for person in people.filter(is_staff=True, is_active=True):
        if memberships(person).exists() or not person.has_usable_password():
            _follow_the_lms(person)


def _keeps_their_role(person: User) -> bool:
    """Whoever set the service up must not be shut out, even by trying it as a student."""
    return person.is_superuser and person.has_usable_password()


def _follow_the_lms(person: User) -> None:
    """Give a person the role that their linked courses give them, or else end their access.

    A learner in any linked course is a student, who must not see the class's marks.
    """
    if _keeps_their_role(person):
        return
    was_student = person.is_active and not person.is_staff
    if own := [*memberships(person)]:
        role = "instructor" if any(membership.is_instructor for membership in own) else "marker"
        give_role(person, "student" if any(membership.is_learner for membership in own) else role)
    person.is_active = bool(own)
    person.save(update_fields=["is_active", "is_staff", "is_superuser"])
    is_student = person.is_active and not person.is_staff
    if was_student and not is_student and not DummyStudent.objects.filter(user=person).exists():
        Leaver.objects.get_or_create(user=person)
    if is_student or not Leaver.people().filter(pk=person.pk).exists():
        Leaver.objects.filter(user=person).delete()


def _unused(wanted: str) -> str:
    name = re.sub(r"[^\w.@+'-]", "_", wanted)[:140]
    names = (f"{name}-{n}" if n > 1 else name for n in count(1))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())
