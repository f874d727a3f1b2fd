import numpy as np


def posterior_from_chi2(grid, chi2, prior):
    step = round(grid[1] - grid[0], 3)
    p = prior * np.exp((chi2.min() - chi2) / 2)
    return p / (np.sum(p) * step)


def posterior_mean(grid, density):
    return np.sum(grid * density) * (grid[1] - grid[0])


def posterior_std(grid, density):
    mu = np.average(grid, weights=density)
    return np.sqrt(np.average((grid - mu) ** 2, weights=density))


def confidence_interval(grid, density, level=0.68):
    area = np.concatenate([[0], np.cumsum((density[1:] + density[:-1]) / 2 * np.diff(grid))])
    low, high = np.interp([(1 - level) / 2, (1 + level) / 2], area / area[-1], grid)
    return low, high
