"""A result task: a value for students to find and report, by whatever method they like.

A student's data are the same on every attempt, so no feedback may give the right value away.
"""

import copy
import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from bayesgrade.authoring.check import Check
from bayesgrade.authoring.comparing import is_numeric
from bayesgrade.authoring.function import Function
from bayesgrade.authoring.mistakes import docstring_of
from bayesgrade.authoring.result import Mismatch, Result, WrongKind
from bayesgrade.authoring.task import Task, declared, memoize
from bayesgrade.authoring.trial import Model, Trial
from bayesgrade.core.errors import Failure
from bayesgrade.core.showing import show
from bayesgrade.core.values import NOT_A_FUNCTION, as_array, is_quantity, is_table

DATA = "data"
"""The parameter by which a model answer takes the student's own data."""

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(eq=False)
class ResultTask(Task):
    """A value that students report, where a `Task` is a function that they write.

    It takes its name from its variable. `points`, `hint`, `rtol` and `atol` are as for `Task`.
    """

    is_result: ClassVar[bool] = True

    _: KW_ONLY
    shape: tuple[int, ...] | None = None
    """The shape that the value must have, or `()` for one number. Self-checks test this."""
    words: Sequence[str] = ()
    """If the value is a word, the words to choose from. Letter case does not matter."""
    is_choice: bool = False
    """Whether any value passes, as for a prior. Later answers are then worked out from it."""
    seconds: float = 180
    """The time limit for one run of the student's code. The exercise's longest limit counts."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._requirements: list[Callable[[Any], object]] = []
        self._closeness: Callable[[Any, Any], object] | None = None

    def requirement(self, holds: F) -> F:
        """Add a test of the value alone. Self-checks run it, and its docstring is the feedback."""
        docstring_of(holds)
        self._requirements.append(holds)
        return holds

    def closeness(self, test: F) -> F:
        """Add a function of `(reported, exact)` that decides in place of `rtol` and `atol`."""
        self._closeness = test
        return test

    def reference(self) -> Model:
        """The model answer may be written as a plain value, if it depends on nothing."""
        module = self.secrets("")
        if hasattr(module, self.name) and not inspect.isfunction(
            value := getattr(module, self.name)
        ):
            return vars(self).setdefault("_constant", lambda: value)  # type: ignore[no-any-return]
        return super().reference()

    # The rest is for the grader.

    def argument_count(self) -> int:
        return NOT_A_FUNCTION

    def says_how_close(self) -> bool:
        return bool(self.rtol or self.atol or self._closeness or self.words or self.is_choice)

    def declared(self) -> list[Check]:
        form = declared("form", lambda trial, _: self.read(trial.f()), "", self.place)
        right = "It is the right value."
        value = declared("value", self._compare, right, self.place, is_comparison=True)
        return [form] if self.is_choice else [form, value]

    def needed(self, checks: list[Check]) -> list[Check]:
        """The author's own tests replace the comparison, unless the task has a tolerance."""
        if self.says_how_close() or all(check.is_declared for check in checks):
            return checks
        return [check for check in checks if not (check.is_declared and check.is_comparison)]

    def read(self, result: Result) -> Any:
        """Its word, or its numbers in the task's shape. Any other value is given as it is."""
        found, shape = result.value, self.shape
        has_labels = is_quantity(found) or is_table(found)
        if shape is None and self.says_how_close() and not has_labels:
            # With a tolerance and no shape, it is one number unless it is plainly something else.
            numbers = as_array(found)
            is_one = isinstance(found, str) or (numbers is not None and not numbers.ndim)
            shape = () if is_one else None
        if self.words:
            found = self._word(result)
        elif shape is not None:
            found = _numbers(result, shape)
        for holds in self._requirements:
            if not holds(found):
                raise Failure(f"It is {show(result.value)}. {docstring_of(holds)}")
        return found

    def worked_out(self, f: Function, model: Model | None = None) -> Any:
        """The right value for this student's data and choices.

        With a `model`, it is what that gives from the student's own earlier results.
        """
        if self.is_choice and not model and (chosen := _own_value(f)) is not None:
            return chosen
        answer, arguments = model or self.reference(), []
        for name in needs(answer):
            if name == DATA:
                arguments.append(f.data())
                continue
            other = f.other(self.neighbours[name])
            own = _own_value(other) if model else None
            arguments.append(other.task.worked_out(other) if own is None else own)
        with np.errstate(all="ignore"):
            return copy.deepcopy(memoize(answer)(*copy.deepcopy(arguments)))

    def earlier(self) -> list["ResultTask"]:
        """The results that it is worked out from, apart from choices."""
        used = (self.neighbours.get(name) for name in needs(self.reference()))
        return [task for task in used if isinstance(task, ResultTask) and not task.is_choice]

    def _compare(self, trial: Trial, values: object) -> None:
        f = trial.f
        if lacking := [f"`{t.name}`" for t in self.earlier() if not _is_reported(f.other(t))]:
            raise Failure(f"It must follow from {' and '.join(lacking)}, so report that too.")
        result, explanation = f(), ""
        try:
            if self.is_close(result, trial.reference()):
                return
        except Mismatch as mismatch:
            explanation = mismatch.message if isinstance(mismatch, WrongKind) else ""
        whose = "" if f.data() is None else " for your data"
        wrong = Mismatch(
            f"You report {show(result.value)}, which is not the answer{whose}.", result
        )
        wrong.returned, wrong.message = "", f"{wrong.message} {explanation}".strip()
        raise wrong

    def is_close(self, result: Result, exact: Any) -> bool:
        reported = self.read(result)
        if self.words:
            return bool(reported == str(exact).casefold())
        if self.says_how_close() and is_numeric(exact) and (numbers := as_array(exact)) is not None:
            shape = numbers.shape if self.shape is None else self.shape
            reported, exact = _numbers(result, shape), numbers.reshape(shape)
            if not self._closeness:
                return bool(np.allclose(reported, exact, rtol=self.rtol, atol=self.atol))
        if self._closeness:
            return bool(self._closeness(reported, exact))
        result.expect(exact, equal_nan=True)
        return True

    def _word(self, result: Result) -> str:
        word = result.value.strip(" .\n").casefold() if isinstance(result.value, str) else None
        if word is None or word not in map(str.casefold, self.words):
            allowed = " or ".join(map(repr, self.words))
            raise Failure(f"It is {show(result.value)}, and must be {allowed}.")
        return word


