import numpy as np


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    chi2 = np.zeros((len(a_grid), len(b_grid)))
    for i, a in enumerate(a_grid):
        for j, b in enumerate(b_grid):
            chi2[i, j] = np.sum(((y - a * x - b) / sigma) ** 2)
    return chi2


def joint_probability(chi2_grid):
    p = np.exp(-0.5 * (chi2_grid - chi2_grid.min()))
    return p / p.sum()


def marginalize(joint):
    return joint.sum(axis=1), joint.sum(axis=0)


def interval(grid, p):
    cdf = np.cumsum(p)
    return [grid[np.argmin(abs(cdf - q))] for q in (0.16, 0.84)]


def fit_line(x, y, sigma, a_grid, b_grid):
    p_a, p_b = marginalize(joint_probability(line_chi2_grid(x, y, sigma, a_grid, b_grid)))
    return interval(a_grid, p_a), interval(b_grid, p_b)
