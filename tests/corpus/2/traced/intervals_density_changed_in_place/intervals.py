import numpy as np


def posterior_from_chi2(grid, chi2, prior):
    weights = prior * np.exp(-(chi2 - chi2.min()) / 2)
    return weights / (weights.sum() * (grid[1] - grid[0]))


def posterior_mean(grid, density):
    step = grid[1] - grid[0]
    density *= step
    return np.sum(grid * density) * step


def posterior_std(grid, density):
    offsets = grid - posterior_mean(grid, density)
    return np.sqrt(np.sum(offsets**2 * density) * (grid[1] - grid[0]))


def confidence_interval(grid, density, level=0.68):
    cdf = (np.cumsum(density) - density / 2) / density.sum()
    tail = (1 - level) / 2
    return np.interp(tail, cdf, grid), np.interp(1 - tail, cdf, grid)
