"""Running a task's checks on one student's work, and what comes of that."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from bayesgrade.authoring.cases import Case
from bayesgrade.authoring.check import Check
from bayesgrade.authoring.function import Arguments, Function, Reply
from bayesgrade.authoring.result import Result
from bayesgrade.authoring.running import broken, running
from bayesgrade.authoring.task import Task
from bayesgrade.authoring.trial import Model
from bayesgrade.core.errors import BrokenCheck, CannotSend, Failure, NoReference, Raised
from bayesgrade.core.showing import quoted
from bayesgrade.course.exercise import Exercise, call_model
from bayesgrade.engine.plans import with_passes, with_replies
from bayesgrade.submission.work import Setup, Work

MOST_SLOW_READINGS = 2
AS_WRITTEN = Setup()
TYPOS = (NameError, ImportError, ModuleNotFoundError, NoReference)
"""No answer can cause these in a test, even on a branch that the model answer never takes."""


@dataclass(frozen=True)
class Passed:
    setup: Setup = AS_WRITTEN
    inherited: frozenset[str] = frozenset()
    """The other tasks whose faults it is excused."""
    excuse: str = ""
    """Why, if the usual words for follow-through do not suit."""
    changed: frozenset[str] = frozenset()
    """The parameters whose values it changes in place."""
    notes: Sequence[str] = ()
    printing: Result | None = None
    """The first call that printed something."""
    as_written: "Failed | None" = None
    """How it failed before it was excused."""


@dataclass(frozen=True)
class Failed:
    failure: Failure
    check: Check | None = None
    case: Case | None = None
    setup: Setup = AS_WRITTEN
    cases_passed: int = 0
    may_be_innocent: bool = False
    """Whether the fault may lie in other code. If so, no mistake is named."""
    has_readings_left: bool = False
    """Whether the costly readings have yet to be tried, so that one of them may still pass."""
    results: Sequence[Result] = field(default=(), repr=False)
    """What a search had returned by then, so that a diagnosis need not run it again."""
    calls: Sequence[Arguments] = field(default=(), repr=False)
    """The last few that the failing case made to the task's function."""

    @property
    def is_attempt(self) -> bool:
        return self.failure.status != "not_attempted"


Outcome = Passed | Failed


