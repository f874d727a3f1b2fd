# %% [markdown]
# # 2. Priors, posteriors and intervals
#
# One parameter is tabulated on a `grid`, an array that ascends in even steps. A `density` is an
# array of the same length that integrates to 1, and is negligible at both ends of the grid.
#
# Replace each `raise NotImplementedError` with your own code. Keep the functions' names and the
# order of their arguments. Return your answers unrounded; printing them is not enough. You may
# add imports, helper functions and cells of your own.

# %%
import numpy as np


# %%
def posterior_from_chi2(grid, chi2, prior):
    """The density that is proportional to prior · exp(−χ²/2), and integrates to 1.

    `chi2` and `prior` are arrays on the grid. `prior` need not be normalised, and may be 0 in
    places. χ² may be near 2000, as it is on real data.
    """
    raise NotImplementedError


# %%
def posterior_mean(grid, density):
    """The mean of the parameter."""
    raise NotImplementedError


# %%
def posterior_std(grid, density):
    """The standard deviation of the parameter."""
    raise NotImplementedError


# %%
def confidence_interval(grid, density, level=0.68):
    """The interval (low, high) that leaves (1 − level)/2 of the probability in each tail.

    The density may be skewed, or have two peaks.
    """
    raise NotImplementedError
