"""Canvas: the names of the files in its downloads, and its gradebook."""

import re
from dataclasses import replace

from bayesgrade.classroom.download import Entry, is_work, key_for
from bayesgrade.classroom.gradebook import Gradebook
from bayesgrade.course import Exercise
from bayesgrade.formats.spreadsheet import Rows, number, plain, words_in
from bayesgrade.marks.policy import Policy
from bayesgrade.marks.student import Student

# Names may hold digits too, but an id of three digits or more is the likelier reading.
NAMES = [
    re.compile(rf"((.*?)_(?:LATE_)?({n})_({n})_|(.*?)_(?:LATE_)?({n})_(?=text|link))(.+)", re.S)
    for n in (r"\d{3,}", r"\d+")
]
RESUBMITTED = re.compile(r"-\d+(?=\.py$)")
ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.S)
NUMBERING = {"assignment", "ex", "exercise", "homework", "hw", "lab", "notebook", "week"}


def is_download(names: list[str], least: int = 1) -> bool:
    """Files such as `ann_2026_01_work.py` have the right form, but numbers that are not ids."""
    work = [name for name in names if is_work(name)]
    found = [fields for name in work if (fields := _fields(name))]
    owners = {(attachment, user) for _, _, user, attachment, _ in found if attachment}
    names_by_id = {(user, name) for _, name, user, _, _ in found}
    # Each attachment has one owner. A student may change their name, but few do.
    is_consistent = len(dict(owners)) == len(owners) and len(dict(names_by_id)) > 0.75 * len(
        names_by_id
    )
    return is_consistent and len(found) >= max(least, len(work) / 2)


def _fields(file: str) -> tuple[str, str, str, str, str] | None:
    """The prefix, the student's name and id, the attachment's id, and the file's own name."""
    for pattern in NAMES:
        if match := pattern.fullmatch(file):
            name = (match[2] or match[5] or "").removeprefix("LATE_")
            return match[1], name, match[3] or match[6], match[4], match[7]
    return None


def student_of(entry: Entry) -> Student | None:
    if entry.is_folder or not (fields := _fields(entry.name)):
        return None
    prefix, name, user, _, file = fields
    is_late = "LATE" in prefix.split("_")
    return Student(key_for(name, user), name, "canvas", user, is_late, prefix, entry.named(file))


def with_original_names(student: Student) -> Student:
    """Canvas turns a `tools.py` that is sent again into `tools-1.py`, which cannot be imported."""
    names = [RESUBMITTED.sub("", part.name) for part in student.parts]
    if student.lms == "canvas" and len(set(names)) == len(names):
        student.parts = [replace(p, name=n) for p, n in zip(student.parts, names, strict=True)]
    return student


class CanvasGradebook(Gradebook):
    lms, name_column = "canvas", 0

    @staticmethod
    def is_header(row: list[str], below: Rows) -> bool:
        return "id" in map(str.casefold, row[1:]) and len(row) > 2

    def _id(self, row: list[str]) -> str:
        return row[[cell.casefold() for cell in self.header].index("id")].strip()

    def _own_rows(self, student: Student) -> Rows:
        return [self.by_id[student.id]] if student.id in self.by_id else []

    def _titles(self, heading: str) -> set[str]:
        return {plain(heading), plain(ASSIGNMENT.sub(r"\1", heading))}

    def _column_for(self, exercise: Exercise, policy: Policy) -> int:
        if wanted := policy.rules(exercise.name).column:
            return self._require(wanted)
        titles = {i: m[1] for i, c in enumerate(self.header) if (m := ASSIGNMENT.fullmatch(c))}
        found = [i for i in titles if _is_about(titles[i], exercise)]
        return found[0] if len(found) == 1 else self._ask_for_column(titles.values())

    def _maximum(self, row: list[str], column: int) -> str | None:
        above = [r for r in self.rows[:3] if not self._id(r)]
        possible = (r for r in above if "pointspossible" in map(plain, r) or any(map(number, r)))
        return next((r[column] for r in possible), None)


def _is_about(title: str, exercise: Exercise) -> bool:
    """It is the exercise's name or heading, with nothing more than "Week 3" or the like."""
    words, name, heading = (
        words_in(text) - NUMBERING for text in (title, exercise.name, exercise.title)
    )
    return (name <= words or heading <= words) and words <= name | heading
