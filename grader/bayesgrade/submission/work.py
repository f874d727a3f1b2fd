"""A student's functions as the engine sees them, and one run of a task's checks on them."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bayesgrade.authoring.cases import Case
from bayesgrade.authoring.check import Check, Function, Functions
from bayesgrade.authoring.result import Result
from bayesgrade.authoring.task import Task
from bayesgrade.core.errors import Failure

MOST_SLOW_READINGS = 2


@dataclass(frozen=True)
class Setup:
    """How the student's code is loaded for one run."""

    reading: int = 0
    stand_ins: Functions = field(default_factory=dict)
    """What answers in place of some of the student's functions."""
    own_where_undefined: bool = False
    """Whether those functions still answer where a stand-in gives nan."""

    def stand_in_options(self, task: Task) -> tuple[Any, bool, Any, bool]:
        """What a stand-in needs to know beside the student's code, which has no tasks."""
        return task.parameters, task.elementwise, task.shortcut, self.own_where_undefined


class Work:
    """Functions in this process. Subclasses offer them from a notebook, or from a sandbox."""

    takes_shortcuts = False
    """Whether a search calls the student's other functions by way of their `Task.shortcut`."""

    def __init__(self, functions: Functions) -> None:
        self.functions = functions

    def open(self, task: Task, setup: Setup) -> AbstractContextManager[Functions]:
        return nullcontext(self.functions)

    def readings(self, task: Task) -> int:
        """In how many ways the file can be read that may give this task different answers."""
        return 1

    def is_last_resort(self, task: Task, reading: int) -> bool:
        """Whether this reading runs code that seems to have nothing to do with the task."""
        return False

    def uses(self, task: Task) -> set[str]:
        """The student's own names that its code relies on, without looking inside other tasks."""
        return set()

    def shortcuts(self, task: Task) -> list[Task]:
        """The functions that this task may call by way of their shortcuts."""
        return []

    def forbidden(self, task: Task, reading: int) -> Sequence[str]:
        """The packages that its code uses, and that the task forbids."""
        return ()

    def is_placeholder(self, task: Task) -> bool:
        """Whether it returns something without having worked anything out."""
        return False

    def is_out_of_time(self) -> bool:
        return False

    def printed(self) -> str:
        """What the latest call printed, if that is to be shown."""
        return ""


@dataclass(frozen=True)
class Failed:
    failure: Failure
    check: Check | None = None
    case: Case | None = None
    setup: Setup = field(default_factory=Setup)
    cases_passed: int = 0
    may_be_innocent: bool = False
    """Whether the fault may lie in other code. If so, no mistake is named."""
    has_readings_left: bool = False
    """Whether only the first reading was tried, so that another may yet pass."""
    results: Sequence[Result] = ()
    """What a search had returned by then, so that a diagnosis need not ask again."""

    @property
    def is_attempt(self) -> bool:
        return self.failure.status != "not_attempted"


Outcome = Function | Failed
"""The function if it passed every check, and otherwise the first failure."""


def run_checks(
    work: Work, seed: int, task: Task, setup: Setup, direct: Functions | None = None
) -> Outcome:
    """`direct` takes the place of other functions in the checks' own calls of them."""
    check, case, passed = None, None, 0
    results: list[Result] = []
    try:
        with work.open(task, setup) as functions, np.errstate(all="ignore"):
            if used := work.forbidden(task, setup.reading):
                raise Failure(f"It uses {names(set(used))}, and this task is to be done without.")
            f = Function(task, {**functions, **(direct or {})}, work.printed, results)
            for check in task.checks:
                for case in check.cases(seed):
                    check.judge(f, task.right_answer, case)
                    passed += 1
            return f
    except Failure as failure:
        return Failed(
            failure, check, case, setup, passed, results=results if task.is_search else ()
        )


def run_each_reading(
    work: Work,
    seed: int,
    task: Task,
    stand_ins: Functions | None = None,
    direct: Functions | None = None,
    *,
    own_where_undefined: bool = False,
) -> Outcome:
    """A task passes if it does in any reading. Otherwise the one that got furthest counts."""
    failures: list[Failed] = []
    while not failures or len(failures) < work.readings(task):
        setup = Setup(len(failures), stand_ins or {}, own_where_undefined)
        if isinstance(outcome := run_checks(work, seed, task, setup, direct), Function):
            return outcome
        if work.is_last_resort(task, setup.reading) and _progress(outcome) <= max(
            map(_progress, failures)
        ):
            break  # what went wrong in unrelated code is no reason for a person to look
        failures.append(outcome)
        if sum(f.failure.status == "too_slow" for f in failures) >= MOST_SLOW_READINGS:
            break
    best = max(failures, key=_progress)
    # A reading that could not be tried might have passed.
    best.failure.review = next(filter(None, (f.failure.review for f in [best, *failures])), "")
    return best


def _progress(failed: Failed) -> tuple[bool, int, bool]:
    return failed.is_attempt, failed.cases_passed, bool(failed.check)


def reached(work: Work, task: Task, tasks: Mapping[str, Task]) -> list[Task]:
    """The other tasks that its code mentions, directly or through each other."""
    found = [task]
    for caller in found:
        found += [t for name, t in tasks.items() if name in work.uses(caller) and t not in found]
    return found[1:]


def is_stub(work: Work, task: Task, outcome: Outcome) -> bool:
    return isinstance(outcome, Failed) and (not outcome.is_attempt or work.is_placeholder(task))


def names(functions: set[str]) -> str:
    return " and ".join(f"`{name}`" for name in sorted(functions))
