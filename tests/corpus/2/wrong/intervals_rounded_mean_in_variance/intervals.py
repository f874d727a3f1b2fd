import numpy as np


def posterior_from_chi2(grid, chi2, prior):
    weight = prior * np.exp(-(chi2 - chi2.min()) / 2)
    return weight / (weight.sum() * (grid[1] - grid[0]))


def posterior_mean(grid, density):
    return np.trapezoid(grid * density, grid)


def posterior_std(grid, density):
    mu = round(float(posterior_mean(grid, density)), 2)
    step = grid[1] - grid[0]
    return np.sqrt(np.sum((grid - mu) ** 2 * density) * step)


def confidence_interval(grid, density, level=0.68):
    cdf = np.cumsum(density) / np.sum(density)
    tail = (1 - level) / 2
    return grid[np.searchsorted(cdf, tail)], grid[np.searchsorted(cdf, 1 - tail)]
