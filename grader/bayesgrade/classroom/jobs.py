"""The work that is sent to a worker: a submission's bytes in, and its reports out.

A worker needs no shared disk and no database, and keeps nothing that a result depends on.
"""

import atexit
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bayesgrade.checks import exercises
from bayesgrade.failure import MachineFault, Refusal
from bayesgrade.grading import grade_submission, grader_error
from bayesgrade.report import Report
from bayesgrade.sandbox.launcher import Launcher, Sandbox, Unconfined
from bayesgrade.settings import Settings
from bayesgrade.submission.files import Folder, read_upload
from bayesgrade.versions import versions


@dataclass(frozen=True)
class Setup:
    """What a worker must have and do, for its marks to count."""

    confined: bool
    private: tuple[Path, ...]
    """Folders that student code must not read, on any machine that has them."""
    versions: dict[str, str] = field(default_factory=versions)


@dataclass(frozen=True)
class Job:
    work: Folder | tuple[str, bytes]
    """The files, or the name and content of an upload that has not been opened."""
    settings: Settings
    exercise: str | None = None


# A launcher serves one job at a time, and a Dask worker may run several in threads.
_idle: deque[tuple[Setup, Launcher]] = deque()


def get_ready(setup: Setup) -> None:
    """Raises a Refusal if this worker cannot do as the setup says."""
    with suppress(MachineFault, OSError):  # if it lasts, each job will report it
        _idle.append((setup, _launcher(setup)))


def run(setup: Setup, job: Job) -> list[Report]:
    folder = job.work if isinstance(job.work, Folder) else read_upload(*job.work)
    launcher = _launcher(setup)
    try:
        exercise = exercises()[job.exercise] if job.exercise else None
        reports = grade_submission(folder, launcher, job.settings, exercise=exercise)
    except BaseException:
        launcher.close()
        raise
    _idle.append((setup, launcher))
    return reports


def reports_of(future: Future[list[Report]], settings: Settings) -> list[Report]:
    """Whatever became of a job is a report. Only a worker's refusal is raised."""
    error = None if future.cancelled() else future.exception()
    if isinstance(error, Refusal):
        raise error
    if error or future.cancelled():
        return [grader_error(settings, error or "its worker was lost")]
    return future.result()


@atexit.register
def close_launchers() -> None:
    with suppress(IndexError):
        while True:
            _idle.pop()[1].close()


def _launcher(setup: Setup) -> Launcher:
    for name, wanted in setup.versions.items():
        if name != "python" and (own := versions().get(name)) != wanted:
            raise Refusal(f"it has {name} {own}, and this machine has {wanted}")
    with suppress(IndexError):
        while (idle := _idle.pop())[0] != setup:
            idle[1].close()
        return idle[1]
    return Sandbox(setup.private) if setup.confined else Unconfined()
