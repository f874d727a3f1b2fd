"""The results folder: each student's reports, and the seeds that they were graded with."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from bayesgrade.classroom.owned import OwnedFiles, write_whole
from bayesgrade.course import Course
from bayesgrade.engine.settings import new_seed
from bayesgrade.errors import UsageError
from bayesgrade.feedback import html, text
from bayesgrade.marks.tables import BY_TASK, GRADES
from bayesgrade.report import UNKNOWN_EXERCISE, Report, read_report
from bayesgrade.similarity.showing import SIMILAR

SUMMARY = "summary.html"
WRITTEN = "written.html"
CHANGES = "changes.csv"
GRADEBOOK = "gradebook-filled.csv"
UPLOAD = "feedback.zip"
SEEDS = "seeds.json"
DECISIONS = "decisions.json"
SIMILAR_PAGE = "similar.html"
CLASS_FILES = (
    GRADES, BY_TASK, SUMMARY, WRITTEN, SIMILAR, SIMILAR_PAGE, CHANGES, GRADEBOOK, UPLOAD, SEEDS,
    DECISIONS,
)  # fmt: skip

LOCK = ".lock"
DONE = ".graded"
"""Written last in a student's folder: its stamp, and the exercises that it covers."""
FORMATS = (".json", ".txt", ".html")


@dataclass(frozen=True)
class Stamp:
    """Digests of what a student's reports were made from."""

    work: str
    settings: str
    tasks: str
    checks: str
    """With all the software that is installed."""


class Results:
    def __init__(self, course: Course, root: Path, students: Iterable[str]) -> None:
        """Refuses a folder in which the results for these students would replace other files."""
        self.course, self.root, self.files = course, root, OwnedFiles(root)
        # A folder from 0.1.0 has no manifest, and a copy of any folder may lack it.
        if not self.files.has_manifest() and (found := dict(self._reports())):
            reports = (name for path in found for name in _files(path.parent.name, [path.stem]))
            for name in [*CLASS_FILES, *reports]:
                self.files.adopt(name, is_intact=name.endswith(".json"))
        self.files.require_free(CLASS_FILES)
        held = {Path(name).stem for name in self.files.names() if name.endswith(".json")}
        held -= {UNKNOWN_EXERCISE, Path(SEEDS).stem, Path(DECISIONS).stem}
        if held and held.isdisjoint(course.exercises):
            raise UsageError(
                f"{root} holds results for {', '.join(sorted(held))}, which this course lacks. "
                "Give its --course, or else another --out."
            )
        names = [*course.exercises, UNKNOWN_EXERCISE]
        self.files.require_free(name for student in students for name in _files(student, names))

    def seeds(self, digests: Iterable[str], given: int | None) -> dict[str, int]:
        """By the digest of each student's work, the seed to grade it with.

        Work keeps its seed. All that is new in one run shares a new one, so that the right answers
        are worked out once, and no feedback that has gone out says anything of them.
        """
        stored = self._stored_seeds()
        fixed = stored[0] if given is None else given
        seeds = dict.fromkeys(digests, new_seed() if fixed is None else fixed)
        kept = seeds | stored[1] if fixed is None else {}
        if (fixed, kept) != stored or not (self.root / SEEDS).exists():
            self.files.write(SEEDS, json.dumps({"fixed": fixed, "by_work": kept}))
        return seeds | kept

    def load(self, student: str) -> tuple[Stamp, list[Report]] | None:
        """A student's stored reports, if they are all there."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            done = json.loads((self.root / student / DONE).read_bytes())
            paths = [self.root / name for name in _files(student, done["exercises"])]
            if all(map(Path.exists, paths)):
                return Stamp(**done["stamp"]), [_read(p) for p in paths if p.suffix == ".json"]
        return None

    def store(self, student: str, stamp: Stamp, reports: list[Report]) -> None:
        folder = self.root / student
        folder.mkdir(exist_ok=True)
        (folder / DONE).unlink(missing_ok=True)
        for report in reports:
            self.present(student, report)
        # Reports on earlier work must not pass for reports on this.
        names = [report.exercise for report in reports]
        others = {f"{student}/{path.name}" for path in folder.iterdir()} - {*_files(student, names)}
        for name in filter(self.files.is_ours, others):
            self.files.set_aside(name)
        if all(report.status != "grader_error" for report in reports):
            done = {"stamp": asdict(stamp), "exercises": names}
            write_whole(folder / DONE, json.dumps(done).encode())

    def present(self, student: str, report: Report) -> None:
        """Write a report in each format, unless it is there."""
        (self.root / student).mkdir(exist_ok=True)
        data, plain, page = _files(student, [report.exercise])
        contents = {data: report.to_json(), plain: text.render(report)}
        if (self.root / page).exists() and all(
            (path := self.root / name).exists() and path.read_bytes() == content.encode()
            for name, content in contents.items()
        ):
            return
        # The page is slow to draw, so it is written first, and the others vouch for it.
        for name, content in {page: html.render(report), **contents}.items():
            self.files.write(name, content)

    def _stored_seeds(self) -> tuple[int | None, dict[str, int]]:
        """The one seed for all work, if there is one, and otherwise each work's own."""
        path = self.root / SEEDS
        if not path.exists():
            return next((report.seed for _, report in self._reports()), None), {}
        try:
            fields = json.loads(path.read_bytes())
            return fields["fixed"], fields["by_work"]
        except (ValueError, KeyError, TypeError):
            raise UsageError(f"{path} is damaged. Restore it, or choose another --out.") from None

    def _reports(self) -> Iterator[tuple[Path, Report]]:
        for path in sorted(self.root.glob("*/*.json")):
            with suppress(OSError, ValueError):
                if (report := _read(path)).fingerprint and report.exercise == path.stem:
                    yield path, report


def _files(student: str, exercises: Iterable[str]) -> list[str]:
    return [f"{student}/{name}{suffix}" for name in exercises for suffix in FORMATS]


def _read(path: Path) -> Report:
    return read_report(path.read_bytes())
