"""Another right answer. The audit checks that the tolerances allow for it."""

import math

import numpy as np


def poisson(count, means):
    return np.asarray(means) ** count * np.exp(-np.asarray(means)) / float(math.factorial(count))


def signal_posterior(s_grid, count, background):
    weights = poisson(count, s_grid + background)
    return weights / (weights.sum() * (s_grid[1] - s_grid[0]))


def upper_limit(s_grid, count, background, level=0.9):
    below = np.cumsum(signal_posterior(s_grid, count, background))
    return s_grid[np.searchsorted(below / below[-1], level)]
