"""The zips that hold one student's data, or a whole term's."""

import json
import os
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import quote

import tomli_w
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q
from lti_tool.models import LtiUser

from bayesgrade.core.errors import UsageError
from bayesgrade.feedback import text
from bayesgrade.formats.zips import zipped
from bayesgrade.marks import tables
from bayesgrade.service import exports, showing
from bayesgrade.service.home import ARCHIVES, sync
from bayesgrade.service.models import (
    Assignment,
    Attempt,
    Decision,
    Extension,
    Query,
    Term,
    Token,
    Upload,
    digest,
)
from bayesgrade.service.overviews import class_students, students_with_work
from bayesgrade.service.people import id_of, profile_of
from bayesgrade.service.records import course_policy, records
from bayesgrade.submission.folder import ZIP_ERRORS

Files = Iterator[tuple[str, str | bytes]]


def stored() -> list[Path]:
    return sorted((settings.HOME / ARCHIVES).glob("*.zip"), reverse=True)


def write_verified(path: Path, files: Iterable[tuple[str, str | bytes]]) -> None:
    """Write a zip, and give it its name only once every file in it has been read back the same."""
    handle, name = tempfile.mkstemp(".partial", dir=path.parent)
    partial, written = Path(name), []
    try:
        with os.fdopen(handle, "wb") as file, zipfile.ZipFile(file, "w") as archive:
            for name, data in files:
                content = data.encode() if isinstance(data, str) else data
                archive.writestr(name, content, zipfile.ZIP_DEFLATED)
                written.append((name, digest(content)))
        sync(partial)
        if _read_back(partial) != written:
            raise UsageError(
                f"{path.name} did not read back as it was written. Nothing was deleted."
            )
        partial.replace(path)
        sync(path.parent)
    finally:
        partial.unlink(missing_ok=True)


def _read_back(path: Path) -> list[tuple[str, str]] | None:
    try:
        with zipfile.ZipFile(path) as archive:
            return [(name, digest(archive.read(name))) for name in archive.namelist()]
    except ZIP_ERRORS:
        return None


def student_zip(student: User) -> bytes:
    return zipped(_files_of(student, with_seeds=False))


def term_files() -> Files:
    """The tables list those who have left as well, since their work is in the archive."""
    assignments = _with_marks()
    everyone = {*class_students(), *students_with_work(assignments)}
    students = sorted(everyone, key=lambda student: student.username)
    yield tables.GRADES, tables.grades_table(exports.marks(assignments, students))
    yield tables.BY_TASK, exports.by_task(assignments, students)
    yield "policy.toml", _policy_file()
    # Staff's work goes too, and some of them were once students.
    has_rows = Q(is_staff=False)
    for model in (Attempt, Decision, Extension, Query):
        has_rows |= Q(pk__in=model._default_manager.values("student"))
    for student in User.objects.filter(has_rows).order_by("username"):
        for name, data in _files_of(student, with_seeds=True):
            yield f"{folder_of(student.username)}{name}", data


def _policy_file() -> str:
    """As `grade` reads one, and so without points for tasks that the course no longer has."""
    assignments = [*Assignment.objects.all()]
    for assignment in assignments:
        tasks = assignment.in_the_course().points
        assignment.points = {name: n for name, n in assignment.points.items() if name in tasks}
    policy = course_policy(assignments)
    rules = policy.model_dump(exclude={"course", "extensions"}, exclude_none=True)
    return tomli_w.dumps(rules | {"timezone": Term.get().timezone})


def folder_of(username: str) -> str:
    """Where a student's files are in a term's archive."""
    return f"students/{quote(username, safe='@+').replace('..', '%2E.')}_/"


def _with_marks() -> list[Assignment]:
    """Every exercise whose marks can be worked out, even if it has left the course."""
    return [*Assignment._base_manager.filter(breakdown__isnull=False).order_by("number")]


def _files_of(student: User, *, with_seeds: bool) -> Files:
    """All that is stored, even on exercises that have left the course."""
    own = {r.assignment.pk: r for r in records([student], _with_marks()) if r.has_anything}
    yield tables.GRADES, tables.grades_table([record.mark for record in own.values()])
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
        record = own.get(attempt.assignment_id)
        entry = record.entry(str(attempt.pk)) if record else None
        shown = showing.report_on(record, entry, for_staff=True) if record and entry else None
        if report := shown or attempt.report():
            report = report if with_seeds else replace(report, seed=None)
            yield f"{folder}/report.json", report.to_json()
            yield f"{folder}/report.txt", text.render(report)
