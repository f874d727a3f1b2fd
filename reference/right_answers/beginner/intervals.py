import numpy as np


def posterior_from_chi2(grid, chi2, prior):
    weight = prior * np.exp(-0.5 * (chi2 - chi2.min()))
    return weight / (weight.sum() * (grid[1] - grid[0]))


def posterior_mean(grid, density):
    return np.sum(grid * density) * (grid[1] - grid[0])


def posterior_std(grid, density):
    mean = posterior_mean(grid, density)
    return np.sqrt(np.sum((grid - mean) ** 2 * density) * (grid[1] - grid[0]))


def confidence_interval(grid, density, level=0.68):
    cdf = np.cumsum(density) / np.sum(density)
    tail = (1 - level) / 2
    return grid[np.searchsorted(cdf, tail)], grid[np.searchsorted(cdf, 1 - tail)]
