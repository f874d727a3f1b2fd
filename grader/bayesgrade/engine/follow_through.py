"""Who pays for each bug. `docs/grading.md` states the rules.

A failing task is checked again with right answers in place of the student's faulty functions. If
it then passes, it is excused. Where that cannot settle it, a person is asked.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from bayesgrade.authoring.check import Function
from bayesgrade.authoring.result import Mismatch
from bayesgrade.authoring.task import Task
from bayesgrade.core.errors import Failure, Raised, TooSlow
from bayesgrade.submission.work import (
    Failed,
    Outcome,
    Work,
    is_stub,
    names,
    reached,
    run_each_reading,
)

# The most numbers in one array, and in all the arrays multiplied together.
LARGEST_SUM, LARGEST_SEARCH = (1_000_000, 20_000_000), (5000, 500_000)


@dataclass
class StandIn:
    """Gives a task's right answers to the student's other functions."""

    task: Task
    was_called: bool = False
    is_doubtful: bool = False
    """Whether it was asked something that the student's function, once mended, might answer
    differently."""
    gave_nan: bool = False

    def __call__(self, *arguments: object) -> object:
        # It stays doubtful if anything here raises.
        self.was_called, was_doubtful, self.is_doubtful = True, self.is_doubtful, True
        if _is_too_large(self.task, arguments):
            raise ValueError("the arrays are too large")
        answer = self.task.stand_in()(*arguments)
        self.gave_nan |= self.task.elementwise and bool(np.any(np.isnan(answer)))
        self.is_doubtful = was_doubtful or not self.task.promised(*arguments)
        return answer


def _is_too_large(task: Task, arguments: tuple[object, ...]) -> bool:
    """The student chooses the arguments, and a stand-in cannot be stopped once it has begun."""
    longest, most = LARGEST_SEARCH if task.is_search else LARGEST_SUM
    given = zip(task.parameters, arguments, strict=False)
    arrays = {name: value for name, value in given if isinstance(value, np.ndarray)}
    # Arrays of one shape pair off; grids, and arrays of different shapes, multiply.
    sizes = {name if name in task.grids else a.shape: a.size for name, a in arrays.items()}
    lengths = [a.size for a in arrays.values() if a.ndim == 1 or task.elementwise]
    return math.prod(sizes.values()) > most or max(lengths, default=0) > longest


class FollowThrough:
    def __init__(self, work: Work, seed: int, first: dict[Task, Outcome]) -> None:
        """`first` is how each function fared as it was written."""
        self._work, self._seed, self._first = work, seed, first
        self._tasks = {task.name: task for task in first}
        self._stubs = [t for t, outcome in first.items() if is_stub(work, t, outcome)]
        self._faulty = [t for t, o in first.items() if _is_faulty(o) and t not in self._stubs]
        self._outcomes = dict(first)

    def settle(self, marked: Sequence[Task]) -> dict[Task, Outcome]:
        """The final outcomes. `marked` are the tasks that carry points."""
        for task in marked:
            if task in self._faulty:
                self._outcomes[task] = outcome = self._trace(task, marked)
                could_inherit = len(self._faulty) > 1 or reached(self._work, task, self._tasks)
                if isinstance(outcome, Failed) and could_inherit and self._work.is_out_of_time():
                    remark = "There was no time to see whether it only inherits a fault."
                    self._outcomes[task] = _in_doubt(outcome, remark, TooSlow("").review)
        self._break_circles()
        self._look_for_shared_code(marked)
        return self._outcomes

    def _trace(self, task: Task, marked: Sequence[Task]) -> Outcome:
        first, others = self._first[task], [t for t in self._faulty if t is not task]
        if isinstance(first, Function):
            # A check has excused a copied formula. If it is called instead, the usual test holds.
            outcome, called = self._retry(task, [t for t in others if t.name in first.inherited])
            return outcome if called else first

        outcome, called = self._retry(task, others)
        if isinstance(outcome, Function):
            return outcome
        if first.has_readings_left:
            first = self._first[task] = run_each_reading(self._work, self._seed, task)
            if isinstance(first, Function):
                self._faulty.remove(task)
                return first
        # The caller may already allow for one of the faults, such as a transposed table.
        for count in range(len(called) - 1, 0, -1):
            for some in combinations([s.task for s in called], count):
                if isinstance(cured := self._retry(task, some)[0], Function):
                    return cured
        if spared := self._cured_by_copies(task, others):
            return spared

        failed = outcome if called else first
        relied_on = reached(self._work, task, self._tasks)
        if stubs := [t for t in relied_on if t in self._stubs]:
            outcome, also_called = self._retry(task, [*others, *stubs])
            unwritten = {s.task.name for s in also_called if s.task in stubs}
            if unwritten and isinstance(outcome, Function):
                remark = (
                    f"It relies on {names(unwritten)}, and earns nothing until that is written."
                )
                is_pasted = unwritten.isdisjoint(t.name for t in marked)
                review = f"it needs only {names(unwritten)} to be pasted in" if is_pasted else ""
                return _in_doubt(first, remark, review)
            if unwritten and isinstance(outcome, Failed):
                failed, called, others = outcome, also_called, [*others, *stubs]
        if unsettled := self._unsettled(task, first, failed, called):
            remark = (
                f"It relies on {names(unsettled)}, which is not right, in a way that the model "
                "answer cannot stand in for. A person will decide whether this has a fault of "
                "its own."
            )
            return _in_doubt(first, remark, f"it may only inherit a fault from {names(unsettled)}")
        if suspects := self._cured_by_passing(task, failed, others, relied_on):
            remark = (
                f"It passes with the model {names(suspects)} in place of yours. Either yours is "
                "wrong on inputs that its own checks missed, or this calls it wrongly. A person "
                "will decide which."
            )
            return _in_doubt(failed, remark, f"the fault may be in {names(suspects)}, which passed")
        if called:
            right = names({stand_in.task.name for stand_in in called})
            failed.failure.remarks.append(
                f"This happens even with a right {right} in place of yours."
            )
        return failed

    def _retry(
        self, task: Task, replaced: Iterable[Task], on_copies: Task | None = None
    ) -> tuple[Outcome, list[StandIn]]:
        """The outcome with right answers in place of these functions, and those that were used."""
        stand_ins = [StandIn(t) for t in replaced]
        answers = {s.task.name: s for s in stand_ins} | (
            {on_copies.name: _decline} if on_copies else {}
        )
        if not answers:
            return self._first[task], []
        direct = {s.task.name: s.task.reference() for s in stand_ins}
        outcome = run_each_reading(self._work, self._seed, task, answers, direct)
        if isinstance(outcome, Failed) and any(s.gave_nan for s in stand_ins):
            # Where there is no right answer, the caller may expect the student's own signal.
            other = run_each_reading(
                self._work, self._seed, task, answers, direct, own_where_undefined=True
            )
            if isinstance(other, Function) or other.cases_passed > outcome.cases_passed:
                outcome = other
        called = [s for s in stand_ins if s.was_called]
        if isinstance(outcome, Function):
            outcome.inherited |= {s.task.name for s in called}
        return outcome, called

    def _cured_by_copies(self, task: Task, faulty: list[Task]) -> Function | None:
        """Changing an argument is harmless by itself, but may spoil a caller's data."""
        for suspect, f in self._first.items():
            if isinstance(f, Function) and f.changed and suspect not in self._faulty:
                cured, _ = self._retry(task, faulty, on_copies=suspect)
                if isinstance(cured, Function):
                    cured.inherited.add(suspect.name)
                    message = (
                        f"This function changes its argument {names(f.changed)} in place, which "
                        f"spoils the data that `{task.name}` goes on to use. Write `a = a - b` "
                        "instead of `a -= b`, or work on a copy."
                    )
                    self._outcomes[suspect] = Failed(Failure(message))
                    return cured
        return None

    def _unsettled(
        self, task: Task, first: Failed, retried: Failed, called: list[StandIn]
    ) -> set[str]:
        """The faulty functions whose stand-ins were no fair test of this task."""
        # A caller that now breaks may expect its own kind of container, such as a named tuple.
        now_raises = isinstance(retried.failure, Raised) and not isinstance(first.failure, Raised)
        doubtful = {s.task.name for s in called if s.is_doubtful or now_raises}
        # One that is mentioned, and was never asked, may have been reached by another route.
        mentioned = {t.name for t in self._faulty if t is not task} & self._work.uses(task)
        unasked = mentioned - {s.task.name for s in called}
        return doubtful | (unasked if first.check and not called else set())

    def _cured_by_passing(
        self, task: Task, failed: Failed, faulty: list[Task], relied_on: list[Task]
    ) -> set[str]:
        """No checks try every input, so a function that passed may yet be what spoils a caller."""
        passed = [t for t in relied_on if t not in self._faulty]
        if not passed or not isinstance(failed.failure, Mismatch):
            return set()
        outcome, called = self._retry(task, [*faulty, *passed])
        is_cured = isinstance(outcome, Function)
        return {s.task.name for s in called if is_cured and s.task in passed}

    def _break_circles(self) -> None:
        """An excuse must lead back to a function that failed, or nobody would pay."""
        while True:
            excused = {
                task.name: outcome.inherited
                for task, outcome in self._outcomes.items()
                if isinstance(outcome, Function) and outcome.inherited
            }
            failed = {t.name for t, o in self._outcomes.items() if isinstance(o, Failed)}
            while founded := {name for name, causes in excused.items() if causes & failed} - failed:
                failed |= founded
            if not (unfounded := excused.keys() - failed):
                return
            blamed = {cause for name in unfounded for cause in excused[name]}
            suspects = [t for t in self._first if t.name in (unfounded & blamed or unfounded)]
            payer = min(suspects, key=lambda task: task.points)
            others = names(excused[payer.name])
            remark = f"The fault is either here or in {others}. A person will decide which."
            first = self._first[payer]
            if isinstance(first, Function):
                first = Failed(Failure("It gives a wrong answer."))
            self._outcomes[payer] = _in_doubt(first, remark, f"the fault may be in {others}")

    def _look_for_shared_code(self, marked: Sequence[Task]) -> None:
        """A private helper has no right answer to stand in for it, and may spoil several tasks."""
        failing = {
            task: outcome
            for task, outcome in self._outcomes.items()
            if isinstance(outcome, Failed) and task in self._faulty and outcome.check
        }
        for task, failed in failing.items():
            private = self._work.uses(task) - self._tasks.keys()
            shared = {t.name: private & self._work.uses(t) for t in failing if t is not task}
            if task in marked and (others := {name for name in shared if shared[name]}):
                code = names(set(sorted(set().union(*shared.values()))[:4]))
                remark = (
                    f"It shares {code} with {names(others)}, which fails too. One bug there "
                    "should cost only once, so a person will look."
                )
                review = f"one bug in {code} may spoil {names(others)} too"
                self._outcomes[task] = _in_doubt(failed, remark, review)


def first_causes(f: Function, outcomes: dict[Task, Outcome]) -> set[str]:
    """The functions to fix, leaving out those that only passed a fault on."""
    by_name = {task.name: outcome for task, outcome in outcomes.items()}
    causes = sorted(f.inherited)
    for name in causes:
        if isinstance(upstream := by_name[name], Function):
            causes += sorted(upstream.inherited.difference(causes))
    return {name for name in causes if isinstance(by_name[name], Failed)}


def _is_faulty(outcome: Outcome) -> bool:
    return isinstance(outcome, Failed) or bool(outcome.inherited)


def _in_doubt(failed: Failed, remark: str, review: str) -> Failed:
    failed.failure.remarks.append(remark)
    failed.failure.review = failed.failure.review or review
    return replace(failed, may_be_innocent=True)


def _decline(*arguments: object) -> object:
    raise ValueError("With no answer, the student's own function is called, on copies.")
