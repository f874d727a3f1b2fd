"""A result task: a value for students to find and report, by whatever method they like."""

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, TypeVar

import numpy as np

from bayesgrade.authoring.mistakes import docstring_of
from bayesgrade.authoring.task import Task, memoize
from bayesgrade.core.errors import Failure
from bayesgrade.core.values import NOT_A_FUNCTION, Plain, as_array, show

DATA = "data"
"""The parameter by which a model answer takes the student's own data."""

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(eq=False)
class ResultTask(Task):
    """It takes its name from its variable. `docs/results.md` explains each option."""

    _: KW_ONLY
    shape: tuple[int, ...] = ()
    words: Sequence[str] = ()
    """Those to choose from, if it is not made of numbers."""
    is_choice: bool = False
    """Whether any value is right, and is then used to work out the later answers."""
    seconds: float = 180
    """For the student's code to work out all of the exercise's results."""
    requirements: list[Callable[[Any], object]] = field(default_factory=list)
    test: Callable[[Any, Any], object] | None = None

    def argument_count(self) -> int:
        return NOT_A_FUNCTION

    def requirement(self, holds: F) -> F:
        """Add something that any value must keep to. Self-checks try it."""
        docstring_of(holds)
        self.requirements.append(holds)
        return holds

    def closeness(self, test: F) -> F:
        """Judge `(reported, exact)` in your own way, in place of `rtol` and `atol`."""
        self.test = test
        return test

    def read(self, value: Plain) -> Any:
        """As an array of its shape, a number or a word. Otherwise it fails."""
        found = self._word(value) if self.words else self._numbers(value)
        for holds in self.requirements:
            if not holds(found):
                raise Failure(f"It is {show(value)}. {docstring_of(holds)}")
        return found

    def is_close(self, reported: Any, exact: Any) -> bool:
        if self.words:
            return bool(reported == str(exact).casefold())
        exact = np.asarray(exact, dtype=np.float64).reshape(self.shape)
        if self.test:
            return bool(self.test(reported, exact))
        return bool(np.allclose(reported, exact, rtol=self.rtol, atol=self.atol))

    def _word(self, value: Plain) -> str:
        word = value.strip(" .\n").casefold() if isinstance(value, str) else None
        if word is None or word not in map(str.casefold, self.words):
            raise Failure(f"It is {show(value)}, and must be {' or '.join(map(repr, self.words))}.")
        return word

    def _numbers(self, value: Plain) -> Any:
        array, size = as_array(value), int(np.prod(self.shape))
        if array is None or array.shape not in (self.shape, (size,), () if size == 1 else None):
            raise Failure(f"It is {show(value)}, and must be {_described(self.shape)}.")
        if not np.all(np.isfinite(array)):
            raise Failure(f"It is {show(value)}, and must have no nan or inf.")
        return array.reshape(self.shape) if self.shape else array.item()


def needs(answer: Callable[..., Any]) -> list[str]:
    """What a model answer or a mistake is worked out from: the data, and earlier results."""
    parameters = inspect.signature(answer).parameters.values()
    return [parameter.name for parameter in parameters if parameter.default is parameter.empty]


def worked_out(answer: Callable[..., Any], known: Mapping[str, Any]) -> Any:
    """Answers are remembered, since one student's results may be marked in several readings."""
    arguments = copy.deepcopy([known[name] for name in needs(answer)])
    with np.errstate(all="ignore"):
        return copy.deepcopy(memoize(answer)(*arguments))


def _described(shape: tuple[int, ...]) -> str:
    match shape:
        case ():
            return "a single number"
        case [count]:
            return f"{count} numbers"
        case [count, 2]:
            return f"{count} pairs of numbers"
    return f"an array of shape {shape}"
