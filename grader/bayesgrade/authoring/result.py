"""Judging what a call returned: first that there is something, then its kind, shape and value."""

from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from bayesgrade.core.errors import Failure
from bayesgrade.core.values import Array, Plain, as_array, plain, show

USUAL_RTOL = 1e-6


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
    rtol: float = 0
    atol: float = 0
    """The task's own tolerances."""

    @property
    def shape(self) -> tuple[int, ...] | None:
        """With no axes of length 1. It is None unless the value is just numbers."""
        return getattr(as_array(self.value), "shape", None)

    def expect(
        self, expected: Any, *, rtol: float | None = None, atol: ArrayLike | None = None
    ) -> None:
        """Fail unless every number is within `atol + rtol·|expected|`, and any words are the same.

        With neither tolerance, the task's own are used.
        """
        is_default = rtol is None and atol is None
        if isinstance(expected, str):
            if self.text() != " ".join(expected.lower().split()):
                self.fail(repr(expected))
        elif isinstance(expected, tuple | list) and (
            as_array(plain(expected)) is None or (isinstance(expected, tuple) and is_default)
        ):
            parts = self.parts(*(f"item {n + 1}" for n in range(len(expected))))
            for part, right in zip(parts, expected, strict=True):
                part.expect(right, rtol=rtol, atol=atol)
        elif is_default:
            rtol = self.rtol or (0 if self.atol else USUAL_RTOL)
            _expect_close(self, expected, rtol, self.atol or rtol * _rounding(expected))
        else:
            _expect_close(self, expected, rtol or 0.0, 0.0 if atol is None else atol)

    def expect_between(self, expected: ArrayLike, least: ArrayLike, most: ArrayLike) -> None:
        """Fail unless every number is in its range. For answers whose margins are lopsided."""
        wanted, least, most = (np.asarray(a, dtype=np.float64) for a in (expected, least, most))
        got = self.array(wanted.shape)
        if not np.all((least <= got) & (got <= most)):
            has_margin = wanted.ndim == 0 and least < most
            margin = f" (anything from {least:.6g} to {most:.6g} would do)" if has_margin else ""
            self.fail(show(wanted) + margin)

    def fail(self, expected: str, explanation: str = "", *, returned: str = "") -> NoReturn:
        failure = Mismatch(explanation, self)
        failure.returned = (returned or show(self.value)) + (self.part and f" for {self.part}")
        failure.expected = expected
        raise failure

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
            problem = f"The shape is wrong: that is {_describe(array.shape)}."
            if array.shape == shape[::-1]:
                problem += " The two axes are the other way round."
            self.fail(wanted, problem)
        return array.reshape(shape)

    def number(self) -> float:
        return float(self.array(()))

    def samples(self, parameters: int) -> Array:
        """The value as a row for each sample."""
        wanted = "an array of samples"
        if parameters > 1:
            wanted += f" whose last axis has length {parameters}"
        samples = self.numbers(wanted)
        is_row = parameters == 1 or (samples.ndim > 1 and samples.shape[-1] == parameters)
        if not (is_row and samples.size):
            is_turned = samples.ndim == 2 and len(samples) == parameters
            with Failure.diagnosed_as("samples_transposed" if is_turned else None):
                self.fail(wanted, f"The shape is wrong: that is {samples.shape}.")
        if not np.all(np.isfinite(samples)):
            self.fail("finite samples", "Some are nan or infinite.")
        return samples.reshape(-1, parameters)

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
        self.result, self.call = result, result.call
        self.arguments, self.printed = result.call.arguments, result.printed


def _rounding(expected: ArrayLike) -> float:
    """No relative tolerance allows for rounding in a 0, or in the far tails of an array."""
    sizes = np.abs(np.asarray(expected, dtype=np.float64))
    largest = float(np.max(sizes, initial=0, where=np.isfinite(sizes)))
    return 1e-6 * (largest or 1) if sizes.size > 1 or not largest else 0.0


def _expect_close(result: Result, expected: ArrayLike, rtol: float, atol: ArrayLike) -> None:
    match result.value, expected, atol:  # most results are one number, and right
        case float(one), float(right) | int(right), float(slack):
            if abs(one - right) - (slack + rtol * abs(right)) <= 0:
                return
    wanted = np.asarray(expected, dtype=np.float64)
    got = result.array(wanted.shape)
    allowed = np.asarray(atol) + rtol * np.abs(np.where(np.isinf(wanted), 0, wanted))
    with np.errstate(all="ignore"):
        excess = np.where(got == wanted, 0, np.abs(got - wanted) - allowed)
    if np.all(excess <= 0):
        return

    worst = np.unravel_index(np.argmax(excess), wanted.shape)  # NaN counts as the largest
    lines = []
    if wanted.size > 2:
        lines.append(
            f"The worst is element {[int(i) for i in worst]}: "
            f"{show(got[worst])} instead of {show(wanted[worst])}."
        )
    if not np.all(np.isfinite(got) | (got == wanted)):
        lines.append(
            "nan and inf come from dividing by zero, from a root or log of something negative, "
            "and from exp of a number in the hundreds, which is 0 or inf on a computer."
        )
    is_absolute = np.any(np.asarray(atol) > rtol * np.abs(wanted))
    margin = f", to within {allowed[worst]:.2g}" if is_absolute else ""
    result.fail(show(wanted) + margin, "\n".join(lines))


def _describe(shape: tuple[int, ...]) -> str:
    if not shape:
        return "a single number"
    return f"{shape[0]} numbers" if len(shape) == 1 else f"an array of shape {shape}"
