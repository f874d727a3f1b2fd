"""The work that is sent to a worker: a submission's bytes in, and its reports out.

A worker needs no shared disk and no database, and keeps nothing that a result depends on.
"""

import atexit
import gc
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from bayesgrade.core.errors import MachineFault, UsageError
from bayesgrade.core.findings import Finding
from bayesgrade.core.report import Report
from bayesgrade.core.settings import Settings
from bayesgrade.course import Course
from bayesgrade.course.starter import Starter
from bayesgrade.jobs.retries import reports_from
from bayesgrade.jobs.versions import software
from bayesgrade.sandbox.launcher import USUAL, Launcher, Sandbox, Unconfined
from bayesgrade.sandbox.process import Child
from bayesgrade.sandbox.starting import started_early
from bayesgrade.submission.folder import Folder
from bayesgrade.submission.reading import read_upload

FOR_TESTS = " tests"
MOST_IDLE = 3
"""A worker keeps launchers for this many courses, since each takes a second to start."""


@dataclass(frozen=True)
class WorkerSetup:
    """The course that a worker must have, and how it must run students' code."""

    course: Course
    confined: bool
    private: tuple[Path, ...]
    """Folders that student code must not read on any machine, besides the course's."""
    is_eager: bool = False
    """Whether to import at once all that any job may need, so that no student waits for that."""
    software: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.course.require_packages()
        self.software.update(software(self.course))


@dataclass(frozen=True)
class Job:
    work: Folder | tuple[str, bytes]
    """The files, or the name and content of an upload that has not been opened."""
    settings: Settings
    exercise: str | None = None
    """The exercise that the work was handed in for, if that is known."""
    starter: Starter | None = None
    """The starter that students were given, if the instructor may have edited it."""
    account: str = ""
    """The id that the student's own data are made from, whatever their file says."""
    key: str = ""
    """The key to pass to `stop`."""
    setup: WorkerSetup | None = None
    """For work on another course than the one that the workers were started with."""


@dataclass(frozen=True)
class SearchJob:
    """To find the faulty lines in work that has been graded."""

    work: Folder | tuple[str, bytes]
    reports: Sequence[Report]
    classmates: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    """By exercise and task, the source of functions that are right."""
    account: str = ""
    key: str = ""
    setup: WorkerSetup | None = None


class _Stoppable:
    """A launcher for one job, whose children `stop` can interrupt."""

    def __init__(self, launcher: Launcher, key: str) -> None:
        self._launcher, self._key, self.confined = launcher, key, launcher.confined

    def start(self, preload: Sequence[str] = ()) -> Child:
        child = _children[self._key] = self._launcher.start(preload)
        if self._key in _stopped:
            child.close()
            raise MachineFault("it was stopped")
        return child

    def for_tests(self) -> Launcher:
        return _Stoppable(self._launcher.for_tests(), self._key + FOR_TESTS)

    def close(self) -> None:
        for key in (self._key, self._key + FOR_TESTS):
            _children.pop(key, None)


# A launcher serves one job at a time, and a Dask worker may run several in threads.
_idle: deque[tuple[WorkerSetup, Launcher]] = deque()
_children: dict[str, Child] = {}
_stopped: deque[str] = deque(maxlen=1000)


def get_ready(setup: WorkerSetup) -> None:
    """Raises a UsageError if this worker cannot do as the setup says."""
    with suppress(MachineFault, OSError):  # if it lasts, each job will report it
        with started_early(USUAL) if setup.confined else nullcontext():
            setup.course.chosen(None)  # its checks are imported meanwhile
            _idle.append((setup, launcher := _launcher(setup)))
        if setup.is_eager:
            setup.course.verify()
            launcher.start(["scipy", *setup.course.config.preload]).close()
        gc.freeze()  # or each collection would go through all of that again
        gc.set_threshold(20_000)


def run(setup: WorkerSetup, job: Job) -> list[Report]:
    from bayesgrade.jobs.submission import grade_submission  # only workers need the engine

    folder = job.work if isinstance(job.work, Folder) else read_upload(*job.work)
    course, launcher = setup.course, _launcher(setup)
    own = _Stoppable(launcher, job.key)
    try:
        exercise = course.exercises[job.exercise] if job.exercise else None
        # Here the traceback can still show whether the course's own code was at fault.
        grade = partial(grade_submission, course, folder, own, job.settings, exercise=exercise)
        starter = job.starter or (exercise.starter if exercise else None)
        reports = reports_from(partial(grade, starter=starter, account=job.account), job.settings)
    except BaseException:
        launcher.close()
        raise
    finally:
        own.close()
    if reports[0].status == "grader_error" and job.key not in _stopped:
        launcher.close()
    else:
        _idle.append((setup, launcher))
    return reports


def search(setup: WorkerSetup, job: SearchJob) -> dict[str, list[Finding]]:
    """By exercise, the findings on each task that has failed."""
    from bayesgrade.jobs.lines.submission import findings_on

    folder = job.work if isinstance(job.work, Folder) else read_upload(*job.work)
    with closing(_Stoppable(launcher := _launcher(setup), job.key)) as own:
        try:
            return {
                report.exercise: findings_on(
                    setup.course,
                    folder,
                    report,
                    own,
                    job.classmates.get(report.exercise, {}),
                    job.account,
                )
                for report in job.reports
            }
        except Exception:
            if job.key not in _stopped:
                launcher.close()
                launcher = _launcher(setup)
            raise
        finally:
            _idle.append((setup, launcher))


def carry_out(setup: WorkerSetup, job: Job | SearchJob) -> Any:
    setup = job.setup or setup
    return run(setup, job) if isinstance(job, Job) else search(setup, job)


def stop(key: str) -> None:
    """Makes a job end soon in an error, now or whenever it arrives. Any thread may call this."""
    _stopped.append(key)
    for child in filter(None, map(_children.get, (key, key + FOR_TESTS))):
        child.interrupt()


@atexit.register
def close_launchers() -> None:
    with suppress(IndexError):
        while True:
            _idle.pop()[1].close()


def _launcher(setup: WorkerSetup) -> Launcher:
    for name, wanted in setup.software.items():
        if (own := software(setup.course)[name]) != wanted:
            raise UsageError(
                f"a worker has {name} {own}, and this command has {wanted}. Install the same "
                "everywhere. After an upgrade, restart this command."
            )
    for idle in reversed(_idle.copy()):
        with suppress(ValueError):  # another thread has just taken it
            if idle[0] == setup:
                _idle.remove(idle)
                return idle[1]
    with suppress(IndexError):
        while len(_idle) >= MOST_IDLE:
            _idle.popleft()[1].close()
    setup.course.require_packages()
    private = [*setup.private, *setup.course.private()]
    return Sandbox(private) if setup.confined else Unconfined()
