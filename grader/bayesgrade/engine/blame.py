"""Who pays for each bug, so that one bug costs once.

`docs/explanation/marking.md` states the rules.

Each task that fails is put through `RULES` in order, and the first rule with an answer decides. The
same rules serve functions, results and self-checks. A self-check has no model answers, so there a
task that calls a faulty function is excused for now, and left to final grading.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from itertools import combinations

from bayesgrade.authoring.result import Mismatch
from bayesgrade.authoring.result_task import ResultTask
from bayesgrade.authoring.task import Task
from bayesgrade.core.errors import Failure, Raised, TooSlow
from bayesgrade.core.flags import Code, Flag
from bayesgrade.core.showing import quoted
from bayesgrade.engine.checker import Checker, Failed, Outcome, Passed
from bayesgrade.engine.stand_ins import NoModel, StandIn, decline
from bayesgrade.submission.work import Setup


class Blame:
    """What is known of one student's tasks while their faults are traced."""

    def __init__(self, checker: Checker, first: dict[Task, Outcome]) -> None:
        """`first` is how each task fared as it was written."""
        self.checker, self.work, self.first, self.outcomes = checker, checker.work, first, {**first}
        self.stubs = [task for task, outcome in first.items() if checker.is_stub(task, outcome)]
        self.faulty = [
            t for t, outcome in first.items() if is_faulty(outcome) and t not in self.stubs
        ]
        self.paid: dict[str, Task] = {}
        """By a known mistake in results, the task that it has cost."""
        self._shared: dict[frozenset[Task], list[StandIn]] = {}

    def settle(self) -> dict[Task, Outcome]:
        for task in self.checker.exercise.tasks:
            if task in self.faulty:
                self.outcomes[task] = self._traced(task)
        self._break_circles()
        if not self.checker.is_self_check:
            self._look_for_shared_code()
        return self.outcomes

    def _traced(self, task: Task) -> Outcome:
        if isinstance(first := self.first[task], Passed):
            # A check has excused a copied formula. If it is called instead, the usual test holds.
            outcome, called = self.retry(
                task, [t for t in self.faulty if t.name in first.inherited]
            )
            return outcome if called else first
        inquiry = Inquiry(self, task, first)
        outcome = next(filter(None, (rule(inquiry) for rule in RULES)))
        could_inherit = len(self.faulty) > 1 or inquiry.relied_on
        if isinstance(outcome, Passed):
            return replace(outcome, as_written=first)
        if could_inherit and self.work.is_out_of_time():
            remark = "There was no time to see whether it only inherits a fault."
            return in_doubt(outcome, remark, TooSlow.FLAG.text, "too_slow")
        return outcome

    def retry(
        self, task: Task, replaced: Iterable[Task], on_copies: Task | None = None
    ) -> tuple[Outcome, list[StandIn]]:
        """The outcome with right answers in place of these tasks, and the stand-ins it used."""
        has_models, replaced = not self.checker.is_self_check, [*replaced]
        stand_ins = [StandIn(t, has_model=has_models) for t in replaced if not t.is_result]
        if task.is_result:  # one run of the file gives every result, so they share its stand-ins
            stand_ins = self._shared.setdefault(frozenset(s.task for s in stand_ins), stand_ins)
        # What a test itself takes from another task is no work of the student's on this one.
        taken = {other for check in self.checker.checks(task) for other in check.tasks} - {task}
        taken &= {*replaced, *self.stubs}
        if taken and not has_models:
            return Passed(inherited=frozenset(other.name for other in taken)), []
        answers = {s.task: s for s in stand_ins} | ({on_copies: decline} if on_copies else {})
        if not (answers or taken):
            return self.first[task], []

        setup = Setup(0, answers, False, {*answers, *taken} - {on_copies} if has_models else ())
        try:
            outcome = self.checker.best(task, setup, quick=task.is_result)
        except NoModel:
            outcome = Passed()
        if isinstance(outcome, Failed) and any(s.gave_nan for s in stand_ins):
            # Where there is no right answer, the caller may expect the student's own signal.
            other = self.checker.best(task, replace(setup, own_where_undefined=True))
            if isinstance(other, Passed) or other.cases_passed > outcome.cases_passed:
                outcome = other
        called = [s for s in stand_ins if s.was_called]
        if isinstance(outcome, Passed) or (called and not has_models):
            outcome = outcome if isinstance(outcome, Passed) else Passed()
            causes = {s.task.name for s in called} | {other.name for other in taken}
            outcome = replace(outcome, inherited=outcome.inherited | causes)
        return outcome, called

    def _break_circles(self) -> None:
        """An excuse must lead back to a task that failed, or nobody would pay."""
        while True:
            passed = {t.name: o for t, o in self.outcomes.items() if isinstance(o, Passed)}
            excused = {
                name: outcome.inherited for name, outcome in passed.items() if outcome.inherited
            }
            failed = {task.name for task in self.outcomes} - passed.keys()
            while founded := {name for name, causes in excused.items() if causes & failed} - failed:
                failed |= founded
            if not (unfounded := excused.keys() - failed):
                return
            blamed = {cause for name in unfounded for cause in excused[name]}
            suspects = [t for t in self.first if t.name in (unfounded & blamed or unfounded)]
            payer = min(suspects, key=lambda task: task.points)
            others, first = quoted(excused[payer.name]), self.first[payer]
            if isinstance(first, Passed):
                first = Failed(Failure("It gives a wrong answer."))
            remark = f"The fault is either here or in {others}."
            self.outcomes[payer] = in_doubt(first, remark, f"the fault may be in {others}")

    def _look_for_shared_code(self) -> None:
        """A private helper has no right answer to stand in for it, and may spoil several tasks."""
        failing = {
            task: outcome
            for task, outcome in self.outcomes.items()
            if isinstance(outcome, Failed) and task in self.faulty and outcome.check
            if not (task.is_result and outcome.failure.mistake)
        }
        private = {t: {*self.work.describe(t).uses} - {t.name for t in self.first} for t in failing}
        for task, failed in failing.items():
            shared = {t.name: private[task] & private[t] for t in failing if t is not task}
            if task in self.checker.exercise.tasks and any(shared.values()):
                code = quoted(sorted(set().union(*shared.values()))[:4])
                others = quoted(name for name in shared if shared[name])
                remark = (
                    f"It shares {code} with {others}, which fails too. One bug there should cost "
                    "only once."
                )
                reason = f"one bug in {code} may spoil {others} too"
                self.outcomes[task] = in_doubt(failed, remark, reason, "shared_code")


