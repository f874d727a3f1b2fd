"""The midpoint rule, which takes each function half way between two points of its grid."""

import numpy as np


def between(values):
    return (values[1:] + values[:-1]) / 2


def posterior_mean(grid, density):
    return np.sum(between(grid) * between(density) * np.diff(grid))


def posterior_std(grid, density):
    offsets = between(grid) - posterior_mean(grid, density)
    return np.sqrt(np.sum(offsets**2 * between(density) * np.diff(grid)))


def confidence_interval(grid, density, level=0.68):
    area = np.cumsum(between(density) * np.diff(grid))
    return between(grid)[np.searchsorted(area, [(1 - level) / 2, (1 + level) / 2])]
