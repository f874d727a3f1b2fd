"""Whose work it is, among the rows of a gradebook. No row is better than a guess."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from bayesgrade.classroom.sources import Student
from bayesgrade.failure import Refusal
from bayesgrade.feedback.spreadsheet import Rows, plain, words_in


@dataclass
class People:
    lms: Literal["canvas", "moodle"]
    header: list[str]
    by_id: dict[str, list[str]]

    def rows_of(self, student: Student) -> Rows:
        """The student's own row, or those of a group's members."""
        if not student.lms:
            rows = self._by_login.get(student.key.casefold(), [])
            return rows if len(rows) == 1 else []
        if student.lms != self.lms:
            return []
        if members := self.members(student):
            return members
        row = self.by_id.get(student.id)
        return [row] if row and (self.lms == "canvas" or self._has_name(row, student.name)) else []

    def members(self, student: Student) -> Rows:
        """Empty, unless it is a Moodle group."""
        row = self.by_id.get(student.id)
        if student.lms != "moodle" or (row and plain(row[1]) == plain(student.name)):
            return []
        groups = self._by_group.get(plain(student.name), {})
        if len(groups) > 1:
            names = " and ".join(map(repr, groups))
            raise Refusal(f"{student.key} could be from any of {names}. Rename one in Moodle.")
        return next(iter(groups.values()), [])

    def name(self, row: list[str]) -> str:
        return row[0 if self.lms == "canvas" else 1]

    def _has_name(self, row: list[str], name: str) -> bool:
        """A Moodle folder's number may be a group's, so its name has to agree too."""
        is_blind = plain(name) == plain(row[0]).rstrip("0123456789")
        # Older versions put a group's name before each member's.
        is_whole = bool(plain(row[1])) and plain(name).endswith(plain(row[1]))
        # Unzipping garbles accents. With no sign of groups, half of a name will do.
        is_partial = any(len(word) > 1 for word in words_in(name) & words_in(row[1]))
        return is_blind or is_whole or (is_partial and not self._by_group)

    @cached_property
    def _by_login(self) -> dict[str, Rows]:
        """A folder that is not from the LMS may be named by id, login, address or full name."""
        halves = ("lastname", "firstname")
        columns = [i for i, title in enumerate(self.header) if plain(title) not in halves][:4]
        index = defaultdict(list)
        for person, row in self.by_id.items():
            for cell in {cell.strip().casefold() for cell in (person, *(row[i] for i in columns))}:
                index[cell].append(row)
        return index

    @cached_property
    def _by_group(self) -> dict[str, dict[str, Rows]]:
        """By a group's name as a folder may spell it, and then as the worksheet does."""
        titles = [plain(title) for title in self.header]
        columns = [i for i, title in enumerate(titles) if title == "group"]
        if not columns and "identifier" not in titles:
            # In another language, it is one of the few between the name and the marks.
            columns = [*range(len(titles))][2:6]
        index: dict[str, dict[str, Rows]] = defaultdict(lambda: defaultdict(list))
        for row in self.by_id.values() if self.lms == "moodle" else []:
            for cell in {row[i].strip() for i in columns} - {""}:
                index[plain(cell)][cell].append(row)
        return index
