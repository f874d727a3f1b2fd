"""The results folder: the names of its files, its lock, and the students' own folders."""

import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from tqdm import tqdm

from bayesgrade.batch.owned import OwnedFiles
from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import UNKNOWN_EXERCISE, Report, printable, read_report
from bayesgrade.course import Course
from bayesgrade.feedback import html, text
from bayesgrade.marks.similarity.showing import SIMILAR
from bayesgrade.marks.tables import BY_TASK, GRADES

SUMMARY = "summary.html"
WRITTEN = "written.html"
CHANGES = "changes.csv"
GRADEBOOK = "gradebook-filled.csv"
UPLOAD = "feedback.zip"
SEEDS = "seeds.json"
DECISIONS = "decisions.json"
SIMILAR_PAGE = "similar.html"
REPAIRS, REPAIRS_PAGE = "repairs.json", "repairs.html"
CLASS_FILES = (
    GRADES, BY_TASK, SUMMARY, WRITTEN, SIMILAR, SIMILAR_PAGE, CHANGES, GRADEBOOK, UPLOAD, SEEDS,
    DECISIONS, REPAIRS, REPAIRS_PAGE,
)  # fmt: skip

LAST_RUN = "last-run.json"
OPTIONS = "last-options.json"
RECORDS = "staff-records"
"""The folder for whatever is kept for later runs, and must not reach a student."""
LOCK = ".lock"
FORMATS = (".html", ".txt", ".json")

T = TypeVar("T")


class ResultsFolder:
    def __init__(self, course: Course, root: Path, students: Iterable[str]) -> None:
        """Refuses a folder in which the results for these students would replace other files."""
        self.course, self.root, self.files = course, root, OwnedFiles(root)
        # A folder from 0.1.0 has no manifest, and a copy of any folder may lack it.
        if not self.files.has_manifest() and (found := dict(self.students_reports())):
            reports = (name for path in found for name in files_of(path.parent.name, [path.stem]))
            for name in [*CLASS_FILES, *reports]:
                self.files.adopt(name, is_intact=name.endswith(".json"))
        self.files.require_free(CLASS_FILES)
        held = {Path(name).stem for name in self.files.names() if name.endswith(".json")}
        held -= {UNKNOWN_EXERCISE, *(Path(name).stem for name in (SEEDS, DECISIONS, REPAIRS))}
        if held and held.isdisjoint(course.exercises):
            raise UsageError(
                f"{root} holds results for {', '.join(sorted(held))}, which this course lacks. "
                "Give its --course, or else another --out."
            )
        names = [*course.exercises, UNKNOWN_EXERCISE]
        self.files.require_free(name for student in students for name in files_of(student, names))

    def feedback(self, student: str, report: Report, *, redraw: bool) -> dict[str, bytes]:
        """The feedback files for a student's folder, by name, or none if they are up to date.

        Every report reaches a student's folder through this, which takes out the secret seed.
        """
        report = replace(report, seed=None)
        page, plain, data = files_of(student, [report.exercise])
        contents = {plain: text.render(report).encode(), data: report.to_json().encode()}
        # The page is slow to draw. It is taken to be up to date if the other two files are.
        is_there = (self.root / page).exists() and all(
            (path := self.root / name).exists() and path.read_bytes() == content
            for name, content in contents.items()
        )
        return {} if is_there and not redraw else {page: html.render(report).encode(), **contents}

    def has_feedback(self, student: str, exercise: str) -> bool:
        return any((self.root / name).exists() for name in files_of(student, [exercise]))

    def set_aside_all_but(self, current: Collection[str]) -> None:
        """Moves away feedback whose mark has gone, so that nobody takes it to be current."""
        for name in self.files.names():
            if "/" in name and name not in current and self.files.is_ours(name):
                self.files.set_aside(name)

    def students_reports(self) -> Iterator[tuple[Path, Report]]:
        for path in sorted(self.root.glob("*/*.json")):
            with suppress(OSError, ValueError):
                report = read_report(path.read_bytes())
                if (report.fingerprint or report.mark) and report.exercise == path.stem:
                    yield path, report


def files_of(student: str, exercises: Iterable[str]) -> list[str]:
    return [f"{student}/{name}{suffix}" for name in exercises for suffix in FORMATS]


@contextmanager
def locked(course: Course, out: Path, students: Collection[str]) -> Iterator[None]:
    if not (out / LOCK).exists():
        ResultsFolder(
            course, out, students
        )  # so that a folder which is refused is left just as it was
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say_now(f"Waiting for another run to finish with {out}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def say_now(message: str) -> None:
    """Prints a message at once, while the run is still going."""
    print(printable(message), file=sys.stderr)


def with_a_bar(results: Iterable[T], count: int, what: str = "") -> Iterable[T]:
    """Shows the progress. In a log file, a line now and then is enough."""
    interval = 0.1 if sys.stderr.isatty() else 10
    return tqdm(results, what, count, unit="student", mininterval=interval)