class Inquiry:
    """One failing task, and what the rules have found out about it so far."""

    def __init__(self, blame: Blame, task: Task, first: Failed) -> None:
        self.blame, self.task, self.first = blame, task, first
        self.checker, self.description = blame.checker, blame.work.describe(task)
        self.relied_on = blame.work.reached(task, [t for t in blame.first if not t.is_result])
        self.others = [t for t in blame.faulty if t is not task]
        """The tasks that are put right when this one is tried again."""
        self.retried: Failed | None = None
        """How it failed with those put right, if it used any of them."""
        self.called: list[StandIn] = []

    @property
    def failed(self) -> Failed:
        return self.retried or self.first


def inherits_a_fault(inquiry: Inquiry) -> Outcome | None:
    """It passes with right answers in place of the student's other faulty ones."""
    if inquiry.description.is_typed:  # no function is called, so there is nothing to run again
        return None
    outcome, inquiry.called = inquiry.blame.retry(inquiry.task, inquiry.others)
    if isinstance(outcome, Passed):
        return outcome
    takes_others = bool(outcome.check and outcome.check.tasks[1:])
    inquiry.retried = outcome if inquiry.called or takes_others else None
    return None


def follows_from_own_results(inquiry: Inquiry) -> Outcome | None:
    """A result is what the model answer makes of the student's own earlier results."""
    task, first = inquiry.task, inquiry.first
    if not (isinstance(task, ResultTask) and _was_compared(first) and task.earlier()):
        return None
    outcome = inquiry.checker.best(task, model=task.reference(), quick=first.has_readings_left)
    if isinstance(outcome, Failed):
        return None
    wrong = frozenset(
        t.name for t, o in inquiry.blame.outcomes.items() if t in task.earlier() and is_faulty(o)
    )
    excuse = f"It follows from your {quoted(wrong)}, and has its points."
    excuse += " It may change once that is right."
    return replace(outcome, inherited=wrong, excuse=excuse)


