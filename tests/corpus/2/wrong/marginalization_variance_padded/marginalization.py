import numpy as np


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    weight = 1 / (sigma**2 + 1e-6)
    residual = y - a_grid[:, None, None] * x - b_grid[None, :, None]
    return residual**2 @ weight


def joint_probability(chi2_grid):
    weight = np.exp(-(chi2_grid - chi2_grid.min()) / 2)
    return weight / weight.sum()


def marginalize(joint):
    return joint.sum(axis=1), joint.sum(axis=0)


def interval(grid, p):
    low, high = np.interp([0.16, 0.84], np.cumsum(p) - p / 2, grid)
    return low, high


def fit_line(x, y, sigma, a_grid, b_grid):
    p_a, p_b = marginalize(joint_probability(line_chi2_grid(x, y, sigma, a_grid, b_grid)))
    return interval(a_grid, p_a), interval(b_grid, p_b)
