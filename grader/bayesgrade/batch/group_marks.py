"""`group-marks.csv`, where staff mark a shared failure once. We never write over their edits."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bayesgrade.batch.directory import Directory
from bayesgrade.batch.manual import NO, YES, points_in
from bayesgrade.batch.records import read_record, write_record
from bayesgrade.batch.results import RECORDS, ResultsFolder
from bayesgrade.batch.term import Term
from bayesgrade.core.errors import UsageError
from bayesgrade.formats.spreadsheet import as_excel_csv, as_text, read_table, read_text
from bayesgrade.marks.failures import FailureGroup, Signature, TaskFailure, failure_groups
from bayesgrade.marks.scheme import Scheme
from bayesgrade.marks.work import Decision

GROUP_MARKS = "group-marks.csv"
TYPED = ("points", "comment", "leave_out", "later")
COLUMNS = ("group", "exercise", "task", "out_of", "students", *TYPED)

Members = dict[str, str]
"""By each student's lasting key, the basis of their failure."""


@dataclass
class KnownGroup:
    """What the results folder remembers of a group."""

    signature: Signature
    shown: Members = field(default_factory=dict)
    """Those whom the summary now lists."""
    marked: Members = field(default_factory=dict)
    """Those whom it listed when the group's mark was typed."""
    typed: str = ""
    out_of: float = 0


class GroupRow(NamedTuple):
    points: float
    comment: str
    left_out: list[str]
    is_for_later: bool


class GroupMarks:
    def __init__(self, results: ResultsFolder, schemes: Mapping[str, Scheme]) -> None:
        """Ties each mark that is new in the table to the students whom the summary showed."""
        self._results, self._schemes = results, schemes
        self._path = results.root / RECORDS / "failure-groups.json"
        stored = read_record(self._path, list[KnownGroup]) if self._path.exists() else []
        self._known = {group.signature.name: group for group in stored}
        self._rows = dict(self._read(results.root / GROUP_MARKS))
        for name, group in self._known.items():
            if (row := self._rows.get(name)) and group.typed != repr(row[:2]):
                group.marked, group.typed = group.marked | group.shown, repr(row[:2])
                group.out_of = self._worth(group.signature)
        self.groups: list[FailureGroup] = []

    def decisions(
        self, term: Term, failures: Sequence[TaskFailure]
    ) -> dict[tuple[str, str], list[Decision]]:
        """By student and exercise. This also sorts the failures into `groups`."""
        known = sorted(self._known.values(), key=lambda group: not group.typed)
        self.groups = failure_groups(failures, [group.signature for group in known])
        group_of = {id(member): group.name for group in self.groups for member in group.members}
        found, directory = defaultdict(list), Directory(term)
        for name, row in self._rows.items():
            group, (exercise, task) = self._known[name], self._task_of(name)
            left_out = {_person(directory, student, exercise) for student in row.left_out}
            for failure in (f for f in failures if (f.exercise, f.result.name) == (exercise, task)):
                was_seen = (
                    group.marked.get(term.people[failure.student].ledger_key) == failure.basis
                )
                is_later = row.is_for_later and group_of.get(id(failure)) == name
                if failure.student not in left_out and (
                    was_seen or (is_later and row.points >= self._earned(failure))
                ):
                    decision = failure.marked(row.points, group.out_of, row.comment)
                    found[failure.student, exercise].append(decision)
        return found

    def show(self, term: Term) -> None:
        """Call this once the summary has been written."""
        for group in self._known.values():
            group.shown = {}
        rows = []
        for each in self.groups:
            group = self._known.setdefault(each.name, KnownGroup(each.signature))
            group.shown = {term.people[m.student].ledger_key: m.basis for m in each.members}
            students = "; ".join(member.student for member in each.members)
            about = each.name, each.exercise, each.task, self._worth(each.signature), students
            rows += [[*map(as_text, map(str, about)), *[""] * len(TYPED)]] * bool(each.members[1:])
        write_record(self._path, [*self._known.values()])
        files = self._results.files
        if files.is_intact(GROUP_MARKS) or not (files.root / GROUP_MARKS).exists():
            files.write(GROUP_MARKS, as_excel_csv([COLUMNS, *rows]))

    def _read(self, path: Path) -> Iterator[tuple[str, GroupRow]]:
        if not (path.exists() and re.search(r"\w", read_text(path))):
            return
        table = read_table(path, lambda row, _: {"group", "points"} <= {*map(str.lower, row)})
        if not table:
            raise UsageError(f"{path} has lost its header: {','.join(COLUMNS)}.")
        names: set[str] = set()
        for place, row in table.rows.items():
            cells = {n.lower(): cell.strip() for n, cell in zip(table.header, row, strict=False)}
            try:
                if any(row[len(table.header) :]):
                    raise ValueError("it has more values than the header. Quote any with a comma")
                if any(cells.get(column) for column in TYPED):
                    if (name := cells.get("group", "")) in names:
                        raise ValueError(f"{name} has an earlier row too")
                    names.add(name)
                    yield name, self._row(name, cells)
            except ValueError as problem:
                raise UsageError(f"{path}, row {place}: {problem}.") from None

    def _row(self, name: str, cells: Mapping[str, str]) -> GroupRow:
        if name not in self._known:
            raise ValueError(f"the summary has no group called {name[:60]!r}")
        if (later := cells.get("later", "").lower()) not in ("", *YES, *NO):
            raise ValueError(f"later is {later[:30]!r}, and must be yes or empty")
        group, typed = self._known[name], cells.get("points", "")
        points = points_in("points", typed, max(self._worth(group.signature), group.out_of))
        left_out = [*filter(None, map(str.strip, re.split(r"[;,]", cells.get("leave_out", ""))))]
        return GroupRow(points, cells.get("comment", ""), left_out, later in YES)

    def _task_of(self, name: str) -> tuple[str, str]:
        return self._known[name].signature.exercise, self._known[name].signature.task

    def _worth(self, signature: Signature) -> float:
        scheme = self._schemes.get(signature.exercise)
        return scheme.tasks.get(signature.task, 0) if scheme else 0

    def _earned(self, failure: TaskFailure) -> float:
        """A group's mark must not lower that of work which nobody has looked at."""
        scheme, scores = self._schemes.get(failure.exercise), failure.upload.scores
        return scheme.earned(scores).get(failure.result.name, 0) if scheme and scores else 0


def _person(directory: Directory, name: str, exercise: str) -> str:
    if not (person := directory.called(name, exercise, GROUP_MARKS)):
        raise UsageError(f"{GROUP_MARKS} leaves out {name[:60]!r}, who has no work on {exercise}.")
    return person.student.key
