import numpy as np

import bayesgrade


def posterior_from_chi2(grid, chi2, prior):
    delta = chi2 - np.min(chi2)
    p = np.exp(-0.5 * delta) * prior
    return p / np.trapezoid(p, grid)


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
    ends = []
    for target in ((1 - level) / 2, (1 + level) / 2):
        ends.append(grid[np.argmax(cdf > target - 0.002)])
    return tuple(ends)


bayesgrade.check(confidence_interval)
