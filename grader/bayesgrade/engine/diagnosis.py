"""Saying which mistake a failing function makes. A wrong diagnosis is worse than none.

A mistake matches if the function passes the task's comparisons with that mistake as the reference.
"""

import copy
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from bayesgrade.authoring.cases import Case
from bayesgrade.authoring.check import Check, Function, Reference
from bayesgrade.authoring.result import Mismatch, Result
from bayesgrade.authoring.task import Task, key_of, memoize
from bayesgrade.core.errors import Error, Failure, Raised
from bayesgrade.core.report import Plot
from bayesgrade.core.values import copied, numbers_in, plain
from bayesgrade.engine.differences import accounts_for, is_constant, simple_forms
from bayesgrade.submission.work import Failed

# Where NumPy would give nan, plain Python and searches through nan raise one of these.
BREAKDOWNS = ("ZeroDivisionError", "OverflowError", "FloatingPointError", "IndexError")
BREAKDOWN_WORDS = re.compile(
    r"math domain|expected a (nonnegative|positive)|\b(nan|NaN)\b|interpolation range"
)
# The checks are written for right answers, and a wrong one may have any shape.
ODD_ANSWER = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
CONSTANT = (
    "You return the same answer whatever the arguments are. Is it typed in, or worked out from "
    "global variables?"
)

Cases = list[tuple[Check, Case]]


@dataclass(frozen=True)
class Diagnosis:
    mistake: str | None = None
    explanation: str = ""
    shown: Failed | None = None
    """A failure that the explanation accounts for, if the first was of another kind."""
    plots: list[Plot] = field(default_factory=list)


def diagnose(f: Function, failed: Failed, seed: int) -> Diagnosis:
    known = {f.task.name: failed.results}
    functions = {name: _asked_once(own, known.get(name, ())) for name, own in f.functions.items()}
    f = Function(f.task, functions)
    with np.errstate(all="ignore"):
        diagnosis = _explain(f, failed, seed)
        return replace(diagnosis, plots=_plots(f, (diagnosis.shown or failed).failure))


def _explain(f: Function, failed: Failed, seed: int) -> Diagnosis:
    known = {mistake.name: mistake for mistake in f.task.mistakes()}
    if failed.failure.mistake in known and failed.check and failed.check.kind == "comparison":
        return Diagnosis(failed.failure.mistake, known[failed.failure.mistake].explanation)

    # Students who make one mistake agree on usual inputs, and break down in many ways at extremes.
    everything = [
        (c, case) for c in f.task.checks if c.kind == "comparison" for case in c.cases(seed)
    ]
    cases = [(check, case) for check, case in everything if not case.remark]
    consulted = []

    def reference(*arguments: object) -> object:
        consulted.append(True)
        return f.task.right_answer(*arguments)

    if not (difference := _compare(f, reference, cases)):
        difference = _compare(f, reference, cases := everything)

    # The sign in an example or a property is trusted only if the comparisons show nothing else.
    sign = (difference or failed).failure.mistake
    if sign in known:
        shown = difference if sign != failed.failure.mistake else None
        return Diagnosis(sign, known[sign].explanation, shown)
    if not difference or not consulted:
        return Diagnosis()

    matches = {
        name: form
        for name, mistake in known.items()
        if (form := next((form for form in mistake.forms if _makes(f, form, cases)), None))
    }
    if len(matches) == 1:
        ((name, form),) = matches.items()
        shown = None if _accounts_for(f, form, failed.failure) else difference
        return Diagnosis(name, known[name].explanation, shown)
    if pattern := _pattern(f, failed.failure, difference.failure, cases):
        return Diagnosis(None, pattern)
    if not matches and (symptom := _symptom(f, cases)):
        return Diagnosis(symptom, known[symptom].explanation, difference)
    return Diagnosis()


