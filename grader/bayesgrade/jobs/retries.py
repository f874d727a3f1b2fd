"""What happens when a job fails, whichever command or service ran it."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from itertools import count

from bayesgrade.core import limits
from bayesgrade.core.errors import MachineFault, UsageError
from bayesgrade.core.findings import Finding
from bayesgrade.core.flags import Code, Flag
from bayesgrade.core.report import UNKNOWN_EXERCISE, Report, printable
from bayesgrade.core.settings import Settings
from bayesgrade.course.modules import course_error_line


def should_retry(reports: list[Report], tries: int) -> bool:
    """A grader error is tried again, but an error in the course's own code would only recur."""
    return any(flag.code == "grader_error" for flag in reports[0].flags) and tries < limits.TRIES


def reports_from(grade: Callable[[], list[Report]], settings: Settings) -> list[Report]:
    """Calls `grade`, and turns any exception but a `UsageError` into a report."""
    try:
        return grade()
    except UsageError:
        raise
    except MachineFault as fault:  # it may have come by way of an author's test
        return [grader_error(settings, str(fault))]
    except Exception as error:
        if line := course_error_line(error):
            return [grader_error(settings, line, "course_error")]
        return [grader_error(settings, f"{type(error).__name__}: {error}")]


def reports_of(future: Future[list[Report]], settings: Settings) -> list[Report]:
    error = None if future.cancelled() else future.exception()
    if future.cancelled() or not isinstance(error, Exception | None):
        return [grader_error(settings, "its worker was lost")]
    return reports_from(future.result, settings)


def findings_of(future: Future[dict[str, list[Finding]]]) -> dict[str, list[Finding]] | None:
    """None if the search for faulty lines has failed. The marks do not depend on that."""
    if error := "it was lost" if future.cancelled() else future.exception():
        logging.getLogger(__name__).warning("A search for faulty lines failed: %r", error)
        return None
    return future.result()


def with_retries(grade: Callable[[], list[Report]], settings: Settings) -> list[Report]:
    """Grades with retries, for a caller that has no queue of its own."""
    tries = count(1)
    while should_retry(reports := reports_from(grade, settings), next(tries)):
        pass
    return reports


def grader_error(settings: Settings, cause: str, code: Code = "grader_error") -> Report:
    reason = f"The grader failed, which is no fault of this work: {cause.rstrip('.')}."
    return Report(
        exercise=UNKNOWN_EXERCISE,
        status="grader_error",
        seed=settings.seed,
        notes=[printable(reason, 1000)],
        flags=[Flag(code, printable(reason, 1000))],
        confined=settings.confined,
        time_factor=settings.time_factor,
    )
