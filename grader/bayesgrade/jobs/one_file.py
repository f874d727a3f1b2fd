"""Checking one file or folder, in the safest way that this system offers."""

import sys
import warnings
from contextlib import closing, redirect_stdout
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from bayesgrade.core.errors import NoSandbox
from bayesgrade.core.report import Report
from bayesgrade.core.settings import Settings, derived
from bayesgrade.course import Course
from bayesgrade.course.exercise import Exercise
from bayesgrade.jobs.lines import with_its_lines
from bayesgrade.jobs.retries import with_retries
from bayesgrade.jobs.submission import grade_submission
from bayesgrade.loader.printed import Printed
from bayesgrade.sandbox.allowance import Allowance
from bayesgrade.sandbox.launcher import USUAL, Launcher, Sandbox, Unconfined
from bayesgrade.sandbox.starting import CONFINE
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
    unconfined: bool = False,
    secret: bytes | None = None,
    allowance: Allowance = USUAL,
    with_lines: bool = False,
) -> Report:
    """With a `secret`, the seed is made from that and the work."""
    path.stat()
    if not self_check:
        course.require_packages()
    folder, own = read_with_neighbours(path)
    seed = seed if secret is None else derived(seed, secret, folder.digest())
    settings = Settings(seed, time_factor, False, self_check)

    def grade() -> list[Report]:
        with closing(launcher_for(course, path, run_as, unconfined, allowance)) as launcher:
            chosen = replace(settings, confined=launcher.confined)
            *rest, last = grade_submission(
                course, folder, launcher, chosen, exercise=exercise, among=own
            )
            return [*rest, with_its_lines(course, folder, last, launcher) if with_lines else last]

    # A model answer may print or warn, and the caller's own output is the report.
    with redirect_stdout(Printed()), warnings.catch_warnings(action="ignore"):
        *earlier, report = with_retries(grade, settings)
    report.notes.extend(
        f"It also holds {other.exercise}. To see that, add --exercise {other.exercise}."
        for other in earlier
        if other.tasks
    )
    return report


def launcher_for(
    course: Course, path: Path, run_as: str | None, unconfined: bool, allowance: Allowance
) -> Launcher:
    """Staff run other people's code beside the solutions, so they must ask to go without a sandbox.

    A handout has no secrets and runs its owner's code. Its copy of this package has no sandbox.
    """
    is_handout = course.config.is_handout
    if not (unconfined or (is_handout and not find_spec(CONFINE))):
        try:
            return Sandbox([path, *course.private()], allowance)
        except NoSandbox as reason:
            if not (run_as or is_handout):
                raise
            how = f"as {run_as}" if run_as else "unconfined"
            print(f"Running this file {how}: {reason}.", file=sys.stderr)
    return Unconfined(run_as, course.secrets(), allowance)
