"""What becomes of a job that fails. Every route has this one rule."""

from collections.abc import Callable
from concurrent.futures import Future
from itertools import count

from bayesgrade.core import limits
from bayesgrade.core.errors import MachineFault, UsageError
from bayesgrade.core.report import UNKNOWN_EXERCISE, Report, printable
from bayesgrade.core.settings import Settings
from bayesgrade.course.modules import course_error_line


def should_retry(reports: list[Report], tries: int) -> bool:
    return reports[0].status == "grader_error" and tries < limits.TRIES


def reports_from(grade: Callable[[], list[Report]], settings: Settings) -> list[Report]:
    """Whatever became of a job is a report. Only a `UsageError` is raised."""
    try:
        return grade()
    except UsageError:
        raise
    except Exception as error:
        cause = error if isinstance(error, MachineFault) else f"{type(error).__name__}: {error}"
        return [grader_error(settings, course_error_line(error) or str(cause))]


def reports_of(future: Future[list[Report]], settings: Settings) -> list[Report]:
    error = None if future.cancelled() else future.exception()
    if future.cancelled() or not isinstance(error, Exception | None):
        return [grader_error(settings, "its worker was lost")]
    return reports_from(future.result, settings)


def with_retries(grade: Callable[[], list[Report]], settings: Settings) -> list[Report]:
    """For a caller with no queue of its own."""
    tries = count(1)
    while should_retry(reports := reports_from(grade, settings), next(tries)):
        pass
    return reports


def grader_error(settings: Settings, cause: str) -> Report:
    reason = f"The grader failed, which is no fault of this work: {cause.rstrip('.')}."
    return Report(
        exercise=UNKNOWN_EXERCISE,
        status="grader_error",
        seed=settings.seed,
        notes=[printable(reason, 1000)],
        review=[printable(reason, 1000)],
        confined=settings.confined,
        time_factor=settings.time_factor,
    )
