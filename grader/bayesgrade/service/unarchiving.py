"""Loading a term's archive back, as a closed class."""

import csv
import io
import json
import tomllib
import zipfile
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import IntegrityError, models, transaction
from django.utils import timezone

from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import read_report
from bayesgrade.formats.spreadsheet import as_text, number
from bayesgrade.marks import tables
from bayesgrade.marks.policy import Policy
from bayesgrade.service import archives, courses, policy_rows, starting, terms
from bayesgrade.service.models import (
    INSTRUCTOR,
    Assignment,
    Attempt,
    Decision,
    Extension,
    InstalledCourse,
    Offering,
    Query,
    Upload,
    current,
    digest,
    within,
)
from bayesgrade.service.people import enrol, keep_id, new_account, unused_name
from bayesgrade.service.records import record_of, records
from bayesgrade.submission.folder import ZIP_ERRORS

Marks = dict[tuple[User, str], Mapping[str, str]]
"""By student and exercise, their row in the archive's table of marks."""
AS_ARCHIVED = "This is the mark in the archive, which the rules of today do not arrive at."


def load(path: Path, title: str, course: InstalledCourse, instructor: User) -> tuple[Offering, int]:
    """Gives the class, and the number of marks that needed an override to stay as they were."""
    version = course.version or courses.store(courses.load(""))
    try:
        with zipfile.ZipFile(path) as archive, transaction.atomic():
            new = terms.empty_class(
                title,
                course,
                series=current().series,
                closed=_end_of(archive),
                course_version=version,
            )
            with within(new):
                kept = _fill_from(archive)
                enrol(instructor, role=INSTRUCTOR, is_present=True)
    except (*ZIP_ERRORS, LookupError, TypeError, ValueError, ValidationError, IntegrityError):
        raise UsageError(f"{path.name} is damaged, or is not the archive of a term.") from None
    return new, kept


def _end_of(archive: zipfile.ZipFile) -> datetime:
    if archives.ENDED in archive.namelist():
        return datetime.fromisoformat(archive.read(archives.ENDED).decode())
    return datetime(*archive.infolist()[0].date_time).astimezone()  # it was written at the end


def _fill_from(archive: zipfile.ZipFile) -> int:
    files = [name for name in archive.namelist() if name.count("/") == 2]
    people = {
        name.removesuffix("student.json"): json.loads(archive.read(name))
        for name in files
        if name.endswith("/student.json")
    }
    rules, exercises = (
        tomllib.loads(archive.read("policy.toml").decode()),
        current().course.exercises,
    )
    used = {upload["assignment"] for about in people.values() for upload in about["uploads"]}
    if lacking := sorted(used & rules["exercises"].keys() - exercises.keys()):
        raise UsageError(f"It has work on {', '.join(lacking)}. Choose the course that has that.")
    for name, exercise in exercises.items():
        Assignment.new(name, number=exercise.number, has_opened=name in used).save()
    rules["exercises"] = {n: own for n, own in rules["exercises"].items() if n in exercises}
    policy_rows.adopt(Policy.model_validate(rules | {"course": current().course}))
    current().refresh_from_db()

    table = csv.DictReader(io.StringIO(archive.read(tables.GRADES).decode("utf-8-sig")))
    listed = {(row["student"], row["exercise"]): row for row in table}
    counted, marks = {student for student, _ in listed}, Marks()
    for folder, about in people.items():
        person, name = _account(about), as_text(about["username"])
        fields = {key: about[key] for key in archives.ABOUT if key in about}
        # An earlier release did not say who had left, or was staff. Their marks are not listed.
        enrol(person, **{"is_present": name in counted or not about["uploads"]} | fields)
        _add_work(archive, folder, about, person)
        marks |= {(person, own): listed[name, own] for own in exercises if (name, own) in listed}
    for assignment in Assignment.objects.all():
        starting.complete_older_exercise(assignment, is_as_reported=True)
        assignment.save()
    return sum(_keep_the_marks(assignment, marks) for assignment in Assignment.objects.all())


def _account(about: Mapping[str, Any]) -> User:
    """Today's holder of that user name may be someone else, so the name alone is not enough."""
    known = User.objects.filter(username=about["username"]).first()
    has_the_address = known and about["email"] and known.email.lower() == about["email"].lower()
    if known and (has_the_address or str(known.date_joined) == about["date_joined"]):
        return known
    fields = {name: about[name] for name in ("first_name", "last_name", "email", "date_joined")}
    person = new_account(User(username=unused_name(about["username"]), **fields))
    keep_id(person, about["id_for_own_data"])
    return person


def _add_work(archive: zipfile.ZipFile, folder: str, about: Mapping[str, Any], who: User) -> None:
    names, keys = [name for name in archive.namelist() if name.startswith(folder)], {}
    for upload in about["uploads"]:
        start = f"{folder}{upload['assignment']}/upload-{upload['number']}/"
        content = archive.read(next(name for name in names if name.startswith(f"{start}work/")))
        fields = {
            "state": Attempt.DONE,
            "data_id": upload.get("data_id") or about["id_for_own_data"],
        }
        if f"{start}report.json" in names:
            fields |= Attempt.fields_for(read_report(archive.read(f"{start}report.json").decode()))
        own = {**upload, **fields, "assignment_id": upload["assignment"], "needs_search": False}
        keys[upload["id"]] = key = _stored(Attempt, own, who)
        Upload.objects.create(attempt_id=key, digest=digest(content), content=content)
    for row in about["decisions"]:
        _stored(
            Decision, row | {"attempt_id": row["attempt_id"] and keys[row["attempt_id"]]}, who, keys
        )
    for row in about["extensions"]:
        _stored(Extension, row, who)
    for row in about["queries"]:
        key = _stored(Query, row | {"is_reply_read": True}, who)
        Query.objects.filter(pk=key).update(made=row["made"])


def _stored(
    model: type[models.Model], row: Mapping[str, Any], who: User, keys: Mapping[int, int] = {}
) -> int:
    """`keys` gives each upload's new key, by its key in the archive."""
    known = {field.attname for field in model._meta.fields} - {"id", "student_id", "offering_id"}
    fields = {name: value for name, value in row.items() if name in known}
    if name := fields["assignment_id"]:
        left = Assignment.new(name, number=0, has_left=True)
        fields["assignment_id"] = left.pk
        if not Assignment.stored.filter(pk=left.pk).exists():
            left.save()
    if fields.get("kind") == "choose" and fields["basis"]:  # that is the key of the latest upload
        fields["basis"] = str(keys[int(fields["basis"])])
    return int(model._base_manager.create(student=who, **fields).pk)


def _keep_the_marks(assignment: Assignment, marks: Marks) -> int:
    """An archive does not say which upload counted. Gives the number of overrides that it adds."""
    finals = {
        who: row for (who, name), row in marks.items() if name == assignment.name and row["final"]
    }

    def differing(counts: str) -> list[User]:
        assignment.counts = counts
        return [
            own.student
            for own in records([*finals], [assignment])
            if own.mark.final != number(finals[own.student]["final"])
        ]

    others = differing(min(("best", "last"), key=lambda counts: len(differing(counts))))
    assignment.save()
    for person in others:
        record = record_of(person, assignment)
        Decision.objects.create(
            student=person,
            assignment=assignment,
            kind="override",
            attempt=record.entries[-1].attempt if record.entries else None,
            points=number(finals[person]["final"]),
            out_of=number(finals[person]["final_max"]),
            made=timezone.now(),
            by="the archive",
            reason=AS_ARCHIVED,
        )
    return len(others)
