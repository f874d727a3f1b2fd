"""Mistakes with a one-parameter posterior."""

from typing import Any

import numpy as np

from bayesgrade.authoring import mistake_in

from ..intervals import (
    Array,
    confidence_interval,
    posterior_from_chi2,
    posterior_mean,
    posterior_std,
)
from . import Answer
from ._likelihood import likelihood_of
from ._tails import equal_tails, quantiles


def _step(grid: Array) -> float:
    return float(grid[1] - grid[0])


@mistake_in(posterior_from_chi2, like=likelihood_of)
def _density(likelihood: Answer, grid: Array, chi2: Array, prior: Array) -> Any:
    weights = prior * likelihood(chi2)
    return weights / np.trapezoid(weights, grid)


@mistake_in(posterior_from_chi2, power=[1, 2])
def sums_to_one(grid: Array, chi2: Array, prior: Array, *, power: int) -> Array:
    """The shape is right, but the area is not 1, because the grid step is missing or misplaced. A
    density's integral is 1, and each point stands for a strip one step wide."""
    return posterior_from_chi2(grid, chi2, prior) * _step(grid) ** power


@mistake_in(posterior_from_chi2, form=range(4))
def density_not_normalised(grid: Array, chi2: Array, prior: Array, *, form: int) -> Any:
    """The shape is right, but the area under it is not 1. The lecture can drop the denominator of
    Bayes' theorem only because the posterior is normalised at the very end."""
    weights = prior * likelihood_of(chi2)
    scales = [1, weights.max(), np.trapezoid(likelihood_of(chi2), grid), np.trapezoid(prior, grid)]
    return weights / scales[form]


@mistake_in(posterior_from_chi2)
def prior_ignored(grid: Array, chi2: Array, prior: Array) -> Array:
    """This is the normalised likelihood. It equals the posterior only if the prior is uniform."""
    return posterior_from_chi2(grid, chi2, np.ones_like(prior))


@mistake_in(posterior_from_chi2, form=range(4))
def prior_misapplied(grid: Array, chi2: Array, prior: Array, *, form: int) -> Any:
    """The prior is combined with the likelihood in the wrong way. It is a probability, not a
    logarithm, and Bayes' theorem uses it once."""
    likelihood = likelihood_of(chi2)
    weights = [prior + likelihood, np.exp(prior) * likelihood, prior**2 * likelihood]
    chosen = [*weights, likelihood**prior][form]
    return chosen / np.trapezoid(chosen, grid)


@mistake_in(posterior_mean, averaged=[False, True])
def mean_without_step(grid: Array, density: Array, *, averaged: bool) -> float:
    """You add or average over the grid points, but the lecture's mean is an integral. A density
    becomes a probability only when it is multiplied by a width."""
    return float(grid @ density) / (len(grid) if averaged else 1)


@mistake_in(posterior_mean)
def mode_for_mean(grid: Array, density: Array) -> float:
    """This is the peak, or best fit. It is the mean only if the density is symmetric."""
    return float(grid[density.argmax()])


@mistake_in(posterior_mean)
def median_for_mean(grid: Array, density: Array) -> float:
    """This is the median, with half of the probability on each side. It is the mean only if the
    density is symmetric."""
    return float(quantiles(grid, density, 0.5)[0])


@mistake_in(posterior_mean, credit=False)
def mean_of_the_grid(grid: Array, density: Array) -> float:
    """This is the middle of the grid. Each value has to be weighted by how probable it is."""
    return float(grid.mean())


@mistake_in(posterior_mean, integrated=[False, True], credit=False)
def mean_of_the_density(grid: Array, density: Array, *, integrated: bool) -> float:
    """You average or integrate the heights of the density. The question is about the parameter,
    whose values are in `grid`."""
    return float(np.trapezoid(density, grid) if integrated else density.mean())


def _moment(grid: Array, density: Array, about: float) -> float:
    return float(np.trapezoid((grid - about) ** 2 * density, grid))


@mistake_in(posterior_std)
def variance_for_std(grid: Array, density: Array) -> float:
    """This is the variance, which is in the parameter's units squared."""
    return _moment(grid, density, posterior_mean(grid, density))


@mistake_in(posterior_std)
def mean_not_subtracted(grid: Array, density: Array) -> Any:
    """You measure the spread about 0, so it changes if the axis is moved. The lecture's variance
    measures it about the mean."""
    return np.sqrt(_moment(grid, density, 0))


