"""Checking one file or folder, in the safest way that this system offers."""

import sys
from contextlib import closing
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from bayesgrade.course import Course
from bayesgrade.course.exercise import Exercise
from bayesgrade.engine.settings import Settings, derived
from bayesgrade.errors import NoSandbox
from bayesgrade.grading.retries import with_retries
from bayesgrade.grading.submission import grade_submission
from bayesgrade.report import Report
from bayesgrade.sandbox.launcher import Launcher, Sandbox, Unconfined
from bayesgrade.submission.reading import read_with_neighbours


def check_path(
    course: Course,
    path: Path,
    exercise: Exercise | None = None,
    *,
    seed: int = Settings.seed,
    time_factor: float = Settings.time_factor,
    self_check: bool = False,
    run_as: str | None = None,
    secret: bytes | None = None,
) -> Report:
    """With a `secret`, the seed is made from that and the work."""
    path.stat()
    if not self_check:
        course.require_packages()
    folder, own = read_with_neighbours(path)
    seed = seed if secret is None else derived(seed, secret, folder.digest())
    settings = Settings(seed, time_factor, False, self_check)

    def grade() -> list[Report]:
        with closing(_launcher(course, path, self_check, run_as)) as launcher:
            chosen = replace(settings, confined=launcher.confined)
            return grade_submission(course, folder, launcher, chosen, exercise=exercise, among=own)

    *earlier, report = with_retries(grade, settings)
    report.notes.extend(
        f"It also holds {other.exercise}. To see that, add --exercise {other.exercise}."
        for other in earlier
        if other.tasks
    )
    return report


def _launcher(course: Course, path: Path, self_check: bool, run_as: str | None) -> Launcher:
    # The handout has no sandbox, and needs none: it has no secrets, and runs its owner's code.
    if self_check and not find_spec("bayesgrade.sandbox.confine"):
        return Unconfined()
    try:
        return Sandbox([path, *course.private()])
    except NoSandbox as reason:
        how = f"as {run_as}" if run_as else "unconfined"
        print(f"Running this file {how}: {reason}.", file=sys.stderr)
        return Unconfined(run_as, course.secrets())
