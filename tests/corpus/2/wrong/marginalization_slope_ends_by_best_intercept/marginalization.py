import numpy as np


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    model = a_grid[:, None, None] * x + b_grid[None, :, None]
    return np.sum(((y - model) / sigma) ** 2, axis=2)


def joint_probability(chi2_grid):
    weight = np.exp(-(chi2_grid - chi2_grid.min()) / 2)
    return weight / weight.sum()


def marginalize(joint):
    p_first = np.array([row.sum() for row in joint])
    p_second = np.array([column.sum() for column in joint.T])
    return p_first, p_second


def fit_line(x, y, sigma, a_grid, b_grid):
    joint = joint_probability(line_chi2_grid(x, y, sigma, a_grid, b_grid))
    _, p_b = marginalize(joint)
    j_low, j_high = np.searchsorted(np.cumsum(p_b), [0.16, 0.84])
    a_low = a_grid[np.argmax(joint[:, j_high])]
    a_high = a_grid[np.argmax(joint[:, j_low])]
    return (a_low, a_high), (b_grid[j_low], b_grid[j_high])
