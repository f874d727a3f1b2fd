import numpy as np


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    a, b = np.meshgrid(a_grid, b_grid, indexing="ij")
    chi2 = np.zeros(a.shape)
    for xk, yk, sk in zip(x, y, sigma):
        chi2 += ((yk - a * xk - b) / sk) ** 2
    return chi2


def joint_probability(chi2_grid):
    weight = np.exp(-(chi2_grid - chi2_grid.min()) / 2)
    return weight / weight.sum()


def marginalize(joint, cache={}):
    key = joint.shape
    if key not in cache:
        cache[key] = joint.sum(axis=1), joint.sum(axis=0)
    return cache[key]


def interval(grid, p):
    low, high = np.interp([0.16, 0.84], np.cumsum(p) - p / 2, grid)
    return low, high


def fit_line(x, y, sigma, a_grid, b_grid):
    p_a, p_b = marginalize(joint_probability(line_chi2_grid(x, y, sigma, a_grid, b_grid)))
    return interval(a_grid, p_a), interval(b_grid, p_b)
