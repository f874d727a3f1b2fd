"""How the grader compares a value for an author, as it does in `example` and `inputs`.

The expected value decides the rule. Floats agree within a tolerance, and integers, booleans and
text agree exactly. A list, a tuple and an array of the right numbers pass for each other.
"""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.polynomial._polybase import ABCPolyBase
from numpy.typing import ArrayLike

from bayesgrade.core import codec
from bayesgrade.core.errors import Failure
from bayesgrade.core.showing import MOST_CHARACTERS, kind_of, show
from bayesgrade.core.values import as_array, is_quantity, is_table

if TYPE_CHECKING:
    from bayesgrade.authoring.result import Result

USUAL_RTOL = 1e-6
SEQUENCES = (list, tuple, deque, range, np.ndarray)
NUMBERS = (int, float, complex, np.number, np.bool_, Fraction, Decimal)


class Tolerance(NamedTuple):
    """What one comparison allows. With neither `rtol` nor `atol`, the task's own are used."""

    rtol: float | None = None
    atol: ArrayLike | None = None
    equal_nan: bool = False

    @property
    def is_default(self) -> bool:
        return self.rtol is None and self.atol is None


def expect(result: "Result", expected: Any, tolerance: Tolerance) -> None:
    """Raises a Mismatch unless they agree, and TypeError if `expected` cannot be compared."""
    _rule_for(expected, tolerance)(result, expected, tolerance)


def _rule_for(expected: Any, tolerance: Tolerance) -> Callable[["Result", Any, Tolerance], None]:
    # The members of a tuple are different things, so each has a tolerance of its own size.
    is_by_member = isinstance(expected, tuple) and tolerance.is_default
    if is_numeric(expected) and not is_by_member:
        return _numbers
    if is_quantity(expected):
        return _quantity
    if is_table(expected):
        return _table
    match expected:
        case str():
            return _text
        case Mapping():
            return _mapping
        case set() | frozenset():
            return _set
        case ABCPolyBase() | np.poly1d():
            return _polynomial
    return _sequence if isinstance(expected, SEQUENCES) else _equal


def is_numeric(value: object) -> bool:
    """Whether it is a number, or a block of numbers with no unit and no labels."""
    if isinstance(value, NUMBERS):
        return not isinstance(value, np.timedelta64)
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "biufc" and not is_quantity(value)
    if not isinstance(value, list | tuple | deque | range):
        return False
    return all(isinstance(item, NUMBERS) for item in value) or (
        all(map(is_numeric, value)) and as_array(value, complex) is not None
    )


def _numbers(result: "Result", expected: Any, tolerance: Tolerance) -> None:
    rtol, atol = tolerance.rtol or 0.0, 0.0 if tolerance.atol is None else tolerance.atol
    if tolerance.is_default:
        rtol, atol = result.rtol or (0 if result.atol else USUAL_RTOL), result.atol
    match result.value, expected, atol:  # most answers are one float, and are right
        case float(one), float(right), float(slack) | int(slack):
            if abs(one - right) - (slack + rtol * abs(right)) <= 0:
                return

    wanted = np.ma.filled(expected, np.nan) if np.ma.is_masked(expected) else np.asarray(expected)
    if tolerance.is_default and _are_whole(wanted) and _are_exactly(result, wanted, expected):
        return
    wanted = wanted.astype(complex if wanted.dtype.kind == "c" else np.float64, copy=False)
    if tolerance.is_default:
        atol = result.atol or rtol * _rounding(wanted)
    got = _shaped(result, wanted, expected, complex if wanted.dtype.kind == "c" else np.float64)
    allowed = np.asarray(atol) + rtol * np.abs(np.where(np.isfinite(wanted), wanted, 0))
    with np.errstate(all="ignore"):
        is_same = (got == wanted) | (tolerance.equal_nan & np.isnan(got) & np.isnan(wanted))
        excess = np.where(is_same, 0, np.abs(got - wanted) - allowed)
    if np.all(excess <= 0):
        return

    worst = np.unravel_index(np.argmax(excess), wanted.shape)  # NaN counts as the largest
    lines = [_element("The worst", worst, got, wanted)] if wanted.size > 2 else []
    if not np.all(np.isfinite(got) | is_same):
        lines.append(
            "nan and inf come from dividing by zero, from a root or log of something negative, "
            "and from exp of a number in the hundreds, which is 0 or inf on a computer."
        )
    is_absolute = np.any(np.asarray(atol) > rtol * np.abs(wanted))
    margin = f", to within {allowed[worst]:.2g}" if is_absolute else ""
    result.fail(show(expected) + margin, "\n".join(lines))


