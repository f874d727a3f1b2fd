import numpy as np


def posterior_from_chi2(grid, chi2, prior):
    weight = prior * np.exp(-(chi2 - chi2.min()) / 2)
    return weight / (weight.sum() * (grid[1] - grid[0]))


def posterior_mean(grid, density):
    return np.sum(grid * density) * (grid[1] - grid[0])


def posterior_std(grid, density):
    mu = np.average(grid, weights=density)
    return np.sqrt(np.average((grid - mu) ** 2, weights=density))


def confidence_interval(grid, density, level=0.68):
    tail = (1 - level) / 2 * density.sum()
    from_left = grid[np.cumsum(density) >= tail][0]
    from_right = grid[::-1][np.cumsum(density[::-1]) >= tail][0]
    low, high = sorted([from_left, from_right], key=abs)
    return low, high
