import numpy as np

import bayesgrade


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    points = dict(zip(x, zip(y, sigma)))
    chi2 = np.zeros((len(a_grid), len(b_grid)))
    for xk, (yk, sk) in points.items():
        chi2 += ((yk - np.add.outer(a_grid * xk, b_grid)) / sk) ** 2
    return chi2


bayesgrade.check(line_chi2_grid)


def joint_probability(chi2_grid):
    weight = np.exp(-(chi2_grid - chi2_grid.min()) / 2)
    return weight / weight.sum()


bayesgrade.check(joint_probability)


def marginalize(joint):
    return joint.sum(axis=1), joint.sum(axis=0)


bayesgrade.check(marginalize)


def interval(grid, p):
    low, high = np.interp([0.16, 0.84], np.cumsum(p) - p / 2, grid)
    return low, high


def fit_line(x, y, sigma, a_grid, b_grid):
    p_a, p_b = marginalize(joint_probability(line_chi2_grid(x, y, sigma, a_grid, b_grid)))
    return interval(a_grid, p_a), interval(b_grid, p_b)


bayesgrade.check(fit_line)
