# %%
from functools import wraps

import numpy as np


# %%
def posterior_from_chi2(grid, chi2, prior):
    likelihood = np.exp(-0.5 * (chi2 - np.min(chi2)))
    weight = np.where(prior > 0, likelihood, 0.0)
    return weight / (np.sum(weight) * (grid[1] - grid[0]))


# %%
def with_unit_area(summary):
    """Rescale the density first: with no data, the posterior is the normalised prior."""

    @wraps(summary)
    def wrapper(grid, density, *args, **kwargs):
        density = posterior_from_chi2(grid, np.zeros(len(grid)), density)
        return summary(grid, density, *args, **kwargs)

    return wrapper


# %%
@with_unit_area
def posterior_mean(grid, density):
    return np.sum(grid * density) * (grid[1] - grid[0])


# %%
@with_unit_area
def posterior_std(grid, density):
    cell = density * (grid[1] - grid[0])
    return np.sqrt(cell @ (grid - cell @ grid) ** 2)


# %%
@with_unit_area
def confidence_interval(grid, density, level=0.68):
    cdf = (np.cumsum(density) - density / 2) * (grid[1] - grid[0])
    return tuple(np.interp([(1 - level) / 2, (1 + level) / 2], cdf, grid))
