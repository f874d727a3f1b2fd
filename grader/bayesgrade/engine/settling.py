"""Deciding which tasks pass and what they earn, at the least cost in chains and grids."""

from dataclasses import replace
from typing import NamedTuple

from bayesgrade.authoring.check import SHARED, Check
from bayesgrade.authoring.task import Task
from bayesgrade.core.errors import Failure
from bayesgrade.engine.blame import Blame, is_faulty
from bayesgrade.engine.checker import Checker, Failed, Outcome, Passed
from bayesgrade.submission.work import Setup


def settle(checker: Checker) -> dict[Task, Outcome]:
    work, tasks = checker.work, checker.exercise.tasks
    work.takes_shortcuts = not checker.is_self_check
    outcomes = _outcomes(checker)
    # A shortcut may not suit this student's code, so it must never be what costs a mark.
    hurried = {shortcut for task in tasks for shortcut in work.shortcuts(task)}
    if not any(_is_blamed_for_a_caller(outcomes.get(task)) for task in hurried) and all(
        _stands_without_shortcuts(checker, task, outcomes[task]) for task in tasks
    ):
        return outcomes
    work.takes_shortcuts = False
    again = _outcomes(checker)
    # The first round may have used up the time. That must not cost a task that has passed.
    passed = {task for task, outcome in outcomes.items() if isinstance(outcome, Passed)}
    return outcomes | {t: o for t, o in again.items() if not (t in passed and _is_too_slow(o))}


def _outcomes(checker: Checker) -> dict[Task, Outcome]:
    exercise = checker.exercise
    outcomes: dict[Task, Outcome] = {}
    for task in exercise.tasks:
        # Follow-through will probably excuse such a failure. If not, it tries the other readings.
        failed = [t for t, outcome in outcomes.items() if isinstance(outcome, Failed)]
        may_inherit = task.is_result or (task.is_search and checker.work.reached(task, failed))
        outcome = checker.best(task, quick=bool(may_inherit))
        if (
            isinstance(outcome, Failed)
            and outcome.has_readings_left
            and checker.is_stub(task, outcome)
        ):
            outcome = checker.best(task)
        outcomes[task] = outcome
    # A pasted function earns nothing, so in grading it is checked only once something fails.
    attempts = (o for o in outcomes.values() if isinstance(o, Passed) or o.is_attempt)
    if checker.is_self_check or any(map(is_faulty, attempts)):
        pasted = {task: checker.best(task) for task in exercise.pasted}
        return Blame(checker, pasted | outcomes).settle()
    return outcomes


class Parts(NamedTuple):
    share: float
    """Of the task's points, what its passing parts earn."""
    failures: list[Failed]
    """One for each part that fails, apart from the part whose failure was already known."""


def parts_of(checker: Checker, task: Task, failed: Failed, stubs: set[Task]) -> Parts:
    """A task that has failed still earns the points of each test that has its own, and passes."""
    parts: dict[str, list[Check]] = {}
    for check in checker.checks(task):
        parts.setdefault(check.part, []).append(check)
    if not failed.check or len(parts) == 1 or task in stubs:
        return Parts(0, [])
    shares = {name: checks[0].share for name, checks in parts.items()}
    shares[SHARED] = 1 - sum(shares.values())
    # Right answers stand in for faulty functions as they did, but never for unwritten ones.
    stand_ins = {other: s for other, s in failed.setup.stand_ins.items() if other not in stubs}
    setups = [replace(failed.setup, stand_ins=stand_ins), Setup(failed.setup.reading)]
    share, failures = 0.0, []
    for name in (name for name in parts if name != failed.check.part):
        outcome = checker.run(task, setups[0], parts[name])
        if isinstance(outcome, Failed) and stand_ins:
            as_written = checker.run(task, setups[1], parts[name])
            outcome = as_written if isinstance(as_written, Passed) else outcome
        if isinstance(outcome, Passed):
            share += shares[name]
        else:
            failures.append(outcome)
    return Parts(share, failures)


def _stands_without_shortcuts(checker: Checker, task: Task, outcome: Outcome) -> bool:
    """Whether the case that failed, if any, fails in the same way with the code as it is."""
    if not (isinstance(outcome, Failed) and outcome.check and checker.work.shortcuts(task)):
        return True
    cases = [outcome.case] if outcome.case else []
    checker.work.takes_shortcuts = False
    again = checker.run(task, outcome.setup, [replace(outcome.check, cases=lambda _: cases)])
    checker.work.takes_shortcuts = True
    return isinstance(again, Failed) and _kind(again.failure) == _kind(outcome.failure)


def _is_blamed_for_a_caller(outcome: Outcome | None) -> bool:
    """Follow-through may fail a function that has no failing case of its own to run again."""
    return isinstance(outcome, Failed) and outcome.is_attempt and not outcome.check


def _is_too_slow(outcome: Outcome) -> bool:
    return isinstance(outcome, Failed) and outcome.failure.status == "too_slow"


def _kind(failure: Failure) -> object:
    return type(failure), failure.mistake
