# %%
import numpy as np
from scipy.special import logsumexp


# %%
def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    # axes are (a, b, data point)
    a = a_grid[:, None, None]
    b = b_grid[None, :, None]
    pulls = (y - a * x - b) / sigma
    return np.square(pulls).sum(axis=2)


# %%
def joint_probability(chi2_grid):
    ln_p = -chi2_grid / 2
    return np.exp(ln_p - logsumexp(ln_p))


# %%
def marginalize(joint):
    return joint.sum(1), joint.sum(0)


# %%
def quantile(grid, mass, q):
    below = mass.cumsum() - 0.5 * mass
    return np.interp(q, below, grid)


def fit_line(x, y, sigma, a_grid, b_grid):
    surface = line_chi2_grid(x, y, sigma, a_grid, b_grid)
    pa, pb = marginalize(joint_probability(surface))
    a_low, a_high = quantile(a_grid, pa, 0.16), quantile(a_grid, pa, 0.84)
    b_low, b_high = quantile(b_grid, pb, 0.16), quantile(b_grid, pb, 0.84)
    return (a_low, a_high), (b_low, b_high)
