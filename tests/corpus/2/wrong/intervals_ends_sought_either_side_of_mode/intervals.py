import numpy as np


def posterior_from_chi2(grid, chi2, prior):
    weight = prior * np.exp(-(chi2 - chi2.min()) / 2)
    return weight / (weight.sum() * (grid[1] - grid[0]))


def posterior_mean(grid, density):
    return np.trapezoid(grid * density, grid)


def posterior_std(grid, density):
    mu = posterior_mean(grid, density)
    return np.sqrt(np.trapezoid((grid - mu) ** 2 * density, grid))


def confidence_interval(grid, density, level=0.68):
    cdf = np.cumsum(density) / np.sum(density)
    tail = (1 - level) / 2
    peak = np.argmax(density)
    i = np.argmin(np.abs(cdf[: peak + 1] - tail))
    j = peak + np.argmin(np.abs(cdf[peak:] - (1 - tail)))
    return grid[i], grid[j]
