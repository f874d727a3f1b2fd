"""Saying which mistake a failing function makes. A wrong diagnosis is worse than none.

A mistake matches if the function passes the task's comparisons with that mistake as the reference.
Tests that take no reference are covered too: there it must give what the function gave.
"""

import copy
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby, tee

import numpy as np

from bayesgrade.authoring.cases import Case
from bayesgrade.authoring.check import Check
from bayesgrade.authoring.function import Arguments, Caller, Function, Reply, call_here
from bayesgrade.authoring.inputs import is_on_purpose
from bayesgrade.authoring.result import Mismatch, Result
from bayesgrade.authoring.running import running
from bayesgrade.authoring.task import Task, key_of, memoize
from bayesgrade.authoring.trial import Model
from bayesgrade.core.errors import Error, Failure, Raised
from bayesgrade.core.report import Plot
from bayesgrade.core.values import numbers_in
from bayesgrade.engine.checker import Checker, Failed
from bayesgrade.engine.differences import accounts_for, does_the_same, is_constant, simple_forms
from bayesgrade.engine.plans import in_time, with_replies
from bayesgrade.engine.shrinking import shrunk

# Where NumPy would give nan, plain Python and searches through nan raise one of these.
BREAKDOWNS = ("ZeroDivisionError", "OverflowError", "FloatingPointError", "IndexError")
BREAKDOWN_WORDS = re.compile(
    r"math domain|expected a (nonnegative|positive)|\b(nan|NaN)\b|interpolation range"
)
# An author's pictures and symptoms are written for right answers, and a wrong one has any shape.
ODD_ANSWER = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
STRAY_SHARE = 1 / 5
"""Students who make one mistake differ at the edge cases that Hypothesis draws. So a mistake need
not explain this share of the drawn inputs on which the function is wrong."""
CONSTANT = (
    "You return the same answer whatever the arguments are. Is it typed in, or worked out from "
    "global variables?"
)

Cases = Sequence[tuple[Check, Case]]


@dataclass(frozen=True)
class Diagnosis:
    shown: Failed
    """The failure to show, which the explanation accounts for."""
    mistake: str | None = None
    explanation: str = ""
    form: Model | None = None
    """A function that makes the mistake."""
    plots: list[Plot] = field(default_factory=list)


def diagnose(checker: Checker, task: Task, failed: Failed) -> Diagnosis:
    """A self-check has no known mistakes, so there it only shrinks the input."""
    diagnosis = Diagnosis(failed)
    if task.is_result:  # blame has named its mistake already
        known = {m.name: m.explanation for m in task.mistakes()} if failed.failure.mistake else {}
        return Diagnosis(
            failed, failed.failure.mistake, known.get(failed.failure.mistake or "", "")
        )
    has_answered = (
        isinstance(failed.failure, Mismatch | Raised) and failed.failure.status == "failed"
    )
    if not (failed.check and has_answered) or failed.may_be_innocent:
        return diagnosis
    if checker.is_self_check and failed.check.strategy is None:
        return diagnosis
    with suppress(Failure), checker.opened(task, failed.setup) as opened:
        f = Function(task, _asked_once(opened.caller, task, failed.results), opened.data)
        if not checker.is_self_check:
            diagnosis = _Doctor(checker, f, failed).explain()
        form = diagnosis.form
        shown = shrunk(checker, f, diagnosis.shown, lambda e: not form or _accounts_for(f, form, e))
        diagnosis = replace(diagnosis, shown=shown)
        if not checker.is_self_check:
            diagnosis = replace(diagnosis, plots=_plots(f, shown.failure))
    return diagnosis


