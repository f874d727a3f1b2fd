import numpy as np

from helpers import grid_step


def posterior_from_chi2(grid, chi2, prior):
    delta = chi2 - np.min(chi2)
    p = np.exp(-0.5 * delta) * prior
    return p / np.trapezoid(p, grid)


def posterior_mean(grid, density):
    return np.sum(grid * density) * grid_step(grid)


def posterior_std(grid, density):
    mu = posterior_mean(grid, density)
    return np.sqrt(np.sum((grid - mu) ** 2 * density) * grid_step(grid))


def confidence_interval(grid, density, level=0.68):
    area = np.concatenate([[0], np.cumsum((density[1:] + density[:-1]) / 2 * np.diff(grid))])
    low, high = np.interp([(1 - level) / 2, (1 + level) / 2], area / area[-1], grid)
    return low, high
