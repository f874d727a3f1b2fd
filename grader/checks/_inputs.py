"""Short, readable inputs for properties, and what else the checks share."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

from bayesgrade.authoring import Domain

from ._types import Array, Draw, Random, T

few = settings(max_examples=6)
"""For a property. The comparisons try many more inputs, and a self-check should be quick."""

# Hypothesis shrinks a failing input towards the start of each list.
probability = st.sampled_from([0.5, 0.1, 0.9, 0.01, 0.05, 0.2, 0.3, 0.4, 0.6, 0.75, 0.8, 0.95])
level = st.sampled_from([0.68, 0.95, 0.9, 0.8, 0.4, 0.997])
factor = st.sampled_from([2.0, 10.0, 0.5, 0.1, 3.0, 100.0, 0.01])
shift = st.sampled_from([1.0, -1.0, 5.0, -3.0, 20.0, 0.25])
chi2_offset = st.sampled_from([10.0, 100.0, 2000.0, 1700.0, 2200.0])
shuffle = st.integers(1, 7)

MOST_RUNS = 8  # that the verdict on a sampler can ask for

# exp(−χ²/2) is not yet 0 here, but has lost nearly all of its digits.
ALMOST_UNDERFLOW = 1486


def shuffled(seed: int, *columns: Array) -> list[Array]:
    """The columns of a table, with its rows in another order."""
    order = Random(seed).permutation(len(columns[0]))
    return [column[order] for column in columns]


def step(grid: Array) -> float:
    return float(grid[1] - grid[0])


def changing(place: int, change: Callable[[Any], object]) -> Callable[[Any, Random], Any]:
    """A change to one of a tuple of arguments."""
    return lambda given, random: (*given[:place], change(given[place]), *given[place + 1 :])


def strip(start: int, narrower: float) -> Callable[[Array], Array]:
    """A change to a grid, which keeps only a narrow strip from one of its points, in finer steps.

    That changes an interval without piling the posterior into one cell, where methods disagree.
    """
    return lambda grid: grid[start] + (grid - grid[0]) / narrower


def exactly(value: T) -> Draw[T]:
    return lambda random: value


def between(low: float, high: float, digits: int = 3) -> Draw[float]:
    """A number of this many significant digits, so that a student can type it in."""
    return lambda random: float(f"{random.uniform(low, high):.{digits}g}")


def fractions(*usual: Draw[float]) -> Domain[float]:
    """Probabilities strictly between 0 and 1."""
    return Domain.independent(
        usual,
        {
            "{} very near 0": between(1e-9, 4e-9),
            "{} very near 1": lambda random: 1 - int(random.randint(1, 4)) / 10**7,
            "{} of exactly a half": exactly(0.5),
        },
    )


def levels() -> Domain[float]:
    """The share of the probability that an interval holds."""
    return Domain.independent(
        [exactly(0.68), between(0.75, 0.95, 2)],
        {
            "{} far out in the tails": exactly(0.9973),
            "{} very near 1": exactly(0.9995),
            "{} that is no whole percentage": exactly(0.9545),
            "{} well below a half": between(0.1, 0.3),
        },
    )


def by_content(function: Callable[..., T]) -> Callable[..., T]:
    """A cache for a slow function of arrays, which a whole class calls with the same ones."""
    cached = lru_cache(512)(lambda *columns: function(*map(np.frombuffer, columns)))
    return lambda *arrays: cached(*(array.tobytes() for array in arrays))
