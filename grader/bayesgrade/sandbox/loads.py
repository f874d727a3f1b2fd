"""Loading a student's files in one child after another, and what each load teaches."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bayesgrade.authoring.task import Task
from bayesgrade.core import limits
from bayesgrade.core.errors import Failure, MachineFault, TooSlow
from bayesgrade.core.flags import Flag
from bayesgrade.core.report import printable
from bayesgrade.core.settings import Settings, derived
from bayesgrade.sandbox.budget import Budget, too_slow
from bayesgrade.sandbox.channel import Channel
from bayesgrade.sandbox.process import Child
from bayesgrade.submission.work import Description, ReadingSummary, Setup


@dataclass(frozen=True)
class Submitted:
    """All that a child is given."""

    main: str
    code: dict[str, bytes]
    """The cells of the main file and of its helpers, by file name."""
    data: dict[str, bytes]
    """The files that the code names."""
    folder: dict[str, bytes]
    """All that lies beside the main file, for a plain run."""
    packages: Sequence[str] | None = None
    """Those that it may import, if not all."""
    own_data: Callable[[object], Any] | None = None
    """Makes a student's data from their id."""
    account: str = ""
    """The id of whoever handed it in, where that is known."""


class Loads:
    """For an exercise's functions, or else for its results."""

    def __init__(
        self, tasks: Sequence[Task], files: Submitted, settings: Settings, seconds: float
    ) -> None:
        self.budget = Budget(seconds * settings.time_factor)
        self.notes: list[str] = []
        self.missing: dict[str, Failure] = {}
        """In the latest child, the functions that cannot be had."""
        self.troubles: dict[str, Failure] = {}
        """And what may spoil each of the others."""
        self.tasks, self._files, self.settings = tasks, files, settings
        self._described: dict[str, Description] = {}
        self._skipped: dict[tuple[str, bool], tuple[str, bool]] = {}
        """By a statement's place, and whether it seemed unrelated."""
        self._unloadable: dict[tuple[bool, bool], Failure] = {}
        """By whether the reading is the first, and whether it is a plain run."""

    def description(self, task: Task) -> Description:
        return self._described.get(task.name) or Description()

    def require_loadable(self, task: Task, setup: Setup) -> None:
        is_plain_run = self.description(task).readings[setup.reading].is_plain_run
        if failure := self._unloadable.get((not setup.reading, is_plain_run)):
            flag = Flag("not_loaded", "the file could not be loaded")
            raise Failure(failure.message, failure.status, flag)

    def load(self, channel: Channel, task: Task, setup: Setup) -> None:
        """If a statement ends the child, that is noted for the next child to skip."""
        child = channel.child
        is_plain_run = self.description(task).readings[setup.reading].is_plain_run
        # For a result, the loading is the work.
        is_result = task.is_result
        usual = limits.STATEMENT_SECONDS, limits.LOADING_SECONDS
        seconds = limits.UNRELATED_SECONDS, *([task.seconds] * 2 if is_result else usual)
        brief, each, whole = (s * self.settings.time_factor for s in seconds)
        deadline = child.clock() + whole
        self.budget.allow(whole, too_slow("Loading the file", whole))
        running = None
        try:
            files = self._files.main, self._files.code, [t.name for t in self.tasks]
            child.send("read results" if is_result else "read", *files)
            if not self._described:
                child.send("describe", {t.name: t.forbid for t in self.tasks})
                self._described = _descriptions(child)
            child.send("load", self._request(task, setup, is_plain_run))
            while True:
                match channel.message():
                    case ["running", str(place), bool(is_unrelated)]:
                        running = place[:300], is_unrelated
                        own = brief if is_unrelated else each
                        self.budget.allow(min(own, deadline - child.clock()), too_slow("It", own))
                    case ["no room", str(why)] if running is None:  # so it is not the student's
                        raise MachineFault(f"its temporary folder cannot be written to ({why})")
                    case ["loaded", list(notes), dict(missing), dict(troubles)]:
                        self.notes = self.notes or [
                            printable(n, 300) for n in notes[:10] if type(n) is str
                        ]
                        self.missing = _failures(child, missing)
                        self.troubles = _failures(child, troubles)
                        return
                    case _:
                        child.reject()
        except Failure as failure:
            child.close()
            count = sum(is_plain_run or not unrelated for _, unrelated in self._skipped)
            if running is None or running in self._skipped or count >= limits.SKIPPED_STATEMENTS:
                self._unloadable[not setup.reading, is_plain_run] = failure
            else:
                self._skipped[running] = (failure.message, isinstance(failure, TooSlow))

    def _request(self, task: Task, setup: Setup, is_plain_run: bool) -> dict[str, object]:
        return {
            "reading": (task.name, setup.reading),
            "data": self._files.data,
            "folder": self._files.folder if is_plain_run else {},
            "packages": self._files.packages,
            "own_data": self._files.own_data,
            "account": self._files.account,
            "graded": {t.name: t.argument_count() for t in self.tasks},
            "stand_ins": {t.name: setup.stand_in_options(t) for t in setup.stand_ins},
            "skipped": self._skipped,
            "seed": child_seed(self.settings, "loading"),
        }


def child_seed(settings: Settings, *occasion: object) -> int:
    """A seed for the student's random numbers. The child never has the checks' own."""
    return derived(settings.seed, *occasion) % 2**32


def _descriptions(child: Child) -> dict[str, Description]:
    match child.receive():
        case ["described", dict(entries)]:
            return {
                name: Description(
                    **fields | {"readings": [ReadingSummary(*r) for r in fields["readings"]]}
                )
                for name, fields in entries.items()
            }
    return child.reject()


def _failures(child: Child, entries: Mapping[str, object]) -> dict[str, Failure]:
    failures = {}
    for name, entry in entries.items():
        match entry:
            case [
                str(message),
                str("failed" | "not_attempted" | "too_slow" as status),
                str(why),
                str(code),
            ]:
                flag = Flag("disk" if code == "disk" else "not_loaded", why) if why else None
                failures[name] = Failure(message, status, flag)
            case _:
                child.reject()
    return failures
