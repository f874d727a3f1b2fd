"""Checking without the reference: worked examples and properties, and no score."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from bayesgrade.engine import Attempt, Failed, Outcome, failed_result, names, run_checks
from bayesgrade.report import Report, TaskResult
from bayesgrade.task import Check, Exercise, Function, Task

NOTE = (
    "This is a self-check, so there is no score. Final grading runs these checks too, and then "
    "compares each function with a reference solution."
)


class Called(BaseException):
    """Ends a run at the first call of a faulty function. Ordinary handlers let it through."""


def self_check(exercise: Exercise, attempt: Attempt, seed: int) -> Report:
    outcomes: dict[Task, Outcome] = {}
    for task in exercise.functions():
        outcomes[task] = run_checks(attempt, seed, _without_comparisons(task), {})

    # Final grading may excuse a failure that is inherited, so here that is not a failure yet.
    blamed: dict[Task, str] = {}
    for i, task in enumerate(functions := exercise.functions()):
        earlier = [t for t in functions[:i] if _may_pass_on_a_fault(outcomes[t])]
        if _is_wrong(outcomes[task]) and (name := _first_called(attempt, seed, task, earlier)):
            blamed[task] = name

    return Report(
        exercise=exercise.name,
        status="self_check",
        max_score=exercise.points(),
        seed=seed,
        notes=[NOTE],
        tasks=[_result(task, outcomes[task], blamed.get(task)) for task in exercise.tasks],
        pasted=[
            replace(_result(task, outcomes[task], None), max_score=0)
            for task in exercise.pasted
            if _is_wrong(outcomes[task])
        ],
    )


def _deferred(task: Task) -> list[Check]:
    return [check for check in task.checks if check.kind == "comparison" and task.needs_reference]


def _without_comparisons(task: Task) -> Task:
    return replace(task, checks=[check for check in task.checks if check not in _deferred(task)])


def _is_wrong(outcome: Outcome) -> bool:
    return isinstance(outcome, Failed) and outcome.failure.status != "not_attempted"


def _may_pass_on_a_fault(outcome: Outcome) -> bool:
    return isinstance(outcome, Failed) or bool(outcome.inherited or outcome.changed)


def _first_called(attempt: Attempt, seed: int, task: Task, suspects: list[Task]) -> str | None:
    called: list[str] = []

    def witness(name: str) -> Callable[..., object]:
        def stop(*_: object) -> object:
            called.append(name)
            raise Called

        return stop

    if suspects:
        with suppress(Called):
            witnesses = {t.name: witness(t.name) for t in suspects}
            run_checks(attempt, seed, _without_comparisons(task), witnesses)
    return called[0] if called else None


def _result(task: Task, outcome: Outcome, blamed: str | None) -> TaskResult:
    if isinstance(outcome, Function) and not outcome.inherited:
        left = [f"Deferred: {check.statement}" for check in _deferred(task)]
        feedback = "\n".join([*outcome.notes, *left])
        return TaskResult(task.name, "passed", None, task.points, feedback=feedback)
    if isinstance(outcome, Failed) and not blamed:
        return replace(failed_result(task, task.points, outcome), score=None)

    causes = outcome.inherited if isinstance(outcome, Function) else {str(blamed)}
    feedback = (
        f"This gives wrong answers, but it relies on {names(causes)}, so the fault may lie there. "
        "Make sure that is right and leaves its arguments unchanged, then check this again."
    )
    return TaskResult(task.name, "deferred", None, task.points, feedback=feedback)
