"""nbgrader takes one submission at a time. Meanwhile, workers grade the next ones."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bayesgrade.classroom.nbgrader.submitted import read_work, submitted_folders
from bayesgrade.core.report import Report
from bayesgrade.jobs.forking import cores
from bayesgrade.jobs.runner import Job, SearchJob, WorkerSetup
from bayesgrade.jobs.workers import LocalWorkers
from bayesgrade.submission.folder import Folder

CarryOut = Callable[[Job | SearchJob], Any]
FEWEST = 5
"""For fewer submissions, starting the workers would take longer than they save."""
AHEAD_FOR_EACH_CORE = 8


def coming(converter: Any, assignment: str, current: Path) -> list[Path]:
    """The folders that this run is expected to grade, from the current one on."""
    directory = converter.coursedir
    excluded = directory.student_id_exclude.split(",")

    def is_wanted(student: str, folder: Path) -> bool:
        done = Path(directory.format_path(directory.autograded_directory, student, assignment))
        is_new = student not in excluded and (converter.force or not done.exists())
        return str(folder) in converter.assignments and str(folder) > str(current) and is_new

    folders = submitted_folders(directory, assignment)
    return [current, *(folder for student, folder in folders.items() if is_wanted(student, folder))]


class GradedAhead:
    """It only saves time. Whatever it has no report for is graded when nbgrader asks for it."""

    def __init__(
        self,
        setup: WorkerSetup,
        folders: Iterable[Path],
        grade: Callable[[CarryOut, Folder], Report],
    ) -> None:
        self._waiting, self._grade = deque(folders), grade
        self._begun: dict[Path, Future[tuple[str, Report]]] = {}
        if len(self._waiting) < FEWEST:
            self._waiting.clear()
        else:
            self._threads = ThreadPoolExecutor(cores())
            self._workers = self._threads.submit(LocalWorkers, setup, cores())

    def report_on(self, folder: Path, work: Folder) -> Report | None:
        # nbgrader goes in order, so it has passed over any earlier folder for good.
        self._begun = {f: future for f, future in self._begun.items() if str(f) >= str(folder)}
        while self._waiting and len(self._begun) < AHEAD_FOR_EACH_CORE * cores():
            later = self._waiting.popleft()
            self._begun[later] = self._threads.submit(self._graded, later)
        if not (future := self._begun.pop(folder, None)):
            return None
        digest, report = ("", None) if future.exception() else future.result()
        if not (self._waiting or self._begun):
            self._close()
        return report if digest == work.digest() else None

    def _graded(self, folder: Path) -> tuple[str, Report]:
        work, workers = read_work(folder), self._workers.result()
        return work.digest(), self._grade(lambda job: workers.submit(job).result(), work)

    def _close(self) -> None:
        self._threads.shutdown()
        if not self._workers.exception():
            self._workers.result().close()
