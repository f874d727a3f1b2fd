# %%
import numpy as np

import gridtools
from gridtools import boltzmann as joint_probability


# %%
def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    model = a_grid[:, None, None] * x + b_grid[None, :, None]
    return np.sum(((y - model) / sigma) ** 2, axis=2)


# %%
def marginalize(joint):
    return joint.sum(axis=1), joint.sum(axis=0)


# %%
def fit_line(x, y, sigma, a_grid, b_grid):
    surface = gridtools.Surface(line_chi2_grid(x, y, sigma, a_grid, b_grid))
    p_a, p_b = marginalize(surface.probability)
    return gridtools.equal_tails(a_grid, p_a), gridtools.equal_tails(b_grid, p_b)
