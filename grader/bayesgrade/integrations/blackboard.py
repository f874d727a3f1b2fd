"""Blackboard: the names of the files in its downloads, its receipts, and its gradebook."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from bayesgrade.core.errors import UsageError
from bayesgrade.formats.cells import decoded
from bayesgrade.formats.spreadsheet import Rows, as_excel_csv, as_text, plain
from bayesgrade.integrations.download import DownloadItem, key_for, some_of
from bayesgrade.integrations.gradebook import Gradebook
from bayesgrade.integrations.lms import Lms
from bayesgrade.marks.student import Student
from bayesgrade.submission.reading import read_submission

NAME = re.compile(
    r"(?P<stem>.{1,300}?)_(?P<word>[^\W\d_]{1,20})_(?P<day>\d{4}-\d\d-\d\d)-(?P<time>\d\d-\d\d-\d\d)"
    r"(?:(?P<receipt>\.txt)|_(?P<file>.+))",
    re.S,
)
"""The stem is the assignment and the user name. The word is "attempt", in some language."""
RECEIPT = re.compile(r"[^:\n]{1,30}:(?P<name>.{0,200})\((?P<user>[^()\n]+)\)[ \t]*$", re.M)
COLUMN = re.compile(r"(?P<title>.*?)(?:\[Total Pts: (?P<most>[^\]]*)\])?\s*(?:\|\d+)?", re.S | re.I)
IDENTITY = "lastname firstname username studentid lastaccess availability childcourseid"


class BlackboardGradebook(Gradebook):
    lms = "blackboard"
    description = "a Blackboard gradebook, with Username and columns such as “HW 1 |123”"
    advice = "Blackboard takes no feedback in bulk. Each student's is in their folder of results."
    no_mark = re.compile(r"(Needs Grading|Needs Marking|In Progress)?", re.I)

    @staticmethod
    def is_header(row: list[str], below: Rows) -> bool:
        titles = {*map(plain, row)}
        return "username" in titles and ("lastaccess" in titles or any(map(_has_id, row)))

    def id_in(self, name: str) -> str:
        return name.casefold()

    def _id(self, row: list[str]) -> str:
        return self._cell(row, "username").casefold()

    def _name(self, row: list[str]) -> str:
        return self._full_name(row) or self._id(row)

    def _details(self, row: list[str]) -> dict[str, str]:
        return {
            "number": self._cell(row, "studentid"),
            "section": self._cell(row, "section", "childcourseid"),
        }

    def _logins(self, row: list[str]) -> Iterable[str]:
        return self._cell(row, "studentid"), self._name(row)

    def _student_in(self, person: str, row: list[str]) -> Student:
        return Student(key_for(person.replace("/", "_")), self._name(row), self.lms, person)

    def _title(self, heading: str) -> str:
        # A total that Blackboard calculates has "up to" before its points.
        is_for_marks = _has_id(heading) and not _part(heading, "most").lower().startswith("up to")
        return _part(heading, "title") if is_for_marks else ""

    def _maximum(self, row: list[str], column: int) -> str | None:
        if not _has_id(heading := self.header[column]):
            raise UsageError(
                f"the column {heading!r} in {self.path} has no id, such as |123, so Blackboard "
                "would import it as a new one. Download the gradebook again."
            )
        most = _part(heading, "most").lower().removesuffix(" score")
        return re.sub(r",(?=\d{3}\b)", "", most) or None

    def _written(self, filled: Collection[int]) -> str:
        """Only who is who and the filled columns, so that an upload undoes no later edit."""
        about = [i for i, title in enumerate(self._titled) if title in IDENTITY.split()]
        texts = [i for i in about if self._titled[i] != "username"]
        kept = sorted({*about, *filled})
        rows = (self.header, *self.by_id.values())
        cells = ([as_text(row[i]) if i in texts else row[i] for i in kept] for row in rows)
        return as_excel_csv(cells, quote_all=True)


class Blackboard(Lms):
    title = "Blackboard"
    gradebook = BlackboardGradebook

    def claims(self, items: Sequence[DownloadItem]) -> list[DownloadItem]:
        names = _names(items)
        words = {"attempt", *(name["word"] for name in names.values() if name["receipt"])}
        return [item for item, name in names.items() if name["word"] in words]

    def attempts(self, items: Sequence[DownloadItem], ids: Collection[str]) -> list[Student]:
        names = _names(items)
        receipts = {
            name["stem"]: found
            for item, name in sorted(names.items(), key=lambda pair: pair[0].name)
            if name["receipt"] and (found := _read_receipt(item, name["stem"]))
        }
        stems = {name["stem"] for name in names.values()}
        assignment = _assignment(stems, {s: r["user"] for s, r in receipts.items()}, ids)
        students = []
        for item, name in names.items():
            user, receipt = name["stem"][len(assignment) + 1 :], receipts.get(name["stem"])
            full_name = receipt["name"].strip() if receipt else ""
            student = Student(key_for(user), full_name or user, "blackboard", user.casefold())
            student.submitted = f"{name['day']} {name['time'].replace('-', ':')}"
            student.parts = [] if name["receipt"] else item.named(name["file"])
            students.append(student)
        return students


def _names(items: Sequence[DownloadItem]) -> dict[DownloadItem, re.Match[str]]:
    return {i: name for i in items if (name := NAME.fullmatch(i.name)) and "_" in name["stem"]}


def _read_receipt(item: DownloadItem, stem: str) -> re.Match[str] | None:
    """Only the first line is read, because the student writes some of the others."""
    content = read_submission(item.named("receipt.txt")).data.get("receipt.txt", b"")
    found = RECEIPT.match(decoded(content).lstrip("\ufeff").replace("\r", "\n"))
    return found if found and stem.lower().endswith(f"_{found['user'].lower()}") else None


def _assignment(stems: Collection[str], users: Mapping[str, str], ids: Collection[str]) -> str:
    """The assignment's part of every stem. Both it and the user name may hold underscores.

    The `users` in the receipts settle where it ends. Next come the gradebook's `ids`, and then
    the longest start that all the stems share.
    """
    first = min(stems)
    starts = (first[: i + 1] for i, letter in enumerate(first[:-1]) if letter == "_")
    possible = [start[:-1] for start in starts if all(stem.startswith(start) for stem in stems)]
    certain = {stem[: -len(user) - 1] for stem, user in users.items()}
    if len(certain) > 1 or not possible or not certain <= {*possible}:
        found = certain if len(certain) > 1 else {stem.rpartition("_")[0] for stem in stems}
        raise UsageError(
            f"the download has Blackboard's files for several assignments: {some_of(found)}. "
            "Grade each assignment's download by itself."
        )
    if certain:
        return certain.pop()
    listed = {a: sum(s[len(a) + 1 :].casefold() in ids for s in stems) for a in possible}
    best = [name for name in possible if listed[name] == max(listed.values())]
    if len(stems) == 1 and best[1:]:
        raise UsageError(
            f"the user name in {first} could be {some_of(first[len(a) + 1 :] for a in best)}. "
            "Put Blackboard's .txt receipts back in the download, or give --gradebook."
        )
    return best[-1]


def _part(heading: str, part: str) -> str:
    found = COLUMN.fullmatch(heading[-1000:])
    return (found[part] or "").strip() if found else ""


def _has_id(heading: str) -> bool:
    return bool(re.search(r"\|\d+$", heading))
