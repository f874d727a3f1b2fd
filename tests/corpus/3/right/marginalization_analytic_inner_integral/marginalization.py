import math

import numpy as np
from scipy.special import log_ndtr


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    return [np.square((y - a * x - b_grid[:, None]) / sigma).sum(1).tolist() for a in a_grid]


def joint_probability(chi2_grid):
    least = min(map(min, chi2_grid))
    rows = [[math.exp((least - c) / 2) for c in row] for row in chi2_grid]
    total = math.fsum(map(math.fsum, rows))
    return [[v / total for v in row] for row in rows]


def marginalize(joint):
    return list(map(math.fsum, joint)), list(map(math.fsum, zip(*joint)))


def ln_gauss_area(low, high):
    low, high = np.where(low > 0, -high, low), np.where(low > 0, -low, high)
    return log_ndtr(high) + np.log1p(-np.exp(log_ndtr(low) - log_ndtr(high)))


def one_parameter(target, u, v, grid, other):
    """Interval for s in target = s*u + t*v. The integral over t is a Gaussian one."""
    size = np.linalg.norm(v)
    rest = target - grid[:, None] * u
    t = rest @ v / size**2
    pad = (other[1] - other[0]) / 2
    ln = -0.5 * ((rest - t[:, None] * v) ** 2).sum(1)
    ln += ln_gauss_area((other[0] - pad - t) * size, (other[-1] + pad - t) * size)
    running = np.r_[0, np.exp(ln - ln.max()).cumsum()]
    h = grid[1] - grid[0]
    return np.interp([0.16, 0.84], running / running[-1], np.r_[grid[0] - h / 2, grid + h / 2]).tolist()


def fit_line(x, y, sigma, a_grid, b_grid):
    return [
        one_parameter(y / sigma, x / sigma, 1 / sigma, a_grid, b_grid),
        one_parameter(y / sigma, 1 / sigma, x / sigma, b_grid, a_grid),
    ]
