"""Running one check on one student's answers, a case at a time."""

import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import pytest
from hypothesis import strategies as st
from hypothesis.errors import HypothesisException, Unsatisfiable

from bayesgrade.authoring import drawing, suite
from bayesgrade.authoring.asserts import as_failure
from bayesgrade.authoring.cases import Case
from bayesgrade.authoring.check import Check
from bayesgrade.authoring.function import Arguments, Function, Reply
from bayesgrade.authoring.task import Task
from bayesgrade.authoring.trial import Model, Trial, seed_generators
from bayesgrade.core.errors import (
    BrokenCheck,
    CannotSend,
    Failure,
    MachineFault,
    Stopped,
    UsageError,
)
from bayesgrade.core.values import copied

SKIPPED = (pytest.skip.Exception, pytest.xfail.Exception)
NOT_THE_TESTS = (Failure, MachineFault, UsageError, CannotSend, HypothesisException)


class Run:
    """A check whose fixtures are set up. Each method raises a Failure if the test fails."""

    def __init__(self, check: Check, trial: Trial, test: Callable[..., object]) -> None:
        self._check, self._trial, self._test = check, trial, test
        self._from_fixtures = [*trial.seen], trial.change_count
        self._has_searched = False

    def case(self, case: Case) -> None:
        if case.is_drawn and self._has_searched:
            return
        try:
            self.values(case.values, is_drawn=case.is_drawn)
        except HypothesisException:
            self._with_hypothesis(case)

    def values(self, values: dict[str, Any], *, is_drawn: bool) -> None:
        try:
            if self._attempt(values):
                # Otherwise a function could pass `f(x) == sorted(x)` by emptying `x`.
                self._attempt(values, hides_changes=True)
        except Failure:
            if not is_drawn or self._check.is_fair(values):
                raise

    def _attempt(self, values: dict[str, Any], *, hides_changes: bool = False) -> bool:
        """Gives whether the student's function changed the test's values when it need not have."""
        trial, (seen, changes) = self._trial, self._from_fixtures
        trial.seen, trial.expected, trial.mismatch = [*seen], [], None
        trial.hides_changes, trial.unread_output = hides_changes, ""
        trial.raised, trial.results_before = None, len(trial.f.results)
        if not self._check.is_declared:
            values = dict(zip(values, copied(values.values()), strict=True))
            seed_generators()
        try:
            with _as_failures(trial):
                self._test(**values)
            return trial.has_needless_changes()
        finally:
            trial.undo_changes(keep=changes)

    def _with_hypothesis(self, case: Case) -> None:
        """A test that calls `assume`, `note` or `data.draw` must be run by Hypothesis itself."""
        failures: list[Failure] = []

        def attempt(values: dict[str, Any]) -> None:
            try:
                self.values(values, is_drawn=case.is_drawn)
            except Failure as failure:
                failures.append(failure)
                raise drawing.Enough from None

        if case.is_drawn and self._check.strategy is not None:
            self._has_searched = True
            try:
                drawing.search(self._check.strategy, attempt, self._check.max_examples, case.seed)
            except Unsatisfiable as error:
                failure = Failure("None of your answers is of the kind that this test can judge.")
                failure.cause, failure.call = error, next(reversed(self._trial.f.calls), "")
                raise failure from None
        else:
            with suppress(Unsatisfiable):
                drawing.search(st.just(case.values), attempt, 1, 0)
        if failures:
            raise failures[0]


@contextmanager
def running(check: Check, f: Function, model: Model | None = None) -> Iterator[Run]:
    """With a `model`, that takes the place of the task's model answer."""
    trial = Trial(f, model)
    with ExitStack() as stack:
        fixtures = ExitStack()
        stack.callback(trial.undo_changes)
        stack.callback(_quietly, fixtures.close)
        trial.is_written = not check.is_declared
        if trial.is_written:
            seed_generators()
        test: Callable[..., object] = _skipped
        with _as_failures(trial):
            test = fixtures.enter_context(suite.set_up(check, trial))
        yield Run(check, trial, test)
        with _as_failures(trial):  # a fixture may have an `assert` after its `yield`
            fixtures.close()


def _quietly(tear_down: Callable[[], None]) -> None:
    """After a failure, a second one in a fixture must not take its place."""
    with suppress(Exception, pytest.fail.Exception, Stopped):
        tear_down()


def _skipped(**values: object) -> None:
    pass


@contextmanager
def _as_failures(trial: Trial) -> Iterator[None]:
    try:
        yield
    except Stopped as stopped:
        raise stopped.reason.with_traceback(stopped.__traceback__) from None
    except (Exception, SystemExit, pytest.fail.Exception, *SKIPPED) as error:
        is_ours = isinstance(error, NOT_THE_TESTS)
        if is_ours and "raised_by_student" not in vars(error):
            raise
        # A skip that comes after a call may be one that the student's answer has brought about.
        if not (isinstance(error, SKIPPED) and not (trial.raised or trial.last_result())):
            raise as_failure(error, trial) from None


def broken(check: Check, error: BaseException, shown: Failure | None = None) -> BrokenCheck:
    """An error of the author's, with the last line of the course's own code that led to it.

    `shown` is how the model answer failed, which only staff may see.
    """
    places = [
        f"{frame.f_code.co_filename}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").startswith("_course_")
    ]
    if isinstance(error, pytest.FixtureLookupError):
        cause = f"there is no task or fixture called `{error.argname}`"
    elif isinstance(error, AssertionError | Failure | pytest.fail.Exception):
        cause = "the model answer fails this test"
    elif isinstance(error, CannotSend):
        cause = str(error)
    else:
        cause = f"{type(error).__name__}: {error}".rstrip(".")
    found = BrokenCheck(f"{[check.where, *places][-1]}: {cause}.")
    found.details = [*map(str, shown.details())] if shown else []
    return found


class _Planned(BaseException):
    """Stops a test at its first call."""


def first_calls(check: Check, task: Task, cases: Iterable[Case]) -> dict[Case, Arguments]:
    """The first call that the test makes in each case, if that is to the task's function."""
    calls: dict[Case, Arguments] = {}
    case = None

    def note(called: Task, arguments: Arguments) -> Reply:
        if case and called is task:
            calls[case] = arguments
        raise _Planned

    with suppress(_Planned, Failure), running(check, Function(task, note)) as run:
        for case in cases:
            with suppress(_Planned, Failure, HypothesisException):
                run.values(case.values, is_drawn=False)
        case = None  # a fixture may make calls as it is torn down
    return calls