def _shaped(result: "Result", wanted: Any, expected: object, dtype: Any) -> Any:
    """Putting the expected value into words is slow, so that waits for a failure."""
    try:
        if (
            min(wanted.shape, default=0) == 1
            and getattr(result.value, "shape", 0) == wanted.shape[::-1] != wanted.shape
        ):
            result.refuse("", "The shape is wrong: rows and columns are the other way round.")
        return result.array(wanted.shape, dtype=dtype)
    except Failure as failure:
        failure.expected = show(expected)
        raise


def _are_whole(wanted: Any) -> bool:
    is_large = wanted.dtype.kind == "O" and all(isinstance(n, int) for n in wanted.flat)
    return wanted.dtype.kind in "biu" or is_large


def _are_exactly(result: "Result", wanted: Any, expected: object) -> bool:
    """Fails if a whole number is wrong. It gives False if floats are left to be compared.

    Authors write `gives=3` for a function of floats, so 2.9999999999 gets the usual tolerance.
    """
    got = _shaped(result, wanted, expected, object)
    different = np.flatnonzero(got != wanted.astype(object))
    for place in different:
        one = got.flat[place]
        is_fraction = isinstance(one, float | np.floating) and not float(one).is_integer()
        is_near = is_fraction and (
            result.rtol or result.atol or abs(one - wanted.flat[place]) < 1e-3
        )
        if wanted.dtype.kind == "b" or not is_near or abs(wanted.flat[place]) > 2**53:
            index = np.unravel_index(place, wanted.shape)
            lines = [_element("The first to differ", index, got, wanted)] if wanted.size > 2 else []
            if abs(wanted.flat[place]) > 1e5:
                lines.append("A whole number must be exact. A float keeps only about 16 digits.")
            result.fail(show(expected), "\n".join(lines))
    return not different.size


def _element(which: str, index: Any, got: Any, wanted: Any) -> str:
    place = [int(i) for i in index]
    return f"{which} is element {place}: {show(got[index])} instead of {show(wanted[index])}."


def _rounding(wanted: Any) -> float:
    """No relative tolerance allows for rounding in a 0, or in the far tails of an array."""
    sizes = np.abs(wanted)
    largest = float(np.max(sizes, initial=0, where=np.isfinite(sizes)))
    return 1e-6 * (largest or 1) if sizes.size > 1 or not largest else 0.0


def _text(result: "Result", expected: str, tolerance: Tolerance) -> None:
    text = result.string(show(expected))
    is_alike = text.lower().split() == expected.lower().split()
    if text == expected or (is_alike and result.ignore_case):
        return
    explanation = "They differ only in capital letters or spaces, which count." if is_alike else ""
    if max(len(text), len(expected)) > MOST_CHARACTERS:
        at = sum(1 for _ in takewhile(bool, map(str.__eq__, text, expected)))
        own, right = text[at:][:20], expected[at:][:20]
        explanation = f"They first differ at index {at}: {own!r} instead of {right!r}."
    result.fail(show(expected), explanation)


def _sequence(result: "Result", expected: Any, tolerance: Tolerance) -> None:
    rights = [*np.atleast_1d(expected)] if isinstance(expected, np.ndarray) else [*expected]
    if (items := result.items()) is None and len(rights) == 1 and is_numeric(expected):
        items = [result.value]
    if items is None:
        _refuse(result, expected)
    elif len(items) != len(rights):
        problem = f"The length is wrong: that is {len(items)}, and it should be {len(rights)}."
        result.refuse(show(expected), problem)
    for number, (item, right) in enumerate(zip(items or (), rights, strict=True), 1):
        if not (type(item) is type(right) is str and item == right):
            expect(result.member(item, f"item {number}"), right, tolerance)


def _mapping(result: "Result", expected: Mapping[Any, Any], tolerance: Tolerance) -> None:
    if not isinstance(result.value, Mapping):
        _refuse(result, expected)
    if problem := _missing_and_extra("key", result.value, expected):
        result.fail(show(expected), problem)
    for key, right in expected.items():
        expect(result.member(result.value[key], f"the key {show(key)}"), right, tolerance)


def _set(result: "Result", expected: set[Any], tolerance: Tolerance) -> None:
    if not isinstance(value := result.value, set | frozenset):
        _refuse(result, expected)
    are_floats = all(isinstance(item, float) for item in (*value, *expected))
    if are_floats and len(value) == len(expected):
        expect(result.member(sorted(value), "its items in order"), sorted(expected), tolerance)
    elif problem := _missing_and_extra("item", value, expected):
        result.fail(show(expected), problem)


