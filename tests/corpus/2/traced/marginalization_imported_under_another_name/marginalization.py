import numpy as np

import linefit
from linefit import misfit as line_chi2_grid


def joint_probability(chi2_grid):
    p = np.exp(-(chi2_grid - chi2_grid.min()) / 2)
    return p / p.sum()


def marginalize(joint):
    return joint.sum(axis=1), joint.sum(axis=0)


def central_68(grid, p):
    return tuple(np.interp([0.16, 0.84], np.cumsum(p) - p / 2, grid))


def fit_line(x, y, sigma, a_grid, b_grid):
    table = linefit.misfit(x, y, sigma, a_grid, b_grid)
    p_a, p_b = marginalize(joint_probability(table))
    return central_68(a_grid, p_a), central_68(b_grid, p_b)
