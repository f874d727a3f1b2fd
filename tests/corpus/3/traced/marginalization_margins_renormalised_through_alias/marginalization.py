# %%
import numpy as np
from scipy.special import softmax


# %%
def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    model = a_grid[:, None, None] * x + b_grid[None, :, None]
    return np.sum(((y - model) / sigma) ** 2, axis=2)


# %%
def joint_probability(chi2_grid):
    weight = np.exp(np.min(chi2_grid) - chi2_grid)
    return weight / np.sum(weight)


to_probability = joint_probability


# %%
def marginalize(joint):
    margins = []
    for axis in (1, 0):
        with np.errstate(divide="ignore"):
            effective_chi2 = -2 * np.log(joint.sum(axis=axis, keepdims=True))
        margins.append(np.ravel(to_probability(effective_chi2)))
    return tuple(margins)


# %%
def equal_tails(grid, p):
    cdf = (np.cumsum(p) - p / 2) / np.sum(p)
    low, high = np.interp([0.16, 0.84], cdf, grid)
    return low, high


# %%
def fit_line(x, y, sigma, a_grid, b_grid):
    p_a, p_b = marginalize(softmax(-0.5 * line_chi2_grid(x, y, sigma, a_grid, b_grid)))
    return equal_tails(a_grid, p_a), equal_tails(b_grid, p_b)
