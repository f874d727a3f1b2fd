"""The grader's exceptions. Only a `Failure` costs a mark, and any not listed here is our bug."""

import errno
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from bayesgrade.core.flags import Flag
from bayesgrade.core.report import Detail, TaskStatus

T = TypeVar("T")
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

    It has a `flag` if the fault may not be the student's, so that a person should look.
    """

    def __init__(
        self, message: str, status: TaskStatus = "failed", flag: Flag | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.status: TaskStatus = status
        self.flag = flag
        self.remarks: list[str] = []
        """More lines for the student, about the task and not about one call."""
        self.mistake: str | None = None
        """The name of a known mistake, if the check has recognised one."""
        self.error: Error | None = None
        """What the student's function raised, if it did."""
        self.call: object = ""
        """The call that failed. It is put into words only if this failure is shown."""
        self.returned = self.expected = self.printed = ""
        self.arguments: tuple[object, ...] = ()
        self.cause: BaseException | None = None
        """What the test raised, if that may be the fault of the test and not of the student."""

    @staticmethod
    @contextmanager
    def diagnosed_as(mistake: str | None) -> Iterator[None]:
        """A failure inside this `with` shows that the known mistake of this name was made."""
        try:
            yield
        except Exception as error:  # a failed `assert` becomes a Failure later
            vars(error)["mistake"] = mistake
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

    def __init__(self, error: Error, exception: BaseException, flag: Flag | None = None) -> None:
        super().__init__(error.advice, flag=flag)
        self.error, self.exception, self.args = error, exception, (error, exception)


def raised_from(content: object) -> Raised | None:
    """Reads the sandbox's account of an exception. It gives None if that is no such account."""
    match content:
        case [
            BaseException() as exception,
            str(kind),
            str(summary),
            list(where),
            str(advice),
            code,
        ]:
            error = Error(kind, summary, [line for line in where if type(line) is str], advice)
            flag = Flag("disk" if code == "disk" else "environment", summary.partition("\n")[0])
            return Raised(error, exception, flag if type(code) is str and code else None)
    return None


class TooSlow(Failure):
    """A time limit was passed. The work may still be right, so a person should look."""

    FLAG = Flag("too_slow", "it was stopped at a time limit, and may be right but slow")

    def __init__(self, message: str) -> None:
        super().__init__(message, "too_slow", self.FLAG)


class Stopped(BaseException):
    """Carries a failure out of a test. `pytest.raises(Exception)` cannot mistake it for a pass."""

    def __init__(self, reason: Exception) -> None:
        self.reason = reason


def as_in_python(call: Callable[[], T]) -> T:
    """Raises the student's own exception in place of `Raised`, as a direct call of theirs would."""
    try:
        return call()
    except Raised as raised:
        if not isinstance(raised.exception, Exception | SystemExit):
            raise Stopped(raised) from None
        vars(raised.exception)["raised_by_student"] = raised
        raise raised.exception from None
    except (Failure, MachineFault, CannotSend) as reason:
        raise Stopped(reason) from None


class MachineFault(Exception):
    """The machine failed, and not the work: a kill from outside, or a full disk. Try it again."""


class Unreadable(Exception):
    """A file cannot be read as work at all. The message says why."""


class UsageError(Exception):
    """The grader cannot do as it was asked. The message is one line, for whoever asked."""


class CourseError(UsageError):
    """An error in a course, found as it is read. The message starts with its file."""


class BrokenCheck(Exception):
    """An error in an author's own test. The message starts with its file and line."""

    details: Sequence[str] = ()
    """The model answer's values. They are for the author, and never go into a report."""


class CannotSend(BrokenCheck):
    """A test has passed something to a student's function that cannot go into the sandbox."""


class NoReference(Exception):
    """A model answer was asked for in a handout."""


class NoSandbox(UsageError):
    """This system cannot confine student code."""