@mistake_in(posterior_std)
def spread_about_the_peak(grid: Array, density: Array) -> Any:
    """You measure the spread about the peak. The lecture's variance measures it about the mean,
    which is somewhere else if the density is lopsided."""
    return np.sqrt(_moment(grid, density, mode_for_mean(grid, density)))


@mistake_in(posterior_std)
def mean_unsquared(grid: Array, density: Array) -> Any:
    """You take the mean from the mean square, and those have different units."""
    return np.sqrt(_moment(grid, density, 0) - posterior_mean(grid, density))


@mistake_in(posterior_std, in_mean_too=[False, True], averaged=[False, True])
def std_without_step(grid: Array, density: Array, *, in_mean_too: bool, averaged: bool) -> Any:
    """You add or average over the grid points, but the lecture's variance is an integral. A
    density becomes a probability only when it is multiplied by a width."""
    lost = _step(grid) * (len(grid) if averaged else 1)
    mean = posterior_mean(grid, density) / (lost if in_mean_too else 1)
    return np.sqrt(_moment(grid, density, mean) / lost)


@mistake_in(posterior_std, form=range(5))
def std_unweighted(grid: Array, density: Array, *, form: int) -> Any:
    """This is the scatter of the numbers in an array, as `np.std` gives for samples. The grid is
    not a sample: each of its values has to be weighted by how probable it is."""
    squares = (grid - posterior_mean(grid, density)) ** 2
    about_mean = np.sqrt([squares.mean(), np.trapezoid(squares, grid)])
    return [grid.std(), density.std(), (grid * density).std(), *about_mean][form]


@mistake_in(posterior_std, form=range(2))
def width_for_std(grid: Array, density: Array, *, form: int) -> Any:
    """This is a width read off the curve. As the lecture's small print says, that equals the
    standard deviation only for a Gaussian."""
    full_width = np.ptp(grid[density >= density.max() / 2])
    return [np.ptp(confidence_interval(grid, density)) / 2, full_width / 2.355][form]


@mistake_in(posterior_std)
def absolute_deviation(grid: Array, density: Array) -> Any:
    """This is the mean distance from the mean. The variance uses the squared distance, and the
    root comes after the integral."""
    return np.trapezoid(np.abs(grid - posterior_mean(grid, density)) * density, grid)


@mistake_in(confidence_interval, like=equal_tails)
def _interval(tails: Answer, grid: Array, density: Array, level: float = 0.68) -> Any:
    return tails(grid, density, level)


@mistake_in(confidence_interval)
def highest_density(grid: Array, density: Array, level: float = 0.68) -> Any:
    """You collect the most probable values. That is a fair interval, but not the lecture's,
    which leaves the same probability in each tail."""
    order = np.argsort(-density)
    chosen = grid[order[: np.searchsorted(np.cumsum(density[order]), level * density.sum()) + 1]]
    return chosen.min(), chosen.max()


@mistake_in(confidence_interval, form=range(2))
def cumulative_without_step(grid: Array, density: Array, level: float = 0.68, *, form: int) -> Any:
    """Your cumulative probability does not end at 1, because it adds up densities with no grid
    step. Plot it and see."""
    tails = (1 - level) / 2, (1 + level) / 2
    if form and density.sum() < tails[1]:
        return np.nan, np.nan  # a search runs off the end of the grid
    return np.interp(tails, np.cumsum(density), grid)


@mistake_in(confidence_interval, summed=[True, False], nearest=[False, True])
def indices_for_values(
    grid: Array, density: Array, level: float = 0.68, *, summed: bool, nearest: bool
) -> Any:
    """These are positions in the array. The interval is made of the parameter's values there."""
    below = np.cumsum(density) - (0 if summed else (density + density[0]) / 2)
    tails = below[-1] * np.array([1 - level, 1 + level]) / 2
    if nearest:
        return np.abs(below[:, None] - tails).argmin(axis=0)
    return np.searchsorted(below, tails)


@mistake_in(confidence_interval, of_grid=[True, False], credit=False)
def percentiles_of_an_array(
    grid: Array, density: Array, level: float = 0.68, *, of_grid: bool
) -> Any:
    """These are percentiles of the numbers in an array, which suits samples. On a grid, it is the
    area under the density that has to be shared out."""
    return np.quantile(grid if of_grid else density, [(1 - level) / 2, (1 + level) / 2])


@mistake_in(confidence_interval)
def wrong_default_level(grid: Array, density: Array, level: float = 0.95) -> Any:
    """This is right whenever a level is given. With none, it should use the starter's default."""
    return confidence_interval(grid, density, level)
