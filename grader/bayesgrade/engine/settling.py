"""Deciding which tasks pass, at the least cost in chains and grids that gives the same marks."""

from dataclasses import replace

from bayesgrade.authoring.task import Task
from bayesgrade.core.errors import Failure
from bayesgrade.course.exercise import Exercise
from bayesgrade.engine.follow_through import FollowThrough
from bayesgrade.submission.work import (
    Failed,
    Outcome,
    Setup,
    Work,
    is_stub,
    reached,
    run_checks,
    run_each_reading,
)


def settle(exercise: Exercise, work: Work, seed: int) -> dict[Task, Outcome]:
    work.takes_shortcuts = True
    outcomes = _outcomes(exercise, work, seed)
    # A shortcut may not suit this student's code, so it must never be what costs a mark.
    hurried = {shortcut for task in exercise.tasks for shortcut in work.shortcuts(task)}
    if not any(_is_blamed_for_a_caller(outcomes.get(task)) for task in hurried) and all(
        _stands_without_shortcuts(work, seed, task, outcomes[task]) for task in exercise.tasks
    ):
        return outcomes
    work.takes_shortcuts = False
    again = _outcomes(exercise, work, seed)
    # The first round may have used up the time. That must not cost a task that has passed.
    passed = {t for t, outcome in outcomes.items() if not isinstance(outcome, Failed)}
    return outcomes | {t: o for t, o in again.items() if not (t in passed and _is_too_slow(o))}


def _outcomes(exercise: Exercise, work: Work, seed: int) -> dict[Task, Outcome]:
    outcomes: dict[Task, Outcome] = {}
    for task in exercise.tasks:
        failed = {t.name: t for t, outcome in outcomes.items() if isinstance(outcome, Failed)}
        may_inherit = task.is_search and reached(work, task, failed)
        outcomes[task] = (_run_first_reading if may_inherit else run_each_reading)(work, seed, task)
    # A pasted function earns nothing, so it is only worth checking once something fails.
    if any(o.is_attempt if isinstance(o, Failed) else o.inherited for o in outcomes.values()):
        outcomes = {task: run_each_reading(work, seed, task) for task in exercise.pasted} | outcomes
        outcomes = FollowThrough(work, seed, outcomes).settle(exercise.tasks)
    return outcomes


def _run_first_reading(work: Work, seed: int, task: Task) -> Outcome:
    """Follow-through will probably excuse a failure. If not, it tries the other readings."""
    outcome = run_checks(work, seed, task, Setup())
    if not isinstance(outcome, Failed) or work.readings(task) == 1:
        return outcome
    if is_stub(work, task, outcome):
        return run_each_reading(work, seed, task)
    return replace(outcome, has_readings_left=True)


def _stands_without_shortcuts(work: Work, seed: int, task: Task, outcome: Outcome) -> bool:
    """Whether the case that failed, if any, fails in the same way with the code as it is."""
    if not (isinstance(outcome, Failed) and outcome.check and work.shortcuts(task)):
        return True
    cases = [outcome.case] if outcome.case else []
    only = replace(task, checks=[replace(outcome.check, cases=lambda _: cases)])
    work.takes_shortcuts = False
    again = run_checks(work, seed, only, outcome.setup)
    work.takes_shortcuts = True
    return isinstance(again, Failed) and _kind(again.failure) == _kind(outcome.failure)


def _is_blamed_for_a_caller(outcome: Outcome | None) -> bool:
    """Follow-through may fail a function that has no failing case of its own to run again."""
    return isinstance(outcome, Failed) and outcome.is_attempt and not outcome.check


def _is_too_slow(outcome: Outcome) -> bool:
    return isinstance(outcome, Failed) and outcome.failure.status == "too_slow"


def _kind(failure: Failure) -> object:
    return type(failure), failure.mistake
