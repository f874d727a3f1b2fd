"""Accounts for the people in a linked LMS course. Only the LMS's own id ever finds one."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from lti_tool.models import LtiContext, LtiMembership, LtiRegistration, LtiUser

from bayesgrade.service.lti import platform, rosters
from bayesgrade.service.lti.rosters import Member
from bayesgrade.service.models import (
    STUDENT,
    Enrolment,
    LinkedCourse,
    Offering,
    PastCourse,
    UnconfirmedInstructor,
    current,
    within,
)
from bayesgrade.service.people import (
    enrol,
    enrolment_of,
    members,
    new_account,
    section_of,
    unused_name,
)

ROSTER_LASTS = timedelta(hours=1)
ROSTER_RETRY = timedelta(minutes=2)
NOBODY_LISTED = "The LMS lists nobody, as it does once a course has concluded. Nobody was removed."


def lock() -> bool:
    """Make other changes to the LMS's people wait for this transaction. False if it is off."""
    return bool([*LtiRegistration.objects.select_for_update(no_key=True)])


def memberships(person: User) -> QuerySet[LtiMembership]:
    own = LtiMembership.objects.filter(user__auth_user=person, is_active=True)
    return own.filter(context__linked__offering=current())  # type: ignore[no-any-return]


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
    return members(Enrolment.of_leavers())


def confirm_leavers(people: Iterable[User]) -> None:
    """Take these people out of the class's tables. It has no effect on one who has come back."""
    Enrolment.objects.filter(user__in=[person.pk for person in people]).update(is_leaver=False)


@transaction.atomic
def unlink(context: LtiContext) -> None:
    """The course's students stay, so that their marks do. Its staff lose their way in."""
    lock()
    LinkedCourse.objects.filter(context=context).delete()
    _review_staff(User.objects.filter(lti_users__memberships__context=context))


@transaction.atomic
def unlink_all() -> None:
    """Unlink every course of every class. Call it before the LMS's registration is deleted."""
    lock()
    for offering in Offering.open():
        with within(offering):
            LinkedCourse.objects.all().delete()
            _review_staff(User.objects.filter(lti_users__isnull=False))


def unlink_at_the_end_of_term() -> None:
    """The courses can then be linked again. Until they are, they lead to this past term."""
    for context in LtiContext.objects.filter(linked__offering=current()):
        place = {"deployment_id": context.deployment_id, "id_on_platform": context.id_on_platform}
        PastCourse.objects.create(offering=current(), **place)
        context.delete()


def past_enrolment(place: Mapping[str, object], sub: str) -> Enrolment | None:
    """This person's latest place as a student, in a past term that had this course in the LMS."""
    terms = PastCourse.everywhere.filter(**place).values("offering")
    found = Enrolment.everywhere.filter(offering__in=terms, role=STUDENT, is_present=True)
    return found.filter(user__lti_users__sub=sub).order_by("offering").last()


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
        user = new_account(User(username=unused_name(member.email or f"lms-{member.sub}")))
    if member.first_name or member.last_name:
        user.first_name, user.last_name = member.first_name, member.last_name
    user.email = member.email or user.email
    user.save()
    identity.auth_user = user
    identity.save()
    if member.is_dummy or _keeps_their_role(user):
        enrol(user, is_present=True, is_dummy=member.is_dummy)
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
        enrol(user, section=course.context.label)
    membership.user = identity
    return membership


def _review_staff(people: QuerySet[User]) -> None:
    """After unlinking, staff need another linked course, or else a password."""
    for person in people.filter(pk__in=members(~Q(role=STUDENT), is_present=True)).distinct():
        if memberships(person).exists() or not person.has_usable_password():
            _follow_the_lms(person)


def _keeps_their_role(person: User) -> bool:
    """Whoever set the service up must not be shut out, even by trying it as a student."""
    return enrolment_of(person).is_instructor and person.has_usable_password()


def _follow_the_lms(person: User) -> None:
    """Give a person the role that their linked courses give them, or else end their access.

    A learner in any linked course is a student, who must not see the class's marks.
    """
    if _keeps_their_role(person):
        return
    role = (before := enrolment_of(person)).role
    if own := [*memberships(person)]:
        role = "instructor" if any(membership.is_instructor for membership in own) else "marker"
        role = STUDENT if any(membership.is_learner for membership in own) else role
    was_student, is_student = before.is_present and not before.is_staff, own and role == STUDENT
    is_leaver = not is_student and (before.is_leaver or (was_student and not before.is_dummy))
    enrol(person, role=role, is_present=bool(own), is_leaver=is_leaver)
    if is_leaver:
        Enrolment.objects.filter(user=person).exclude(Enrolment.of_leavers()).update(
            is_leaver=False
        )
