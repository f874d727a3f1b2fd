import numpy as np

import bayesgrade


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    model = a_grid[:, None, None] * x + b_grid[None, :, None]
    return np.sum(((y - model) / sigma) ** 2, axis=2)


bayesgrade.check(line_chi2_grid)


def joint_probability(chi2_grid):
    best = chi2_grid.min()
    relevant = chi2_grid <= 5 * best
    p = np.zeros(chi2_grid.shape)
    p[relevant] = np.exp(-(chi2_grid[relevant] - best) / 2)
    return p / p.sum()


bayesgrade.check(joint_probability)


def marginalize(joint):
    return joint.sum(axis=1), joint.sum(axis=0)


bayesgrade.check(marginalize)


def fit_line(x, y, sigma, a_grid, b_grid):
    joint = joint_probability(line_chi2_grid(x, y, sigma, a_grid, b_grid))
    ends = []
    for grid, p in zip((a_grid, b_grid), marginalize(joint)):
        i, j = np.searchsorted(np.cumsum(p), [0.16, 0.84])
        ends.append((grid[i], grid[j]))
    return tuple(ends)


bayesgrade.check(fit_line)
