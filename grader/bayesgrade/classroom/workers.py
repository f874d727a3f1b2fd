"""Grading students side by side, each worker with a sandbox of its own."""

import atexit
import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from functools import cache
from pathlib import Path

from bayesgrade.grading import grade_submission, grader_error
from bayesgrade.report import Report
from bayesgrade.sandbox.launcher import Launcher, Sandbox, Unconfined
from bayesgrade.settings import Settings
from bayesgrade.submission.files import Part, read_submission

Graded = tuple[str, list[Report]]
"""The fingerprint of what was graded, and the reports."""


def grade_all(
    students: Mapping[str, Sequence[Part]], settings: Settings, private: tuple[Path, ...], jobs: int
) -> Generator[tuple[str, Graded]]:
    """Each student's reports, as they are finished."""
    pending, deaths = dict(students), 0
    while pending:
        context = multiprocessing.get_context("spawn")
        before = set(multiprocessing.active_children())
        pool = ProcessPoolExecutor(min(jobs, len(pending)), context, _start_worker)
        try:
            futures = {
                pool.submit(_grade_student, parts, settings, private): student
                for student, parts in pending.items()
            }
            for future in as_completed(futures):
                yield futures[future], future.result()
                del pending[futures[future]]
                deaths = min(deaths, 1)
        except BrokenProcessPool:
            # One dead worker fails every job. Alone, a student gets two tries.
            deaths += 1
            if deaths > 2:
                student = next(iter(pending))
                del pending[student]
                yield (
                    student,
                    ("", [grader_error(settings, "the process that was grading it died")]),
                )
                deaths = 1
            jobs = 1
        except BaseException:
            for worker in set(multiprocessing.active_children()) - before:
                worker.kill()
            raise
        finally:
            pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()


@cache
def _launcher(confined: bool, private: tuple[Path, ...]) -> Launcher:
    launcher = Sandbox(private) if confined else Unconfined()
    atexit.register(launcher.close)
    return launcher


def _grade_student(parts: Sequence[Part], settings: Settings, private: tuple[Path, ...]) -> Graded:
    launcher = _launcher(settings.confined, private)
    try:
        folder = read_submission(parts)
        fingerprint = settings.fingerprint(folder.digest())
        reports = grade_submission(folder, launcher, settings)
    except Exception as error:
        launcher.close()
        _launcher.cache_clear()
        return "", [grader_error(settings, f"{type(error).__name__}: {error}")]
    return fingerprint, [replace(report, fingerprint=fingerprint) for report in reports]
