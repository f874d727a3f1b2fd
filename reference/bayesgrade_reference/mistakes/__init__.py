"""Known mistakes: wrong answers that run, in a module for each exercise.

A mistake's docstring is what the student reads. It explains the misconception, and must not give
the solution. Where its arithmetic breaks down, a mistake returns nan and does not raise.
"""

import inspect
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

Answer = Callable[..., Any]
F = TypeVar("F", bound=Answer)


@dataclass(frozen=True)
class Mistake:
    name: str
    explanation: str
    forms: tuple[Answer, ...]
    """The different ways in which students make it."""


KNOWN: defaultdict[str, list[Mistake]] = defaultdict(list)
"""By task, or by the name of a step that several tasks share."""


def mistake_in(task: str, **choices: Iterable[object]) -> Callable[[F], F]:
    """Add a mistake. It has a form for each combination of the keyword arguments' choices."""

    def add(answer: F) -> F:
        forms = tuple(
            partial(answer, **dict(zip(choices, values, strict=True)))
            for values in itertools.product(*choices.values())
        )
        explanation = " ".join((inspect.getdoc(answer) or "").split())
        KNOWN[task].append(Mistake(answer.__name__, explanation, forms))
        return answer

    return add


def mistakes_from(step: str, task: str, *, without: Iterable[str] = ()) -> Callable[[F], F]:
    """Give a task the mistakes of a shared step. The answer takes that step as its first
    argument."""

    def add(answer: F) -> F:
        KNOWN[task] += [
            replace(mistake, forms=tuple(partial(answer, form) for form in mistake.forms))
            for mistake in KNOWN[step]
            if mistake.name not in without
        ]
        return answer

    return add
