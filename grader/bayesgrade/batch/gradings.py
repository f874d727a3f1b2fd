"""The archive of every grading of each student's files. It is separate from the pages."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator

from bayesgrade.batch.records import read_record, write_record
from bayesgrade.batch.results import RECORDS
from bayesgrade.core.errors import UsageError
from bayesgrade.core.findings import Finding
from bayesgrade.core.report import Report, with_flags
from bayesgrade.course.course import digest_of
from bayesgrade.formats.cells import decoded
from bayesgrade.submission.folder import Folder
from bayesgrade.submission.kinds import is_automatic


@dataclass(frozen=True)
class Grading:
    """The reports on one student's files, with digests of what they were made from."""

    reports: list[Annotated[Report, BeforeValidator(with_flags)]]
    work: str
    """A digest of all the files."""
    tasks: str = ""
    checks: str = ""
    """A digest of the checks and of all the software that is installed."""
    own_work: str = ""
    """A digest of the files without checkpoints and the like. Older gradings have none."""
    parts: dict[str, str] = field(default_factory=dict)
    """For each exercise, a digest of the files and answers that affect it."""
    code: dict[str, str] = field(default_factory=dict)
    """For each exercise, the code itself, to compare with classmates' work in later runs."""
    times: dict[str, str] = field(default_factory=dict)
    """For each exercise, when `nbgrader collect` says that it was handed in."""
    findings: dict[str, list[Finding]] = field(default_factory=dict)
    """For each exercise, what the search for faulty lines found. Much of it is for staff only."""
    name: str = ""
    """Its path in the archive."""

    def report(self, exercise: str) -> Report:
        return next(report for report in self.reports if report.exercise == exercise)

    def is_of(self, files: "Files") -> bool:
        """Whether these are the files that were graded, ignoring automatic ones like
        checkpoints."""
        if not self.own_work:
            return self.work in files.earlier_digests(self.reports)
        # Where the work itself is missing or cut off, a checkpoint may be graded in its place.
        may_need_one = all(report.is_blank for report in self.reports) or any(
            not report.was_graded or is_automatic(report.file or "") for report in self.reports
        )
        return self.work == files.work or (self.own_work == files.own_work and not may_need_one)


class Archive:
    """Stores gradings, and never changes or deletes one. Each counts once a run has shown it."""

    def __init__(self, out: Path) -> None:
        self.root = out / RECORDS / "gradings"
        self._read: dict[str, Grading] = {}

    def add(self, student: str, grading: Grading) -> Grading:
        number = max(self._numbers(student), default=0) + 1
        grading = replace(grading, name=f"{student}/{number}.json")
        write_record(self.root / grading.name, grading)
        self._read[grading.name] = grading
        return grading

    def get(self, name: str) -> Grading:
        if name not in self._read:
            self._read[name] = read_record(self.root / name, Grading)
        return self._read[name]

    def of(self, student: str) -> Iterator[Grading]:
        """A student's gradings, latest first. A damaged one is skipped, so its work is regraded."""
        for number in sorted(self._numbers(student), reverse=True):
            with suppress(UsageError):
                yield self.get(f"{student}/{number}.json")

    def _numbers(self, student: str) -> list[int]:
        names = (path.stem for path in (self.root / student).glob("*.json"))
        return [int(name) for name in names if name.isdecimal()]


class Files:
    """One student's files, with the digests that identify them in later runs."""

    def __init__(self, folder: Folder) -> None:
        self.folder, self.digest = folder, folder.digest()
        self.work = digest_of([self.digest])

    @cached_property
    def own_work(self) -> str:
        return digest_of([self.folder.without_automatic_files().digest()])

    def part_for(self, report: Report, reports: list[Report]) -> str:
        """A digest of the files that affect one of the `reports`, and not other exercises'
        files."""
        own = self.folder.without_automatic_files()
        if report.file in self.folder.code:
            # A flag may be about another file, such as a rival to the one that was graded.
            flagged = [name for name in own.files() if any(name in f for f in report.review)]
            names = {*flagged}.union(*map(self._used_by, [report.file, *report.other_files]))
        else:
            names = own.files().keys() - {other.file for other in reports if other is not report}
        files = self.folder.files()
        contents = [part for name in sorted(names) for part in (ascii(name), files[name])]
        return digest_of([*contents, *(answer.digest for answer in report.answers)])

    def time_of(self, report: Report) -> str:
        """From the `timestamp.txt` beside the work. As in nbgrader, no zone means UTC."""
        stamp = self.folder.data.get(str(PurePosixPath(report.file or "").parent / "timestamp.txt"))
        text = decoded(stamp[:200]).strip() if stamp else ""
        if found := re.fullmatch(r"([\d-]+[ T][\d:.]+) *([A-Za-z][\w/+-]*)?", text):
            with suppress(KeyError, ValueError):
                zone = ZoneInfo(found[2] or "UTC")
                return str(datetime.fromisoformat(found[1]).replace(tzinfo=zone))
        return text

    def earlier_digests(self, reports: list[Report]) -> set[str]:
        """The digests that an earlier version may have recorded for these files.

        That version counted system files too. Its reports name those that were there at the time.
        """
        listed = (n for r in reports for n in r.notes if n.startswith("Not graded: "))
        names = {name for n in listed for name in n.partition(": ")[2][:-1].split(", ")}
        now = self.folder.ignored
        others = [name for name in now if not is_automatic(name)]
        noted = {name for name in names - self.folder.files().keys() if is_automatic(name)}
        then = sorted({*others, *noted}, key=lambda name: name.split("/"))
        folders = self.folder, self.folder.without_automatic_files()
        return {digest_of([f.digest(ignored)]) for f in folders for ignored in (now, others, then)}

    def _used_by(self, main: str) -> set[str]:
        """A file of code, with the modules that it may import and the files that it may open."""
        used, pending = {main}, [main]
        while pending:
            text = decoded(self.folder.code[pending.pop()])
            lines = re.findall(r"(?:\bimport|\bfrom|%run) (?:\([^)]{0,999}|[\w ,./-]{1,200})", text)
            modules = set(re.findall(r"\w+", " ".join(lines)))
            for name in self.folder.files().keys() - used:
                path = PurePosixPath(name)
                module = path.parent.name if path.stem == "__init__" else path.stem
                is_code = name in self.folder.code
                if (is_code and module in modules) or path.name in text:
                    used.add(name)
                    pending += [name] if is_code else []
        return used
