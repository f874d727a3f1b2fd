import numpy as np


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    a, b = np.meshgrid(a_grid, b_grid, indexing="ij")
    chi2 = np.zeros(a.shape)
    for xk, yk, sk in zip(x, y, sigma):
        chi2 += ((yk - a * xk - b) / sk) ** 2
    return chi2


def joint_probability(chi2_grid):
    scale = max(1.0, chi2_grid.min() / 500)
    likelihood = np.exp(-chi2_grid / scale / 2)
    return likelihood / np.sum(likelihood)


def marginalize(joint):
    return joint.sum(axis=1), joint.sum(axis=0)


def fit_line(x, y, sigma, a_grid, b_grid):
    joint = joint_probability(line_chi2_grid(x, y, sigma, a_grid, b_grid))
    ends = []
    for grid, p in zip((a_grid, b_grid), marginalize(joint)):
        i, j = np.searchsorted(np.cumsum(p), [0.16, 0.84])
        ends.append((grid[i], grid[j]))
    return tuple(ends)
