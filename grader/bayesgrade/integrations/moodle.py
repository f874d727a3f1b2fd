"""Moodle: the names of the folders in its downloads, and its grading worksheet."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import printable
from bayesgrade.course import Exercise
from bayesgrade.formats.spreadsheet import Rows, plain, words_in
from bayesgrade.formats.times import read_time
from bayesgrade.integrations.download import DownloadItem, key_for
from bayesgrade.integrations.gradebook import Arrival, Gradebook
from bayesgrade.integrations.lms import Lms
from bayesgrade.marks.policy import Policy
from bayesgrade.marks.student import Student

# The default group has no number.
NAME = re.compile(r"((.*?)(?:_(\d+))?_assignsubmission_)(?:file|onlinetext)_?(.*)", re.S)
PARTICIPANT = re.compile(r"[^\d\s][^\d]*(\d+)")
BETWEEN_PARTS = re.compile(r"\s+[-–]\s+|\s*\n\s*")
SUBMITTED = {
    *map(plain, [
        "Submitted", "Submitted for grading", "Submitted for marking", "Zur Bewertung abgegeben",
        "Remis pour évaluation", "Enviado para calificar", "Consegnato per la valutazione",
        "Submetido para avaliação", "Enviado para avaliação",
        "Opdracht ingestuurd om te beoordelen",
    ])
}  # fmt: skip
NOT_SUBMITTED = {*map(plain, ["Draft (not submitted)", "Draft", "No submission", "Reopened"])}
"""A download has drafts too. A state that is in neither set is left to a person."""


def _student_of(entry: DownloadItem, match: re.Match[str]) -> Student:
    prefix, name, participant, file = match.groups("")
    parts = entry.named(file)
    key = key_for(name, participant)
    return Student(key, name, "moodle", participant, upload_prefix=f"{prefix}file_", parts=parts)


class Worksheet(Gradebook):
    lms = "moodle"
    description = "a Moodle grading worksheet, with a participant in the first column"
    has_times = True
    advice = (
        "Import the marks before you upload the feedback. Moodle skips any row that has changed "
        "since this worksheet was exported, so export it afresh for a second import."
    )

    @staticmethod
    def is_header(row: list[str], below: Rows) -> bool:
        people = sum(bool(PARTICIPANT.fullmatch(other[0].strip())) for other in below)
        is_wide = sum(map(bool, row)) > 2
        return is_wide and not PARTICIPANT.fullmatch(row[0]) and 2 * people > len(below)

    def arrival(self, student: Student) -> Arrival:
        """When the work came in.

        For a group, any member's row may have the time or an extension.
        """
        rows = self.rows_of(student)
        times, statuses = (
            [cell for row in rows if column and (cell := row[column].strip()) not in ("", "-")]
            for column in (self._time_column, self._status_column)
        )
        ends = [end for status in statuses if (end := _extension_in(status))]
        doubts = [doubt for status in statuses if (doubt := _doubt_about(status, student))]
        time, end, doubt = (found[-1] if found else "" for found in (times, ends, doubts))
        return Arrival(time, end, doubt)

    def members(self, student: Student) -> Rows:
        row = self.by_id.get(student.id)
        if student.lms != "moodle" or (row and plain(row[1]) == plain(student.name)):
            return []
        groups = self._by_group.get(plain(student.name), {})
        if len(groups) > 1:
            names = " and ".join(map(repr, groups))
            raise UsageError(f"{student.key} could be from any of {names}. Rename one in Moodle.")
        return next(iter(groups.values()), [])

    def describe(self, students: Sequence[Student]) -> None:
        for student in students:  # a group's number must never be taken for a participant's
            if self.members(student):
                student.id = ""
        super().describe(students)

    def _details(self, row: list[str]) -> dict[str, str]:
        return {"number": self._cell(row, "idnumber")}

    def _written(self, filled: Collection[int]) -> str:
        return self._only(range(len(self.header)))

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
        """Whether the row has this name.

        A folder's number alone is no proof, as it may be a group's.
        """
        is_blind = plain(name) == plain(row[0]).rstrip("0123456789")
        # Older versions put a group's name before each member's.
        is_whole = bool(plain(row[1])) and plain(name).endswith(plain(row[1]))
        # Unzipping garbles accents. With no sign of groups, half of a name will do.
        is_partial = any(len(word) > 1 for word in words_in(name) & words_in(row[1]))
        return is_blind or is_whole or (is_partial and not self._by_group)

    @cached_property
    def _status_column(self) -> int | None:
        """Without English headings, it is the first column after the name with words in every
        row."""
        titles = self._titled
        if "status" in titles or "identifier" in titles:
            return titles.index("status") if "status" in titles else None
        cells = {i: [row[i] for row in self.by_id.values()] for i in range(2, len(titles))}
        known = (i for i in cells if any(plain(_state_in(c)) in SUBMITTED for c in cells[i]))
        states = {i: [_state_in(cell) for cell in cells[i]] for i in cells}
        wordy = (
            i for i in cells if all(words_in(s) and not re.search(r"[\d@]", s) for s in states[i])
        )
        return next(known, None) or next(wordy, None)

    @cached_property
    def _time_column(self) -> int | None:
        """Without English headings, it is the first column that has times in it."""
        timed = (i for row in self.by_id.values() for i, cell in enumerate(row) if _is_time(cell))
        others = (i for i in timed if i != self._status_column)
        return self._find("Last modified (submission)") or min(others, default=None)

    @cached_property
    def _by_group(self) -> dict[str, dict[str, Rows]]:
        """Each group's rows, by its name as a folder may spell it and then as the worksheet
        does."""
        titles = self._titled
        columns = [i for i, title in enumerate(titles) if title == "group"]
        if not columns and "identifier" not in titles:
            # In another language, it is one of the few between the name and the marks.
            columns = [*range(len(titles))][2:6]
        index: dict[str, dict[str, Rows]] = defaultdict(lambda: defaultdict(list))
        for row in self.by_id.values():
            for cell in {row[i].strip() for i in columns} - {""}:
                index[plain(cell)][cell].append(row)
        return index


class Moodle(Lms):
    title = "Moodle"
    gradebook = Worksheet
    has_lasting_ids = False
    has_drafts = True

    def claims(self, items: Sequence[DownloadItem]) -> list[DownloadItem]:
        return [item for item in items if NAME.fullmatch(item.name)]

    def attempts(self, items: Sequence[DownloadItem], ids: Collection[str]) -> list[Student]:
        return [_student_of(item, name) for item in items if (name := NAME.fullmatch(item.name))]


def _state_in(status: str) -> str:
    """The first part of a status, which is the state of the work. Marking and dates follow it."""
    return BETWEEN_PARTS.split(status.strip())[0]


def _doubt_about(status: str, student: Student) -> str:
    state = _state_in(status)
    # Work in a folder that is not Moodle's was handed in some other way.
    if plain(state) in SUBMITTED or student.lms != "moodle":
        return ""
    says = f"Moodle gives its status as “{printable(state, 60)}”"
    if plain(state) in NOT_SUBMITTED:
        return f"{says}, so it has not been handed in. To count it anyway, accept it."
    return f"{says}, which may mean a draft. Accept it, or export the worksheet in English."


def _extension_in(status: str) -> str:
    """The end of an extension, which in any language is the only date in a status."""
    for part in BETWEEN_PARTS.split(status):
        if re.search(r"\d{4}|\d:\d\d|^extension", part, re.I):
            return re.sub(r"^\D*[:：]", "", part).strip() or part
    return ""


def _is_time(cell: str) -> bool:
    return bool(re.search(r"\d{4}.*\d:\d\d", cell) or read_time(cell))
