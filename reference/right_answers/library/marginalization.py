"""Library style: SciPy and emcee wherever they have a routine for the job."""

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import PchipInterpolator
from scipy.optimize import bisect
from scipy.spatial.distance import cdist
from scipy.special import softmax
from scipy.stats.contingency import margins


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    # χ² is the squared distance from (y − a·x)/σ to b/σ.
    detrended = (y - np.outer(a_grid, x)) / sigma
    offsets = np.outer(b_grid, np.ones(len(x))) / sigma
    return cdist(detrended, offsets, "sqeuclidean")


def joint_probability(chi2_grid):
    return softmax(-0.5 * chi2_grid)


def marginalize(joint):
    return [margin.ravel() for margin in margins(joint)]


def central_interval(grid, p):
    area = cumulative_trapezoid(p, grid, initial=0)
    cdf = PchipInterpolator(grid, np.round(area / area[-1], 12))
    return tuple(bisect(lambda t, q: cdf(t) - q, grid[0], grid[-1], (q,)) for q in (0.16, 0.84))


def fit_line(x, y, sigma, a_grid, b_grid):
    p_a, p_b = marginalize(joint_probability(line_chi2_grid(x, y, sigma, a_grid, b_grid)))
    return central_interval(a_grid, p_a), central_interval(b_grid, p_b)
