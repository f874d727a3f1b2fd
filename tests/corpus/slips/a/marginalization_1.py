# %%
import numpy as np


# %%
def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    table = np.zeros((len(a_grid), len(b_grid)))
    for i in range(len(a_grid)):
        for j in range(len(b_grid)):
            model = a_grid[i] * x + b_grid[j]
            table[i, j] = np.sum(((y - model) / sigma) ** 2)
    return table


# %%
def joint_probability(chi2_grid):
    shifted = chi2_grid - np.min(chi2_grid)
    prob = np.exp(-shifted / 2)
    prob = prob / np.sum(prob)
    return prob


# %%
def marginalize(joint):
    p_first = np.sum(joint, axis=1)
    p_second = np.sum(joint, axis=0)
    return p_first, p_second


# %%
# from exercise 2
def confidence_interval(grid, density, level=0.68):
    cdf = np.cumsum(density) * (grid[1] - grid[0])
    tail = (1 - level) / 2
    low = grid[np.searchsorted(cdf, tail)]
    high = grid[np.searchsorted(cdf, 1 - tail)]
    return low, high


# %%
def fit_line(x, y, sigma, a_grid, b_grid):
    chi2 = line_chi2_grid(x, y, sigma, a_grid, b_grid)
    p_a, p_b = marginalize(joint_probability(chi2))
    da = a_grid[1] - a_grid[0]
    db = b_grid[1] - b_grid[0]
    a_interval = confidence_interval(a_grid, p_a / da)
    b_interval = confidence_interval(b_grid, p_b / db)
    return a_interval, b_interval
