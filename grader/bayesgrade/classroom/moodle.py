"""Moodle: the names of the folders in its downloads, and its grading worksheet."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from bayesgrade.classroom.download import Entry, key_for
from bayesgrade.classroom.gradebook import Gradebook
from bayesgrade.course import Exercise
from bayesgrade.errors import UsageError
from bayesgrade.formats.spreadsheet import Rows, plain, words_in
from bayesgrade.formats.times import read_time
from bayesgrade.marks.policy import Policy
from bayesgrade.marks.student import Student

# The default group has no number.
NAME = re.compile(r"((.*?)(?:_(\d+))?_assignsubmission_)(?:file|onlinetext)_?(.*)", re.S)
PARTICIPANT = re.compile(r"[^\d\s][^\d]*(\d+)")


def student_of(entry: Entry) -> Student | None:
    if not (match := NAME.fullmatch(entry.name)):
        return None
    prefix, name, participant, file = match.groups("")
    parts = entry.named(file)
    key = key_for(name, participant)
    return Student(key, name, "moodle", participant, upload_prefix=f"{prefix}file_", parts=parts)


class Worksheet(Gradebook):
    lms = "moodle"
    advice = (
        "Import the marks before you upload the feedback. Moodle skips any row that has changed "
        "since this worksheet was exported, so export it afresh for a second import."
    )

    @staticmethod
    def is_header(row: list[str], below: Rows) -> bool:
        people = sum(bool(PARTICIPANT.fullmatch(other[0].strip())) for other in below)
        is_wide = sum(map(bool, row)) > 2
        return is_wide and not PARTICIPANT.fullmatch(row[0]) and 2 * people > len(below)

    def times(self, students: Sequence[Student]) -> dict[str, str]:
        column = self._find("Last modified (submission)")
        if column is None:
            # In another language, it is the first column that has times in it.
            timed = [i for row in self.by_id.values() for i, c in enumerate(row) if _is_time(c)]
            column = min(timed, default=None)
        cells = [
            (s.key, row[column].strip()) for s in students for row in self.rows_of(s) if column
        ]
        return {key: cell for key, cell in cells if cell not in ("", "-")}

    def members(self, student: Student) -> Rows:
        row = self.by_id.get(student.id)
        if student.lms != "moodle" or (row and plain(row[1]) == plain(student.name)):
            return []
        groups = self._by_group.get(plain(student.name), {})
        if len(groups) > 1:
            names = " and ".join(map(repr, groups))
            raise UsageError(f"{student.key} could be from any of {names}. Rename one in Moodle.")
        return next(iter(groups.values()), [])

    def _id(self, row: list[str]) -> str:
        return match[1] if (match := PARTICIPANT.fullmatch(row[0].strip())) else ""

    def _name(self, row: list[str]) -> str:
        return row[1]

    def _own_rows(self, student: Student) -> Rows:
        row = self.by_id.get(student.id)
        return [row] if row and self._has_name(row, student.name) else []

    def _column_for(self, exercise: Exercise, policy: Policy) -> int:
        return self._ask_for_column(self.header) if (i := self._find("Grade")) is None else i

    def _maximum(self, row: list[str], column: int) -> str:
        return [*row, ""][self._find("Maximum Grade") or column + 1]

    def _has_name(self, row: list[str], name: str) -> bool:
        """A Moodle folder's number may be a group's, so its name has to agree too."""
        is_blind = plain(name) == plain(row[0]).rstrip("0123456789")
        # Older versions put a group's name before each member's.
        is_whole = bool(plain(row[1])) and plain(name).endswith(plain(row[1]))
        # Unzipping garbles accents. With no sign of groups, half of a name will do.
        is_partial = any(len(word) > 1 for word in words_in(name) & words_in(row[1]))
        return is_blind or is_whole or (is_partial and not self._by_group)

    @cached_property
    def _by_group(self) -> dict[str, dict[str, Rows]]:
        """By a group's name as a folder may spell it, and then as the worksheet does."""
        titles = [plain(title) for title in self.header]
        columns = [i for i, title in enumerate(titles) if title == "group"]
        if not columns and "identifier" not in titles:
            # In another language, it is one of the few between the name and the marks.
            columns = [*range(len(titles))][2:6]
        index: dict[str, dict[str, Rows]] = defaultdict(lambda: defaultdict(list))
        for row in self.by_id.values():
            for cell in {row[i].strip() for i in columns} - {""}:
                index[plain(cell)][cell].append(row)
        return index


def _is_time(cell: str) -> bool:
    return bool(re.search(r"\d{4}.*\d:\d\d", cell) or read_time(cell))
