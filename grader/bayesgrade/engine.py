"""Running an exercise's checks on a student's functions, wherever those functions live."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager

import numpy as np

from bayesgrade.failure import Failure
from bayesgrade.report import Report, TaskResult, TaskStatus, printable
from bayesgrade.task import Exercise, Function, Functions, Task

Attempt = Callable[[Task, Functions], AbstractContextManager[Functions]]
"""Opens the student's functions for one task, with some replaced by the given stand-ins."""

MAX_STAND_IN_SIZE = 100_000_000


def grade(exercise: Exercise, attempt: Attempt, seed: int) -> Report:
    results: list[TaskResult] = []
    review: list[str] = []
    faulty: list[Task] = []
    unchecked = list(exercise.pasted)

    for task in exercise.tasks:
        outcome = _run_checks(task, attempt, seed, {})
        if isinstance(outcome, Failure) and outcome.status != "not_attempted":
            # A pasted function earns nothing, so it is only worth checking once something fails.
            faulty += [t for t in unchecked if _is_faulty(t, attempt, seed)]
            unchecked = []
            if faulty:
                outcome = _follow_through(task, attempt, seed, faulty, outcome)

        results.append(_result(task, outcome))
        if results[-1].status != "passed":
            faulty.append(task)
        if isinstance(outcome, Failure) and outcome.review:
            review.append(printable(f"{task.name}: {outcome.review}", 300))

    return Report(
        exercise=exercise.name,
        status="graded",
        score=sum(result.score for result in results),
        max_score=exercise.points(),
        seed=seed,
        review=review,
        tasks=results,
    )


def _run_checks(
    task: Task, attempt: Attempt, seed: int, stand_ins: Functions
) -> Function | Failure:
    """The function if it passed every check, and otherwise the first failure."""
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


def _is_faulty(task: Task, attempt: Attempt, seed: int) -> bool:
    return isinstance(_run_checks(task, attempt, seed, {}), Failure)


def _follow_through(
    task: Task, attempt: Attempt, seed: int, faulty: list[Task], failure: Failure
) -> Function | Failure:
    """Check the task again, with right answers in place of the faulty earlier functions."""
    used: set[str] = set()
    outcome = _run_checks(task, attempt, seed, {t.name: _stand_in(t, used) for t in faulty})
    if not used:
        return failure
    if isinstance(outcome, Function):
        outcome.inherited |= used
    else:
        outcome.message += (
            f"\nThis is with a right {_names(used)} in place of yours, so it is a separate fault."
        )
    return outcome


def _stand_in(task: Task, used: set[str]) -> Callable[..., object]:
    def answer(*arguments: object) -> object:
        # The student chooses these arguments, and the work is done outside their limits.
        # Arrays of one shape pair off; grids, and arrays of different shapes, multiply.
        sizes = {
            name if name.endswith("_grid") else np.shape(value): np.size(value)
            for name, value in zip(task.parameters, arguments, strict=False)
            if isinstance(value, list | np.ndarray)
        }
        if math.prod(sizes.values()) > MAX_STAND_IN_SIZE:
            raise ValueError("the arrays are too large")
        used.add(task.name)
        return solution(*arguments)

    solution = task.reference()
    return answer


def _result(task: Task, outcome: Function | Failure) -> TaskResult:
    status: TaskStatus
    if isinstance(outcome, Failure):
        status, score = outcome.status, 0
        lines = [printable(outcome.message)]
        if status == "failed":
            lines.append(f"Hint:     {task.hint}")
    else:
        status, score, lines = "passed", task.points, outcome.notes
        if outcome.inherited:
            status = "follow_through"
            lines = [
                f"This function is right, and has its points. It will give right answers once "
                f"you fix {_names(outcome.inherited)}.",
                *lines,
            ]
    return TaskResult(task.name, status, score, task.points, feedback="\n".join(lines))


def _names(names: set[str]) -> str:
    return " and ".join(f"`{name}`" for name in sorted(names))
