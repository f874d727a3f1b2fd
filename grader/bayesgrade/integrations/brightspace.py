"""Brightspace: the names of the folders in its downloads, and its gradebook."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from bayesgrade.core.errors import UsageError
from bayesgrade.formats.spreadsheet import Rows, as_excel_csv, plain, whole_number
from bayesgrade.formats.times import read_time
from bayesgrade.integrations.download import DownloadItem, key_for, some_of
from bayesgrade.integrations.gradebook import Gradebook
from bayesgrade.integrations.lms import Lms
from bayesgrade.marks.student import Student

NAME = re.compile(
    r"(?P<user>\d+)-(?P<assignment>\d+) - (?P<name>.{1,200}?) ?- "
    r"(?P<time>(?:(?!- ).){0,30}\b20\d\d\b(?:(?!- ).){4,30}?)(?: - (?P<file>.+))?",
    re.S,
)
"""An upload's folder. Some downloads have no folders, and put the file's name at the end."""
CLOCK = re.compile(r"(.*\d{4}.*)\s(\d{1,2})[:_.]?(\d\d)\s?([AP]M)?", re.I)
COLUMN = re.compile(r"(.*) Points Grade(?: ?<(.*)>)?", re.S | re.I)
END = "End-of-Line Indicator"
ASK = (
    "To say which row is whose, add a column User ID to the gradebook, and put in it the number "
    "at the end of the student's folder of results."
)


class BrightspaceGradebook(Gradebook):
    """Its rows lack the ids that are in the download, so students are first found by name."""

    lms = "brightspace"
    description = "a Brightspace gradebook, with Username or OrgDefinedId, and Points Grade columns"
    advice = "Brightspace publishes the marks that are imported for an assignment."

    @staticmethod
    def is_header(row: list[str], below: Rows) -> bool:
        titles = {*map(plain, row)}
        has_marks = plain(END) in titles or any(map(COLUMN.fullmatch, row))
        return has_marks and not titles.isdisjoint({"username", "orgdefinedid"})

    def describe(self, students: Sequence[Student]) -> None:
        """Also finds the row of each new student, if it can be nobody else's."""
        own = [student for student in students if student.lms == self.lms and student.id]
        taken = {id(row) for student in own for row in self._own_rows(student)}
        new = [s for s in own if not (self._own_rows(s) or self._should_be_listed(s))]
        # The download's ids may be the university's too, but one that is may be a coincidence.
        are_ids_shared = not self._by_name and all(self._rows_with(s.id) for s in own)
        possible = []
        for student in new:
            with_id = self._rows_with(student.id)
            rows = with_id if are_ids_shared else self._rows_named(student.name)
            rows = [row for row in rows if id(row) not in taken and not self._cell(row, "userid")]
            possible.append([row for row in rows if row in with_id] or rows)
        rivals = Counter(id(rows[0]) for rows in possible if len(rows) == 1)
        for student, rows in zip(new, possible, strict=True):
            if len(rows) == 1 and rivals[id(rows[0])] == 1:
                self._describe(student, rows[0])
        super().describe(students)

    def id_in(self, name: str) -> str:
        rows = self._rows_with(_bare(name))
        return self._id(rows[0]) if len(rows) == 1 else ""

    def hints(self, students: Sequence[Student]) -> Iterable[str]:
        lost = [s for s in students if s.lms == self.lms and not self.rows_of(s)]
        if lost and not self._by_name:
            yield (
                "Brightspace's download and gradebook have different ids, so students are found by "
                "name. Export the gradebook with Last Name and First Name."
            )
        elif lost:
            if namesakes := [s.key for s in lost if self._rows_named(s.name)]:
                yield f"These have the same name as another student: {'; '.join(namesakes)}."
            yield ASK

    def _id(self, row: list[str]) -> str:
        return _bare(self._cell(row, "username")) or _bare(self._cell(row, "orgdefinedid"))

    def _name(self, row: list[str]) -> str:
        return self._full_name(row) or self._id(row)

    def _details(self, row: list[str]) -> dict[str, str]:
        return {
            "login": _bare(self._cell(row, "username")),
            "number": _bare(self._cell(row, "orgdefinedid")),
            "section": self._cell(row, "section", "sections", "sectionmembership"),
        }

    def _logins(self, row: list[str]) -> Iterable[str]:
        return self._details(row)["number"], self._name(row)

    def _student_in(self, person: str, row: list[str]) -> Student:
        """They have no id until they hand something in."""
        key = key_for(plain(self._name(row)), person.replace("/", "_"))
        return Student(key, self._name(row), self.lms)

    def _own_rows(self, student: Student) -> Rows:
        known = {"userid": student.id, "username": student.login, "orgdefinedid": student.number}
        for title, value in known.items():
            if len(rows := self._by_cell.get((title, value.casefold()), [])) == 1:
                said = whole_number(self._cell(rows[0], "userid"))
                return [] if said and student.id and said != student.id else rows
        return []

    def _should_be_listed(self, student: Student) -> bool:
        """Whether an earlier gradebook gave them an id that this one would have too."""
        known = {"username": student.login, "orgdefinedid": student.number}
        return any(value and title in self._titled for title, value in known.items())

    def _rows_with(self, value: str) -> Rows:
        """The rows that have this as their Username or OrgDefinedId."""
        found = (self._by_cell.get((t, value.casefold()), []) for t in ("username", "orgdefinedid"))
        return [*{id(row): row for rows in found for row in rows}.values()]

    def _rows_named(self, name: str) -> Rows:
        """Some sites put a student's user name or number beside their name."""
        parts = name.split(" - ")
        found = (row for part in parts for row in self._rows_with(part))
        return self._by_name.get(plain(name)) or ([*found][:1] if parts[1:] else [])

    @cached_property
    def _by_cell(self) -> dict[tuple[str, str], Rows]:
        index = defaultdict(list)
        for row in self.by_id.values():
            for title in ("userid", "username", "orgdefinedid"):
                if cell := _bare(self._cell(row, title)):
                    index[title, cell.casefold()].append(row)
        return index

    @cached_property
    def _by_name(self) -> dict[str, Rows]:
        index = defaultdict(list)
        for row in self.by_id.values():
            first, last = (plain(self._cell(row, title)) for title in ("firstname", "lastname"))
            for name in {first + last, last + first} - {""}:
                index[name].append(row)
        return index

    def _title(self, heading: str) -> str:
        return found[1] if (found := COLUMN.fullmatch(heading)) else ""

    def _titles(self, heading: str) -> set[str]:
        return super()._titles(heading) | {plain(heading.rpartition("<")[0])}

    def _maximum(self, row: list[str], column: int) -> str | None:
        if not (found := COLUMN.fullmatch(self.header[column])):
            raise UsageError(
                f"{self.header[column]!r} in {self.path} is not a Points Grade column. Export the "
                "gradebook with Points grade chosen."
            )
        most = re.match(r"Numeric MaxPoints:(\S+)", found[2] or "", re.I)
        return most[1] if most else found[2]

    def _written(self, filled: Collection[int]) -> str:
        """Only the ids and the filled columns, since Brightspace imports no names or addresses."""
        ids = [i for i, title in enumerate(self._titled) if title in ("orgdefinedid", "username")]
        kept = [*ids, *sorted(filled)]
        rows = ([*(row[i].strip() for i in kept), "#"] for row in self.by_id.values())
        return as_excel_csv([[*(self.header[i] for i in kept), END], *rows])


