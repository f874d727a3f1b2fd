"""Canvas: the names of the files in its downloads, and its gradebook."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bayesgrade.formats.spreadsheet import (
    Rows,
    Table,
    number,
    plain,
    words_in,
)
from bayesgrade.integrations.download import DownloadItem, is_work, key_for
from bayesgrade.integrations.gradebook import Gradebook
from bayesgrade.integrations.lms import Lms
from bayesgrade.marks.student import Student

ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]+)_(?:(\d+)_|(?=text|link))(.+)", re.S)
IDS = re.compile(r"(?=_(\d+)_(?:(\d+)_(?=.)|(?=text|link)))", re.S)
RESUBMITTED = re.compile(r"-\d{1,2}(?=\.\w+$)")
ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.S)
IDENTITY = "student lastname firstname id sisuserid sisloginid integrationid rootaccount section"


class Name(NamedTuple):
    """The name of a file in a download, taken apart."""

    owner: str
    user: str
    attachment: str
    file: str
    is_late: bool


def _read_names(files: Sequence[str], ids: Collection[str] = ()) -> dict[str, Name]:
    """Takes each file's name apart. That can be ambiguous, if a name starts or ends in a number.

    The gradebook's `ids` then say which number is the user's. Without those, we use the fact that
    the attachments of one assignment have numbers that are close together.
    """
    readings = {file: found for file in files if (found := _readings(file))}
    sure = [int(n.attachment) for n, *others in readings.values() if n.attachment and not others]
    usual = median(sure) if sure else None

    def merit(name: Name) -> tuple[object, ...]:
        is_near = usual and name.attachment and 0.5 < int(name.attachment) / usual < 2
        is_after = bool(name.attachment) and int(name.attachment) > int(name.user)
        return name.user in ids, bool(is_near), len(name.user) > 2, is_after

    return {
        file: max(found, key=merit) if found[1:] else found[0] for file, found in readings.items()
    }


def _is_download(files: Sequence[str]) -> bool:
    """Whether these come from Canvas. `ann_2026_01_work.py` has the form, but has no real ids."""
    work = [file for file in files if is_work(file)]
    found = _read_names(work).values()
    owners = {(name.attachment, name.user) for name in found if name.attachment}
    people = {(name.user, name.owner) for name in found}
    # Each attachment has one owner. A student may change their name, but few do.
    is_consistent = len(dict(owners)) == len(owners) and len(dict(people)) > 0.75 * len(people)
    return is_consistent and len(found) >= max(1, len(work) / 2)


def _readings(file: str) -> list[Name]:
    if match := ANONYMOUS.fullmatch(file):
        return [Name("anon", match[2], match[3] or "", match[4], bool(match[1]))]
    names = []
    for match in IDS.finditer(file[:300]):
        before, rest = file[: match.start()], file[max(match.end(1), match.end(2)) + 1 :]
        owner = before.removesuffix("_LATE").removeprefix("LATE_")
        names.append(Name(owner, match[1], match[2] or "", rest, owner != before))
    return [name for name in names if name.is_late] or names


def _student_of(entry: DownloadItem, name: Name) -> Student:
    return Student(
        key_for(name.owner, name.user),
        name.owner,
        "canvas",
        name.user,
        name.is_late,
        entry.name.removesuffix(name.file),
        {name.file: entry.name},
        entry.named(name.file),
    )


def _with_original_names(student: Student) -> Student:
    """Undoes Canvas's renaming of a resent `tools.py` to `tools-1.py`, which cannot be imported."""
    originals = [RESUBMITTED.sub("", part.name) for part in student.parts]
    parts = []
    for part, name in zip(student.parts, originals, strict=True):
        is_renamed = name != part.name and originals.count(name) == 1 and not name.endswith(".zip")
        # A `run-1.csv` may be the student's own name for it, so data is there under both.
        parts += [] if is_renamed and is_work(name) else [part]
        if is_renamed:
            parts.append(replace(part, name=name))
            student.lms_files[name] = student.lms_files[part.name]
    return replace(student, parts=parts)


class CanvasGradebook(Gradebook):
    lms = "canvas"
    description = "a Canvas gradebook, with a column ID"
    advice = (
        "If Canvas has a late policy of its own, it takes that off these marks too. It imports "
        "none for an anonymous assignment until that is posted."
    )

    def __init__(self, path: Path, table: Table, groups: Mapping[str, str]) -> None:
        members: dict[str, list[str]] = {}
        for member, group in groups.items():
            members.setdefault(group, []).append(member)
        self._fellows = {member: members[group] for member, group in groups.items()}
        super().__init__(path, table, groups)
        self.by_id = {n: row for n, row in self.by_id.items() if self._name(row) != "Student, Test"}

    @staticmethod
    def is_header(row: list[str], below: Rows) -> bool:
        return "id" in map(str.casefold, row[1:]) and len(row) > 2

    def members(self, student: Student) -> Rows:
        """The rows of the student's group.

        Its files have the id of the member who handed them in.
        """
        return [self.by_id[n] for n in self._fellows.get(student.id, []) if n in self.by_id]

    def hints(self, students: Sequence[Student]) -> Iterable[str]:
        own = [student for student in students if student.lms == self.lms]
        if any(student.name == "anon" and not self.rows_of(student) for student in own):
            yield "An anonymous download has no ids. Post the grades, and download it again."
        rows = [(student, self.by_id[student.id]) for student in own if student.id in self.by_id]
        odd = [
            s for s, row in rows if not any(w in plain(s.name) for w in words_in(self._name(row)))
        ]
        if not self._groups and 2 * len(odd) > len(rows) and self.absent(students):
            yield "These look like groups. To fill in every member, give their list with --groups."

    def _id(self, row: list[str]) -> str:
        return row[self._titled.index("id")].strip()

    def _name(self, row: list[str]) -> str:
        titles = [title for title in ("student", "lastname", "firstname") if title in self._titled]
        return ", ".join(row[i].strip() for i in [*map(self._titled.index, titles)] or [0])

    def _details(self, row: list[str]) -> dict[str, str]:
        return {"number": self._cell(row, "sisuserid"), "section": self._cell(row, "section")}

    def _written(self, filled: Collection[int]) -> str:
        """Only who is who and the filled columns, since Canvas imports every cell and would undo
        later edits."""
        identity = (i for i, title in enumerate(self._titled) if title in IDENTITY.split())
        return self._only([0, *identity, *filled])

    def _title(self, heading: str) -> str:
        return found[1] if (found := ASSIGNMENT.fullmatch(heading)) else ""

    def _maximum(self, row: list[str], column: int) -> str | None:
        above = [r for r in self.rows[:3] if not self._id(r)]
        possible = (r for r in above if "pointspossible" in map(plain, r) or any(map(number, r)))
        return next((r[column] for r in possible), None)


class Canvas(Lms):
    title = "Canvas"
    gradebook = CanvasGradebook
    has_distinctive_names = False
    flags_late_work = True

    def claims(self, items: Sequence[DownloadItem]) -> list[DownloadItem]:
        files = [item for item in items if not item.is_folder]
        is_ours = _is_download([item.name for item in files])
        return [item for item in files if is_ours and _readings(item.name)]

    def attempts(self, items: Sequence[DownloadItem], ids: Collection[str]) -> list[Student]:
        names = _read_names([item.name for item in items], ids)
        return [_student_of(item, names[item.name]) for item in items]

    def as_handed_in(self, student: Student) -> Student:
        return _with_original_names(student)
