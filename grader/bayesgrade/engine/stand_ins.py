"""A stand-in: the model answer, answering a student's own code in place of a faulty function."""

import math
from collections import deque
from functools import cache
from typing import Any

import numpy as np

from bayesgrade.authoring.comparing import is_numeric
from bayesgrade.authoring.function import Arguments
from bayesgrade.authoring.running import first_calls
from bayesgrade.authoring.task import Task
from bayesgrade.core import codec
from bayesgrade.core.values import as_array

# The most numbers in one array, and in all the arrays multiplied together.
LARGEST_SUM, LARGEST_SEARCH = (1_000_000, 20_000_000), (5000, 500_000)


class NoModel(BaseException):
    """Ends a self-check's run at the first call of a stand-in. Ordinary handlers let it through."""


class StandIn:
    def __init__(self, task: Task, *, has_model: bool = True) -> None:
        self.task, self._has_model = task, has_model
        self._usual = _usual_arguments(task) if has_model else ()
        self.was_called = self.gave_nan = False
        self.is_doubtful = False
        """Whether it was asked something that the student's function, once it is mended, might
        answer differently."""

    def __call__(self, *given: object) -> object:
        # It stays doubtful if anything here raises.
        self.was_called, was_doubtful, self.is_doubtful = True, self.is_doubtful, True
        if not self._has_model:
            raise NoModel
        usual = [*self._usual, *[0.0] * len(given)]
        arguments = tuple(map(_as_the_checks_give, given, usual))
        if _is_too_large(self.task, arguments):
            raise ValueError("the arrays are too large")
        answer = self.task.stand_in()(*arguments)
        self.gave_nan |= self.task.elementwise and bool(np.any(np.isnan(answer)))
        answer = _only_data(answer)
        self.is_doubtful = was_doubtful or not self.task.promised(*arguments)
        return answer


@cache
def _usual_arguments(task: Task) -> Arguments:
    """Those of the first call that the task's checks make."""
    calls = (call for c in task.checks() for call in first_calls(c, task, c.cases(0)[:1]).values())
    return next(calls, ())


def decline(*arguments: object) -> object:
    raise ValueError("With no answer, the student's own function is called, on copies.")


def _as_the_checks_give(value: Any, usual: object) -> Any:
    """The model answer may rely on getting an array, where the student's code passes a list.

    Text or a list times a number could fill the memory, so neither may take a number's place.
    """
    if callable(usual) or not is_numeric(usual):
        return value
    if isinstance(usual, list | tuple | deque):
        return value.tolist() if isinstance(value, np.ndarray) else value
    if isinstance(value, float | np.integer):
        return float(value) if isinstance(value, float) else int(value)
    if isinstance(value, int) and abs(value) < 2**63:
        return value
    if (
        type(value) is np.ndarray
        and value.dtype == getattr(usual, "dtype", np.float64)
        and value.ndim
    ):
        return value
    if (numbers := as_array(value)) is None:
        raise TypeError("not numbers")
    if isinstance(value, list | tuple):
        return np.atleast_1d(numbers)
    return numbers.reshape(shape) if (shape := np.shape(value)) else float(numbers)


def _only_data(answer: Any) -> object:
    """A function or an object of the reference's must never be sent to the student's side."""
    if isinstance(answer, float) or (type(answer) is np.ndarray and answer.dtype.kind == "f"):
        return answer if np.ndim(answer) else float(answer)
    return codec.copy_of(answer)


def _is_too_large(task: Task, arguments: Arguments) -> bool:
    """The student chooses the arguments, and a stand-in cannot be stopped once it has begun."""
    longest, most = LARGEST_SEARCH if task.is_search else LARGEST_SUM
    given = zip(task.parameters, arguments, strict=False)
    arrays = {name: value for name, value in given if isinstance(value, np.ndarray)}
    # Arrays of one shape pair off; grids, and arrays of different shapes, multiply.
    sizes = {name if name in task.grids else a.shape: a.size for name, a in arrays.items()}
    lengths = [a.size for a in arrays.values() if a.ndim == 1 or task.elementwise]
    return math.prod(sizes.values()) > most or max(lengths, default=0) > longest
