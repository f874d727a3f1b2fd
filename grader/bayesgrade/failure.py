"""The student's faults. Any other exception is the grader's own, and never costs a mark."""

from bayesgrade.report import TaskStatus


class Failure(Exception):
    """A task did not pass. The message is for the student.

    `review` says why a person should look, where the fault may not be the student's.
    """

    def __init__(self, message: str, status: TaskStatus = "failed", review: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.status: TaskStatus = status
        self.review = review


class Raised(Failure):
    """The student's function raised an exception, and can still be called again."""


class Unreadable(Exception):
    """A file cannot be read as work at all. The message says why."""
