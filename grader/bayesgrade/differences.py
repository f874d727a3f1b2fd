"""Simple ways in which an answer can differ from the right one, for when no known mistake fits."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from bayesgrade.task import Reference
from bayesgrade.values import Array, Plain, plain, show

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


def simple_forms(
    value: Plain, reference: Reference, arguments: tuple[object, ...]
) -> Iterator[tuple[str, Reference]]:
    """Descriptions of wrong answers, each with a function that gives them. `value` is what the
    student returned for these arguments, and suggests the constants to try."""
    if value is None:
        return
    yield (
        "You return the same answer whatever the arguments are. Is it typed in, or worked out "
        "from global variables?",
        lambda *_: value,
    )
    got, right = numbers_in(value), numbers_in(plain(reference(*arguments)))
    for words, change in _changes(got, right):
        form = partial(_changed, change, reference)
        # Work that is just out of tolerance is brought inside it by almost any small change.
        left = np.abs(got - numbers_in(plain(form(*arguments)))).max()
        if left <= np.abs(got - right).max() / 5:
            yield f"On every input tried, your answer {words}.", form


def numbers_in(value: Plain) -> Array:
    """All the numbers in a value, in one row."""
    if isinstance(value, list):
        return np.concatenate([np.empty(0), *map(numbers_in, value)])
    is_numeric = isinstance(value, int | float | np.ndarray)
    return np.ravel(np.asarray(value if is_numeric else [], dtype=np.float64))


def _changes(got: Array, right: Array) -> Iterator[tuple[str, Change]]:
    if got.size != right.size or not got.size or not np.all(np.isfinite(got - right)):
        return
    yield from FIXED_FORMS.items()
    for places in range(7):
        if np.array_equal(got, got.round(places)):
            rounded = partial(np.round, decimals=places)
            yield f"is rounded to {places} decimal places. Return it unrounded", rounded
    # The tidier constant comes first, as it is likelier to be the one in the student's code.
    for digits in (2, 4, 12):
        offset = float(f"{np.mean(got - right):.{digits}g}")
        factor = float(f"{got @ right / (right @ right):.{digits}g}")
        size = show(float(f"{abs(offset):.4g}"))
        yield f"is too {'large' if offset > 0 else 'small'} by {size}", partial(np.add, offset)
        yield f"is {factor:.4g} times the right one", partial(np.multiply, factor)


def _changed(change: Change, reference: Reference, *arguments: object) -> object:
    def apply(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(apply, value))
        return value if isinstance(value, str) else change(value)

    return apply(reference(*arguments))
