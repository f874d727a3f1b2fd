import numpy as np

import bayesgrade


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    a, b = np.meshgrid(a_grid, b_grid, indexing="ij")
    chi2 = np.zeros(a.shape)
    for xk, yk, sk in zip(x, y, sigma):
        chi2 += ((yk - a * xk - b) / sk) ** 2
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


def fit_line(x, y, sigma, a_grid, b_grid):
    chi2 = line_chi2_grid(x, y, sigma, a_grid, b_grid)
    i, j = np.unravel_index(chi2.argmin(), chi2.shape)
    good = np.abs(y - a_grid[i] * x - b_grid[j]) < 3 * sigma
    chi2 = line_chi2_grid(x[good], y[good], sigma[good], a_grid, b_grid)
    margins = marginalize(joint_probability(chi2))
    return tuple(
        tuple(np.interp([0.16, 0.84], np.cumsum(p) - p / 2, grid))
        for grid, p in zip((a_grid, b_grid), margins)
    )


bayesgrade.check(fit_line)
