from collections import namedtuple
from functools import partial, singledispatch, wraps

import numpy as np
from scipy import special, stats

import bayesgrade

Pair = namedtuple("Pair", "first second")


def as_pair(generator):
    @wraps(generator)
    def collect(*args, **kwargs):
        return Pair(*generator(*args, **kwargs))

    return collect


@partial(np.vectorize, signature="(n),(n),(n),(),(m)->(m)")
def line_chi2_grid(x, y, sigma, a, b_grid):
    w = sigma**-2
    miss = y - a * x
    best_b = np.average(miss, weights=w)
    return w @ (miss - best_b) ** 2 + w.sum() * (b_grid - best_b) ** 2


@singledispatch
def joint_probability(chi2_grid):
    raise NotImplementedError(type(chi2_grid))


@joint_probability.register
def _(chi2_grid: np.ndarray):
    return special.softmax(-0.5 * chi2_grid)


@joint_probability.register(list)
@joint_probability.register(tuple)
def _(chi2_grid):
    return joint_probability(np.array(chi2_grid, dtype=float))


@as_pair
def marginalize(joint):
    yield from map(np.ravel, stats.contingency.margins(joint))


@as_pair
def fit_line(x, y, sigma, a_grid, b_grid):
    margins = marginalize(joint_probability(line_chi2_grid(x, y, sigma, a_grid, b_grid)))
    for grid, p in zip((a_grid, b_grid), margins):
        index = stats.rv_discrete(values=(np.arange(len(p)), p)).interval(0.68)
        yield Pair(*(grid[int(i)] for i in index))


bayesgrade.check(line_chi2_grid)
bayesgrade.check(joint_probability)
bayesgrade.check(marginalize)
bayesgrade.check(fit_line)
