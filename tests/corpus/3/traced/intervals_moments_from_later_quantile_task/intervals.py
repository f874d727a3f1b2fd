# %%
import numpy as np

LEVELS = (np.arange(200_000) + 0.5) / 200_000


# %%
def posterior_from_chi2(grid, chi2, prior):
    weight = prior * np.exp(-(chi2 - chi2.min()) / 2)
    return weight / (weight.sum() * (grid[1] - grid[0]))


# %%
def equally_likely_values(grid, density):
    """The ends of nested intervals are evenly spaced quantiles."""
    return np.concatenate(confidence_interval(grid, density, LEVELS))


# %%
def posterior_mean(grid, density):
    return equally_likely_values(grid, density).mean()


# %%
def posterior_std(grid, density):
    return equally_likely_values(grid, density).std()


# %%
def confidence_interval(grid, density, level=0.68):
    cdf = (np.cumsum(density) - density / 2) / np.sum(density)
    tail = (1 - level) / 2
    return np.interp(tail, cdf, grid), np.interp(level, cdf, grid)
