import functools

import numpy as np
from scipy import stats


def as_distribution(f):
    @functools.wraps(f)
    def wrapper(grid, density, *rest, **named):
        h = grid[1] - grid[0]
        edges = h * (np.arange(len(grid) + 1) - 0.5)
        return f(stats.rv_histogram((density, edges), density=True)(loc=grid[0]), *rest, **named)

    return wrapper


def posterior_from_chi2(grid, chi2, prior):
    allowed = np.ma.masked_where(prior == 0, chi2)
    p = prior * np.ma.exp((allowed.min() - allowed) / 2).filled(0)
    return p / np.trapezoid(p, grid)


@as_distribution
def posterior_mean(dist):
    return dist.mean()


@as_distribution
def posterior_std(dist):
    return dist.std()


@as_distribution
def confidence_interval(dist, level=0.68):
    return dist.interval(level)