class _Doctor:
    def __init__(self, checker: Checker, f: Function, failed: Failed) -> None:
        self._checker, self._f, self._failed = checker, f, failed
        self._known = {mistake.name: mistake for mistake in f.task.mistakes()}
        self._checks = checker.checks(f.task)
        self._is_consulted = False
        self._cases: Cases = []
        """Those on which a mistake must agree with the function."""
        self._drawn: Cases = []
        self._strays = 0
        """On how many of the drawn cases it may disagree."""

    def explain(self) -> Diagnosis:
        failed, known = self._failed, self._known
        sign = failed.failure.mistake
        if sign in known and failed.check and failed.check.is_comparison:
            return Diagnosis(failed, sign, known[sign].explanation)

        difference = next(iter(differences := self._differences()), None)
        # The sign in an example or a property is trusted only if the comparisons show nothing else.
        if (sign := (difference or failed).failure.mistake) in known:
            shown = difference if difference and sign != failed.failure.mistake else failed
            return Diagnosis(shown, sign, known[sign].explanation)
        if not (difference and self._is_consulted):
            return self._from_recorded_calls() or Diagnosis(failed)

        matches = self._matches(self._is_made)
        if len(matches) == 1:
            ((name, form),) = matches.items()
            explained = (
                f for f in [failed, *differences] if _accounts_for(self._f, form, f.failure)
            )
            shown = next(explained, difference)
            return Diagnosis(shown, name, known[name].explanation, form)
        is_written = difference.check and not difference.check.is_declared
        if found := (is_written and self._from_recorded_calls()) or self._pattern(
            difference.failure
        ):
            return found
        if not matches and (symptom := self._symptom()):
            return Diagnosis(difference, symptom, known[symptom].explanation)
        return Diagnosis(failed)

    def _differences(self) -> list[Failed]:
        """Cases on which the function and the model differ. It chooses the cases to match on too.

        Students who make one mistake agree on usual inputs, and differ widely at extremes.
        """

        def model(*arguments: object) -> object:
            self._is_consulted = True
            return self._f.task.right_answer(*arguments)

        seed, comparisons = self._checker.seed, [c for c in self._checks if c.is_comparison]
        explicit = [(c, case) for c in comparisons for case in c.cases(seed) if not case.is_drawn]
        self._cases = [(check, case) for check, case in explicit if not case.remark]
        if not (differences := _failures(self._f, model, self._cases)):
            self._cases = explicit
            differences = _failures(self._f, model, explicit)
        wrong: list[Failed] = []
        for check in comparisons:
            drawn = [case for case in check.cases(seed) if case.is_drawn]
            early = with_replies(self._checker.work, check, self._f.task, drawn)
            cases, tried = tee((check, case) for case, _ in early)
            wrong += _failures(self._f, model, cases, most=len(drawn))
            self._drawn = [*self._drawn, *tried]
        self._strays = int(STRAY_SHARE * len(wrong))
        return differences + wrong

    def _matches(self, is_made: Callable[[Model], bool]) -> dict[str, Model]:
        found = {name: next(filter(is_made, m.forms), None) for name, m in self._known.items()}
        return {name: form for name, form in found.items() if form}

    def _passes(self, f: Function, model: Model) -> bool:
        with suppress(*ODD_ANSWER):
            if not _failures(f, model, self._cases):
                return len(_failures(f, model, self._drawn, self._strays + 1)) <= self._strays
        return False

    def _is_made(self, form: Model) -> bool:
        """Whether the function makes this mistake.

        Where the mistake gives nan or inf, the function must break down too, in whatever way. The
        comparison then gets the right answer on both sides, so that it goes on to the next input.
        """
        f, form, sound = self._f, memoize(form), []

        def expected(*arguments: object) -> object:
            return (f.task.right_answer if _breaks_down(form, arguments) else form)(*arguments)

        def answer(task: Task, arguments: Arguments) -> Reply:
            if task is not f.task or not _breaks_down(form, arguments):
                sound.append(task)
                return f.caller(task, arguments)
            if _is_nonsense(task, f.caller(task, arguments)):
                return call_here(task.right_answer, arguments)
            return Reply(raised=Raised(Error("", "It does not break down here."), ValueError()))

        return self._passes(Function(f.task, answer, f.data), expected) and f.task in sound

    def _from_recorded_calls(self) -> Diagnosis | None:
        """The one mistake that does as the function did, on every call that the tests made."""
        f, failure, seed = self._f, self._failed.failure, self._checker.seed
        if f.task.is_search or all(check.is_declared for check in self._checks):
            return None
        if does_the_same(f, f.task.right_answer, failure.arguments):
            return None
        recorder = Function(f.task, f.caller, f.data)
        work = self._checker.work
        cases = ((c, case) for c in self._checks for case in in_time(work, c.cases(seed)))
        _failures(recorder, None, cases, most=10**6)
        calls = [failure.arguments, *(call.arguments for call in recorder.calls)]
        matches = self._matches(lambda form: all(does_the_same(f, form, call) for call in calls))
        if len(matches) != 1:
            return None
        ((name, form),) = matches.items()
        return Diagnosis(self._failed, name, self._known[name].explanation, form)

    def _pattern(self, difference: Failure) -> Diagnosis | None:
        f, first = self._f, self._failed.failure
        if not (isinstance(first, Mismatch) and isinstance(difference, Mismatch)):
            return None
        with suppress(Raised, *ODD_ANSWER):
            for description, form in simple_forms(f, difference.result):
                if self._passes(f, form) and _accounts_for(f, form, first):
                    return Diagnosis(self._failed, None, description, form)
        with suppress(Raised, *ODD_ANSWER):
            results = [f(*first.arguments), *self._results([*self._cases, *self._drawn])]
            right = (call_here(f.task.right_answer, r.call.arguments).value for r in results)
            if is_constant(results) and len({*map(key_of, right)}) > 1:
                return Diagnosis(self._failed, None, CONSTANT)
        return None

    def _symptom(self) -> str | None:
        with suppress(Mismatch, Raised, *ODD_ANSWER):
            if name_from := self._f.task.name_from_results:
                return name_from(self._results(self._cases or self._drawn))
        return None

    def _results(self, cases: Cases) -> list[Result]:
        """What the function returns in each case, right or wrong. It must not raise in any."""
        recorder = Function(self._f.task, self._f.caller, self._f.data)
        for failed in _failures(recorder, None, cases, most=len(cases)):
            if isinstance(failed.failure, Raised):
                raise failed.failure
        return recorder.results


