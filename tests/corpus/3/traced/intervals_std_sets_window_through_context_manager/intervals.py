# %%
from contextlib import contextmanager

import numpy as np


# %%
def posterior_from_chi2(grid, chi2, prior):
    weight = prior * np.exp(-(chi2 - chi2.min()) / 2)
    return weight / (weight.sum() * (grid[1] - grid[0]))


# %%
def posterior_mean(grid, density):
    return np.average(grid, weights=density)


# %%
def posterior_std(grid, density):
    spread = np.average((grid - posterior_mean(grid, density)) ** 2, weights=density)
    return spread


# %%
LOCATION_AND_SCALE = (posterior_mean, posterior_std)


@contextmanager
def zoomed(grid, density, reach=100):
    """The part of the grid that matters. By Chebyshev, at most 1/reach**2 lies outside."""
    centre, scale = (f(grid, density) for f in LOCATION_AND_SCALE)
    keep = np.abs(grid - centre) <= reach * scale + 2 * (grid[1] - grid[0])
    yield grid[keep], density[keep]


# %%
def confidence_interval(grid, density, level=0.68):
    with zoomed(grid, density) as (a, p):
        cdf = (np.cumsum(p) - p / 2) / np.sum(p)
        return tuple(np.interp([(1 - level) / 2, (1 + level) / 2], cdf, a))
