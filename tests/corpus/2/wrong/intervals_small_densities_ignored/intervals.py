import numpy as np


def posterior_from_chi2(grid, chi2, prior):
    delta = chi2 - np.min(chi2)
    p = np.exp(-0.5 * delta) * prior
    return p / np.trapezoid(p, grid)


def posterior_mean(grid, density):
    return np.trapezoid(grid * density, grid)


def posterior_std(grid, density):
    keep = density > 1e-7
    a, p = grid[keep], density[keep]
    mu = np.average(a, weights=p)
    return np.sqrt(np.average((a - mu) ** 2, weights=p))


def confidence_interval(grid, density, level=0.68):
    cdf = np.cumsum(density) / np.sum(density)
    tail = (1 - level) / 2
    return grid[np.searchsorted(cdf, tail)], grid[np.searchsorted(cdf, 1 - tail)]
