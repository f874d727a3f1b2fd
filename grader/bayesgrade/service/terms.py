"""Starting a class, and closing one at the end of its term. Closing deletes nothing."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from itertools import count

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.text import slugify

from bayesgrade.core.errors import UsageError
from bayesgrade.service import changes, courses, overviews
from bayesgrade.service.intake import unfinished
from bayesgrade.service.lti import grades
from bayesgrade.service.lti import members as lms
from bayesgrade.service.models import (
    FIRST,
    INSTRUCTOR,
    STUDENT,
    Assignment,
    Attempt,
    Decision,
    Extension,
    InstalledCourse,
    Offering,
    Query,
    Regrade,
    current,
    within,
)
from bayesgrade.service.people import enrol, enrolment_of, members
from bayesgrade.service.starting import add_exercises, digest_for


@dataclass(frozen=True)
class Contents:
    """All that a class holds. Two are equal only if nothing has changed."""

    address: str
    students: list[object]
    uploads: list[object]
    decisions: list[object]
    queries: list[object]
    extensions: list[object]


def contents() -> Contents:
    return Contents(
        current().address,
        [*members(role=STUDENT).values_list("pk", "username")],
        [*Attempt.objects.values_list("pk", "graded")],
        [*Decision.objects.values_list("pk")],
        [*Query.objects.values_list("pk", "answered")],
        [*Extension.objects.order_by("pk").values_list("pk")],
    )


def loose_ends() -> list[str]:
    """What closing the class now would leave undone."""
    everyone = overviews.class_overviews()
    counts = {
        "mark(s) are not final": sum(bool(s.mark.waiting) for s in everyone),
        "mark(s) are held back": sum(s.assignment.is_held and s.has_anything for s in everyone),
        "mark(s) have not reached the LMS": len(grades.not_arrived(everyone)),
        "query(s) have no reply": Query.objects.filter(answered=None).count(),
        "exercise(s) have a change to confirm": len(changes.awaiting_confirmation()),
    }
    return [f"{number} {what}" for what, number in counts.items() if number]


def unused_address(title: str) -> str:
    start = slugify(title)[:50].strip("-") or "class"
    addresses = (f"{start}-{n}" if n > 1 else start for n in count(1))
    return next(a for a in addresses if not Offering.objects.filter(address=a).exists())


def empty_class(title: str, course: InstalledCourse, **fields: object) -> Offering:
    """A class with no exercises or people yet."""
    return Offering.objects.create(
        title=title,
        address=unused_address(title),
        course_name=course.name,
        lms_site=current().lms_site,
        **fields,
    )


@transaction.atomic
def new_class(title: str, course: InstalledCourse, zone: str, instructor: User) -> Offering:
    new = empty_class(
        title,
        course,
        series=secrets.token_hex(8),
        course_version=course.version,
        checked_with=digest_for(courses.load(course.version)),
        timezone=zone,
        is_zone_chosen=True,
    )
    with within(new):
        add_exercises()
        enrol(instructor, role=INSTRUCTOR)
    return new


def end_term(editor: User, title: str, moved: timedelta | None) -> Offering | None:
    """Closes this class. With a `title`, the next term starts, and its dates are `moved` on."""
    version = current().course_version or courses.store(current().course)
    with within(current()), transaction.atomic():
        lms.lock()
        # Their uploads wait for this transaction to end.
        list(members().select_for_update().order_by("pk"))
        if Assignment.objects.filter(is_open=True).exists():
            raise UsageError("Close every exercise first.")
        if unfinished().exists():
            raise UsageError("Some uploads are still being graded. Wait for them, or cancel them.")
        lms.unlink_at_the_end_of_term()
        Regrade.objects.filter(attempt__in=Attempt.objects.all()).delete()
        Attempt.objects.filter(needs_search=True).update(needs_search=False)
        own = Offering.objects.filter(pk=current().pk)
        following = own.get()
        own.update(closed=timezone.now(), is_home=False, course_version=version)
        if current().address == FIRST:  # nobody has needed its address until now
            own.update(address=unused_address(current().title))
        overviews.forget()
        return _start_after(following, editor, title, moved) if title else None


def _start_after(new: Offering, editor: User, title: str, moved: timedelta | None) -> Offering:
    """`new` is a copy of the class's row, as it was while the class was open."""
    assignments = [*Assignment.objects.all()]
    # Staff who come only from the LMS get their places from the next term's course there.
    staff = members(~Q(role=STUDENT), is_present=True)
    roles = {p: enrolment_of(p).role for p in staff if p.has_usable_password() or p == editor}
    new.pk = None
    new.title, new.address = title, unused_address(title)
    new.is_sending_paused = False
    new.save()
    with within(new):
        for person, role in roles.items():
            enrol(person, role=role)
        for own in assignments:
            own.pk, own.offering = Assignment.new(own.name).pk, new
            own.breakdown = own.in_the_course().model_dump()
            own.is_open = own.has_opened = False
            # Days are added on the clock, so a deadline keeps its hour when the clocks change.
            own.due = (
                own.due.astimezone(new.zone()) + moved if own.due and moved is not None else None
            )
            own.save(force_insert=True)
    return new
