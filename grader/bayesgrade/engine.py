"""Running an exercise's checks on a student's functions, wherever those functions live."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial

import numpy as np

from bayesgrade.failure import Failure, Mismatch
from bayesgrade.report import Report, TaskResult, printable
from bayesgrade.task import Exercise, Function, Functions, Task

Attempt = Callable[[Task, Functions], AbstractContextManager[Functions]]
"""Opens the student's functions for one task, with some replaced by the given stand-ins."""

Outcome = Function | Failure
"""The function if it passed every check, and otherwise the first failure."""

Run = Callable[[Task, Functions], Outcome]

MAX_STAND_IN_SIZE = 20_000_000


def grade(exercise: Exercise, attempt: Attempt, seed: int) -> Report:
    run = partial(_run_checks, attempt, seed)
    outcomes: dict[Task, Outcome] = {}
    for task in exercise.tasks:
        outcome = run(task, {})
        if isinstance(outcome, Failure) and outcome.status != "not_attempted":
            # A pasted function earns nothing, so it is only worth checking once something fails.
            outcomes |= {t: run(t, {}) for t in exercise.pasted if t not in outcomes}
            outcome = _trace_to_earlier(run, task, outcome, outcomes)
        outcomes[task] = outcome
    for i, task in enumerate(exercise.tasks):
        outcomes[task] = _trace_to_later(run, task, exercise.tasks[i + 1 :], outcomes)

    results = [_result(task, outcomes) for task in exercise.tasks]
    failures = {t: outcome for t, outcome in outcomes.items() if isinstance(outcome, Failure)}
    return Report(
        exercise=exercise.name,
        status="graded",
        score=sum(result.score for result in results),
        max_score=exercise.points(),
        seed=seed,
        notes=[
            f"Your pasted `{t.name}` costs no points here, but is not right.\n{failure.message}"
            for t, failure in failures.items()
            if t in exercise.pasted and failure.status != "not_attempted"
        ],
        review=[
            printable(f"{t.name}: {failure.review}", 300)
            for t, failure in failures.items()
            if t in exercise.tasks and failure.review
        ],
        tasks=results,
    )


def _run_checks(attempt: Attempt, seed: int, task: Task, stand_ins: Functions) -> Outcome:
    heading = ""
    try:
        with attempt(task, stand_ins) as functions, np.errstate(all="ignore"):
            f = Function(task, functions)
            for check in task.checks:
                heading = f"Check:    {check.statement}\n"
                check.run(f, seed)
            return f
    except Failure as failure:
        failure.message = heading + failure.message
        return failure


def _trace_to_earlier(
    run: Run, task: Task, failure: Failure, earlier: dict[Task, Outcome]
) -> Outcome:
    """See whether a failure is inherited. An earlier task that is to blame fails in `earlier`."""
    faulty = [t for t, f in earlier.items() if isinstance(f, Failure) or f.inherited]
    outcome = _follow_through(run, task, failure, faulty)
    if isinstance(outcome, Function):
        return outcome

    # Changing an argument is harmless by itself, and a fault once it spoils a caller's data.
    for suspect, f in earlier.items():
        if isinstance(f, Function) and f.changed and suspect not in faulty:
            cured = _follow_through(run, task, failure, [*faulty, suspect])
            if isinstance(cured, Function):
                earlier[suspect] = Failure(
                    f"This function changes its argument {_names(f.changed)} in place, which "
                    f"spoils the data that `{task.name}` goes on to use. Write `a = a - b` "
                    "instead of `a -= b`, or work on a copy."
                )
                return cured
    return outcome


def _trace_to_later(
    run: Run, task: Task, later: list[Task], outcomes: dict[Task, Outcome]
) -> Outcome:
    """Some students build an early function on a later one, as `prob_disease` on `update`."""

    def failed(t: Task) -> bool:
        return isinstance(outcome := outcomes[t], Failure) and outcome.status == "failed"

    # The later one must lose at least as much, or spoiling it would be a way to buy answers.
    suspects = [t for t in later if failed(t) and t.points >= task.points]
    failure = outcomes[task]
    if not (isinstance(failure, Failure) and failed(task) and suspects):
        return failure
    cured = _follow_through(run, task, failure, suspects)
    return cured if isinstance(cured, Function) else failure


def _follow_through(run: Run, task: Task, failure: Failure, faulty: list[Task]) -> Outcome:
    """Check the task again, with right answers in place of the faulty functions."""
    if not faulty:
        return failure
    used: set[str] = set()
    outcome = run(task, {t.name: _stand_in(t, used) for t in faulty})
    if not used:
        return failure
    if isinstance(outcome, Function):
        outcome.inherited |= used
    else:
        outcome.message += f"\nThis happens even with a right {_names(used)} in place of yours."
    return outcome


def _stand_in(task: Task, used: set[str]) -> Callable[..., object]:
    def answer(*arguments: object) -> object:
        # The student chooses these arguments, and the work is done outside their memory limit.
        # Arrays of one shape pair off; grids, and arrays of different shapes, multiply.
        sizes = {
            name if name.endswith("_grid") else value.shape: value.size
            for name, value in zip(task.parameters, arguments, strict=False)
            if isinstance(value, np.ndarray)
        }
        if math.prod(sizes.values()) > MAX_STAND_IN_SIZE:
            raise ValueError("the arrays are too large")
        used.add(task.name)
        return solution(*arguments)

    solution = task.reference()
    return answer


def _result(task: Task, outcomes: dict[Task, Outcome]) -> TaskResult:
    outcome = outcomes[task]
    if isinstance(outcome, Failure):
        hint = f"\nHint:     {task.hint}" if isinstance(outcome, Mismatch) else ""
        feedback = printable(outcome.message) + hint
        return TaskResult(task.name, outcome.status, 0, task.points, feedback=feedback)
    if not outcome.inherited:
        return TaskResult(
            task.name, "passed", task.points, task.points, None, "\n".join(outcome.notes)
        )

    lines = [
        "This function is right, and has its points. It will give right answers once you fix "
        f"{_names(_first_causes(outcome, outcomes))}.",
        *outcome.notes,
    ]
    return TaskResult(task.name, "follow_through", task.points, task.points, None, "\n".join(lines))


def _first_causes(f: Function, outcomes: dict[Task, Outcome]) -> set[str]:
    """The functions to fix, leaving out those that only passed a fault on."""
    by_name = {task.name: outcome for task, outcome in outcomes.items()}
    causes = set()
    for name in f.inherited:
        upstream = by_name[name]
        if isinstance(upstream, Function) and upstream.inherited:
            causes |= _first_causes(upstream, outcomes)
        else:
            causes.add(name)
    return causes


def _names(names: set[str]) -> str:
    return " and ".join(f"`{name}`" for name in sorted(names))
