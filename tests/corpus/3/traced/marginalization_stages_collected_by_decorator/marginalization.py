# %%
import numpy as np


# %%
STAGES = {}


def stage(number):
    def register(function):
        STAGES[number] = function
        return function

    return register


# %%
@stage(1)
def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    model = a_grid[:, None, None] * x + b_grid[None, :, None]
    return np.sum(((y - model) / sigma) ** 2, axis=2)


# %%
@stage(2)
def joint_probability(chi2_grid):
    weight = np.exp(-(chi2_grid - np.min(chi2_grid)) / 2)
    return weight / weight.sum()


# %%
@stage(3)
def marginalize(joint):
    i, j = np.unravel_index(np.argmax(joint), joint.shape)
    first, second = joint[:, j], joint[i, :]
    return first / first.sum(), second / second.sum()


# %%
def equal_tails(grid, p):
    cdf = (np.cumsum(p) - p / 2) / np.sum(p)
    low, high = np.interp([0.16, 0.84], cdf, grid)
    return low, high


# %%
def fit_line(x, y, sigma, a_grid, b_grid):
    arguments = (x, y, sigma, a_grid, b_grid)
    for number in sorted(STAGES):
        arguments = (STAGES[number](*arguments),)
    p_a, p_b = arguments[0]
    return equal_tails(a_grid, p_a), equal_tails(b_grid, p_b)
