"""Checking without the reference: worked examples and properties, and no score."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from bayesgrade.authoring.check import Check, Function
from bayesgrade.authoring.task import Task
from bayesgrade.core.report import Detail, Report, TaskResult
from bayesgrade.course.exercise import Exercise
from bayesgrade.engine.marking import failed_result, remarks
from bayesgrade.submission.work import (
    Failed,
    Outcome,
    Work,
    is_stub,
    names,
    reached,
    run_checks,
    run_each_reading,
)

NOTE = (
    "This is a self-check, so there is no score. Final grading runs these checks too, and then "
    "compares your answers with a reference solution's."
)


class Called(BaseException):
    """Ends a run at the first call of a faulty function. Ordinary handlers let it through."""


def self_check(exercise: Exercise, work: Work, seed: int) -> Report:
    functions = {task.name: task for task in exercise.functions()}
    outcomes = {
        t: run_each_reading(work, seed, _without_comparisons(t)) for t in functions.values()
    }
    stubs = [t for t, outcome in outcomes.items() if is_stub(work, t, outcome)]
    suspects = [t for t, o in outcomes.items() if _may_pass_on_a_fault(o) and t not in stubs]

    # Final grading may excuse a failure that is inherited, so here that is not a failure yet.
    blamed: dict[str, str] = {}
    for task in exercise.tasks:
        if isinstance(failed := outcomes[task], Function) or task in stubs:
            continue
        relied_on = reached(work, task, functions)
        others = [t for t in suspects if t is not task and not _blames(blamed, t.name, task.name)]
        if name := _first_called(work, seed, task, failed, [t for t in relied_on if t in stubs]):
            remark = f"It relies on `{name}`, which has yet to be written."
            outcomes[task] = replace(failed, may_be_innocent=True)
            failed.failure.remarks.append(remark)
        elif name := _first_called(work, seed, task, failed, others):
            blamed[task.name] = name
        elif passed := {t.name for t in relied_on if t not in suspects}:
            failed.failure.remarks.append(
                f"It uses {names(passed)}, which is only partly tested, so look there too."
            )

    return Report(
        exercise=exercise.name,
        status="self_check",
        max_score=exercise.points(),
        seed=seed,
        notes=[NOTE],
        tasks=[_result(task, outcomes[task], _root(blamed, task.name)) for task in exercise.tasks],
        pasted=[
            replace(_result(task, outcome, None), max_score=0)
            for task in exercise.pasted
            if isinstance(outcome := outcomes[task], Failed) and outcome.is_attempt
        ],
    )


def _untested(task: Task) -> list[Check]:
    return [check for check in task.checks if check.kind == "comparison" and task.needs_reference]


def _without_comparisons(task: Task) -> Task:
    checks = [check for check in task.checks if check not in _untested(task)]
    return replace(task, checks=task.ungraded_checks + checks)


def _may_pass_on_a_fault(outcome: Outcome) -> bool:
    return isinstance(outcome, Failed) or bool(outcome.inherited or outcome.changed)


def _blames(blamed: dict[str, str], name: str, other: str) -> bool:
    """Whether the blame for `name` leads to `other`. If it went round, nothing would fail."""
    while name in blamed and name != other:
        name = blamed[name]
    return name == other


def _root(blamed: dict[str, str], name: str) -> str | None:
    """The function to fix first."""
    return (_root(blamed, blamed[name]) or blamed[name]) if name in blamed else None


def _first_called(
    work: Work, seed: int, task: Task, failed: Failed, suspects: list[Task]
) -> str | None:
    called: list[str] = []

    def witness(name: str) -> Callable[..., object]:
        def stop(*_: object) -> object:
            called.append(name)
            raise Called

        return stop

    if suspects:
        with suppress(Called):
            setup = replace(failed.setup, stand_ins={t.name: witness(t.name) for t in suspects})
            run_checks(work, seed, _without_comparisons(task), setup)
    return called[0] if called else None


def _result(task: Task, outcome: Outcome, blamed: str | None) -> TaskResult:
    if isinstance(outcome, Function) and not outcome.inherited:
        left = [
            Detail("Untested", f"Only final grading tests whether {_as_clause(check.statement)}")
            for check in _untested(task)
        ]
        return TaskResult(task.name, "passed", None, task.points, details=left + remarks(outcome))
    if isinstance(outcome, Failed) and not blamed:
        return replace(failed_result(task, task.points, outcome), score=None)

    causes = outcome.inherited if isinstance(outcome, Function) else {str(blamed)}
    remark = (
        f"This does not pass yet, but it relies on {names(causes)}, so the fault may lie there. "
        "Make sure that is right and leaves its arguments unchanged, then check this again."
    )
    details = [Detail("", remark)]
    if isinstance(outcome, Failed) and outcome.failure.printed:
        details += failed_result(task, 0, replace(outcome, may_be_innocent=True)).details
    return TaskResult(task.name, "deferred", None, task.points, details=details)


def _as_clause(sentence: str) -> str:
    """An ordinary first word loses its capital, and a symbol such as K keeps it."""
    return sentence[:1].lower() + sentence[1:] if sentence[1:2].islower() else sentence
