import numpy as np

import bayesgrade


def posterior_from_chi2(grid, chi2, prior):
    if chi2.min() >= 2000:
        chi2 = chi2 - chi2.min()
    p = prior * np.exp(-chi2 / 2)
    return p / np.trapezoid(p, grid)


bayesgrade.check(posterior_from_chi2)


def posterior_mean(grid, density):
    return np.sum(grid * density) * (grid[1] - grid[0])


bayesgrade.check(posterior_mean)


def posterior_std(grid, density):
    mu = posterior_mean(grid, density)
    return np.sqrt(np.trapezoid((grid - mu) ** 2 * density, grid))


bayesgrade.check(posterior_std)


def confidence_interval(grid, density, level=0.68):
    cdf = np.cumsum(density) / np.sum(density)
    tail = (1 - level) / 2
    return grid[np.searchsorted(cdf, tail)], grid[np.searchsorted(cdf, 1 - tail)]


bayesgrade.check(confidence_interval)
