"""Readable inputs for properties.

Strategies choose from short lists. Hypothesis mixes constants from whatever code is loaded into
its floats and large integers, so with those a seed would not fix the inputs.
"""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from hypothesis import strategies as st

from bayesgrade.task import Random, T
from bayesgrade.values import Array

probability = st.sampled_from([0.5, 0.1, 0.9, 0.01, 0.05, 0.2, 0.3, 0.4, 0.6, 0.75, 0.8, 0.95])
level = st.sampled_from([0.68, 0.95, 0.9, 0.8, 0.4])
factor = st.sampled_from([2.0, 10.0, 0.5, 0.1, 3.0, 100.0, 0.01])
shift = st.sampled_from([1.0, -1.0, 5.0, -3.0, 20.0, 0.25])
chi2_offset = st.sampled_from([10.0, 2000.0, 100.0, 1700.0, 2200.0])
shuffle = st.integers(1, 99)


def same_for_everyone(make: Callable[[Random], T]) -> Callable[[Random], T]:
    """Inputs that are made once for a class, and not again for each student and each mistake."""

    @lru_cache(maxsize=32)
    def made(before: str) -> tuple[T, Any]:
        random = np.random.default_rng()
        random.bit_generator.state = json.loads(before)
        return make(random), random.bit_generator.state

    def recall(random: Random) -> T:
        inputs, random.bit_generator.state = made(json.dumps(random.bit_generator.state))
        return inputs

    return recall


def shuffled(seed: int, *columns: Array) -> list[Array]:
    """The columns of a table, with its rows in another order."""
    order = np.random.default_rng(seed).permutation(len(columns[0]))
    return [column[order] for column in columns]


def step(grid: Array) -> float:
    return float(grid[1] - grid[0])
