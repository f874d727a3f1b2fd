"""Simple ways in which an answer can differ from the right one, for when no known mistake fits."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bayesgrade.authoring.function import Arguments, Function, call_here
from bayesgrade.authoring.result import Mismatch, Result
from bayesgrade.authoring.task import key_of
from bayesgrade.authoring.trial import Model
from bayesgrade.core import codec
from bayesgrade.core.showing import show
from bayesgrade.core.values import Array, numbers_in

Change = Callable[[Any], Any]

FIXED_FORMS: dict[str, Change] = {
    "has the right size and the wrong sign": np.negative,
    "is the reciprocal of the right one": np.reciprocal,
    "is 1 minus the right one": lambda right: 1 - right,
    "is the square of the right one": np.square,
    "is the square root of the right one": np.sqrt,
    "is the logarithm of the right one": np.log,
    "is the exponential of the right one": np.exp,
    "is the transpose of the right one": np.transpose,
    "is the right one in reverse order": np.flip,
    "is the right one without its sign": np.abs,
}


def simple_forms(f: Function, result: Result) -> Iterator[tuple[str, Model]]:
    """Descriptions of wrong answers, each with a function that gives them. `result` is one wrong
    answer, and suggests the constants to try."""
    got, right = _own_numbers(f, result), _numbers(f.task.right_answer, result)
    subject = "the difference between two of your answers" if result.baseline else "your answer"
    for words, change in _changes(got, right):
        form = partial(_changed, change, f.task.right_answer)
        if accounts_for(f, form, result):
            yield f"On every input compared, {subject} {words}.", form


def accounts_for(f: Function, form: Model, result: Result) -> bool:
    """Whether `form` is much nearer to this wrong result than the right answer is.

    Work that is just out of tolerance is brought inside it by almost any small change.
    """
    if isinstance(result.value, str):
        given = call_here(form, result.call.arguments).value
        words = given if isinstance(given, list | tuple) else [given]
        return result.text() in [word.lower() for word in words if isinstance(word, str)]
    got = _own_numbers(f, result)
    near, right = _numbers(form, result), _numbers(f.task.right_answer, result)
    if got.size != near.size or not got.size:
        return False
    left = np.abs(got - near).max()
    return bool(left <= (np.abs(got - right).max() / 5 if got.size == right.size else np.inf))


def does_the_same(f: Function, form: Model, arguments: Arguments) -> bool:
    """Whether `form` gives the function's answer to this call, or raises the same exception."""
    got, other = f.reply(arguments), call_here(form, arguments)
    if got.raised or other.raised:
        return len({r.raised and type(r.raised.exception).__name__ for r in (got, other)}) == 1
    with suppress(Mismatch, TypeError):
        replace(f.results[-1], rtol=0, atol=0).expect(other.value, equal_nan=True)
        return got.changes.keys() == other.changes.keys()
    return False


def is_constant(results: list[Result]) -> bool:
    """Whether several different calls all gave one answer, which is not merely nan or None."""
    calls, values = ({key_of(r.call.arguments) for r in results}, [r.value for r in results])
    is_answer = (
        values[0] is not None
        and codec.is_data(values[0])
        and np.all(np.isfinite(numbers_in(values[0])))
    )
    return bool(is_answer) and len(calls) > 2 and len(set(map(key_of, values))) == 1


def _own_numbers(f: Function, result: Result) -> Array:
    return _relative(lambda arguments: f(*arguments).value, result)


def _numbers(function: Model, result: Result) -> Array:
    return _relative(lambda arguments: call_here(function, arguments).value, result)


def _relative(answer: Callable[[Arguments], object], result: Result) -> Array:
    """The numbers in the answer to this result's call, less its baseline if there is one."""
    numbers = numbers_in(answer(result.call.arguments))
    return numbers - numbers_in(answer(result.baseline.arguments)) if result.baseline else numbers


def _changes(got: Array, right: Array) -> Iterator[tuple[str, Change]]:
    if got.size != right.size or not got.size or not np.all(np.isfinite(got - right)):
        return
    yield from FIXED_FORMS.items()
    for places in range(7):
        if (places or np.any(got)) and np.array_equal(got, got.round(places)):
            rounded = partial(np.round, decimals=places)
            yield f"is rounded to {places} decimal places. Return it unrounded", rounded
    # The tidier constant comes first, as it is likelier to be the one in the student's code.
    for digits in (2, 4, 12):
        offset = float(f"{np.mean(got - right):.{digits}g}")
        factor = float(f"{got @ right / (right @ right):.{digits}g}")
        size = show(float(f"{abs(offset):.4g}"))
        if offset:
            yield f"is too {'large' if offset > 0 else 'small'} by {size}", partial(np.add, offset)
        if f"{factor:.4g}" not in ("0", "1"):
            yield f"is {factor:.4g} times the right one", partial(np.multiply, factor)


def _changed(change: Change, reference: Model, *arguments: object) -> object:
    def apply(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(apply, value))
        return value if isinstance(value, str) else change(value)

    return apply(reference(*arguments))