def needs(answer: Model) -> list[str]:
    """What a model answer or a mistake is worked out from: the data, and earlier results."""
    parameters = inspect.signature(answer).parameters.values()
    return [parameter.name for parameter in parameters if parameter.default is parameter.empty]


def _own_value(f: Function) -> Any:
    """The student's result, or None if they have no usable one."""
    assert isinstance(f.task, ResultTask)
    with suppress(Failure, TypeError, ValueError):
        if (result := f()).value is not None:
            return f.task.read(result)
    return None


def _is_reported(f: Function) -> bool:
    try:
        f()
    except Failure as failure:
        return failure.status != "not_attempted"
    return True


def _numbers(result: Result, shape: tuple[int, ...]) -> Any:
    array, size = as_array(result.value), int(np.prod(shape))
    if array is None or array.shape not in (shape, (size,), () if size == 1 else None):
        raise Failure(f"It is {show(result.value)}, and must be {_described(shape)}.")
    if not np.all(np.isfinite(array)):
        raise Failure(f"It is {show(result.value)}, and must have no nan or inf.")
    return array.reshape(shape) if shape else array.item()


def _described(shape: tuple[int, ...]) -> str:
    match shape:
        case ():
            return "a single number"
        case [count]:
            return f"{count} numbers"
        case [count, 2]:
            return f"{count} pairs of numbers"
    return f"an array of shape {shape}"
