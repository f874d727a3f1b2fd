"""Loading a student's files in one child after another, and what each load teaches."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from bayesgrade.authoring.result_task import ResultTask
from bayesgrade.authoring.task import Task
from bayesgrade.core import limits
from bayesgrade.core.errors import Failure, MachineFault, TooSlow
from bayesgrade.core.report import printable
from bayesgrade.core.settings import Settings, derived
from bayesgrade.sandbox.budget import Budget, too_slow
from bayesgrade.sandbox.channel import Channel
from bayesgrade.sandbox.process import Child
from bayesgrade.submission.work import Setup

Kind = Literal["first", "other", "plain run"]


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


@dataclass(frozen=True)
class Description:
    """What a child made of one function, before it ran any of the student's code."""

    readings: Sequence[Kind] = ("first",)
    first_reading: int = 0
    """Functions with the same number can share a child."""
    uses: Sequence[str] = ()
    is_placeholder: bool = False
    remark: str = ""
    forbidden: Sequence[Sequence[str]] = ((),)
    """In each reading, the packages that it uses, and that its task forbids."""
    may_hide_imports: bool = False
    is_typed: bool = False
    """Whether it is a result that is given as plain numbers."""
    digest: str = ""
    """Of the code that it depends on, if that can be told from the rest."""


class Loads:
    def __init__(
        self, tasks: Sequence[Task], files: Submitted, settings: Settings, budget: Budget
    ) -> None:
        self.notes: list[str] = []
        self.missing: dict[str, Failure] = {}
        """In the latest child, the functions that cannot be had."""
        self.troubles: dict[str, Failure] = {}
        """And what may spoil each of the others."""
        self._tasks, self._files = tasks, files
        self._settings, self._budget = settings, budget
        self._described: dict[str, Description] = {}
        self._skipped: dict[tuple[str, bool], tuple[str, bool]] = {}
        """By a statement's place, and whether it seemed unrelated."""
        self._unloadable: dict[Kind, Failure] = {}

    def description(self, task: Task) -> Description:
        return self._described.get(task.name, Description())

    def require_loadable(self, task: Task, setup: Setup) -> None:
        if failure := self._unloadable.get(self.description(task).readings[setup.reading]):
            raise Failure(failure.message, failure.status, "the file could not be loaded")

    def load(self, channel: Channel, task: Task, setup: Setup) -> None:
        """If a statement ends the child, that is noted for the next child to skip."""
        child, kind = channel.child, self.description(task).readings[setup.reading]
        # For a result, the loading is the work.
        is_result = isinstance(task, ResultTask)
        usual = limits.STATEMENT_SECONDS, limits.LOADING_SECONDS
        seconds = limits.UNRELATED_SECONDS, *([task.seconds] * 2 if is_result else usual)
        brief, each, whole = (s * self._settings.time_factor for s in seconds)
        deadline = child.clock() + whole
        self._budget.allow(whole, too_slow("Loading the file", whole))
        running = None
        try:
            files = self._files.main, self._files.code, [t.name for t in self._tasks]
            child.send("read results" if is_result else "read", *files)
            if not self._described:
                child.send("describe", {t.name: t.forbid for t in self._tasks})
                self._described = _descriptions(child)
            child.send("load", self._request(task, setup, kind))
            while True:
                match channel.reply():
                    case ["running", str(place), bool(is_unrelated)]:
                        running = place[:300], is_unrelated
                        own = brief if is_unrelated else each
                        self._budget.allow(min(own, deadline - child.clock()), too_slow("It", own))
                    case ["no room", str(why)] if running is None:  # so it is not the student's
                        raise MachineFault(f"its temporary folder cannot be written to ({why})")
                    case ["loaded", list(notes), dict(missing), dict(troubles)]:
                        self.notes = self.notes or [printable(str(n), 300) for n in notes[:10]]
                        self.missing = _failures(child, missing)
                        self.troubles = _failures(child, troubles)
                        return
                    case _:
                        child.reject()
        except Failure as failure:
            child.close()
            count = sum(kind == "plain run" or not unrelated for _, unrelated in self._skipped)
            if running is None or running in self._skipped or count >= limits.SKIPPED_STATEMENTS:
                self._unloadable[kind] = failure
            else:
                self._skipped[running] = (failure.message, isinstance(failure, TooSlow))

    def _request(self, task: Task, setup: Setup, kind: Kind) -> dict[str, object]:
        replaced = [t for t in self._tasks if t.name in setup.stand_ins]
        return {
            "reading": (task.name, setup.reading),
            "data": self._files.data,
            "folder": self._files.folder if kind == "plain run" else {},
            "packages": self._files.packages,
            "own_data": self._files.own_data,
            "account": self._files.account,
            "graded": {t.name: t.argument_count() for t in self._tasks},
            "stand_ins": {t.name: setup.stand_in_options(t) for t in replaced},
            "skipped": self._skipped,
            "seed": child_seed(self._settings, "loading"),
        }


def child_seed(settings: Settings, *occasion: object) -> int:
    """A seed for the student's random numbers. The child never has the checks' own."""
    return derived(settings.seed, *occasion) % 2**32


def _descriptions(child: Child) -> dict[str, Description]:
    match child.receive():
        case ["described", dict(entries)]:
            return {name: Description(**fields) for name, fields in entries.items()}
    return child.reject()


def _failures(child: Child, entries: Mapping[str, object]) -> dict[str, Failure]:
    failures = {}
    for name, entry in entries.items():
        match entry:
            case [str(message), "failed" | "not_attempted" | "too_slow" as status, str(review)]:
                failures[name] = Failure(message, status, review)
            case _:
                child.reject()
    return failures
