"""What one call returned, and the ways to read it as the kind of value that a check needs."""

from collections import deque
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from bayesgrade.authoring import comparing
from bayesgrade.core.errors import Failure
from bayesgrade.core.showing import show
from bayesgrade.core.values import Array, Keywords, as_array, is_table


@dataclass(frozen=True)
class Call:
    name: str
    parameters: tuple[str, ...]
    arguments: tuple[Any, ...]
    is_result: bool = False
    """Whether it only reads a variable, so that there is no call to show."""

    def __str__(self) -> str:
        shown = []
        for place, value in enumerate(self.arguments):
            if type(value) is Keywords:
                shown += [f"{name}={show(given)}" for name, given in value.items()]
            else:
                shown.append("".join(f"{n}=" for n in self.parameters[place:][:1]) + show(value))
        return "" if self.is_result else f"{self.name}({', '.join(shown)})"


@dataclass(frozen=True)
class Result:
    """What one call returned, or one named part of it."""

    call: Call
    value: Any
    """The value as it was returned."""
    part: str = ""
    printed: str = ""
    baseline: Call | None = None
    """Where only differences count, the call that this one is measured from."""
    rtol: float = 0
    atol: float = 0
    ignore_case: bool = False
    """These three are the task's own settings."""

    @property
    def shape(self) -> tuple[int, ...] | None:
        """With no axes of length 1. It is None unless the value is just numbers."""
        return getattr(as_array(self.value), "shape", None)

    def expect(
        self,
        expected: Any,
        *,
        rtol: float | None = None,
        atol: ArrayLike | None = None,
        equal_nan: bool = False,
    ) -> None:
        """Fail unless the value agrees with `expected`, by the same rules as `Task.example`.

        With neither tolerance, the task's own are used.
        """
        comparing.expect(self, expected, comparing.Tolerance(rtol, atol, equal_nan))

    def expect_between(self, expected: ArrayLike, least: ArrayLike, most: ArrayLike) -> None:
        """Fail unless every number is from `least` to `most`. Use this for unequal margins."""
        wanted, least, most = (np.asarray(a, dtype=np.float64) for a in (expected, least, most))
        got = self.array(wanted.shape)
        if not np.all((least <= got) & (got <= most)):
            has_margin = wanted.ndim == 0 and least < most
            margin = f" (anything from {least:.6g} to {most:.6g} would do)" if has_margin else ""
            self.fail(show(wanted) + margin)

    def fail(self, expected: str, explanation: str = "", *, returned: str = "") -> NoReturn:
        """Fail the task, and say in your own words what was expected and why."""
        raise Mismatch(explanation, self, expected, returned)

    def refuse(self, expected: str, explanation: str) -> NoReturn:
        """Fail because the value is of the wrong kind or shape."""
        if self.value is None and not (self.part or self.call.is_result):
            explanation = (
                "The function returned nothing. Did you forget `return`? Printing the answer "
                "is not enough, and every branch of an `if` needs to reach one."
            )
        raise WrongKind(explanation, self, expected)

    def numbers(self, wanted: str, dtype: Any = np.float64) -> Array:
        """The value as an array of any shape. `wanted` describes the right answer."""
        if (array := as_array(self.value, dtype)) is None:
            problem = "That is the wrong kind of value: return just the numbers."
            if isinstance(self.value, str):
                problem = "That is text. Return the value itself, and not words about it."
            if as_array(self.value, complex) is not None:
                problem = "Those are complex numbers. Is there a root of something negative?"
            self.refuse(wanted, problem)
        return array

    def array(self, shape: tuple[int, ...], wanted: str = "", dtype: Any = np.float64) -> Array:
        """The value as an array of this shape. The task fails if it is anything else."""
        array = self.numbers(wanted or describe_shape(shape), dtype)
        if array.shape != tuple(n for n in shape if n != 1):
            is_one_item = not array.shape and isinstance(self.value, list | tuple)
            found = describe_shape((1,) if is_one_item else array.shape)
            right = describe_shape(shape)
            problem = f"The shape is wrong: that is {found}, and it should be {right}."
            if array.shape == shape[::-1]:
                problem += " The two axes are the other way round."
            self.refuse(wanted or right, problem)
        return array.reshape(shape)

    def number(self) -> float:
        """The value as one number. The task fails if it is anything else."""
        return float(self.value if isinstance(self.value, float) else self.array(()))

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
                self.refuse(wanted, f"The shape is wrong: that is {samples.shape}.")
        if not np.all(np.isfinite(samples)):
            self.fail("finite samples", "Some are nan or infinite.")
        return samples.reshape(-1, parameters)

    def string(self, wanted: str = "a string") -> str:
        """The value as text, exactly as it was returned."""
        value = self.value
        if isinstance(value, np.ndarray) or is_table(value):
            value = np.asarray(value).tolist()
        if isinstance(value, list | tuple) and len(value) == 1:
            value = value[0]
        if not isinstance(value, str):
            self.refuse(wanted, "That is the wrong kind of value: it should be a string.")
        return value

    def text(self) -> str:
        """The value as lower-case words."""
        return " ".join(self.string().lower().split())

    def items(self) -> list[Any] | None:
        """The members of the value, if it is any kind of sequence."""
        value = np.asarray(self.value) if is_table(self.value) else self.value
        if isinstance(value, list | tuple | deque | range):
            return [*value]
        if not isinstance(value, np.ndarray):
            value = as_array(value)
        return [*value] if value is not None and value.ndim else None

    def parts(self, *names: str) -> list["Result"]:
        """The value unpacked into one result for each name."""
        if (items := self.items()) is None or len(items) != len(names):
            self.refuse(f"{len(names)} things: ({', '.join(names)})", "The shape is wrong.")
        return [replace(self, value=v, part=name) for name, v in zip(names, items, strict=True)]

    def member(self, value: object, name: str) -> "Result":
        """A result for something inside this value, such as one item of a list."""
        return replace(self, value=value, part=f"{name} of {self.part}" if self.part else name)


class Mismatch(Failure):
    """The function returned the wrong answer."""

    def __init__(
        self, message: str, result: Result, expected: str = "", returned: str = ""
    ) -> None:
        super().__init__(message)
        self.result, self.call, self.expected = result, result.call, expected
        self.arguments, self.printed = result.call.arguments, result.printed
        self.returned = (returned or show(result.value)) + (result.part and f" for {result.part}")


class WrongKind(Mismatch):
    """The answer has the wrong type, shape or unit. The message gives no part of the right one."""


def describe_shape(shape: tuple[int, ...]) -> str:
    if not shape:
        return "a single number"
    if len(shape) > 1:
        return f"an array of shape {shape}"
    return "1 number" if shape == (1,) else f"{shape[0]} numbers"
