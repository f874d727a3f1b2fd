import numpy as np


def posterior_from_chi2(grid, chi2, prior):
    allowed = prior > 0
    p = np.zeros(len(grid))
    p[allowed] = prior[allowed] * np.exp(-(chi2[allowed] - chi2[allowed].min()) / 2)
    return p / np.trapezoid(p[allowed], grid[allowed])


def posterior_mean(grid, density):
    return np.trapezoid(grid * density, grid)


def posterior_std(grid, density):
    mu = posterior_mean(grid, density)
    return np.sqrt(np.trapezoid((grid - mu) ** 2 * density, grid))


def confidence_interval(grid, density, level=0.68):
    cdf = np.cumsum(density) / np.sum(density)
    tail = (1 - level) / 2
    return grid[np.searchsorted(cdf, tail)], grid[np.searchsorted(cdf, 1 - tail)]