class Brightspace(Lms):
    title = "Brightspace"
    gradebook = BrightspaceGradebook
    has_ids_in_gradebook = False

    def claims(self, items: Sequence[DownloadItem]) -> list[DownloadItem]:
        uploads = [item for item in items if NAME.fullmatch(item.name)]
        return uploads and [*uploads, *(item for item in items if item.name == "index.html")]

    def attempts(self, items: Sequence[DownloadItem], ids: Collection[str]) -> list[Student]:
        names = {item: name for item in items if (name := NAME.fullmatch(item.name))}
        if len(assignments := {name["assignment"] for name in names.values()}) > 1:
            raise UsageError(
                "the download has Brightspace's folders for several assignments, with the ids "
                f"{some_of(assignments)}. Grade each assignment's download by itself."
            )
        return [_student(item, name) for item, name in names.items()]


def _student(item: DownloadItem, name: re.Match[str]) -> Student:
    time, file = name["time"], name["file"]
    if not (file or item.is_folder):  # an upload's folder that has been zipped
        time, file = time.rpartition(".")[0], item.name
    student = Student(
        key_for(name["name"], name["user"]), name["name"], "brightspace", name["user"]
    )
    student.submitted, student.parts = _time(time) or name["time"], item.named(file)
    return student


def _time(text: str) -> str:
    """Puts the colon back in a time such as "Feb 1, 2027 105 PM". It is empty if unreadable."""
    found = CLOCK.fullmatch(text)
    moment = found and read_time(f"{found[1]} {found[2]}:{found[3]} {found[4] or ''}".strip())
    return str(moment or "")


def _bare(cell: str) -> str:
    """An id without the # that Brightspace puts before it."""
    return whole_number(cell.strip().removeprefix("#"))
