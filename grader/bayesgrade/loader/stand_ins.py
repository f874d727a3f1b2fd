"""A stand-in gives right answers in place of a student's faulty function, for follow-through."""

import copy
import inspect
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, redirect_stdout, suppress
from functools import cache, cached_property
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

from bayesgrade.core.values import Array, is_quantity, numbers_in
from bayesgrade.loader.printed import Printed

Function = Callable[..., Any]
Ask = Callable[[str, list[object]], Any]
Arguments = tuple[tuple[Any, ...], dict[str, Any]]

MAX_REMEMBERED = 200


class NoAnswer(Exception):
    """The reference has no answer for these arguments."""


def stand_in(
    ask: Ask,
    name: str,
    parameters: Sequence[str],
    elementwise: bool,
    shortcut: Callable[[Function], Function] | None,
    own_where_undefined: bool,
    cleanup: ExitStack | None = None,
) -> Callable[[Function | None], Function]:
    """Gives a decorator for the student's function, which is passed None if they wrote none.

    Closing `cleanup` puts the student's function back as it was.
    """
    quicker = shortcut or (lambda function: function)

    together = quicker(lambda *given: ask(name, [quicker(a) if callable(a) else a for a in given]))
    answer = _ByElement(together) if elementwise else together

    @cache
    def doubt() -> None:
        """Tells the trusted process that this is no fair test, by asking with no arguments."""
        with suppress(NoAnswer):
            ask(name, [])

    made: list[Function] = []

    def wrap(own: Function | None) -> Function:
        if own and own in made:  # it is imported from a helper, or has two names
            return own

        def right(*positional: Any, **named: Any) -> Any:
            return mended.call(positional, named)

        own = own and _redirect(own, right, cleanup or ExitStack())
        mended = _Mended(own, answer, doubt, list(parameters), own_where_undefined)
        vars(right).update(getattr(own, "__dict__", {}) if inspect.isfunction(own) else {})
        vars(right).update(__signature__=mended.signature)
        right.__name__ = name
        made.append(right)
        return right

    return wrap


def _redirect(own: Function, right: Function, cleanup: ExitStack) -> Function:
    """Sends every call of `own` to `right`, and gives a copy of the original function.

    Rebinding the name is not enough, since a registry, a class or a default argument may hold the
    function itself.
    """
    function = own.__func__ if isinstance(own, MethodType) else own
    if not isinstance(function, FunctionType) or _is_a_librarys(function):
        return own
    copy_ = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    copy_.__kwdefaults__ = function.__kwdefaults__
    vars(copy_).update(vars(function))
    cleanup.callback(setattr, function, "__code__", function.__code__)
    cleanup.callback(setattr, function, "__kwdefaults__", function.__kwdefaults__)
    function.__code__ = _forwarding(len(function.__code__.co_freevars), own is not function)
    function.__kwdefaults__ = {"_right": right}
    return MethodType(copy_, own.__self__) if isinstance(own, MethodType) else copy_


def _is_a_librarys(function: FunctionType) -> bool:
    """A library's function, such as `singledispatch`'s wrapper, may be shared, so is left alone."""
    return function.__code__.co_filename.startswith((sys.prefix, sys.base_prefix, "<frozen"))


@cache
def _forwarding(free: int, is_method: bool) -> CodeType:
    """Code that calls `_right`. Python requires as many free variables as the old code had."""
    cells = "".join(f"cell{i}, " for i in range(free))
    passed = "positional[1:]" if is_method else "positional"
    inner = f"lambda *positional, _right, **named: (_right(*{passed}, **named), {cells})[0]"
    code: CodeType = eval(f"lambda {cells}: {inner}")(*range(free)).__code__
    return code


class _Mended:
    """The student's function without its bug: it has their parameters and unit, and right
    values."""

    def __init__(
        self,
        own: Function | None,
        answer: Function,
        doubt: Callable[[], None],
        parameters: list[str],
        own_where_undefined: bool,
    ) -> None:
        self.own, self.answer, self.doubt = own, answer, doubt
        self.own_where_undefined = own_where_undefined
        self.signature = _signature(own, parameters)
        self.contract = list(self.signature.parameters)[: len(parameters)]
        if set(self.contract) == set(parameters):
            self.contract = parameters
        self.last_answered: Arguments | None = None
        self.harmless: dict[str, bool] = {}

    def call(self, positional: tuple[Any, ...], named: dict[str, Any]) -> Any:
        try:
            value = self.answer(*self._contract_arguments(positional, named))
        except NoAnswer:
            self.doubt()
            if self.own is None:
                raise TypeError("the function cannot take these arguments") from None
            return self.own(*map(copy.copy, positional), **named)
        if self.own and self.own_where_undefined and _has_nan(value):
            return self.own(*positional, **named)
        self.last_answered = positional, named
        return value if is_quantity(value) or self._unit is None else value * self._unit

    @cached_property
    def _unit(self) -> Any:
        """The unit of the student's own answers, since their callers may expect a Quantity."""
        with suppress(Exception), redirect_stdout(Printed()):
            if self.own and self.last_answered and "astropy.units" in sys.modules:
                positional, named = self.last_answered
                return self.own(*map(copy.deepcopy, positional), **named).unit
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
        # change the answer, as a constant of nature does.
        self.doubt()
        if (key := repr(extra)) not in self.harmless:
            usual = self._own_numbers(
                (), {name: given[name] for name in given.keys() - extra.keys()}
            )
            now = self._own_numbers(positional, named)
            is_same = usual.shape == now.shape and np.allclose(usual, now, 2e-4, equal_nan=True)
            self.harmless[key] = is_same
        if not self.harmless[key]:
            raise NoAnswer
        return arguments

    def _own_numbers(self, positional: tuple[Any, ...], named: dict[str, Any]) -> Array:
        with suppress(Exception), redirect_stdout(Printed()):
            positional, named = copy.deepcopy((positional, named))
            return numbers_in(self.own and self.own(*positional, **named))
        return np.empty(0)


def _has_nan(value: object) -> bool:
    return isinstance(value, float | np.ndarray) and bool(np.any(np.isnan(value)))


def _signature(own: Function | None, parameters: list[str]) -> inspect.Signature:
    """The student's own parameters, which they may have renamed, or else the starter's."""
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    inner = getattr(own, "pyfunc", own)  # under np.vectorize
    if inner is not None and inspect.isfunction(inspect.unwrap(inner)):
        signature = inspect.signature(inner)
        if all(p.kind is not p.VAR_POSITIONAL for p in signature.parameters.values()):
            return signature
    return inspect.Signature([inspect.Parameter(name, kind) for name in parameters])


class _ByElement:
    """Asks for many elements at once, when the student's code calls it for each in a loop."""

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

        if first not in self.seen and len(self.seen) >= MAX_REMEMBERED:
            self.seen.clear()
        self.seen[first] = None
        if rest != self.rest:
            values = self.together(np.array(list(self.seen)), *rest)
            self.rest, self.answers = rest, dict(zip(self.seen, values, strict=True))
        elif first not in self.answers:
            self.answers[first] = np.float64(self.together(first, *rest))
        return self.answers[first]

    def _broadcast(self, *arguments: Any) -> Array:
        """Asks once for each distinct set of the other arguments."""
        first, *rest = np.broadcast_arrays(*arguments)
        places = defaultdict(list)
        for place, others in enumerate(zip(*(a.ravel().tolist() for a in rest), strict=True)):
            places[others].append(place)
        elements, values = first.ravel(), np.empty(first.size)
        for others, where in places.items():
            values[where] = self.together(elements[where], *others)
        return values.reshape(first.shape)
