"""Taking work out of the service for good: one student's, or a whole term's."""

import csv
import io
import json
import zipfile
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import slugify
from lti_tool.models import LtiContext, LtiUser

from bayesgrade.core.errors import UsageError
from bayesgrade.formats.spreadsheet import as_csv, as_text
from bayesgrade.marks import tables
from bayesgrade.service import archives, changes, likenesses, overviews, searching
from bayesgrade.service.home import ARCHIVES
from bayesgrade.service.intake import unfinished
from bayesgrade.service.lti import grades, members
from bayesgrade.service.models import (
    Assignment,
    Attempt,
    Decision,
    Extension,
    GroupMark,
    Query,
    Term,
)
from bayesgrade.submission.folder import ZIP_ERRORS

THIS_TERM = "This term"


def places_of(username: str) -> dict[str, str]:
    """Who has that name, by archive or `THIS_TERM`. It may have been another's in another term."""
    found = {}
    if person := User.objects.filter(username=username, is_staff=False).first():
        uploads = Attempt.objects.filter(student=person).count()
        found[THIS_TERM] = _described(person.get_full_name(), person.email, uploads)
    for path in archives.stored():
        with suppress(KeyError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            about = json.loads(archive.read(f"{archives.folder_of(username)}student.json"))
            name = f"{about['first_name']} {about['last_name']}".strip()
            found[path.name] = _described(name, about["email"], len(about["uploads"]))
    return found


def _described(name: str, email: str, uploads: int) -> str:
    return ", ".join(filter(None, [name, email, f"{uploads} upload(s)"]))


def erase(username: str, places: Collection[str]) -> None:
    for path in (path for path in archives.stored() if path.name in places):
        _erase_from(path, username)
    if THIS_TERM in places:
        with transaction.atomic():
            people = User.objects.filter(username=username, is_staff=False)
            _lock(people)
            _delete(people)
        _scrub()


@dataclass(frozen=True)
class Contents:
    """All that ending the term would take away. Two are equal only if nothing has changed."""

    title: str
    students: list[object]
    uploads: list[object]
    decisions: list[object]
    queries: list[object]
    extensions: list[object]
    loose_ends: list[str]
    """What would be left undone for ever."""


def term_contents() -> Contents:
    return Contents(
        Term.get().title,
        [*User.objects.filter(is_staff=False).order_by("pk").values_list("pk", "username")],
        [*Attempt.objects.values_list("pk", "graded")],
        [*Decision.objects.values_list("pk")],
        [*Query.objects.values_list("pk", "answered")],
        [*Extension.objects.order_by("pk").values_list("pk")],
        _loose_ends(),
    )


def end_term(shown: Contents, title: str) -> Path:
    """Archive what the page showed, and start a term with this title and the same rules."""
    if Assignment.objects.filter(is_open=True).exists():
        raise UsageError("Close every exercise first.")
    if unfinished().exists():
        raise UsageError("Some uploads are still being graded. Wait for them, or cancel them.")
    # It may take minutes to write, so the database is locked only afterwards.
    archives.write_verified(path := _new_archive(shown.title), archives.term_files())
    with transaction.atomic():
        members.lock()
        _lock(User.objects.all())
        if term_contents() != shown:
            path.unlink()
            raise UsageError("Something was handed in or marked meanwhile. Nothing was deleted.")
        members.unlink_all()
        for model in (Query, Decision, Extension, Attempt, GroupMark, LtiContext):
            model._default_manager.all().delete()
        _delete(User.objects.filter(is_staff=False))
        Assignment._base_manager.update(due=None, is_open=False, has_opened=False)
        Term.objects.update(title=title)
        for assignment in changes.awaiting_confirmation():
            changes.adopt(assignment)
    _scrub()
    return path


def _new_archive(title: str) -> Path:
    (folder := settings.HOME / ARCHIVES).mkdir(mode=0o700, parents=True, exist_ok=True)
    name = f"{timezone.localtime():%Y-%m-%d-%H%M%S}-{slugify(title)}"
    paths = (Path(folder, f"{name}{f'-{n}' if n > 1 else ''}.zip") for n in count(1))
    return next(path for path in paths if not path.exists())


def _loose_ends() -> list[str]:
    everyone = overviews.class_overviews()
    counts = {
        "mark(s) are not final": sum(bool(s.mark.waiting) for s in everyone),
        "mark(s) are held back": sum(s.assignment.is_held and s.has_anything for s in everyone),
        "mark(s) have not reached the LMS": len(grades.not_arrived(everyone)),
        "query(s) have no reply": Query.objects.filter(answered=None).count(),
        "exercise(s) have a change to confirm": len(changes.awaiting_confirmation()),
    }
    return [f"{number} {what}" for what, number in counts.items() if number]


def _lock(people: QuerySet[User]) -> None:
    """Their uploads, queries and decisions wait for this transaction to end."""
    list(people.select_for_update().order_by("pk"))


def _delete(people: QuerySet[User]) -> None:
    for model in (Query, Decision, Attempt):
        model._default_manager.filter(student__in=people).delete()
    LtiUser.objects.filter(auth_user__in=people).delete()
    AccessAttempt.objects.filter(username__in=people.values("username")).delete()
    people.delete()


def _scrub() -> None:
    """Drop deleted rows from the caches, and from SQLite's write-ahead log."""
    overviews.forget()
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
