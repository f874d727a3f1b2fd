"""What can go wrong. Only a `Failure` costs a mark; an exception not listed here is our own bug."""

import errno
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from bayesgrade.core.report import Detail, TaskStatus

DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO)


class Error(NamedTuple):
    """An exception in a student's code."""

    kind: str
    summary: str
    where: Sequence[str] = ()
    """The student's own lines that led to it."""
    advice: str = ""


class Failure(Exception):
    """A task did not pass. The message is for the student.

    `review` says why a person should look, where the fault may not be the student's.
    """

    def __init__(self, message: str, status: TaskStatus = "failed", review: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.status: TaskStatus = status
        self.review = review
        self.remarks: list[str] = []
        """More for the student, about the task and not about one call."""
        self.mistake: str | None = None
        """The name of a known mistake that the check saw the sign of."""
        self.error: Error | None = None
        """What the student's function raised, if it did."""
        self.call: object = ""
        """Diagnosis makes hundreds of failures, so only one that is shown is put into words."""
        self.returned = self.expected = self.printed = ""
        self.arguments: tuple[object, ...] = ()

    @staticmethod
    @contextmanager
    def diagnosed_as(mistake: str | None) -> Iterator[None]:
        """A failure inside this `with` shows that the known mistake of this name was made."""
        try:
            yield
        except Failure as failure:
            failure.mistake = mistake
            raise

    def details(self) -> list[Detail]:
        error = self.error or Error("", "")
        details = [
            Detail("Call", str(self.call)),
            Detail("Returned", self.returned),
            Detail("Expected", self.expected),
            Detail("Raised", error.summary),
            Detail("Where", "\n".join(error.where)),
            *(Detail("", line) for line in self.message.split("\n")),
        ]
        return [detail for detail in details if detail.text]


class Raised(Failure):
    """The student's function raised an exception, and can still be called again."""

    def __init__(self, error: Error, review: str = "") -> None:
        super().__init__(error.advice, review=review)
        self.error, self.args = error, (error,)


class TooSlow(Failure):
    """A time limit was passed. The work may yet be right, so a person should look."""

    def __init__(self, message: str) -> None:
        super().__init__(
            message, "too_slow", "it was stopped at a time limit, and may be right but slow"
        )


class MachineFault(Exception):
    """The machine failed, and not the work: a kill from outside, or a full disk. Try it again."""


class Unreadable(Exception):
    """A file cannot be read as work at all. The message says why."""


class UsageError(Exception):
    """The grader cannot do as it was asked. The message is one line, for whoever asked."""


class CourseError(UsageError):
    """A slip in a course. The message starts with its file."""


class NoReference(Exception):
    """A model answer was asked for in a handout."""


class NoSandbox(UsageError):
    """This system cannot confine student code."""
