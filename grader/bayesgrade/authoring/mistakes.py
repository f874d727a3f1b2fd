"""Known mistakes: wrong answers that run, each with what its student is told."""

import inspect
import itertools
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
    credit: bool = True


def mistake_in(
    model: Answer,
    /,
    *,
    like: Answer | None = None,
    without: Iterable[str] = (),
    credit: bool = True,
    **choices: Iterable[object],
) -> Callable[[F], F]:
    """Add a wrong version of a model answer. Its docstring is what the student reads.

    Where its arithmetic breaks down, the wrong version should give nan and not raise an exception.

    If the mistake can be made in several ways, list them in a keyword, as in `factor=[2, 0.5]`. The
    wrong version takes that keyword too, and is tried with each combination of such `choices`.

    Set `credit=False` for a mistake that shows no real work. It then earns nothing, even where the
    policy gives a share of the points for a named mistake.

    With `like=other`, the model shares the mistakes of the function `other`, apart from those named
    in `without`. Decorate a version of the model that takes a wrong `other` as its first argument,
    and uses it.
    """
    if not callable(model):
        raise TypeError("mistake_in needs the model answer itself, as in @mistake_in(upper_limit)")
    known = mistakes_in(model)

    def add(answer: F) -> F:
        explanation = docstring_of(answer)
        if answer.__name__ in (mistake.name for mistake in known):
            raise ValueError(f"there is already a mistake called {answer.__name__}")
        rows = itertools.product(*choices.values())
        forms = tuple(partial(answer, **dict(zip(choices, row, strict=True))) for row in rows)
        known.append(Mistake(answer.__name__, explanation, forms, credit))
        return answer

    def inherit(answer: F) -> F:
        known.extend(
            replace(mistake, forms=tuple(partial(answer, form) for form in mistake.forms))
            for mistake in mistakes_in(like)
            if mistake.name not in without
        )
        return answer

    return inherit if like else add


def mistakes_in(model: object) -> list[Mistake]:
    """They are kept on the function, so two exercises may have tasks of one name."""
    known: list[Mistake] = vars(model).setdefault("known_mistakes", [])
    return known


def docstring_of(function: Answer) -> str:
    if not (words := " ".join((inspect.getdoc(function) or "").split())):
        raise ValueError(f"{function.__name__} needs a docstring, for the student to read")
    return words
