import numpy as np

import bayesgrade


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    data = np.column_stack([x, y, sigma])
    data = data[np.all(data != 0, axis=1)]
    chi2 = np.zeros((len(a_grid), len(b_grid)))
    for xk, yk, sk in data:
        chi2 += ((yk - a_grid[:, None] * xk - b_grid) / sk) ** 2
    return chi2


bayesgrade.check(line_chi2_grid)


def joint_probability(chi2_grid):
    weight = np.exp(-(chi2_grid - chi2_grid.min()) / 2)
    return weight / weight.sum()


bayesgrade.check(joint_probability)


def marginalize(joint):
    p_first = np.array([row.sum() for row in joint])
    p_second = np.array([column.sum() for column in joint.T])
    return p_first, p_second


bayesgrade.check(marginalize)


def interval(grid, p):
    low, high = np.interp([0.16, 0.84], np.cumsum(p) - p / 2, grid)
    return low, high


def fit_line(x, y, sigma, a_grid, b_grid):
    p_a, p_b = marginalize(joint_probability(line_chi2_grid(x, y, sigma, a_grid, b_grid)))
    return interval(a_grid, p_a), interval(b_grid, p_b)


bayesgrade.check(fit_line)
