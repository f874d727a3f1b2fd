"""Saying which mistake a failing function makes. A wrong diagnosis is worse than none.

A mistake matches if the function passes the task's comparisons with that mistake as the reference.
"""

import copy
import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from bayesgrade.differences import numbers_in, simple_forms
from bayesgrade.expect import Mismatch
from bayesgrade.failure import Failure, Raised
from bayesgrade.report import Plot
from bayesgrade.task import Check, Function, Reference, remembered
from bayesgrade.values import copied, plain

# Where NumPy would give nan, plain Python and searches through nan raise one of these.
BREAKDOWN = re.compile(
    r"Raised: +(ZeroDivision|Overflow|FloatingPoint|Index)Error"
    r"|math domain|expected a (nonnegative|positive)|\b(nan|NaN)\b|interpolation range"
)
# The checks are written for right answers, and a wrong one may have any shape.
ODD_ANSWER = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


@dataclass(frozen=True)
class Diagnosis:
    mistake: str | None = None
    explanation: str = ""
    plots: list[Plot] = field(default_factory=list)


def diagnose(f: Function, check: Check, failure: Failure, seed: int) -> Diagnosis:
    """Explain why `f` failed this check."""
    f = Function(f.task, {name: _asked_once(answer) for name, answer in f.functions.items()})
    with np.errstate(all="ignore"):
        return replace(_explain(f, check, failure, seed), plots=_plots(f, failure))


def _explain(f: Function, check: Check, failure: Failure, seed: int) -> Diagnosis:
    reference, consulted = f.task.right_answer, []

    def watched(*arguments: object) -> object:
        consulted.append(True)
        return reference(*arguments)

    is_recognised = failure.sign and check.kind == "comparison"
    difference = failure if is_recognised else _compare(f, watched, seed)
    # The sign in an example or a property is trusted only if nothing else is wrong.
    sign = (difference or failure).sign
    mistakes = f.task.mistakes()
    if difference is None or sign or not consulted:
        matches = [mistake for mistake in mistakes if mistake.name == sign]
    else:
        matches = [m for m in mistakes if any(_makes(f, form, seed) for form in m.forms)]
    if len(matches) == 1:
        return Diagnosis(matches[0].name, matches[0].explanation)

    if consulted and isinstance(difference, Mismatch):
        arguments = difference.result.call.arguments
        for description, form in simple_forms(f(*arguments).value, reference, arguments):
            if _passes(f, form, seed):
                return Diagnosis(None, description)
    return Diagnosis()


def _compare(f: Function, reference: Reference, seed: int) -> Failure | None:
    try:
        for check in f.task.checks:
            if check.kind == "comparison":
                check.run(f, reference, seed)
    except (Mismatch, Raised) as failure:
        return failure
    return None


def _passes(f: Function, reference: Reference, seed: int) -> bool:
    with suppress(*ODD_ANSWER):
        return _compare(f, reference, seed) is None
    return False


def _makes(f: Function, mistake: Reference, seed: int) -> bool:
    """Whether `f` makes this mistake.

    Where the mistake gives nan or inf, `f` must break down too, in whatever way. The
    comparison then gets the right answer on both sides, so that it goes on to the next input.
    """
    mistake, reference = remembered(mistake), f.task.right_answer
    sound = []

    def breaks_down(*arguments: object) -> bool:
        return not np.all(np.isfinite(numbers_in(plain(mistake(*arguments)))))

    def expected(*arguments: object) -> object:
        return (reference if breaks_down(*arguments) else mistake)(*arguments)

    def answer(*arguments: object) -> object:
        own = partial(f.functions[f.task.name], *arguments)
        if not breaks_down(*arguments):
            sound.append(True)
            return own()
        if not _is_nonsense(own):
            raise Raised("It does not break down here.")
        return reference(*arguments)

    matches = _passes(Function(f.task, {**f.functions, f.task.name: answer}), expected, seed)
    return matches and bool(sound)


def _is_nonsense(call: Callable[[], object]) -> bool:
    try:
        numbers = numbers_in(plain(call()))
    except Raised as raised:
        if BREAKDOWN.search(raised.message):
            return True
        raise
    # A search through nan stops at one end of the grid, and so gives two empty intervals.
    is_empty = numbers.size == 4 and np.array_equal(numbers[::2], numbers[1::2])
    return is_empty or not np.all(np.isfinite(numbers))


def _asked_once(function: Callable[..., object]) -> Callable[..., object]:
    """Every mistake is compared on the same inputs, and the student's code may be slow."""
    answers: dict[bytes, object] = {}

    def ask(*arguments: object) -> object:
        if (key := pickle.dumps(arguments)) not in answers:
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
