import numpy as np

import bayesgrade


def posterior_from_chi2(grid, chi2, prior):
    weight = prior * np.exp(-(chi2 - chi2.min()) / 2)
    return weight / (weight.sum() * (grid[1] - grid[0]))


bayesgrade.check(posterior_from_chi2)


def posterior_mean(grid, density):
    start = np.searchsorted(grid, 0)
    return np.trapezoid(grid[start:] * density[start:], grid[start:])


bayesgrade.check(posterior_mean)


def posterior_std(grid, density):
    mu = posterior_mean(grid, density)
    return np.sqrt(np.trapezoid((grid - mu) ** 2 * density, grid))


bayesgrade.check(posterior_std)


def confidence_interval(grid, density, level=0.68):
    area = np.concatenate([[0], np.cumsum((density[1:] + density[:-1]) / 2 * np.diff(grid))])
    low, high = np.interp([(1 - level) / 2, (1 + level) / 2], area / area[-1], grid)
    return low, high


bayesgrade.check(confidence_interval)
