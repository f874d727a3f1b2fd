"""Running an exercise's checks on a student's functions, wherever those functions live."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations

import numpy as np

from bayesgrade.diagnosis import Diagnosis, diagnose
from bayesgrade.expect import Mismatch
from bayesgrade.failure import Failure, Raised
from bayesgrade.report import Report, TaskResult, printable
from bayesgrade.task import Check, Exercise, Function, Functions, Task

Attempt = Callable[[Task, Functions], AbstractContextManager[Functions]]
"""Opens the student's functions for one task, with some replaced by the given stand-ins."""

MAX_STAND_IN_SIZE = 20_000_000
NO_DIAGNOSIS = Diagnosis()


@dataclass(frozen=True)
class Failed:
    failure: Failure
    check: Check | None = None
    stand_ins: Functions = field(default_factory=dict)


Outcome = Function | Failed
"""The function if it passed every check, and otherwise the first failure."""

Run = Callable[..., Outcome]


def grade(exercise: Exercise, attempt: Attempt, seed: int, *, explain: bool = True) -> Report:
    """Without `explain`, failures are not diagnosed or drawn. The marks are the same."""
    run = partial(run_checks, attempt, seed)
    outcomes: dict[Task, Outcome] = {}
    for task in exercise.tasks:
        outcome = run(task, {})
        if isinstance(outcome, Failed) and outcome.failure.status != "not_attempted":
            # A pasted function earns nothing, so it is only worth checking once something fails.
            outcomes |= {t: run(t, {}) for t in exercise.pasted if t not in outcomes}
            outcome = _trace(run, task, outcome, outcomes)
        elif isinstance(outcome, Function) and outcome.inherited:
            # A check has excused a copied formula. If it is called instead, the usual test holds.
            causes = [t for t in outcomes if t.name in outcome.inherited]
            outcome = _follow_through(run, task, causes)[0] or outcome
        outcomes[task] = outcome

    # Every mark is settled by now, so nothing that happens in a diagnosis can change one.
    def result(task: Task, points: int) -> TaskResult:
        outcome = outcomes[task]
        if isinstance(outcome, Function):
            return _passed(outcome, outcomes)
        diagnosis = _diagnose(attempt, seed, task, outcome) if explain else NO_DIAGNOSIS
        return failed_result(task, points, outcome, diagnosis)

    failures = {t: o.failure for t, o in outcomes.items() if isinstance(o, Failed)}
    faulty = [t for t in exercise.pasted if t in failures and failures[t].status != "not_attempted"]
    results = [result(task, task.points) for task in exercise.tasks]
    return Report(
        exercise=exercise.name,
        status="graded",
        score=sum(result.score or 0 for result in results),
        max_score=exercise.points(),
        seed=seed,
        notes=[f"Your pasted `{t.name}` is not right, but costs no points here." for t in faulty],
        review=[
            printable(f"{t.name}: {failure.review}", 300)
            for t, failure in failures.items()
            if t in exercise.tasks and failure.review
        ],
        tasks=results,
        pasted=[result(task, 0) for task in faulty],
    )


def run_checks(
    attempt: Attempt, seed: int, task: Task, stand_ins: Functions, direct: Functions | None = None
) -> Outcome:
    """`direct` takes the place of other functions in the checks' own calls of them."""
    check = None
    try:
        with attempt(task, stand_ins) as functions, np.errstate(all="ignore"):
            f = Function(task, {**functions, **(direct or {})})
            for check in task.checks:
                check.run(f, task.right_answer, seed)
            return f
    except Failure as failure:
        return Failed(failure, check, stand_ins)


def _diagnose(attempt: Attempt, seed: int, task: Task, failed: Failed) -> Diagnosis:
    diagnosis = NO_DIAGNOSIS
    has_answered = isinstance(failed.failure, Mismatch | Raised)
    if failed.check and has_answered and failed.failure.status == "failed":
        with suppress(Failure), attempt(task, failed.stand_ins) as functions:
            diagnosis = diagnose(Function(task, functions), failed.check, failed.failure, seed)
    return diagnosis