def shows_a_known_mistake(inquiry: Inquiry) -> Outcome | None:
    """A known mistake that shows in several results costs only the first of them."""
    task, checker, paid = inquiry.task, inquiry.checker, inquiry.blame.paid
    if not task.is_result or checker.is_self_check or not inquiry.first.check:
        return None
    found = {}
    for mistake in task.mistakes():
        outcomes = (checker.best(task, model=form, quick=True) for form in mistake.forms)
        if passed := next((outcome for outcome in outcomes if isinstance(outcome, Passed)), None):
            found[mistake.name] = passed
    for name in (name for name in found if name in paid):
        excuse = f"It has the same mistake as `{paid[name].name}`, which costs only once."
        return replace(found[name], inherited=frozenset([paid[name].name]), excuse=excuse)
    if len(found) > 1:  # one that would have spoilt an earlier, right result is not the cause
        before = checker.exercise.results[: checker.exercise.results.index(task)]  # type: ignore[arg-type]
        right = [t for t in before if not is_faulty(inquiry.blame.outcomes[t])]
        ruled_out = {mistake.name for t in right for mistake in t.mistakes()}
        found = {name: passed for name, passed in found.items() if name not in ruled_out}
    if len(found) != 1:
        return None
    ((name, passed),) = found.items()
    if isinstance(failed := checker.run(task, passed.setup), Failed):
        paid[name], failed.failure.mistake = task, name
    return failed


def passes_in_a_costly_reading(inquiry: Inquiry) -> Outcome | None:
    """Readings that repeat a search, or the whole file, wait until nothing quicker explains it."""
    if not inquiry.first.has_readings_left:
        return None
    outcome = inquiry.blame.first[inquiry.task] = inquiry.checker.best(inquiry.task)
    if isinstance(outcome, Passed):
        inquiry.blame.faulty.remove(inquiry.task)
        return outcome
    inquiry.first = outcome
    return follows_from_own_results(inquiry)


def allows_for_one_of_the_faults(inquiry: Inquiry) -> Outcome | None:
    """It passes with only some of the faults put right, as when it transposes a table back."""
    for count in range(len(inquiry.called) - 1, 0, -1):
        for some in combinations([stand_in.task for stand_in in inquiry.called], count):
            if isinstance(cured := inquiry.blame.retry(inquiry.task, some)[0], Passed):
                return cured
    return None


def has_its_data_spoilt(inquiry: Inquiry) -> Outcome | None:
    """A function that passes changes its argument in place, and so spoils this caller's data."""
    blame = inquiry.blame
    for suspect, outcome in blame.first.items():
        if isinstance(outcome, Passed) and outcome.changed and suspect not in blame.faulty:
            cured, _ = blame.retry(inquiry.task, inquiry.others, on_copies=suspect)
            if isinstance(cured, Passed):
                message = (
                    f"This function changes its argument {quoted(outcome.changed)} in place, which "
                    f"spoils the data that `{inquiry.task.name}` goes on to use. Write `a = a - b` "
                    "instead of `a -= b`, or work on a copy."
                )
                blame.outcomes[suspect] = Failed(Failure(message))
                return replace(cured, inherited=cured.inherited | {suspect.name})
    return None


def relies_on_a_stub(inquiry: Inquiry) -> Outcome | None:
    """Handing work to a function that is not written earns nothing."""
    if inquiry.description.is_typed or not (
        stubs := [t for t in inquiry.relied_on if t in inquiry.blame.stubs]
    ):
        return None
    outcome, called = inquiry.blame.retry(inquiry.task, [*inquiry.others, *stubs])
    if not (unwritten := {s.task for s in called if s.task in stubs}):
        return None
    if isinstance(outcome, Failed):
        inquiry.retried, inquiry.called, inquiry.others = outcome, called, [*inquiry.others, *stubs]
        return None
    names = _names(unwritten)
    is_pasted = unwritten.isdisjoint(inquiry.checker.exercise.tasks)
    remark = f"It relies on {names}, and earns nothing until that is written."
    return in_doubt(
        inquiry.first, remark, f"it needs only {names} to be pasted in" if is_pasted else ""
    )


