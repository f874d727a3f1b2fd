import numpy as np

import bayesgrade


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    model = a_grid[:, None, None] * x + b_grid[None, :, None]
    return np.sum(((y - model) / sigma) ** 2, axis=2)


bayesgrade.check(line_chi2_grid)


def joint_probability(chi2_grid):
    weight = np.exp(-(chi2_grid - chi2_grid.min()) / 2)
    return weight / weight.sum()


bayesgrade.check(joint_probability)


def marginalize(joint):
    return joint.sum(axis=1), joint.sum(axis=0)


bayesgrade.check(marginalize)


def confidence_interval(grid, density, level=0.68):
    area = np.cumsum(density) * (grid[1] - grid[0])
    tail = (1 - level) / 2
    return grid[np.argmin(abs(area - tail))], grid[np.argmin(abs(area - 1 + tail))]


def fit_line(x, y, sigma, a_grid, b_grid):
    p_a, p_b = marginalize(joint_probability(line_chi2_grid(x, y, sigma, a_grid, b_grid)))
    da = a_grid[1] - a_grid[0]
    return confidence_interval(a_grid, p_a / da), confidence_interval(b_grid, p_b)


bayesgrade.check(fit_line)
