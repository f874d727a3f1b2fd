import numpy as np

from spreads import rms_about


def posterior_from_chi2(grid, chi2, prior):
    weights = prior * np.exp(-(chi2 - chi2.min()) / 2)
    return weights / (weights.sum() * (grid[1] - grid[0]))


def confidence_interval(grid, density, level=0.68):
    cdf = (np.cumsum(density) - density / 2) / density.sum()
    tail = (1 - level) / 2
    return np.interp(tail, cdf, grid), np.interp(1 - tail, cdf, grid)


def posterior_mean(grid, density):
    low, high = confidence_interval(grid, density, 0.001)
    return (low + high) / 2


posterior_std = rms_about(posterior_mean)
