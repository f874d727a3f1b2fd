"""A student's functions, loaded in a child and offered to the engine as if they were here."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace

import numpy as np

from bayesgrade import limits
from bayesgrade.failure import Failure, Raised, TooSlow
from bayesgrade.report import printable
from bayesgrade.sandbox.process import Child
from bayesgrade.sandbox.rehearsal import expected_requests, request
from bayesgrade.sandbox.wire import Callback, Message
from bayesgrade.settings import Settings
from bayesgrade.task import Exercise, Functions, Task
from bayesgrade.values import Array, as_array, plain

BATCH_SECONDS = 0.1
"""After this, a child starts no more of a batch, and the rest of the calls go in turn."""


@dataclass(frozen=True)
class Work:
    """All that a child is given."""

    main: str
    code: dict[str, bytes]
    """The cells of the main file and of its helpers, by file name."""
    data: dict[str, bytes]


class Session:
    def __init__(
        self, start: Callable[[], Child], exercise: Exercise, work: Work, settings: Settings
    ) -> None:
        self.notes: list[str] = []
        self._start, self._exercise, self._work, self._settings = start, exercise, work, settings
        self._tried: set[Task] = set()
        self._ahead: deque[bytes] = deque()
        """Requests whose replies are waiting in the pipe."""
        self._child: Child | None = None
        self._stand_ins: Functions = {}
        self._skipped: dict[str, tuple[str, bool]] = {}
        self._cannot_load: Failure | None = None
        self._missing: dict[str, Failure] = {}
        self._troubles: dict[str, Failure] = {}
        self._calls, self._seconds_used = 0, 0.0

    @contextmanager
    def attempt(self, task: Task, stand_ins: Functions) -> Iterator[Functions]:
        if stand_ins or self._stand_ins:
            self.close()
        self._stand_ins, self._calls, self._seconds_used = stand_ins, 0, 0.0
        self._loaded()
        self._require(task.name)
        try:
            yield {t.name: partial(self._call, task, t) for t in self._exercise.functions()}
            self._discard_ahead()
            if self._child and self._child.status is None:
                self._child.settle()
        except Failure as failure:
            # Whatever the failure left behind must not reach the next task.
            self.close()
            if trouble := self._troubles.get(task.name):
                failure.message += f"\n{trouble.message}"
                failure.review = failure.review or trouble.review
                if trouble.status == "too_slow":
                    failure.status = "too_slow"
            raise
        finally:
            self._tried.add(task)

    def close(self) -> None:
        self._ahead.clear()
        if self._child:
            self._child.close()
            self._child = None

    def _call_ahead(self, task: Task, requests: list[bytes]) -> None:
        """If the child dies of them, a new one takes the calls in turn, and shows which it was."""
        if requests and not self._stand_ins:
            child, seconds = self._loaded(), task.seconds * self._settings.time_factor
            child.allow(seconds + BATCH_SECONDS, _too_slow("The call", seconds))
            child.send("calls", requests, BATCH_SECONDS)
            with suppress(Failure):
                match child.receive():
                    case ["answered", int(count)]:
                        self._ahead.extend(requests[:count])
                        return
            self.close()

    def _discard_ahead(self) -> None:
        while self._ahead and self._child:
            self._ahead.popleft()
            self._child.receive()

    def _require(self, name: str) -> None:
        if missing := self._missing.get(name):
            raise Failure(missing.message, missing.status, missing.review)

    def _call(self, graded: Task, task: Task, *arguments: object) -> object:
        self._calls += 1
        asked = request(task.name, arguments, self._settings.seed, graded, self._calls)
        # Most work that fails does so at the first call, and is spared the rest.
        if self._calls == 2 and graded not in self._tried and not self._settings.self_check:
            self._call_ahead(graded, expected_requests(graded, self._settings.seed)[1:])
        if self._ahead and asked != self._ahead[0]:
            self._discard_ahead()
        child = self._loaded()
        self._require(task.name)
        one_call = task.seconds * self._settings.time_factor
        all_calls = limits.CALLS_PER_TASK * graded.seconds * self._settings.time_factor
        if one_call <= all_calls - self._seconds_used:
            child.allow(one_call, _too_slow("The call", one_call))
        else:
            child.allow(all_calls - self._seconds_used, _too_slow("This task's calls", all_calls))

        started = child.clock()
        if self._ahead:
            self._ahead.popleft()
        else:
            child.send("call", asked)
        try:
            return self._returned(child, arguments)
        finally:
            self._seconds_used += max(child.clock() - started, 0)

    def _returned(self, child: Child, arguments: tuple[object, ...]) -> object:
        match self._reply(child):
            case ["returned", value, list(changes)]:
                # The call changes its arguments just as it would in this process.
                for change in changes:
                    match change:
                        case [int(i), np.ndarray() as now] if 0 <= i < len(arguments):
                            before = arguments[i]
                            if isinstance(before, np.ndarray) and before.shape == now.shape:
                                before[...] = now
                return value
            case ["raised", str(description), bool(may_work_elsewhere)]:
                cause = description.partition("\n")[0].removeprefix("Raised:").strip()
                raise Raised(description, review=cause if may_work_elsewhere else "")
        return child.reject()

    def _reply(self, child: Child) -> Message:
        """The child's next message, after any questions for the stand-ins."""
        while True:
            match message := child.receive():
                case ["ask", str(name), list(arguments)] if name in self._stand_ins:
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
            except TypeError:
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
            with np.errstate(all="ignore"):
                answer = ["answer", plain(self._stand_ins[name](*numeric))]
        except Exception:  # the student chose the arguments, so anything may be wrong with them
            answer = ["no answer"]
        if failures:
            raise failures[0]
        return answer

    def _loaded(self) -> Child:
        while self._child is None or self._child.status is not None:
            if failure := self._cannot_load:
                raise Failure(failure.message, failure.status, "the file could not be loaded")
            self._ahead.clear()
            self._child = self._start()
            self._load(self._child)
        return self._child

    def _load(self, child: Child) -> None:
        """Load the work. If a statement ends the child, note it for the next child to skip."""
        functions = self._exercise.functions()
        each, whole = (
            seconds * self._settings.time_factor
            for seconds in (limits.STATEMENT_SECONDS, limits.LOADING_SECONDS)
        )
        deadline = child.clock() + whole
        child.allow(whole, _too_slow("Loading the file", whole))
        request = {
            "main": self._work.main,
            "code": self._work.code,
            "data": self._work.data,
            "graded": {task.name: len(task.parameters) for task in functions},
            "stand_ins": [
                (t.name, t.parameters, t.elementwise)
                for t in functions
                if t.name in self._stand_ins
            ],
            "skipped": self._skipped,
            "seed": self._settings.seed,
        }
        child.send("load", request)
        running = None
        try:
            while True:
                match self._reply(child):
                    case ["running", str(place)]:
                        running = place[:300]
                        child.allow(min(each, deadline - child.clock()), _too_slow("It", each))
                    case ["loaded", list(notes), dict(missing), dict(troubles)]:
                        self.notes = self.notes or [printable(str(n), 300) for n in notes[:10]]
                        self._missing = _failures(child, missing)
                        self._troubles = _failures(child, troubles)
                        return
                    case _:
                        child.reject()
        except Failure as failure:
            child.close()
            is_hopeless = len(self._skipped) >= limits.SKIPPED_STATEMENTS
            if running is None or running in self._skipped or is_hopeless:
                self._cannot_load = failure
            else:
                self._skipped[running] = (failure.message, isinstance(failure, TooSlow))


def _too_slow(what: str, seconds: float) -> str:
    return f"{what} took more than {seconds:g} s, and was stopped. Is there a loop that never ends?"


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
