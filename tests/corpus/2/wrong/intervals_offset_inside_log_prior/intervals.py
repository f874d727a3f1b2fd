import numpy as np

import bayesgrade


def posterior_from_chi2(grid, chi2, prior):
    log_p = np.log(prior + 1e-12) - chi2 / 2
    p = np.exp(log_p - log_p.max())
    return p / (p.sum() * (grid[1] - grid[0]))


bayesgrade.check(posterior_from_chi2)


def posterior_mean(grid, density):
    return np.trapezoid(grid * density, grid)


bayesgrade.check(posterior_mean)


def posterior_std(grid, density):
    mu = np.average(grid, weights=density)
    return np.sqrt(np.average((grid - mu) ** 2, weights=density))


bayesgrade.check(posterior_std)


def confidence_interval(grid, density, level=0.68):
    cdf = np.cumsum(density) / np.sum(density)
    tail = (1 - level) / 2
    return grid[np.searchsorted(cdf, tail)], grid[np.searchsorted(cdf, 1 - tail)]


bayesgrade.check(confidence_interval)
