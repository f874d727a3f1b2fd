"""Vectorised style: NumPy alone, with whole-array operations."""

import numpy as np

QUANTILES = (0.16, 0.84)


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    pulls = (y - a_grid[:, None, None] * x - b_grid[:, None]) / sigma
    return np.einsum("ijk,ijk->ij", pulls, pulls)


def joint_probability(chi2_grid):
    log_like = -chi2_grid / 2
    return np.exp(log_like - np.logaddexp.reduce(log_like, axis=None))


def marginalize(joint):
    rows, columns = joint.shape
    return joint @ np.ones(columns), np.ones(rows) @ joint


def fit_line(x, y, sigma, a_grid, b_grid):
    marginals = marginalize(joint_probability(line_chi2_grid(x, y, sigma, a_grid, b_grid)))
    # Half of each cell's probability lies below its grid point.
    return np.array(
        [
            np.interp(QUANTILES, p.cumsum() - p / 2, grid)
            for grid, p in zip((a_grid, b_grid), marginals, strict=True)
        ]
    )
