import numpy as np


def posterior_from_chi2(grid, chi2, prior):
    weights = prior * np.exp(-0.5 * (chi2 - np.min(chi2)))
    return weights / posterior_mean(grid, weights, power=0)


def posterior_mean(grid, density, power=1, about=0.0):
    """The mean by default, or any other moment."""
    step = grid[-1] / (len(grid) - 1)
    return step * np.dot((grid - about) ** power, density)


def posterior_std(grid, density):
    centre = posterior_mean(grid, density)
    return posterior_mean(grid, density, power=2, about=centre) ** 0.5


def confidence_interval(grid, density, level=0.68):
    cdf = (np.cumsum(density) - density / 2) / density.sum()
    tail = (1 - level) / 2
    return np.interp(tail, cdf, grid), np.interp(1 - tail, cdf, grid)
