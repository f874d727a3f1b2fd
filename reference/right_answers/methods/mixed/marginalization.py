"""A density that is normalised by trapezoids, and then added up with a plain running sum."""

import numpy as np


def interval(joint, grid):
    marginal = joint.sum(axis=1)
    area = np.cumsum(marginal / np.trapezoid(marginal, grid)) * (grid[1] - grid[0])
    return [grid[np.argmin(np.abs(area - share))] for share in (0.16, 0.84)]


def fit_line(x, y, sigma, a_grid, b_grid):
    chi2 = sum(
        ((y_k - a_grid[:, None] * x_k - b_grid) / s) ** 2
        for x_k, y_k, s in zip(x, y, sigma, strict=True)
    )
    joint = np.exp((chi2.min() - chi2) / 2)
    return interval(joint, a_grid), interval(joint.T, b_grid)