def _missing_and_extra(noun: str, found: Iterable[Any], wanted: Iterable[Any]) -> str:
    found, wanted = set(found), set(wanted)
    lines = [f"The {noun} {min(map(show, wanted - found))} is missing."] if wanted - found else []
    if extra := found - wanted:
        lines.append(f"The {noun} {min(map(show, extra))} should not be there.")
    return " ".join(lines)


def _table(result: "Result", expected: Any, tolerance: Tolerance) -> None:
    """The order of the rows counts, since sorting may be the task. That of the columns does not."""
    table, tolerance = result.value, tolerance._replace(equal_nan=True)
    if not (is_table(table) and table.ndim == expected.ndim):
        if expected.ndim == 2 or expected.index.tolist() != [*range(len(expected))]:
            _refuse(result, expected)
        return expect(result, _cells(expected), tolerance)  # its labels say nothing
    if expected.ndim == 2:
        problem = _missing_and_extra("column", table.columns, expected.columns)
        if problem or table.shape[1] != expected.shape[1]:
            result.refuse(show(expected), problem or "A column is there twice.")
    if len(table) != len(expected):
        result.fail(show(expected), f"It has {len(table)} rows, and should have {len(expected)}.")
    if not _are_the_same_labels(table.index, expected.index):
        problem = _missing_and_extra("row label", table.index, expected.index)
        result.fail(show(expected), problem or "The rows are in the wrong order.")
    if expected.ndim == 1:
        return expect(result.member(_cells(table), "the values"), _cells(expected), tolerance)
    for name in dict.fromkeys(expected.columns):
        column = result.member(_cells(table[name]), f"the column {show(name)}")
        expect(column, _cells(expected[name]), tolerance)
    return None


def _are_the_same_labels(found: Any, wanted: Any) -> bool:
    if found.dtype.kind == wanted.dtype.kind == "f":
        return bool(np.allclose(found, wanted, rtol=1e-9, atol=1e-12, equal_nan=True))
    return bool(found.equals(wanted) or [*found] == [*wanted])


def _cells(column: Any) -> Any:
    """A column's values, with nan for each one that is missing."""
    if (array := column.to_numpy()).dtype.kind in "biufc":
        return array
    return column.astype(object).where(column.notna(), np.nan).to_numpy().tolist()


def _quantity(result: "Result", expected: Any, tolerance: Tolerance) -> None:
    from astropy import units

    value, unit, items = result.value, expected.unit, result.items()
    try:
        if not (is_quantity(value) or (items and all(map(is_quantity, items)))):
            if not unit.is_equivalent(units.one):
                has_none = f"It has no unit. It should have one that can be converted to {unit}."
                result.refuse(show(expected), has_none)
            value = result.numbers(show(expected))
        numbers = units.Quantity(value, subok=True).to_value(unit, units.temperature())
    except (units.UnitsError, TypeError, ValueError):
        result.refuse(show(expected), f"Its unit cannot be converted to {unit}.")
    try:
        _numbers(result.member(numbers, ""), 1.0 * expected.value, tolerance)
    except Failure as failure:
        result.fail(show(expected), failure.message)


def _polynomial(result: "Result", expected: Any, tolerance: Tolerance) -> None:
    def coefficients(polynomial: Any) -> Any:
        if isinstance(polynomial, np.poly1d):
            return 1.0 * polynomial.coeffs[::-1]
        return polynomial.convert(kind=np.polynomial.Polynomial).coef

    if not isinstance(result.value, ABCPolyBase | np.poly1d):
        _refuse(result, expected)
    pair = coefficients(result.value), coefficients(expected)
    got, wanted = (np.pad(own, (0, max(map(len, pair)) - len(own))) for own in pair)
    expect(result.member(got, "the coefficients, from the constant up"), wanted, tolerance)


def _equal(result: "Result", expected: Any, tolerance: Tolerance) -> None:
    """For None, bytes, dates, units and the like."""
    if not codec.is_data(expected):
        raise TypeError(
            f"the grader cannot compare {kind_of(expected)} for {result.call.name}. Write a test "
            "that calls it or reads its attributes"
        )
    if isinstance(expected, BaseException):
        is_same = isinstance(result.value, type(expected)) and result.value.args == expected.args
    else:
        is_same = result.value is expected or _is_true(lambda: result.value == expected)
    if not is_same and type(result.value) is not type(expected):
        _refuse(result, expected)
    if not is_same:
        result.fail(show(expected))


def _is_true(comparison: Callable[[], object]) -> bool:
    """Arrays and tables answer a comparison in their own ways, or raise an error."""
    try:
        return (answer := comparison()) is True or answer is np.True_
    except (TypeError, ValueError):
        return False


def _refuse(result: "Result", expected: object) -> None:
    problem = f"That is {kind_of(result.value)}, and it should be {kind_of(expected)}."
    result.refuse(show(expected), problem)
