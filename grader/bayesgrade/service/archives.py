"""Taking work out of the service: one student's, or a whole term's."""

import csv
import io
import json
import os
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import quote

import tomli_w
from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone
from django.utils.text import slugify
from lti_tool.models import LtiContext, LtiUser

from bayesgrade.errors import UsageError
from bayesgrade.feedback import text
from bayesgrade.formats.spreadsheet import as_csv, as_text
from bayesgrade.formats.zips import zipped
from bayesgrade.marks import tables
from bayesgrade.service import exports, likenesses, overviews
from bayesgrade.service.home import ARCHIVES
from bayesgrade.service.intake import unfinished
from bayesgrade.service.lti.grades import not_arrived
from bayesgrade.service.models import (
    Assignment,
    Attempt,
    Decision,
    Extension,
    Query,
    Term,
    Token,
    Upload,
)
from bayesgrade.service.people import id_of, profile_of
from bayesgrade.service.records import course_policy, records

THIS_TERM = "This term"

Files = Iterator[tuple[str, str | bytes]]


def student_zip(student: User) -> bytes:
    return zipped(_files_of(student, with_seeds=False))


def places_of(username: str) -> dict[str, str]:
    """Who has that name, by archive or `THIS_TERM`. It may have been another's in another term."""
    person = User.objects.filter(username=username, is_staff=False).first()
    found = {THIS_TERM: f"{person.get_full_name()} {person.email}"} if person else {}
    for path in stored():
        with zipfile.ZipFile(path) as archive, suppress(KeyError):
            about = json.loads(archive.read(f"{_folder(username)}student.json"))
            found[path.name] = "{first_name} {last_name} {email}".format(**about)
    return found


def erase(username: str, places: Collection[str]) -> None:
    for path in (path for path in stored() if path.name in places):
        _erase_from(path, username)
    if THIS_TERM in places:
        with transaction.atomic():
            _delete(User.objects.filter(username=username, is_staff=False))
        _scrub()


def loose_ends() -> list[str]:
    """What ending the term now would leave undone for ever."""
    everyone = overviews.class_overviews()
    counts = {
        "mark(s) are not final": sum(bool(s.mark.waiting) for s in everyone),
        "mark(s) are held back": sum(s.assignment.is_held and s.has_anything for s in everyone),
        "mark(s) have not reached the LMS": len(not_arrived(everyone)),
        "query(s) have no reply": Query.objects.filter(answered=None).count(),
    }
    return [f"{count} {what}" for what, count in counts.items() if count]


def stored() -> list[Path]:
    return sorted((settings.HOME / ARCHIVES).glob("*.zip"), reverse=True)


def end_term(title: str) -> Path:
    """Archive the students and their work, and start a term with this title and the same rules."""
    if Assignment.objects.filter(is_open=True).exists():
        raise UsageError("Close every exercise first.")
    if unfinished().exists():
        raise UsageError("Some uploads are still being graded. Wait for them, or cancel them.")
    before, name = _latest(), f"{timezone.localtime():%Y-%m-%d-%H%M%S}-{slugify(Term.get().title)}"
    (folder := settings.HOME / ARCHIVES).mkdir(mode=0o700, parents=True, exist_ok=True)
    # It may take minutes to write, so the database is locked only afterwards.
    _write(path := Path(folder, f"{name}.zip"), _term_files())
    with transaction.atomic():
        if _latest() != before:
            path.unlink()
            raise UsageError("Something was handed in or marked meanwhile. Try again.")
        for model in (Query, Decision, Extension, Attempt, LtiContext):
            model._default_manager.all().delete()
        _delete(User.objects.filter(is_staff=False))
        Assignment._base_manager.update(due=None, is_open=False, has_opened=False)
        Term.objects.update(title=title)
    _scrub()
    return path


def _latest() -> list[object]:
    return [
        model._default_manager.aggregate(Max("pk")) for model in (Attempt, Decision, Query, User)
    ]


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
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _term_files() -> Files:
    yield tables.GRADES, exports.grades()
    yield tables.BY_TASK, exports.by_task()
    rules = course_policy([*Assignment.objects.all()]).model_dump(
        exclude={"course", "extensions"}, exclude_none=True
    )
    yield "policy.toml", tomli_w.dumps(rules | {"timezone": Term.get().timezone})
    # Staff's work goes too, and some of them were once students.
    has_rows = Q(pk__in=Attempt.objects.values("student")) | Q(
        pk__in=Decision.objects.values("student")
    )
    for student in User.objects.filter(Q(is_staff=False) | has_rows).order_by("username"):
        for name, data in _files_of(student, with_seeds=True):
            yield f"{_folder(student.username)}{name}", data


def _folder(username: str) -> str:
    return f"students/{quote(username, safe='@+').replace('..', '%2E.')}_/"


def _files_of(student: User, *, with_seeds: bool) -> Files:
    """All that is stored, even on exercises that have left the course."""
    own = [
        record for record in records([student], [*Assignment.objects.all()]) if record.has_anything
    ]
    yield tables.GRADES, tables.grades_table([record.mark for record in own])
    attempts = Attempt.objects.filter(student=student)
    names = ("username", "first_name", "last_name", "email", "date_joined", "last_login")
    about = {
        **{name: getattr(student, name) for name in names},
        **{name: getattr(profile_of(student), name) for name in ("section", "team")},
        "id_for_own_data": id_of(student),
        "lms_ids": [*LtiUser.objects.filter(auth_user=student).values_list("sub", flat=True)],
        "tokens": [*Token.objects.filter(user=student).values("name", "created")],
        "uploads": [*attempts.values("id", "assignment", "number", "name", "received", "status")],
        "extensions": [*Extension.objects.filter(student=student).values()],
        "decisions": [*Decision.objects.filter(student=student).values()],
        "queries": [*Query.objects.filter(student=student).values()],
    }
    yield "student.json", json.dumps(about, default=str, indent=2)
    for attempt in attempts.iterator(10):
        folder = f"{attempt.assignment_id}/upload-{attempt.number}"
        name = PurePosixPath(attempt.name).name.lstrip(".") or "work"
        yield f"{folder}/work/{name}", bytes(Upload.objects.get(attempt=attempt).content)
        if report := attempt.report():
            shown = report if with_seeds else replace(report, seed=None)
            yield f"{folder}/report.json", shown.to_json()
            yield f"{folder}/report.txt", text.render(report)


def _erase_from(path: Path, username: str) -> None:
    def kept(archive: zipfile.ZipFile) -> Files:
        for name in archive.namelist():
            if name in (tables.GRADES, tables.BY_TASK):
                rows = csv.reader(io.StringIO(archive.read(name).decode()))
                header = next(rows)
                yield name, as_csv([header, *(row for row in rows if row[0] != as_text(username))])
            elif not name.startswith(_folder(username)):
                yield name, archive.read(name)

    with zipfile.ZipFile(path) as archive:
        _write(path, kept(archive))


def _write(path: Path, files: Files) -> None:
    partial = path.with_suffix(".partial")
    try:
        with partial.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, data in files:
                    archive.writestr(name, data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
