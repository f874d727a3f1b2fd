# %% [markdown]
# # 3. Marginalisation
#
# Fit a straight line y = a·x + b to points with Gaussian errors `sigma`, such as those in
# `data/line.csv`. The points come in no particular order. Grids ascend in even steps, and a
# table over two grids is indexed `[i, j]` for `(a_grid[i], b_grid[j])`. The prior is uniform
# over the grids.
#
# Replace each `raise NotImplementedError` with your own code. Keep the functions' names and the
# order of their arguments. Return your answers unrounded; printing them is not enough. You may
# add imports, helper functions and cells of your own.

# %%
import numpy as np


# %%
def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    """χ² of each line, as an array of shape (len(a_grid), len(b_grid))."""
    raise NotImplementedError


# %%
def joint_probability(chi2_grid):
    """Probabilities proportional to exp(−χ²/2), which sum to 1. χ² may be near 2000."""
    raise NotImplementedError


# %%
def marginalize(joint):
    """(p_first, p_second): the probabilities of each parameter alone, each summing to 1.

    `joint` is a table that sums to 1.
    """
    raise NotImplementedError


# %%
def fit_line(x, y, sigma, a_grid, b_grid):
    """((a_low, a_high), (b_low, b_high)): the 68% intervals, with 16% in each tail."""
    raise NotImplementedError