def _trace(run: Run, task: Task, failed: Failed, earlier: dict[Task, Outcome]) -> Outcome:
    """See whether a failure is inherited. An earlier task that is to blame fails in `earlier`."""
    faulty = [t for t, f in earlier.items() if isinstance(f, Failed) or f.inherited]
    outcome, used = _follow_through(run, task, faulty)
    if isinstance(outcome, Function):
        return outcome

    # The caller may already allow for one of the faults, such as a transposed table.
    for count in range(len(used) - 1, 0, -1):
        for some in combinations(used, count):
            if isinstance(cured := _follow_through(run, task, some)[0], Function):
                return cured

    # Changing an argument is harmless by itself, and a fault once it spoils a caller's data.
    for suspect, f in earlier.items():
        if isinstance(f, Function) and f.changed and suspect not in faulty:
            cured, _ = _follow_through(run, task, faulty, on_copies=suspect)
            if isinstance(cured, Function):
                cured.inherited.add(suspect.name)
                message = (
                    f"This function changes its argument {names(f.changed)} in place, which "
                    f"spoils the data that `{task.name}` goes on to use. Write `a = a - b` "
                    "instead of `a -= b`, or work on a copy."
                )
                earlier[suspect] = Failed(Failure(message))
                return cured
    return outcome or failed


def _follow_through(
    run: Run, task: Task, faulty: Sequence[Task], on_copies: Task | None = None
) -> tuple[Outcome | None, list[Task]]:
    """Check the task again, with right answers in place of the faulty functions.

    It gives those that were called. If none was, there is no outcome.
    """
    used: set[str] = set()
    stand_ins = {t.name: _stand_in(t, used) for t in faulty}
    if on_copies:
        stand_ins[on_copies.name] = _decline
    if not stand_ins:
        return None, []
    outcome = run(task, stand_ins, {t.name: t.reference() for t in faulty})
    if isinstance(outcome, Function):
        outcome.inherited |= used
    elif used:
        remark = f"This happens even with a right {names(used)} in place of yours."
        outcome.failure.message += f"\n{remark}"
    return outcome if used or on_copies else None, [t for t in faulty if t.name in used]


def _decline(*arguments: object) -> object:
    raise ValueError("With no answer, the student's own function is called, on copies.")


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

    solution = task.stand_in()
    return answer


def failed_result(
    task: Task, points: int, failed: Failed, diagnosis: Diagnosis = NO_DIAGNOSIS
) -> TaskResult:
    lines = [f"Check:    {failed.check.statement}"] if failed.check else []
    lines.append(printable(failed.failure.message))
    if diagnosis.explanation:
        label = "Mistake:" if diagnosis.mistake else "Pattern:"
        lines.insert(0, f"{label}  {diagnosis.explanation}")
    elif isinstance(failed.failure, Mismatch) and failed.failure.result.value is not None:
        lines.append(f"Hint:     {task.hint}")
    status, feedback = failed.failure.status, "\n".join(lines)
    return TaskResult(task.name, status, 0, points, diagnosis.mistake, feedback, diagnosis.plots)


def _passed(f: Function, outcomes: dict[Task, Outcome]) -> TaskResult:
    name, points = f.task.name, f.task.points
    if not f.inherited:
        return TaskResult(name, "passed", points, points, feedback="\n".join(f.notes))
    remark = (
        "This function is right, and has its points. It will give right answers once you fix "
        f"{names(_first_causes(f, outcomes))}."
    )
    return TaskResult(
        name, "follow_through", points, points, feedback="\n".join([remark, *f.notes])
    )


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


def names(functions: set[str]) -> str:
    return " and ".join(f"`{name}`" for name in sorted(functions))