class Checker:
    def __init__(
        self,
        exercise: Exercise,
        work: Work,
        seed: int,
        is_self_check: bool,
        only: Check | None = None,
    ) -> None:
        """With `only`, that is the one check that is run."""
        self.exercise, self.work, self.seed = exercise, work, seed
        self.is_self_check, self._only = is_self_check, only
        self._data = lambda: exercise.own_data and exercise.data_for(work.ids()[0])
        self._sound: set[tuple[Check, Case | None]] = set()

    def checks(self, task: Task) -> list[Check]:
        if self._only:
            return [self._only]
        if not self.is_self_check:
            return [check for check in task.checks() if not check.is_self_check_only]
        public = (c for c in task.checks() if not (c.is_comparison and task.needs_reference))
        return sorted(public, key=lambda check: not check.is_self_check_only)

    @contextmanager
    def opened(self, task: Task, setup: Setup) -> Iterator[Function]:
        with self.work.open(task, setup) as own, np.errstate(all="ignore"):

            def call(other: Task, arguments: Arguments) -> Reply:
                if other in setup.from_models:
                    return call_model(other, arguments, self._data)
                return own(other, arguments)

            yield Function(task, call, self._data)

    def run(
        self,
        task: Task,
        setup: Setup,
        only: Sequence[Check] | None = None,
        model: Model | None = None,
    ) -> Outcome:
        """Runs its checks, or `only` some, up to the first failure.

        A `model` takes the place of the task's model answer.
        """
        check, case, f, passed, earlier = None, None, None, 0, 0
        calls, was_reordered = Counter[str](), self.work.has_reordered(task)
        try:
            with self.opened(task, setup) as f:
                if used := self.work.describe(task).readings[setup.reading].forbidden:
                    raise Failure(f"It uses {quoted(used)}, and this task is to be done without.")
                for check in self.checks(task) if only is None else only:
                    case, before = None, len(f.calls)
                    early = with_replies(self.work, check, task, check.cases(self.seed))
                    if model or check.has_own_fixtures or self.exercise.own_data:
                        early = ((case, b"") for case, _ in early)  # more than the reply counts
                    with ExitStack() as stack:
                        run = None
                        for case, has_passed in with_passes(self.work, check, f, early):
                            earlier = len(f.calls)
                            if not has_passed:
                                run = run or stack.enter_context(running(check, f, model))
                                run.case(case)
                            passed += 1
                            calls[check.part] += has_passed
                    calls[check.part] += len(f.calls) - before
        except CannotSend as error:
            assert check
            raise broken(check, error) from None
        except Failure as failure:
            if self.work.has_reordered(task) and not was_reordered and failure.status == "failed":
                return self.run(task, setup, only, model)  # the function may keep a state
            if check and failure.cause and not model:
                self._require_a_sound_test(task, check, case, failure)
            results = f.results if f and task.is_search else ()
            made = [call.arguments for call in f.calls[earlier:][-3:]] if f else []
            return Failed(failure, check, case, setup, passed, results=results, calls=made)
        if only is None and not self.is_self_check:
            _require_calls(task, self.checks(task), calls)
        printing = next((result for result in f.results if result.printed), None)
        return Passed(setup, frozenset(f.inherited), "", frozenset(f.changed), f.notes, printing)

    def best(
        self,
        task: Task,
        setup: Setup = AS_WRITTEN,
        model: Model | None = None,
        *,
        quick: bool = False,
    ) -> Outcome:
        """A task passes if it does in any reading. Otherwise the one that got furthest counts.

        If it is to be `quick`, readings that would repeat a search or the whole file are left out.
        """
        failures: list[Failed] = []
        while len(failures) < len(readings := self.work.describe(task).readings):
            reading = readings[len(failures)]
            if failures and quick and (task.is_search or reading.is_plain_run):
                return replace(_furthest(failures), has_readings_left=True)
            outcome = self.run(task, replace(setup, reading=len(failures)), model=model)
            if isinstance(outcome, Passed):
                return outcome
            if reading.is_plain_run and _progress(outcome) <= max(map(_progress, failures)):
                break  # what went wrong in unrelated code is no reason for a person to look
            failures.append(outcome)
            if sum(f.failure.status == "too_slow" for f in failures) >= MOST_SLOW_READINGS:
                break
        return _furthest(failures)

    def is_stub(self, task: Task, outcome: Outcome) -> bool:
        if isinstance(outcome, Passed):
            return False
        return not outcome.is_attempt or self.work.describe(task).is_placeholder

    def error_for_the_model(self, task: Task, check: Check, case: Case | None) -> Failure | None:
        """How the test fails on this case when every answer is the model's, if it does."""
        f = Function(task, partial(call_model, data=self._data), self._data)
        try:
            with np.errstate(all="ignore"), running(check, f) as run:
                if case:
                    run.case(case)
        except Failure as failure:
            return failure
        return None

    def _require_a_sound_test(
        self, task: Task, check: Check, case: Case | None, failure: Failure
    ) -> None:
        """A test that raises may have been given a wrong answer, or may have an error of its own.

        If the model answer fails it too, it is the test's. A self-check has to go by the signs.
        """
        assert failure.cause
        is_a_typo = type(failure.cause) in TYPOS and not isinstance(failure, Raised)
        if is_a_typo or (self.is_self_check and not failure.call):
            raise broken(check, failure.cause)
        if not self.is_self_check and (check, case) not in self._sound:
            if error := self.error_for_the_model(task, check, case):
                raise broken(check, error.cause or error, error)
            self._sound.add((check, case))


def _require_calls(task: Task, checks: list[Check], calls: Counter[str]) -> None:
    """Tests that were all skipped, or that never use the student's answer, must not earn points."""
    for check in checks:
        if not calls[check.part]:
            raise BrokenCheck(f"{check.where}: this test was skipped, or never uses {task.name}.")
    if not calls:
        raise BrokenCheck("{}, line {}: ".format(*task.place) + f"{task.name} has no test to run.")


def _progress(failed: Failed) -> tuple[bool, int, bool]:
    return failed.is_attempt, failed.cases_passed, bool(failed.check)


def _furthest(failures: list[Failed]) -> Failed:
    best = max(failures, key=_progress)
    # A reading that could not be tried might have passed.
    best.failure.flag = next(filter(None, (f.failure.flag for f in [best, *failures])), None)
    return best
