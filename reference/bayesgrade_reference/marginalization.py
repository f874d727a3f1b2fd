"""A straight-line fit on a grid, and marginalisation."""

import numpy as np
from numpy.typing import NDArray

from .intervals import confidence_interval

Array = NDArray[np.float64]
Interval = tuple[float, float]


def line_chi2_grid(x: Array, y: Array, sigma: Array, a_grid: Array, b_grid: Array) -> Array:
    """χ² of y = a·x + b, indexed [i, j] for (a_grid[i], b_grid[j])."""
    a, b = np.meshgrid(a_grid, b_grid, indexing="ij")
    chi2 = np.zeros(a.shape)
    for x_k, y_k, sigma_k in zip(x, y, sigma, strict=True):
        chi2 += ((y_k - (a * x_k + b)) / sigma_k) ** 2
    return chi2


def joint_probability(chi2_grid: Array) -> Array:
    """Probabilities proportional to exp(−χ²/2) that sum to 1."""
    likelihood: Array = np.exp(-(chi2_grid - np.min(chi2_grid)) / 2)
    return likelihood / float(likelihood.sum())


def marginalize(joint: Array) -> tuple[Array, Array]:
    """Each parameter's own probabilities: the sum over every value of the other."""
    return np.sum(joint, axis=1), np.sum(joint, axis=0)


def fit_line(
    x: Array, y: Array, sigma: Array, a_grid: Array, b_grid: Array
) -> tuple[Interval, Interval]:
    """The 68% intervals of the slope and the intercept."""
    p_a, p_b = marginalize(joint_probability(line_chi2_grid(x, y, sigma, a_grid, b_grid)))
    return confidence_interval(a_grid, p_a), confidence_interval(b_grid, p_b)
