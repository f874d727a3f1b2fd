"""Mistakes in finding an interval. Each takes ascending values, their weights and the level."""

from statistics import NormalDist
from typing import Any

import numpy as np

from bayesgrade.authoring import mistake_in

from ..intervals import Array


def quantiles(values: Array, weights: Array, *fractions: float) -> Any:
    below = (np.cumsum(weights) - weights / 2) / weights.sum()
    return np.interp(fractions, below, values) if np.isfinite(below[-1]) else np.full(2, np.nan)


def equal_tails(values: Array, weights: Array, level: float) -> Any:
    return quantiles(values, weights, (1 - level) / 2, (1 + level) / 2)


@mistake_in(equal_tails)
def tails_not_halved(values: Array, weights: Array, level: float) -> Any:
    """Each of your tails holds all the probability that should lie outside the interval. The
    lecture's 68% interval shares the other 32% between two tails."""
    return quantiles(values, weights, 1 - level, level)


@mistake_in(equal_tails)
def level_in_the_tails(values: Array, weights: Array, level: float) -> Any:
    """Your two tails together hold the probability that should be inside the interval."""
    return equal_tails(values, weights, 1 - level)


@mistake_in(equal_tails, form=range(3))
def tails_unequal(values: Array, weights: Array, level: float, *, form: int) -> Any:
    """One end of your interval is right, but the other leaves the wrong amount beyond it. The
    cumulative probability counts from the far left for both ends."""
    tail = (1 - level) / 2
    return quantiles(values, weights, *[(tail, level), (tail, tail), (2 * tail, 1 - tail)][form])


@mistake_in(equal_tails, fixed=[0.68, 0.95, 0.9])
def level_ignored(values: Array, weights: Array, level: float, *, fixed: float) -> Any:
    """Your interval holds a fixed share of the probability, and not the one that was asked for."""
    return equal_tails(values, weights, fixed)


@mistake_in(equal_tails)
def level_as_percent(values: Array, weights: Array, level: float) -> Any:
    """You treat `level` as a percentage, so the interval is almost empty. It is a fraction."""
    return equal_tails(values, weights, level / 100)


@mistake_in(equal_tails)
def ends_reversed(values: Array, weights: Array, level: float) -> Any:
    """The two ends are right, but the lower one should come first."""
    return equal_tails(values, weights, level)[::-1]


@mistake_in(equal_tails, centre=["mean", "peak", "median"], scaled=[False, True])
def gaussian_assumed(
    values: Array, weights: Array, level: float, *, centre: str, scaled: bool
) -> Any:
    """Your interval is a centre plus or minus standard deviations, which is right only for a
    Gaussian. For any other shape, the lecture finds the ends by integrating the probability."""
    mean = weights @ values / weights.sum()
    sd = np.sqrt(weights @ (values - mean) ** 2 / weights.sum())
    middle = {"peak": values[weights.argmax()], "median": quantiles(values, weights, 0.5)[0]}
    half = sd * (NormalDist().inv_cdf((1 + level) / 2) if scaled else 1)
    return middle.get(centre, mean) + np.array([-half, half])
