"""Taking work out of the service for good: one student's, or a whole past term's."""

import csv
import io
import json
import zipfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import QuerySet
from lti_tool.models import LtiMembership, LtiUser

from bayesgrade.core.errors import UsageError
from bayesgrade.formats.spreadsheet import as_csv, as_text
from bayesgrade.marks import tables
from bayesgrade.service import archives, failures, likenesses, overviews, searching, terms
from bayesgrade.service.models import (
    INSTRUCTOR,
    STUDENT,
    Assignment,
    Attempt,
    Decision,
    Enrolment,
    Extension,
    GroupMark,
    Offering,
    Query,
    SentMark,
    current,
    within,
)
from bayesgrade.service.people import members
from bayesgrade.service.trust import classes_of
from bayesgrade.submission.folder import ZIP_ERRORS

THIS_TERM = "This term"


def places_of(username: str, editor: User) -> dict[str, str]:
    """Who has that name, by term or archive. It may have been another's in an archive."""
    found = {}
    for place, offering in _terms_of(editor).items():
        with within(offering):
            if person := members(role=STUDENT).filter(username=username).first():
                uploads = Attempt.objects.filter(student=person).count()
                found[place] = _described(person.get_full_name(), person.email, uploads)
    for path in archives.stored():
        with suppress(KeyError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            about = json.loads(archive.read(f"{archives.folder_of(username)}student.json"))
            name = f"{about['first_name']} {about['last_name']}".strip()
            found[path.name] = _described(name, about["email"], len(about["uploads"]))
    return found


def _terms_of(editor: User) -> dict[str, Offering]:
    others = classes_of(editor, INSTRUCTOR).filter(series=current().series).exclude(pk=current().pk)
    return {THIS_TERM: current(), **{f"{own} ({own.address})": own for own in others}}


def _described(name: str, email: str, uploads: int) -> str:
    return ", ".join(filter(None, [name, email, f"{uploads} upload(s)"]))


def erase(username: str, places: Collection[str], editor: User) -> None:
    for path in (path for path in archives.stored() if path.name in places):
        _erase_from(path, username)
    for offering in (own for place, own in _terms_of(editor).items() if place in places):
        with within(offering), transaction.atomic():
            _delete(_locked(members(role=STUDENT).filter(username=username)))
    _scrub()


def remove_term(shown: terms.Contents) -> Path:
    """Deletes this closed class, once an archive of what the page showed has been read back."""
    # It may take minutes to write, so the database is locked only afterwards.
    path = archives.export_term()
    with transaction.atomic():
        people = _locked(members())
        if terms.contents() != shown:
            path.unlink()
            raise UsageError("Something was marked or answered meanwhile. Nothing was deleted.")
        _delete(people)
        for model in (Query, Decision, Extension, Attempt, GroupMark):
            model.objects.all().delete()
        Assignment.stored.all().delete()
        Offering.objects.filter(pk=current().pk).delete()
    _scrub()
    return path


def _locked(people: QuerySet[User]) -> list[int]:
    """Their uploads, queries and decisions wait for this transaction to end."""
    return [*people.select_for_update().order_by("pk").values_list("pk", flat=True)]


def _delete(people: list[int]) -> None:
    """Takes them out of this class. A student's account goes too, unless another class has it."""
    for model in (Query, Decision, Attempt, Extension, SentMark):
        model.objects.filter(student__in=people).delete()
    for mark in GroupMark.objects.all():
        mark.left_out.remove(*people)
    own = Enrolment.objects.filter(user__in=people)
    students = [*own.filter(role=STUDENT).values_list("user", flat=True)]
    own.delete()
    in_the_lms = LtiMembership.objects.filter(context__linked__offering=current())
    in_the_lms.filter(user__auth_user__in=people).delete()
    gone = User.objects.filter(pk__in=students, enrolments=None)
    LtiUser.objects.filter(auth_user__in=gone).delete()
    AccessAttempt.objects.filter(username__in=gone.values("username")).delete()
    gone.delete()
    overviews.forget()


def _scrub() -> None:
    """Drop deleted rows from the caches, and from SQLite's write-ahead log."""
    failures.forget()
    likenesses.forget()
    searching.forget()
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _erase_from(path: Path, username: str) -> None:
    def kept(archive: zipfile.ZipFile) -> archives.Files:
        for name in archive.namelist():
            if name in (tables.GRADES, tables.BY_TASK):
                rows = csv.reader(io.StringIO(archive.read(name).decode()))
                header = next(rows)
                yield name, as_csv([header, *(row for row in rows if row[0] != as_text(username))])
            elif not name.startswith(archives.folder_of(username)):
                yield name, archive.read(name)

    try:
        with zipfile.ZipFile(path) as archive:
            archives.write_verified(path, kept(archive))
    except ZIP_ERRORS:
        raise UsageError(f"{path.name} is damaged, so it was left as it is.") from None