def _pattern(f: Function, first: Failure, difference: Failure, cases: Cases) -> str | None:
    if not (isinstance(first, Mismatch) and isinstance(difference, Mismatch)):
        return None
    with suppress(Raised, *ODD_ANSWER):
        for description, form in simple_forms(f, difference.result):
            if _passes(f, form, cases) and _accounts_for(f, form, first):
                return description
        results = [f(*first.result.call.arguments), *_results(f, cases)]
        if is_constant(results):
            return CONSTANT
    return None


def _symptom(f: Function, cases: Cases) -> str | None:
    with suppress(Mismatch, Raised, *ODD_ANSWER):
        if f.task.name_from_results:
            return f.task.name_from_results(_results(f, cases))
    return None


def _results(f: Function, cases: Cases) -> list[Result]:
    """What the function returns in each case, right or wrong."""
    fresh = Function(f.task, f.functions)
    for check, case in cases:
        with suppress(Mismatch):
            check.judge(fresh, f.task.right_answer, case)
    return fresh.results


def _compare(f: Function, reference: Reference, cases: Cases) -> Failed | None:
    for check, case in cases:
        try:
            check.judge(Function(f.task, f.functions), reference, case)
        except (Mismatch, Raised) as failure:
            return Failed(failure, check, case)
    return None


def _passes(f: Function, reference: Reference, cases: Cases) -> bool:
    with suppress(*ODD_ANSWER):
        return _compare(f, reference, cases) is None
    return False


def _accounts_for(f: Function, form: Reference, failure: Failure) -> bool:
    """Whether the call that failed shows this way of being wrong, and not some other fault."""
    arguments = failure.arguments
    with suppress(Raised, *ODD_ANSWER):
        if _breaks_down(form, arguments):
            return _is_nonsense(f.task, partial(f.functions[f.task.name], *arguments))
        return isinstance(failure, Mismatch) and accounts_for(f, form, failure.result)
    return False


def _breaks_down(mistake: Reference, arguments: tuple[object, ...]) -> bool:
    return not np.all(np.isfinite(numbers_in(plain(mistake(*arguments)))))


def _makes(f: Function, mistake: Reference, cases: Cases) -> bool:
    """Whether `f` makes this mistake.

    Where the mistake gives nan or inf, `f` must break down too, in whatever way. The
    comparison then gets the right answer on both sides, so that it goes on to the next input.
    """
    mistake, reference = memoize(mistake), f.task.right_answer
    sound = []

    def expected(*arguments: object) -> object:
        return (reference if _breaks_down(mistake, arguments) else mistake)(*arguments)

    def answer(*arguments: object) -> object:
        own = partial(f.functions[f.task.name], *arguments)
        if not _breaks_down(mistake, arguments):
            sound.append(True)
            return own()
        if not _is_nonsense(f.task, own):
            raise Raised(Error("", "It does not break down here."))
        return reference(*arguments)

    matches = _passes(Function(f.task, {**f.functions, f.task.name: answer}), expected, cases)
    return matches and bool(sound)


def _is_nonsense(task: Task, call: Callable[[], object]) -> bool:
    try:
        numbers = numbers_in(plain(call()))
    except Raised as raised:
        error = raised.error
        if error and (error.kind in BREAKDOWNS or BREAKDOWN_WORDS.search(error.summary)):
            return True
        raise
    return task.is_nonsense(numbers) or not np.all(np.isfinite(numbers))


def _asked_once(function: Callable[..., object], known: Sequence[Result]) -> Callable[..., object]:
    """Every mistake is compared on the same inputs, and the student's code may be slow."""
    answers: dict[bytes, object] = {key_of(r.call.arguments): r.value for r in known}

    def ask(*arguments: object) -> object:
        if (key := key_of(arguments)) not in answers:
            try:
                answers[key] = function(*copied(arguments))
            except Failure as failure:
                answers[key] = failure
        if isinstance(answer := answers[key], Failure):
            raise copy.copy(answer)
        return answer

    return ask


def _plots(f: Function, failure: Failure) -> list[Plot]:
    with suppress(Failure, *ODD_ANSWER):
        if f.task.draw and isinstance(failure, Mismatch):
            return f.task.draw(f, failure.result)
    return []
