"""Noticing that the database is an older copy, which does not know what the LMS now holds.

Before each mark is sent, a new random stamp is written to the database, and then to a file in the
service's home that no backup holds. A restored database has a stamp that the file does not. A
counter would not do, because two copies of one database can count up to the same number.
"""

import os
import secrets
from pathlib import Path

from django.conf import settings
from django.db import transaction
from lti_tool.models import LtiRegistration

from bayesgrade.service.home import sync
from bayesgrade.service.models import LinkedCourse, Offering, Sending, SentMark, current, within
from bayesgrade.service.overviews import class_overviews

STAMP_FILE = "lms-stamp"


def pause_if_restored() -> None:
    """Call it at start-up. It pauses the sending of marks unless the database is the latest."""
    sending, stored = Sending.objects.first(), _stored_stamp()
    # After a crash between the two writes, the file still has the previous stamp.
    if sending and stored in (sending.stamp, sending.previous_stamp):
        return
    # A service that has never had an LMS has nothing to confirm, and needs no stamp yet.
    has_had_an_lms = bool(stored or (sending and sending.stamp)) or LtiRegistration.objects.exists()
    stamp = secrets.token_hex(16) if has_had_an_lms else ""
    finals = set[tuple[int, str]]()
    for offering in Offering.open().filter(linkedcourse__isnull=False).distinct():
        with within(offering):
            given = (each for each in class_overviews() if each.mark.final is not None)
            finals |= {(each.student.pk, each.assignment.pk) for each in given}
    with transaction.atomic():
        Sending.objects.update_or_create({"stamp": stamp, "previous_stamp": stamp}, pk=1)
        Offering.open().update(is_sending_paused=has_had_an_lms)
        _doubt_what_was_sent(finals)
    _store(stamp)


def is_paused() -> bool:
    """Each class's instructor confirms its own marks."""
    return LinkedCourse.objects.filter(offering__is_sending_paused=True).exists()


def resume() -> None:
    """Staff have seen the restored marks, and every final one is to be sent again."""
    Offering.objects.filter(pk=current().pk).update(is_sending_paused=False)


def may_send() -> bool:
    """Whether sending goes on. It also notices a restore that was made while the service ran."""
    if Sending.objects.exists():
        pause_if_restored()
    return not is_paused()


def renew_stamp() -> None:
    """Call it just before a mark is sent, and outside any transaction."""
    stamp = secrets.token_hex(16)
    if Sending.objects.exists():
        Sending.objects.update(stamp=stamp, previous_stamp=_stored_stamp() or "")
        _store(stamp)


def _doubt_what_was_sent(finals: set[tuple[int, str]]) -> None:
    """Make the final marks of these students and exercises due, and drop every withdrawal.

    Where this database has no final mark, the LMS may hold a later one, which must not be cleared.
    """
    SentMark.everywhere.update(score=None, out_of=None, fault="", tries=0, retry=None)
    for row, student, exercise in [
        *SentMark.everywhere.values_list("pk", "student", "column__assignment")
    ]:
        if (student, exercise) in finals:
            SentMark.everywhere.filter(pk=row).update(fault="It is about to be sent again.")


def _stored_stamp() -> str | None:
    """None if there is no file, or if it came with a copy of a home that was somewhere else."""
    try:
        stamp, _, home = Path(settings.HOME, STAMP_FILE).read_bytes().partition(b"\n")
    except FileNotFoundError:
        return None
    return stamp.decode("ascii", "replace") if home == os.fsencode(settings.HOME) else None


def _store(stamp: str) -> None:
    partial = Path(settings.HOME, f"{STAMP_FILE}.partial")
    partial.write_bytes(stamp.encode() + b"\n" + os.fsencode(settings.HOME))
    sync(partial)
    partial.replace(partial.with_name(STAMP_FILE))
    # Without this, a power cut could bring an older file back, and look like a restore.
    sync(partial.parent)
