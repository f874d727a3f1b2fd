import numpy as np


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    chi2 = np.empty((len(a_grid), len(b_grid)))
    for j in range(len(b_grid)):
        b = b_grid[0] + j
        chi2[:, j] = np.sum(((y - np.outer(a_grid, x) - b) / sigma) ** 2, axis=1)
    return chi2


def joint_probability(chi2_grid):
    weight = np.exp(-(chi2_grid - chi2_grid.min()) / 2)
    return weight / weight.sum()


def marginalize(joint):
    p_first = np.array([row.sum() for row in joint])
    p_second = np.array([column.sum() for column in joint.T])
    return p_first, p_second


def fit_line(x, y, sigma, a_grid, b_grid):
    joint = joint_probability(line_chi2_grid(x, y, sigma, a_grid, b_grid))
    ends = []
    for grid, p in zip((a_grid, b_grid), marginalize(joint)):
        i, j = np.searchsorted(np.cumsum(p), [0.16, 0.84])
        ends.append((grid[i], grid[j]))
    return tuple(ends)
