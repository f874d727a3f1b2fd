"""The zips that hold one student's data, or a whole term's."""

import json
import os
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

import tomli_w
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone
from django.utils.text import slugify
from lti_tool.models import LtiUser

from bayesgrade.core.errors import UsageError
from bayesgrade.feedback import text
from bayesgrade.formats.zips import zipped
from bayesgrade.marks import tables
from bayesgrade.service import exports, showing
from bayesgrade.service.home import ARCHIVES, sync
from bayesgrade.service.models import (
    STUDENT,
    Assignment,
    Attempt,
    Decision,
    ExerciseKey,
    Extension,
    Query,
    Token,
    Upload,
    current,
    digest,
)
from bayesgrade.service.overviews import class_students, students_with_work
from bayesgrade.service.people import enrolment_of, id_of, members
from bayesgrade.service.records import course_policy, records
from bayesgrade.submission.folder import ZIP_ERRORS

ENDED = "ended.txt"
ABOUT = ("role", "is_present", "is_dummy", "section", "team", "number", "lms_id")
OF_AN_UPLOAD = ("id", "assignment", "number", "name", "received", "status", "data_id")

Files = Iterator[tuple[str, str | bytes]]


def stored() -> list[Path]:
    """Those of this class's earlier terms."""
    return sorted(_folder().glob("*.zip"), reverse=True)


def export_term() -> Path:
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    name = f"{timezone.localtime():%Y-%m-%d-%H%M%S}-{slugify(current().title)}"
    paths = (_folder() / f"{name}{f'-{n}' if n > 1 else ''}.zip" for n in count(1))
    write_verified(path := next(path for path in paths if not path.exists()), term_files())
    return path


def _folder() -> Path:
    return Path(settings.HOME, ARCHIVES, current().series)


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
    yield ENDED, (current().closed or timezone.now()).isoformat()
    # Staff's work goes too, and some of them were once students.
    has_rows = Q(role=STUDENT)
    for model in (Attempt, Decision, Extension, Query):
        has_rows |= Q(user__in=model.objects.values("student"))
    for student in members(has_rows):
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
    return tomli_w.dumps(rules | {"timezone": current().timezone})


def folder_of(username: str) -> str:
    """Where a student's files are in a term's archive."""
    return f"students/{quote(username, safe='@+').replace('..', '%2E.')}_/"


def _with_marks() -> list[Assignment]:
    """Every exercise whose marks can be worked out, even if it has left the course."""
    return [*Assignment.stored.filter(breakdown__isnull=False).order_by("number")]


def _files_of(student: User, *, with_seeds: bool) -> Files:
    """All that is stored, even on exercises that have left the course."""
    own = {r.assignment.pk: r for r in records([student], _with_marks()) if r.has_anything}
    yield tables.GRADES, tables.grades_table([record.mark for record in own.values()])
    attempts = Attempt.objects.filter(student=student)
    names = ("username", "first_name", "last_name", "email", "date_joined", "last_login")
    about = {
        **{name: getattr(student, name) for name in names},
        **{name: getattr(enrolment_of(student), name) for name in ABOUT},
        "id_for_own_data": id_of(student),
        "lms_ids": [*LtiUser.objects.filter(auth_user=student).values_list("sub", flat=True)],
        "tokens": [*Token.objects.filter(user=student).values("name", "created")],
        "uploads": _rows(attempts.values(*OF_AN_UPLOAD), "assignment"),
        "extensions": _rows(Extension.objects.filter(student=student).values(), "assignment_id"),
        "decisions": _rows(Decision.objects.filter(student=student).values(), "assignment_id"),
        "queries": _rows(Query.objects.filter(student=student).values(), "assignment_id"),
    }
    yield "student.json", json.dumps(about, default=str, indent=2)
    for attempt in attempts.iterator(10):
        folder = f"{attempt.exercise}/upload-{attempt.number}"
        name = PurePosixPath(attempt.name).name.lstrip(".") or "work"
        yield f"{folder}/work/{name}", bytes(Upload.objects.get(attempt=attempt).content)
        record = own.get(attempt.assignment_id)
        entry = record.entry(str(attempt.pk)) if record else None
        shown = showing.report_on(record, entry, for_staff=True) if record and entry else None
        if report := shown or attempt.report():
            report = report if with_seeds else replace(report, seed=None)
            yield f"{folder}/report.json", report.to_json()
            yield f"{folder}/report.txt", text.render(report)


def _rows(rows: Iterable[Mapping[str, Any]], key: str) -> list[dict[str, Any]]:
    """With each exercise's name in place of its key."""
    return [{**row, key: row[key] and ExerciseKey.read(row[key]).name} for row in rows]
