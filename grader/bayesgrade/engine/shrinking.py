"""Finding the smallest input that fails. This happens after the marks are settled."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from hypothesis.errors import HypothesisException

from bayesgrade.authoring import drawing
from bayesgrade.authoring.cases import MANY, Case
from bayesgrade.authoring.function import Function
from bayesgrade.authoring.result import Mismatch
from bayesgrade.authoring.running import running
from bayesgrade.authoring.task import key_of
from bayesgrade.core import limits
from bayesgrade.core.errors import Failure, Raised
from bayesgrade.engine.checker import Checker, Failed


class _StillFails(Exception):
    pass


def shrunk(
    checker: Checker, f: Function, failed: Failed, is_explained: Callable[[Failure], bool]
) -> Failed:
    """The smallest input that fails in the same way, and that the diagnosis still explains."""
    check, case = failed.check, failed.case
    if not (check and case and check.strategy is not None and f.task.is_cheap()):
        return failed
    smallest, tries, deadline = failed, 0, time.monotonic() + limits.SHRINKING_SECONDS

    def attempt(values: dict[str, Any]) -> None:
        nonlocal smallest, tries
        if (tries := tries + 1) > limits.SHRINKING_TRIES or time.monotonic() > deadline:
            raise drawing.Enough
        try:
            run.values(values, is_drawn=True)
        except Failure as failure:
            if not isinstance(failure, Mismatch | Raised):  # it has crashed, or is too slow
                raise drawing.Enough from None
            if _kind(failure) == _kind(failed.failure) and is_explained(failure):
                smallest = replace(failed, failure=failure, case=Case(values, seed=case.seed))
                raise _StillFails from None

    # With the same seed, Hypothesis meets the same failing input again, and starts from that.
    count = check.max_examples if case.is_drawn else MANY
    with suppress(_StillFails, HypothesisException, Failure), running(check, f) as run:
        drawing.search(check.strategy, attempt, count, case.seed or checker.seed, shrink=True)
    if smallest is failed or not _is_better(checker, f, smallest, case):
        return failed
    smallest.failure.remarks = failed.failure.remarks
    return smallest


def _is_better(checker: Checker, f: Function, smallest: Failed, before: Case) -> bool:
    assert smallest.check
    assert smallest.case
    if smallest.case.size > before.size:
        return False
    if before.remark and key_of(sorted(smallest.case.values.items())) == key_of(
        sorted(before.values.items())
    ):
        return False  # the same input, but the extreme has words for what is special about it
    # An author's test may be wrong on inputs that grading never meets.
    is_suspect = smallest.failure.cause and not checker.is_self_check
    return not (is_suspect and checker.error_for_the_model(f.task, smallest.check, smallest.case))


def _kind(failure: Failure) -> object:
    return isinstance(failure, Raised), failure.error and failure.error.kind
