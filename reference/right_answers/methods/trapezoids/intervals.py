"""The trapezoid rule throughout, with interpolated quantiles."""

import numpy as np
from scipy.integrate import cumulative_trapezoid


def posterior_mean(grid, density):
    return np.trapezoid(grid * density, grid)


def posterior_std(grid, density):
    return np.sqrt(np.trapezoid(grid**2 * density, grid) - posterior_mean(grid, density) ** 2)


def confidence_interval(grid, density, level=0.68):
    area = cumulative_trapezoid(density, grid, initial=0)
    return np.interp([(1 - level) / 2, (1 + level) / 2], area, grid)
