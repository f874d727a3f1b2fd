import numpy as np

line_x, line_y, line_sigma = np.loadtxt("data/line.csv", delimiter=",", skiprows=1, unpack=True)


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    model = a_grid[:, None, None] * x + b_grid[None, :, None]
    return np.sum(((y - model) / sigma) ** 2, axis=2)


def joint_probability(chi2_grid):
    weight = np.exp(-(chi2_grid - chi2_grid.min()) / 2)
    return weight / weight.sum()


def marginalize(joint):
    return joint.sum(axis=1), joint.sum(axis=0)


def fit_line(x, y, sigma, a_grid, b_grid):
    chi2 = line_chi2_grid(x, y, line_sigma, a_grid, b_grid)
    p_a, p_b = marginalize(joint_probability(chi2))
    a_ends = np.interp([0.16, 0.84], np.cumsum(p_a) - p_a / 2, a_grid)
    b_ends = np.interp([0.16, 0.84], np.cumsum(p_b) - p_b / 2, b_grid)
    return tuple(a_ends), tuple(b_ends)
