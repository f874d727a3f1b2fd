"""Vectorised style: NumPy alone, with whole-array operations."""

import numpy as np


def posterior_from_chi2(grid, chi2, prior):
    with np.errstate(divide="ignore"):
        log_density = np.log(prior) - chi2 / 2
    density = np.exp(log_density - log_density.max())
    return density / np.trapezoid(density, grid)


def posterior_mean(grid, density):
    return np.average(grid, weights=density)


def posterior_std(grid, density):
    return np.sqrt(np.cov(grid, aweights=density, ddof=0))


def confidence_interval(grid, density, level=0.68):
    cdf = np.r_[0, np.cumsum(density[1:] + density[:-1])]
    return np.interp(0.5 + np.array([-0.5, 0.5]) * level, cdf / cdf[-1], grid)
