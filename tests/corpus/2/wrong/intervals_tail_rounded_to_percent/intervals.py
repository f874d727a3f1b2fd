import numpy as np

import bayesgrade


def posterior_from_chi2(grid, chi2, prior):
    weight = prior * np.exp(-(chi2 - chi2.min()) / 2)
    return weight / (weight.sum() * (grid[1] - grid[0]))


bayesgrade.check(posterior_from_chi2)


def posterior_mean(grid, density):
    return np.sum(grid * density) * (grid[1] - grid[0])


bayesgrade.check(posterior_mean)


def posterior_std(grid, density):
    mu = posterior_mean(grid, density)
    return np.sqrt(np.trapezoid((grid - mu) ** 2 * density, grid))


bayesgrade.check(posterior_std)


def confidence_interval(grid, density, level=0.68):
    tail = round((1 - level) / 2, 2)
    cdf = np.cumsum(density) * (grid[1] - grid[0])
    return grid[np.argmax(cdf >= tail)], grid[np.argmax(cdf >= 1 - tail)]


bayesgrade.check(confidence_interval)
