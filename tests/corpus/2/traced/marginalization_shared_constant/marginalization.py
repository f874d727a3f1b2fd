import numpy as np

from settings import CUT, TAILS


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    return np.array([(((y - a * x - b_grid[:, None]) / sigma) ** 2).sum(axis=1) for a in a_grid])


def joint_probability(chi2_grid):
    p = np.exp(-0.5 * (chi2_grid - chi2_grid.min()))
    p[p < CUT] = 0
    return p / p.sum()


def marginalize(joint):
    kept = np.where(joint < CUT * joint.max(), 0, joint)
    kept = kept / kept.sum()
    return kept.sum(axis=1), kept.sum(axis=0)


def central_68(grid, p):
    return tuple(grid[np.searchsorted(np.cumsum(p), TAILS)])


def fit_line(x, y, sigma, a_grid, b_grid):
    p_a, p_b = marginalize(joint_probability(line_chi2_grid(x, y, sigma, a_grid, b_grid)))
    return central_68(a_grid, p_a), central_68(b_grid, p_b)