def could_not_be_tried_fairly(inquiry: Inquiry) -> Outcome | None:
    """A faulty function is used in a way that its model answer cannot stand in for."""
    # A caller that now breaks may expect its own kind of container, such as a named tuple.
    now_raises = isinstance(inquiry.failed.failure, Raised) and not isinstance(
        inquiry.first.failure, Raised
    )
    unsettled = {s.task for s in inquiry.called if s.is_doubtful or now_raises}
    # One that is mentioned, and was never asked, may have been reached by another route.
    if inquiry.first.check and not inquiry.called and not inquiry.checker.is_self_check:
        faulty = (t for t in inquiry.blame.faulty if t is not inquiry.task)
        unsettled |= {t for t in faulty if t.name in inquiry.description.uses}
    if not unsettled:
        return None
    remark = (
        f"It relies on {_names(unsettled)}, which is not right, in a way that the model answer "
        "cannot stand in for. So it may have no fault of its own."
    )
    if inquiry.description.is_typed:
        remark = f"You may have worked it out with {_names(unsettled)}, which is not right."
    return in_doubt(inquiry.first, remark, f"it may only inherit a fault from {_names(unsettled)}")


def is_cured_by_replacing_what_passed(inquiry: Inquiry) -> Outcome | None:
    """No checks try every input, so a function that passed may still be what spoils a caller."""
    passed = [
        t for t in inquiry.relied_on if t not in (*inquiry.blame.faulty, *inquiry.blame.stubs)
    ]
    if passed and inquiry.checker.is_self_check:
        remark = f"It uses {_names(passed)}, which is only partly tested, so look there too."
        inquiry.failed.failure.remarks.append(remark)
    elif (
        passed and isinstance(inquiry.failed.failure, Mismatch) and not inquiry.description.is_typed
    ):
        outcome, called = inquiry.blame.retry(inquiry.task, [*inquiry.others, *passed])
        suspects = [stand_in.task for stand_in in called if stand_in.task in passed]
        if isinstance(outcome, Passed) and (names := _names(suspects)):
            remark = (
                f"It passes with the model {names} in place of yours. Either yours is wrong on "
                "inputs that its own checks missed, or this calls it wrongly."
            )
            return in_doubt(inquiry.failed, remark, f"the fault may be in {names}, which passed")
    return None


def has_a_fault_of_its_own(inquiry: Inquiry) -> Outcome:
    if right := _names([stand_in.task for stand_in in inquiry.called]):
        inquiry.failed.failure.remarks.append(
            f"This happens even with a right {right} in place of yours."
        )
    return inquiry.failed


RULES: list[Callable[[Inquiry], Outcome | None]] = [
    inherits_a_fault,
    follows_from_own_results,
    shows_a_known_mistake,
    passes_in_a_costly_reading,
    allows_for_one_of_the_faults,
    has_its_data_spoilt,
    relies_on_a_stub,
    could_not_be_tried_fairly,
    is_cured_by_replacing_what_passed,
    has_a_fault_of_its_own,
]


def first_causes(passed: Passed, outcomes: dict[Task, Outcome]) -> set[str]:
    """The tasks to fix, leaving out those that only passed a fault on."""
    by_name = {task.name: outcome for task, outcome in outcomes.items()}
    causes = sorted(passed.inherited)
    for name in causes:
        if isinstance(upstream := by_name[name], Passed):
            causes += sorted(upstream.inherited.difference(causes))
    return {name for name in causes if isinstance(by_name[name], Failed)}


def is_faulty(outcome: Outcome) -> bool:
    return isinstance(outcome, Failed) or bool(outcome.inherited)


def in_doubt(failed: Failed, remark: str, reason: str, code: Code = "follow_through") -> Failed:
    """With a `reason`, a person is asked to decide."""
    failed.failure.remarks.append(remark)
    failed.failure.flag = failed.failure.flag or (Flag(code, reason) if reason else None)
    return replace(failed, may_be_innocent=True)


def _was_compared(failed: Failed) -> bool:
    return bool(failed.check and failed.check.is_comparison)


def _names(tasks: Collection[Task]) -> str:
    return quoted(task.name for task in tasks)
