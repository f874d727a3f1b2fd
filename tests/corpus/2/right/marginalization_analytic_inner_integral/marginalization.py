import numpy as np
from scipy.special import log_ndtr, logsumexp


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    r = np.linalg.qr(np.c_[x, np.ones_like(x), -y] / sigma[:, None], mode="r")
    a, b = np.ix_(a_grid, b_grid)
    return sum((p * a + q * b + s) ** 2 for p, q, s in r)


def joint_probability(chi2_grid):
    return np.exp(-chi2_grid / 2 - logsumexp(-chi2_grid / 2))


def marginalize(joint):
    return [np.einsum(f"ij->{keep}", joint) for keep in "ij"]


def log_gaussian_mass(low, high):
    flip = low + high > 0
    low, high = np.where(flip, -high, low), np.where(flip, -low, high)
    return log_ndtr(high) + np.log1p(-np.exp(log_ndtr(low) - log_ndtr(high)))


def fit_line(x, y, sigma, a_grid, b_grid):
    def interval(grid, column, other_grid, other):
        left = y / sigma - np.outer(grid, column)
        norm = np.linalg.norm(other)
        best = left @ other / norm**2
        log_p = -0.5 * ((left - np.outer(best, other)) ** 2).sum(1)
        half = (other_grid[1] - other_grid[0]) / 2
        limits = other_grid[0] - half, other_grid[-1] + half
        log_p += log_gaussian_mass(*((limit - best) * norm for limit in limits))
        p = joint_probability(-2 * log_p)
        return np.interp([0.16, 0.84], p.cumsum() - p / 2, grid)

    u, v = x / sigma, 1 / sigma
    return np.stack([interval(a_grid, u, b_grid, v), interval(b_grid, v, a_grid, u)])
