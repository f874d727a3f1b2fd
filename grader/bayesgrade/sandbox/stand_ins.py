"""For follow-through: a function that gives right answers in place of a student's faulty one."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from bayesgrade.values import as_array, plain

Function = Callable[..., Any]
Ask = Callable[[str, list[object]], Any]

MAX_REMEMBERED = 200


class NoAnswer(Exception):
    """The reference has no answer for these arguments."""


def stand_in(
    ask: Ask, name: str, parameters: list[str], elementwise: bool
) -> Callable[[Function | None], Function]:
    """Something that wraps the student's own function, or takes its place if there is none."""

    def together(*arguments: object) -> Any:
        return ask(name, list(arguments))

    answer = _ByElement(together) if elementwise else together

    def wrap(own: Function | None) -> Function:
        signature = _signature(own, parameters)

        def right(*positional: Any, **named: Any) -> Any:
            try:
                arguments = _contract_arguments(signature, len(parameters), positional, named)
                value = answer(*arguments)
            except NoAnswer:
                if own is None:
                    raise TypeError(f"{name} cannot take these arguments") from None
                return own(*positional, **named)
            if own is None or not (elementwise and np.any(np.isnan(value))):
                return value
            # Where there is no right answer, the student's code expects their own signal for that,
            # unless their bug hides the trouble and gives ordinary numbers.
            signal = own(*positional, **named)
            return value if _looks_ordinary(signal) else signal

        right.__name__ = name
        right.__signature__ = signature  # type: ignore[attr-defined]
        return right

    return wrap


def _looks_ordinary(value: object) -> bool:
    """A signal is None, nan, inf, or one made-up number such as 0 or 1e10."""
    numbers = as_array(plain(value))
    return numbers is not None and bool(np.all((numbers > 0) & (numbers < 999)))


def _signature(own: Function | None, parameters: list[str]) -> inspect.Signature:
    """The student's own parameters, which they may have renamed, or else the contract's."""
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    if own is not None and inspect.isfunction(inspect.unwrap(own)):
        signature = inspect.signature(own)
        if all(p.kind is not p.VAR_POSITIONAL for p in signature.parameters.values()):
            return signature
    return inspect.Signature([inspect.Parameter(name, kind) for name in parameters])


def _contract_arguments(
    signature: inspect.Signature, count: int, positional: tuple[Any, ...], named: dict[str, Any]
) -> list[Any]:
    if len(positional) <= count and not named:
        return list(positional)
    try:
        given = list(signature.bind(*positional, **named).arguments.items())
    except TypeError:
        raise NoAnswer from None
    contract = list(signature.parameters)[:count]
    for name, value in given:
        # An extra parameter of the student's own, such as H0, is fine at its default.
        if name not in contract and not np.array_equal(value, signature.parameters[name].default):
            raise NoAnswer
    return [value for name, value in given if name in contract]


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
                return np.vectorize(self, otypes=[float])(first, *rest)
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
