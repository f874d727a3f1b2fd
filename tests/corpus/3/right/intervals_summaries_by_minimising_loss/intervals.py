from collections import namedtuple

import numpy as np
from scipy.optimize import minimize_scalar

Interval = namedtuple("Interval", "low high")


def best_guess(loss, grid, density):
    """Work in grid steps, so that the units do not matter."""
    k, w = np.arange(len(grid)), density / np.sum(density)
    fit = minimize_scalar(lambda c: w @ loss(k - c), bounds=(0, k[-1]), method="bounded", options={"xatol": 1e-6})
    step = (grid[-1] - grid[0]) / k[-1]
    return grid[0] + step * fit.x, fit.fun, step


def pinball(q):
    return lambda miss: np.maximum(q * miss, (q - 1) * miss)


def posterior_from_chi2(grid, chi2, prior):
    cost = np.full(len(grid), np.inf)
    cost[prior > 0] = chi2[prior > 0] - 2 * np.log(prior[prior > 0])
    height = np.e ** (0.5 * (min(cost) - cost))
    return height / (sum(height) * (grid[1] - grid[0]))


def posterior_mean(grid, density):
    return best_guess(np.square, grid, density)[0]


def posterior_std(grid, density):
    _, least, step = best_guess(np.square, grid, density)
    return step * np.sqrt(least)


def confidence_interval(grid, density, level=0.68):
    return Interval._make(best_guess(pinball(q), grid, density)[0] for q in ((1 - level) / 2, (1 + level) / 2))
