"""For follow-through: a function that gives right answers in place of a student's faulty one."""

import copy
import inspect
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from bayesgrade.sandbox.patches import Patched
from bayesgrade.values import Array, as_array, plain

Function = Callable[..., Any]
Ask = Callable[[str, list[object]], Any]
Call = tuple[tuple[Any, ...], dict[str, Any]]

MAX_REMEMBERED = 200


class NoAnswer(Exception):
    """The reference has no answer for these arguments."""


def stand_in(
    ask: Ask, name: str, parameters: list[str], elementwise: bool
) -> Callable[[Function | None], Function]:
    """Something that wraps the student's own function, or takes its place if there is none."""

    together = Patched(lambda *arguments: ask(name, list(arguments)))
    answer = _ByElement(together) if elementwise else together

    def wrap(own: Function | None) -> Function:
        mended = _Mended(own, answer, parameters, elementwise)

        def right(*positional: Any, **named: Any) -> Any:
            return mended.call(positional, named)

        right.__name__ = name
        right.__signature__ = mended.signature  # type: ignore[attr-defined]
        return right

    return wrap


class _Mended:
    """The student's function as it would be without its bug: right, but with its own habits."""

    def __init__(
        self, own: Function | None, answer: Function, parameters: list[str], elementwise: bool
    ) -> None:
        self.own, self.answer, self.elementwise = own, answer, elementwise
        self.signature = _signature(own, parameters)
        self.contract = list(self.signature.parameters)[: len(parameters)]
        if set(self.contract) == set(parameters):
            self.contract = parameters
        self.last_answered: Call | None = None
        self.harmless: dict[str, bool] = {}

    def call(self, positional: tuple[Any, ...], named: dict[str, Any]) -> Any:
        try:
            value = self.answer(*self._contract_arguments(positional, named))
        except NoAnswer:
            if self.own is None:
                raise TypeError("the function cannot take these arguments") from None
            return self.own(*map(copy.copy, positional), **named)
        if not (self.own and self.elementwise and np.any(np.isnan(value))):
            self.last_answered = positional, named
            return value if self._unit is None else value * self._unit

        # Where there is no right answer, the student's code expects their own signal for that.
        # But a function that is broken everywhere signals nothing, and nor do ordinary numbers.
        works = self.last_answered is None or self._ordinary(*self.last_answered) is not None
        if works and self._ordinary(positional, named) is None:
            return self.own(*positional, **named)
        return value

    @cached_property
    def _unit(self) -> Any:
        """A caller that is used to an astropy Quantity will ask for its `value`."""
        with suppress(Exception):
            if self.own and self.last_answered and "astropy.units" in sys.modules:
                positional, named = self.last_answered
                return self.own(*map(copy.copy, positional), **named).unit
        return None

    def _contract_arguments(self, positional: tuple[Any, ...], named: dict[str, Any]) -> list[Any]:
        if len(positional) <= len(self.contract) and not named:
            return list(positional)
        try:
            given = self.signature.bind(*positional, **named).arguments
        except TypeError:
            raise NoAnswer from None
        arguments = [given[name] for name in self.contract if name in given]
        extra = {name: value for name, value in given.items() if name not in self.contract}
        defaults = {name: self.signature.parameters[name].default for name in extra}
        if all(np.array_equal(extra[name], defaults[name]) for name in extra):
            return arguments

        # A parameter of the student's own may be a setting, such as a number of steps, or may
        # change the answer, as H0 does.
        if (key := repr(extra)) not in self.harmless:
            usual = self._ordinary((), {name: given[name] for name in given.keys() - extra.keys()})
            now = self._ordinary(positional, named)
            is_same = usual is not None and now is not None and np.allclose(usual, now, rtol=2e-4)
            self.harmless[key] = is_same
        if not self.harmless[key]:
            raise NoAnswer
        return arguments

    def _ordinary(self, positional: tuple[Any, ...], named: dict[str, Any]) -> Array | None:
        """The own function's numbers, unless it raises or signals with None, nan, 0 or 1e10."""
        with suppress(Exception):
            numbers = as_array(plain(self.own and self.own(*positional, **named)))
            if numbers is not None and np.all((numbers != 0) & (np.abs(numbers) < 999)):
                return numbers
        return None


def _signature(own: Function | None, parameters: list[str]) -> inspect.Signature:
    """The student's own parameters, which they may have renamed, or else the contract's."""
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    inner = getattr(own, "pyfunc", own)  # under np.vectorize
    if inner is not None and inspect.isfunction(inspect.unwrap(inner)):
        signature = inspect.signature(inner)
        if all(p.kind is not p.VAR_POSITIONAL for p in signature.parameters.values()):
            return signature
    return inspect.Signature([inspect.Parameter(name, kind) for name in parameters])


class _ByElement:
    """Spares the pipe a trip for each supernova, when the student's code loops over them."""

    def __init__(self, together: Function) -> None:
        self.together = together
        self.seen: dict[float, None] = {}
        self.rest: tuple[Any, ...] = ()
        self.answers: dict[float, np.float64] = {}

    def __call__(self, first: Any = None, *rest: Any) -> Any:
        if not all(isinstance(value, int | float) for value in rest):
            if any(np.ndim(value) for value in rest):
                return self._broadcast(first, *rest)
            return self.together(first, *rest)
        if not isinstance(first, float):
            return self.together(first, *rest)

        if rest != self.rest or first not in self.answers:
            if len(self.seen) >= MAX_REMEMBERED:
                self.seen.clear()
            self.seen[first] = None
            values = self.together(np.array(list(self.seen)), *rest)
            self.rest, self.answers = rest, dict(zip(self.seen, values, strict=True))
        return self.answers[first]

    def _broadcast(self, *arguments: Any) -> Array:
        """One trip for each different set of the other arguments."""
        first, *rest = np.broadcast_arrays(*arguments)
        places = defaultdict(list)
        for place, others in enumerate(zip(*(a.ravel().tolist() for a in rest), strict=True)):
            places[others].append(place)
        elements, values = first.ravel(), np.empty(first.size)
        for others, where in places.items():
            values[where] = self.together(elements[where], *others)
        return values.reshape(first.shape)
