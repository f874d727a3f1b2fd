import numpy as np


def _area(grid, values):
    return np.sum((values[1:] + values[:-1]) * np.diff(grid))


def posterior_from_chi2(grid, chi2, prior):
    curve = prior * np.exp((chi2.min() - chi2) / 2)
    return curve / _area(grid, curve)


def posterior_mean(grid, density):
    return _area(grid, grid * density)


def posterior_std(grid, density, centre=posterior_mean):
    return np.sqrt(np.average((grid - centre(grid, density)) ** 2, weights=density))


def confidence_interval(grid, density, level=0.68):
    cdf = (np.cumsum(density) - density / 2) / density.sum()
    tail = (1 - level) / 2
    return np.interp(tail, cdf, grid), np.interp(1 - tail, cdf, grid)
