"""What can go wrong. Only a `Failure` costs a mark; an exception not listed here is our own bug."""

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
        self.remarks: list[str] = []
        """More for the student, about the task and not about one call."""
        self.sign: str | None = None
        """The name of a known mistake that the check saw the sign of."""
        self.arguments: tuple[object, ...] | None = None
        """Those of the call that failed."""
        self.printed = ""
        """What that call printed."""


class Raised(Failure):
    """The student's function raised an exception, and can still be called again."""


class TooSlow(Failure):
    """A time limit was passed. The work may yet be right, so a person should look."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "too_slow", "too slow; --time-factor raises the limits")


class MachineFault(Exception):
    """The machine failed, and not the work: a kill from outside, or a full disk. Try it again."""


class Unreadable(Exception):
    """A file cannot be read as work at all. The message says why."""


class Refusal(Exception):
    """The grader cannot do as it was asked. The message is one line, for whoever asked."""


class NoSandbox(Refusal):
    """This system cannot confine student code."""
