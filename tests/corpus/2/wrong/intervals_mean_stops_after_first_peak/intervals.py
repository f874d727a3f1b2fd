import numpy as np


def posterior_from_chi2(grid, chi2, prior):
    weight = prior * np.exp(-(chi2 - chi2.min()) / 2)
    return weight / (weight.sum() * (grid[1] - grid[0]))


def posterior_mean(grid, density):
    step = grid[1] - grid[0]
    negligible = 1e-8 * density.max()
    total, started = 0.0, False
    for a, p in zip(grid, density):
        if p > negligible:
            total += a * p * step
            started = True
        elif started:
            break
    return total


def posterior_std(grid, density):
    mu = posterior_mean(grid, density)
    return np.sqrt(np.trapezoid((grid - mu) ** 2 * density, grid))


def confidence_interval(grid, density, level=0.68):
    cdf = np.cumsum(density) / np.sum(density)
    tail = (1 - level) / 2
    return grid[np.searchsorted(cdf, tail)], grid[np.searchsorted(cdf, 1 - tail)]
