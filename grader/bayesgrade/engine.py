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

Outcome = Function | Failure

MAX_STAND_IN_SIZE = 20_000_000


def grade(exercise: Exercise, attempt: Attempt, seed: int) -> Report:
    outcomes: dict[Task, Outcome] = {}
    for task in exercise.tasks:
        outcome = _run_checks(task, attempt, seed, {})
        if isinstance(outcome, Failure) and outcome.status != "not_attempted":
            # A pasted function earns nothing, so it is only worth checking once something fails.
            for pasted in exercise.pasted:
                if pasted not in outcomes:
                    outcomes[pasted] = _run_checks(pasted, attempt, seed, {})
            outcome = _trace_fault(task, attempt, seed, outcomes, outcome)
        outcomes[task] = outcome

    results = [_result(task, outcomes[task]) for task in exercise.tasks]
    review = [
        printable(f"{task.name}: {outcome.review}", 300)
        for task in exercise.tasks
        if isinstance(outcome := outcomes[task], Failure) and outcome.review
    ]
    return Report(
        exercise=exercise.name,
        status="graded",
        score=sum(result.score for result in results),
        max_score=exercise.points(),
        seed=seed,
        review=review,
        tasks=results,
    )


def _run_checks(task: Task, attempt: Attempt, seed: int, stand_ins: Functions) -> Outcome:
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


def _trace_fault(
    task: Task, attempt: Attempt, seed: int, earlier: dict[Task, Outcome], failure: Failure
) -> Outcome:
    """See whether a failure is inherited. An earlier task that is to blame fails in `earlier`."""
    faulty = [t for t, f in earlier.items() if isinstance(f, Failure) or f.inherited]
    causes = {t.name: f.inherited for t, f in earlier.items() if isinstance(f, Function)}
    outcome = _follow_through(task, attempt, seed, faulty, causes, failure) if faulty else failure
    if isinstance(outcome, Function):
        return outcome

    # Changing an argument is harmless by itself, and a fault once it spoils a caller's data.
    for suspect, f in earlier.items():
        if isinstance(f, Function) and f.changed and suspect not in faulty:
            cured = _follow_through(task, attempt, seed, [*faulty, suspect], causes, failure)
            if isinstance(cured, Function):
                earlier[suspect] = Failure(
                    f"This function changes its argument {_names(f.changed)} in place, which "
                    f"spoils the data that `{task.name}` goes on to use. Write `a = a - b` "
                    "instead of `a -= b`, or work on a copy."
                )
                return cured
    return outcome


def _follow_through(
    task: Task,
    attempt: Attempt,
    seed: int,
    faulty: list[Task],
    causes: dict[str, set[str]],
    failure: Failure,
) -> Outcome:
    """Check the task again, with right answers in place of the faulty earlier functions.

    `causes` gives, for a function whose own fault is inherited, the ones that need fixing.
    """
    used: set[str] = set()
    outcome = _run_checks(task, attempt, seed, {t.name: _stand_in(t, used) for t in faulty})
    to_fix = {cause for name in used for cause in causes.get(name) or [name]}
    if not to_fix:
        return failure
    if isinstance(outcome, Function):
        outcome.inherited |= to_fix
    else:
        outcome.message += (
            f"\nThis is with a right {_names(to_fix)} in place of yours, so it is a separate fault."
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


def _result(task: Task, outcome: Outcome) -> TaskResult:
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