def _failures(
    f: Function, model: Model | None, cases: Iterable[tuple[Check, Case]], most: int = 1
) -> list[Failed]:
    """The first few cases that fail. A crash or a time limit ends the whole diagnosis."""
    found: list[Failed] = []

    def note(failure: Failure, check: Check, case: Case | None) -> None:
        if not (isinstance(failure, Mismatch | Raised) or failure.cause):
            raise failure
        found.append(Failed(failure, check, case))

    for check, own in groupby(cases, key=lambda pair: pair[0]):
        try:
            with running(check, f, model) as run:
                for _, case in own:
                    try:
                        run.case(case)
                    except Failure as failure:
                        note(failure, check, case)
                    if len(found) >= most:
                        return found
        except Failure as failure:  # in one of its fixtures
            note(failure, check, None)
    return found


def _accounts_for(f: Function, form: Model, failure: Failure) -> bool:
    """Whether the call that failed shows this way of being wrong, and not some other fault."""
    with suppress(Raised, *ODD_ANSWER):
        if _breaks_down(form, failure.arguments):
            return _is_nonsense(f.task, f.caller(f.task, failure.arguments))
        is_near = isinstance(failure, Mismatch) and accounts_for(f, form, failure.result)
        return is_near or does_the_same(f, form, failure.arguments)
    return False


def _breaks_down(form: Model, arguments: Arguments) -> bool:
    reply = call_here(form, arguments)
    if reply.raised:
        return not is_on_purpose(reply.raised.exception)
    return not np.all(np.isfinite(numbers_in(reply.value)))


def _is_nonsense(task: Task, reply: Reply) -> bool:
    if reply.raised and (error := reply.raised.error):
        return error.kind in BREAKDOWNS or bool(BREAKDOWN_WORDS.search(error.summary))
    numbers = numbers_in(reply.value)
    return task.is_nonsense(numbers) or not np.all(np.isfinite(numbers))


def _asked_once(caller: Caller, task: Task, known: Sequence[Result]) -> Caller:
    """Every mistake is compared on the same inputs, and the student's code may be slow."""
    replies = {(task, key_of(r.call.arguments)): Reply(r.value) for r in known}

    def ask(called: Task, arguments: Arguments) -> Reply:
        if (key := (called, key_of(arguments))) not in replies:
            replies[key] = caller(called, arguments)
        return replies[key]._replace(raised=copy.copy(replies[key].raised))

    return ask


def _plots(f: Function, failure: Failure) -> list[Plot]:
    with suppress(Failure, *ODD_ANSWER):
        if (
            f.task.draw
            and isinstance(failure, Mismatch)
            and failure.result.call.name == f.task.name
        ):
            return f.task.draw(f, failure.result)
    return []
