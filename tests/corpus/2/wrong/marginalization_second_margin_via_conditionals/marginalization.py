import numpy as np


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    model = a_grid[:, None, None] * x + b_grid[None, :, None]
    return np.sum(((y - model) / sigma) ** 2, axis=2)


def joint_probability(chi2_grid):
    weight = np.exp(-(chi2_grid - chi2_grid.min()) / 2)
    return weight / weight.sum()


def marginalize(joint):
    p_first = joint.sum(axis=1)
    second_given_first = joint / p_first[:, None]
    p_second = p_first @ second_given_first
    return p_first, p_second


def interval(grid, p):
    low, high = np.interp([0.16, 0.84], np.cumsum(p) - p / 2, grid)
    return low, high


def fit_line(x, y, sigma, a_grid, b_grid):
    p_a, p_b = marginalize(joint_probability(line_chi2_grid(x, y, sigma, a_grid, b_grid)))
    return interval(a_grid, p_a), interval(b_grid, p_b)
