"""A short record of how a failing task behaves on fixed inputs, by which failures are grouped."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from bayesgrade.core.distance import PLAINLY_WRONG, distance, residuals
from bayesgrade.core.findings import Behaviour
from bayesgrade.core.report import digest_of_words
from bayesgrade.core.showing import show

MOST_NUMBERS = 8


def behaviour_of(answers: Sequence[object], wanted: Sequence[object]) -> Behaviour:
    return [*map(_on_one_input, answers, wanted)]


def _on_one_input(answer: object, wanted: object) -> list[float] | str:
    with suppress(ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        if (far := distance(answer, wanted)) < 1e-9:
            return []
        if isinstance(answer, BaseException):
            words = re.sub(r"'[^']*'|[\d.]+", "", str(answer)[:200])
            return f"{type(answer).__name__} {digest_of_words(words)[:6]}"
        if far < PLAINLY_WRONG and (own := residuals(answer, wanted)) is not None:
            places = np.linspace(0, own.size - 1, min(own.size, MOST_NUMBERS)).astype(int)
            sizes = [np.sqrt(np.mean(own**2))] if own.size > MOST_NUMBERS else []
            return [float(f"{n:.3g}") for n in np.clip([*own[places], *sizes], -1e100, 1e100)]
        return digest_of_words(show(answer))[:10]
    return "?"
