import numpy as np
from scipy import special, stats

import bayesgrade


def posterior_from_chi2(grid, chi2, prior):
    with np.errstate(divide="ignore"):
        return special.softmax(np.log(prior) - chi2 / 2) / np.gradient(grid)


def as_distribution(grid, density):
    half = (grid[1] - grid[0]) / 2
    edges = np.linspace(-half, grid[-1] - grid[0] + half, len(grid) + 1)
    return stats.rv_histogram((density, edges), density=True)(loc=grid[0])


def summary(method, *defaults):
    def function(grid, density, *options):
        return getattr(as_distribution(grid, density), method)(*(options or defaults))

    return function


for name, recipe in {
    "posterior_mean": ("mean",),
    "posterior_std": ("std",),
    "confidence_interval": ("interval", 0.68),
}.items():
    globals()[name] = summary(*recipe)
    globals()[name].__name__ = name
    bayesgrade.check(globals()[name])
