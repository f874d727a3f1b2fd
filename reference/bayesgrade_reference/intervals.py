"""A one-parameter posterior on a grid, and its summaries."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def posterior_from_chi2(grid: Array, chi2: Array, prior: Array) -> Array:
    """The density proportional to prior · exp(−χ²/2) that integrates to 1."""
    # exp(−1000) is 0 in floating point. A constant taken from χ² cancels when we normalise.
    density: Array = prior * np.exp(-(chi2 - np.min(chi2)) / 2)
    return density / float(np.trapezoid(density, grid))


def posterior_mean(grid: Array, density: Array) -> float:
    """∫ a P(a) da."""
    return float(np.trapezoid(grid * density, grid))


def posterior_std(grid: Array, density: Array) -> float:
    """The square root of ∫ (a − mean)² P(a) da."""
    deviation = grid - posterior_mean(grid, density)
    return float(np.sqrt(np.trapezoid(deviation**2 * density, grid)))


def confidence_interval(grid: Array, density: Array, level: float = 0.68) -> tuple[float, float]:
    """The interval that leaves (1 − level)/2 of the probability in each tail."""
    strips = np.diff(grid) * (density[1:] + density[:-1]) / 2
    cumulative = np.concatenate([[0], np.cumsum(strips)])
    tail = (1 - level) / 2
    low, high = np.interp([tail, 1 - tail], cumulative / cumulative[-1], grid)
    return float(low), float(high)
