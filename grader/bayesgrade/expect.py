"""Judging what a call returned: first that there is something, then its kind, shape and value."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from bayesgrade.failure import Failure
from bayesgrade.values import Array, Plain, as_array, show


@dataclass(frozen=True)
class Call:
    name: str
    parameters: tuple[str, ...]
    arguments: tuple[Any, ...]

    def __str__(self) -> str:
        pairs = zip(self.parameters, self.arguments, strict=False)
        return f"{self.name}({', '.join(f'{name}={show(value)}' for name, value in pairs)})"


@dataclass(frozen=True)
class Result:
    """What one call returned, or one named part of it."""

    call: Call
    value: Plain
    part: str = ""
    printed: str = ""
    baseline: Call | None = None
    """Where only differences count, the call that this one is measured from."""

    def fail(self, expected: str, explanation: str = "", *, returned: str = "") -> NoReturn:
        label = f" for {self.part}" if self.part else ""
        lines = [
            f"Call:     {self.call}",
            f"Returned: {returned or show(self.value)}{label}",
            f"Expected: {expected}",
            explanation,
        ]
        raise Mismatch("\n".join(lines).rstrip(), self)

    def numbers(self, wanted: str) -> Array:
        """The value as an array of any shape. `wanted` describes the right kind of answer."""
        self._require_something(wanted)
        array = as_array(self.value)
        if array is None:
            self.fail(wanted, "That is the wrong kind of value: return just the numbers.")
        return array

    def array(self, shape: tuple[int, ...]) -> Array:
        wanted = _describe(shape)
        array = self.numbers(wanted)
        if array.shape != tuple(n for n in shape if n != 1):
            swapped = " The two axes are the other way round." * (array.shape == shape[::-1])
            self.fail(wanted, f"The shape is wrong: that is {_describe(array.shape)}.{swapped}")
        return array.reshape(shape)

    def number(self) -> float:
        return float(self.array(()))

    def text(self) -> str:
        """The value as lower-case words."""
        self._require_something("a string")
        value = self.value
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        if not isinstance(value, str):
            self.fail("a string", "That is the wrong kind of value.")
        return " ".join(value.lower().split())

    def parts(self, *names: str) -> list["Result"]:
        """The value unpacked into one result for each name."""
        wanted = f"{len(names)} things: ({', '.join(names)})"
        self._require_something(wanted)
        items = self.value
        if isinstance(items, np.ndarray) and items.shape[:1] == (len(names),):
            items = list(items)
        if not isinstance(items, list) or len(items) != len(names):
            self.fail(wanted, "The shape is wrong.")
        return [replace(self, value=v, part=name) for name, v in zip(names, items, strict=True)]

    def _require_something(self, wanted: str) -> None:
        if self.value is None:
            self.fail(
                wanted,
                "The function returned nothing. Did you forget `return`? Printing the answer "
                "is not enough, and every branch of an `if` needs to reach one.",
            )


class Mismatch(Failure):
    """The function returned the wrong answer."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__(message)
        self.result = result
        self.arguments, self.printed = result.call.arguments, result.printed


@contextmanager
def sign_of(mistake: str | None) -> Iterator[None]:
    """A failure in here shows that this known mistake was made."""
    try:
        yield
    except Failure as failure:
        failure.sign = mistake
        raise


def expect_close(
    result: Result, expected: ArrayLike, *, rtol: float = 0.0, atol: ArrayLike = 0.0
) -> None:
    """Fail unless every number is within `atol + rtol·|expected|` of the expected one."""
    match result.value, expected, atol:  # most results are one number, and right
        case float(one), float(right) | int(right), float(slack):
            if abs(one - right) - (slack + rtol * abs(right)) <= 0:
                return
    wanted = np.asarray(expected, dtype=np.float64)
    got = result.array(wanted.shape)
    allowed = np.asarray(atol) + rtol * np.abs(wanted)
    with np.errstate(all="ignore"):
        excess = np.abs(got - wanted) - allowed
    if np.all(excess <= 0):
        return

    worst = np.unravel_index(np.argmax(excess), wanted.shape)  # NaN counts as the largest
    lines = []
    if wanted.size > 2:
        lines.append(
            f"The worst is element {[int(i) for i in worst]}: "
            f"{show(got[worst])} instead of {show(wanted[worst])}."
        )
    if not np.all(np.isfinite(got)):
        lines.append(
            "nan and inf come from dividing by zero, from a root or log of something negative, "
            "and from exp of a number in the hundreds, which is 0 or inf on a computer."
        )
    is_absolute = np.any(np.asarray(atol) > rtol * np.abs(wanted))
    margin = f", to within {allowed[worst]:.2g}" if is_absolute else ""
    result.fail(show(wanted) + margin, "\n".join(lines))


def expect_between(result: Result, expected: ArrayLike, least: ArrayLike, most: ArrayLike) -> None:
    """Fail unless every number is in its range. For answers whose margins are lopsided."""
    wanted, least, most = (np.asarray(a, dtype=np.float64) for a in (expected, least, most))
    got = result.array(wanted.shape)
    if not np.all((least <= got) & (got <= most)):
        has_margin = wanted.ndim == 0 and least < most
        margin = f" (anything from {least:.6g} to {most:.6g} would do)" if has_margin else ""
        result.fail(show(wanted) + margin)


def expect_words(result: Result, expected: str) -> None:
    if result.text() != expected:
        result.fail(repr(expected))


def _describe(shape: tuple[int, ...]) -> str:
    if not shape:
        return "a single number"
    return f"{shape[0]} numbers" if len(shape) == 1 else f"an array of shape {shape}"
