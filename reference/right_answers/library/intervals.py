"""Library style: SciPy and emcee wherever they have a routine for the job."""

import numpy as np
from scipy.integrate import simpson
from scipy.special import logsumexp
from scipy.stats import rv_histogram


def posterior_from_chi2(grid, chi2, prior):
    allowed = prior > 0
    log_like = np.where(allowed, -chi2 / 2, -np.inf)
    weight = prior * np.exp(log_like - logsumexp(log_like, b=prior))
    return weight / simpson(weight, x=grid)


def posterior_mean(grid, density):
    return float(simpson(grid * density, x=grid))


def as_distribution(grid, density):
    """A histogram with one bin centred on each grid point."""
    half = (grid[1] - grid[0]) / 2
    edges = np.linspace(grid[0] - half, grid[-1] + half, len(grid) + 1)
    return rv_histogram((density, edges), density=True)


def posterior_std(grid, density):
    offsets = grid - posterior_mean(grid, density)
    return float(np.sqrt(simpson(offsets**2 * density, x=grid)))


def confidence_interval(grid, density, level=0.68):
    return as_distribution(grid, density).interval(level)
