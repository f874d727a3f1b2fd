"""What staff may do to an account, which may reach other classes too.

Whoever can set an account's password can read all of its classes. So they must be trusted with
that person in each of those.
"""

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from bayesgrade.service.models import (
    INSTRUCTOR,
    MARKER,
    STUDENT,
    Decision,
    Enrolment,
    LinkedCourse,
    Offering,
)
from bayesgrade.service.people import members


def classes_of(person: User, *roles: str) -> QuerySet[Offering]:
    """Those in which they have one of these roles, or else any role."""
    own = Enrolment.everywhere.filter(user=person, is_present=True)
    return Offering.objects.filter(
        pk__in=(own.filter(role__in=roles) if roles else own).values("offering")
    )


def governs(editor: User, person: User) -> bool:
    """Whether the editor may change this account's name, or give it to someone else."""
    return editor == person or not _beyond(editor).filter(user=person).exists()


def invitable(editor: User) -> QuerySet[User]:
    """The people of this class for whom the editor may make a link to set a password.

    Two rosters may list a student before either class has invited them. Either may do so, for as
    long as the account is unused.
    """
    beyond = _beyond(editor)
    has_marks = Exists(Decision.everywhere.filter(student=OuterRef("user")))
    is_used = Q(user__last_login__isnull=False) | ~Q(user__password__startswith="!")
    is_used |= Q(user__lti_users__isnull=False) | Q(user__attempt__isnull=False)
    barred = beyond.filter(is_used | has_marks | ~Q(role=STUDENT)).exclude(user=editor)
    return members(is_present=True).exclude(pk__in=barred.values("user"))


def may_set_up_the_lms(editor: User) -> bool:
    """With the LMS's settings, one can sign in as anyone who comes from it."""
    others = Offering.objects.exclude(pk__in=classes_of(editor, INSTRUCTOR))
    people = Enrolment.everywhere.filter(offering__in=others, user__lti_users__isnull=False)
    has_a_link = LinkedCourse.everywhere.filter(offering__in=others).exists()
    return not (has_a_link or people.exclude(user=editor).exists())


def _beyond(editor: User) -> QuerySet[Enrolment]:
    """The enrolments, in any class, of the people whom the editor does not look after there."""
    others = Enrolment.everywhere.exclude(offering__in=classes_of(editor, INSTRUCTOR))
    return others.exclude(offering__in=classes_of(editor, MARKER), role=STUDENT)
