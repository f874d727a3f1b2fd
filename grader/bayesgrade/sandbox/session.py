"""A student's functions, loaded in a child and offered to the engine as if they were here."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace

import numpy as np

from bayesgrade import limits
from bayesgrade.failure import Failure, MachineFault, Raised, TooSlow
from bayesgrade.report import printable
from bayesgrade.sandbox.budget import Budget
from bayesgrade.sandbox.process import Child
from bayesgrade.sandbox.wire import Callback, Message
from bayesgrade.settings import Settings, derived
from bayesgrade.submission.module import UNRELATED
from bayesgrade.task import Exercise, Functions, Task
from bayesgrade.values import Array, as_array, plain
from bayesgrade.work import Setup, Work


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


@dataclass(frozen=True)
class Description:
    """What a child made of one function, before it ran any of the student's code."""

    readings: Sequence[bool] = (False,)
    """For each, whether it is a plain run of the whole file."""
    first_reading: int = 0
    """Functions with the same number can share a child."""
    uses: frozenset[str] = frozenset()
    is_placeholder: bool = False
    remark: str = ""


class Session(Work):
    def __init__(
        self, start: Callable[[], Child], exercise: Exercise, files: Submitted, settings: Settings
    ) -> None:
        self.notes: list[str] = []
        self._start, self._exercise, self._files, self._settings = start, exercise, files, settings
        self._child: Child | None = None
        self._described: dict[str, Description] = {}
        self._task, self._setup = exercise.functions()[0], Setup()
        """What the child is loaded for."""
        self._skipped: dict[str, tuple[str, bool]] = {}
        self._cannot_load: dict[tuple[bool, bool], Failure] = {}
        """By whether the reading is a first one, and whether it is a plain run."""
        self._missing: dict[str, Failure] = {}
        self._troubles: dict[str, Failure] = {}
        self._calls, self._seconds_used, self._printed = 0, 0.0, ""
        self._budget = Budget(exercise.seconds() * settings.time_factor)
        self._slow_runs: Counter[str] = Counter()

    def readings(self, task: Task) -> int:
        return len(self._description(task).readings)

    def uses(self, task: Task) -> set[str]:
        return set(self._description(task).uses)

    def is_last_resort(self, task: Task, reading: int) -> bool:
        return self._description(task).readings[reading]

    def is_placeholder(self, task: Task) -> bool:
        return self._description(task).is_placeholder

    def is_out_of_time(self) -> bool:
        return self._budget.left() <= 0

    def printed(self) -> str:
        return self._printed if self._settings.self_check else ""

    @contextmanager
    def open(self, task: Task, setup: Setup) -> Iterator[Functions]:
        if self._slow_runs[task.name] >= limits.SLOW_RUNS:
            raise TooSlow("It was too slow each time that it was tried.")
        old, new = (self._description(t).first_reading for t in (self._task, task))
        if old != new or not setup == self._setup == Setup():
            self.close()
        self._task, self._setup, self._calls, self._seconds_used = task, setup, 0, 0.0
        self._loaded()
        self._require(task.name)
        try:
            yield {t.name: partial(self._call, task, t) for t in self._exercise.functions()}
            if self._child and self._child.status is None:
                self._child.settle()
        except Failure as failure:
            # Whatever the failure left behind must not reach the next task.
            self.close()
            self._slow_runs[task.name] += failure.status == "too_slow"
            trouble = self._troubles.get(task.name) or Failure("")
            failure.remarks += filter(None, [trouble.message, self._description(task).remark])
            failure.review = failure.review or trouble.review
            if trouble.status == "too_slow":
                failure.status = "too_slow"
            raise

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._child = None

    def _description(self, task: Task) -> Description:
        return self._described.get(task.name, Description())

    def _kind(self) -> tuple[bool, bool]:
        return not self._setup.reading, self.is_last_resort(self._task, self._setup.reading)

    def _require(self, name: str) -> None:
        if missing := self._missing.get(name):
            raise Failure(missing.message, missing.status, missing.review)

    def _call(self, graded: Task, task: Task, *arguments: object) -> object:
        self._calls, self._printed = self._calls + 1, ""
        child = self._loaded()
        self._require(task.name)
        # A task that has looped once will probably loop again. It is flagged whatever happens.
        share = limits.SHARE_AFTER_SLOW_RUN if self._slow_runs[graded.name] else 1
        one_call = task.seconds * self._settings.time_factor * share
        all_calls = limits.CALLS_PER_TASK * graded.seconds * self._settings.time_factor * share
        if one_call <= all_calls - self._seconds_used:
            self._allow(child, one_call, _too_slow("The call", one_call))
        else:
            left = all_calls - self._seconds_used
            self._allow(child, left, _too_slow("This task's calls", all_calls))

        # A NumPy scalar would give nan where the student's own numbers raise an error.
        sent = [float(a) if isinstance(a, float) else a for a in arguments]
        started = child.clock()
        child.send("call", task.name, sent, self._chance(graded.name, self._calls))
        try:
            value = self._returned(child, arguments)
        finally:
            self._seconds_used += max(child.clock() - started, 0)
        self._budget.keep(child.last_size)
        return value

    def _allow(self, child: Child, seconds: float, excess: str) -> None:
        child.allow(*min((seconds, excess), (self._budget.left(), self._budget.excess)))

    def _chance(self, *occasion: object) -> int:
        """A seed for the student's random numbers. The child never has the checks' own."""
        return derived(self._settings.seed, *occasion) % 2**32

    def _returned(self, child: Child, arguments: tuple[object, ...]) -> object:
        match self._reply(child):
            case ["returned", value, list(changes), str(printed)]:
                self._printed = printed
                # The call changes its arguments just as it would in this process.
                for change in changes:
                    match change:
                        case [int(i), np.ndarray() as now] if 0 <= i < len(arguments):
                            before = arguments[i]
                            if isinstance(before, np.ndarray) and before.shape == now.shape:
                                before[...] = now
                return value
            case ["raised", str(description), bool(may_work_elsewhere), str(printed)]:
                self._printed = printed
                cause = description.partition("\n")[0].removeprefix("Raised:").strip()
                raise Raised(description, review=cause if may_work_elsewhere else "")
        return child.reject()

    def _reply(self, child: Child) -> Message:
        """The child's next message, after any questions for the stand-ins."""
        while True:
            match message := child.receive():
                case ["ask", str(name), list(arguments)] if name in self._setup.stand_ins:
                    started = time.thread_time()
                    child.send(*self._answer(child, name, arguments))
                    child.charge(time.thread_time() - started)
                case _:
                    return message

    def _answer(self, child: Child, name: str, arguments: list[object]) -> Message:
        failures: list[Failure] = []

        def at_each(number: int, points: Array) -> object:
            # emcee prints any exception that passes through it, but stops quietly at a nan.
            try:
                child.send("callback", number, points)
                if not failures:
                    return _numeric(self._returned(child, ()))
            except (TypeError, MachineFault):  # the child raises its fault again, when next used
                pass
            except Failure as failure:
                child.close()
                failures.append(Failure(failure.message, failure.status, failure.review))
            return np.full(len(points), np.nan)

        try:
            numeric = [
                SimpleNamespace(at_each=partial(at_each, a.number))
                if isinstance(a, Callback)
                else _numeric(a)
                for a in arguments
            ]
        except TypeError:
            numeric = []  # so that the stand-in still learns that it was wanted
        try:
            with np.errstate(all="ignore"):
                answer = ["answer", plain(self._setup.stand_ins[name](*numeric))]
        except Exception:  # the student chose the arguments, so anything may be wrong with them
            answer = ["no answer"]
        if failures:
            raise failures[0]
        return answer

    def _loaded(self) -> Child:
        self._budget.require()
        while self._child is None or self._child.status is not None:
            self._budget.require()
            if failure := self._cannot_load.get(self._kind()):
                raise Failure(failure.message, failure.status, "the file could not be loaded")
            self._child = self._start()
            self._budget.charge_for(self._child)
            self._load(self._child)
        return self._child

    def _load(self, child: Child) -> None:
        """Load the work. If a statement ends the child, note it for the next child to skip."""
        functions = self._exercise.functions()
        brief, each, whole = (
            s * self._settings.time_factor
            for s in (limits.UNRELATED_SECONDS, limits.STATEMENT_SECONDS, limits.LOADING_SECONDS)
        )
        deadline = child.clock() + whole
        self._allow(child, whole, _too_slow("Loading the file", whole))
        request = {
            "reading": (self._task.name, self._setup.reading),
            "data": self._files.data,
            "folder": self._files.folder if self._kind()[1] else {},
            "graded": {task.name: len(task.parameters) for task in functions},
            "stand_ins": [
                (t.name, t.parameters, t.elementwise, self._setup.own_where_undefined)
                for t in functions
                if t.name in self._setup.stand_ins
            ],
            "skipped": self._skipped,
            "seed": self._chance("loading"),
        }
        running = None
        try:
            child.send("read", self._files.main, self._files.code, [t.name for t in functions])
            if not self._described:
                child.send("describe")
                self._described = _descriptions(child)
            child.send("load", request)
            while True:
                match self._reply(child):
                    case ["running", str(place)]:
                        running = place[:300]
                        own = brief if running.endswith(UNRELATED) else each
                        self._allow(child, min(own, deadline - child.clock()), _too_slow("It", own))
                    case ["no room", str(why)] if running is None:  # so it is not the student's
                        raise MachineFault(f"its temporary folder cannot be written to ({why})")
                    case ["loaded", list(notes), dict(missing), dict(troubles)]:
                        self.notes = self.notes or [printable(str(n), 300) for n in notes[:10]]
                        self._missing = _failures(child, missing)
                        self._troubles = _failures(child, troubles)
                        return
                    case _:
                        child.reject()
        except Failure as failure:
            child.close()
            counted = [p for p in self._skipped if self._kind()[1] or not p.endswith(UNRELATED)]
            is_hopeless = len(counted) >= limits.SKIPPED_STATEMENTS
            if running is None or running in self._skipped or is_hopeless:
                self._cannot_load[self._kind()] = failure
            else:
                self._skipped[running] = (failure.message, isinstance(failure, TooSlow))


def _too_slow(what: str, seconds: float) -> str:
    return f"{what} took more than {seconds:g} s, and was stopped. Is there a loop that never ends?"


def _descriptions(child: Child) -> dict[str, Description]:
    match child.receive():
        case ["described", dict(entries)]:
            return {
                name: Description(readings, first, frozenset(uses), is_placeholder, remark)
                for name, (readings, first, uses, is_placeholder, remark) in entries.items()
            }
    return child.reject()


def _failures(child: Child, entries: dict[str, object]) -> dict[str, Failure]:
    failures = {}
    for name, entry in entries.items():
        match entry:
            case [str(message), "failed" | "not_attempted" | "too_slow" as status, str(review)]:
                failures[name] = Failure(message, status, review)
            case _:
                child.reject()
    return failures


def _numeric(value: object) -> object:
    """Only numbers reach the reference: a string or list times a number could fill the memory."""
    value = plain(value)
    if isinstance(value, int | float | np.ndarray):
        return value
    if (array := as_array(value)) is None:
        raise TypeError("not numbers")
    return np.atleast_1d(array)
