"""Simpson's rule throughout, with interpolated quantiles."""

import numpy as np
from scipy.integrate import cumulative_simpson, simpson


def interval(joint, grid, other_grid):
    area = cumulative_simpson(simpson(joint, x=other_grid), x=grid, initial=0)
    return np.interp([0.16, 0.84], area / area[-1], grid)


def fit_line(x, y, sigma, a_grid, b_grid):
    chi2 = sum(
        ((y_k - a_grid[:, None] * x_k - b_grid) / s) ** 2
        for x_k, y_k, s in zip(x, y, sigma, strict=True)
    )
    joint = np.exp((chi2.min() - chi2) / 2)
    return interval(joint, a_grid, b_grid), interval(joint.T, b_grid, a_grid)
