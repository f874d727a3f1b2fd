"""Mistakes in going from residuals on a 2-D grid to two intervals.

Each takes the residuals, indexed [first, second, data point], then the errors and both grids.
"""

from typing import Any

import numpy as np

from bayesgrade.authoring import mistake_in

from ..intervals import Array
from . import Answer
from ._chi2 import chi2_of
from ._likelihood import likelihood_of
from ._tails import equal_tails


def intervals_of(joint: Array, first: Array, second: Array, *, tails: Answer = equal_tails) -> Any:
    joint = joint / joint.sum()
    return tails(first, joint.sum(axis=1), 0.68), tails(second, joint.sum(axis=0), 0.68)


def joint_of(residual: Array, sigma: Array) -> Array:
    return likelihood_of(chi2_of(residual, sigma))


def fit_of(residual: Array, sigma: Array, *grids: Array) -> Any:
    return intervals_of(joint_of(residual, sigma), *grids)


# Two intervals say too little to tell the rarer slips apart.
RARE = (
    *("sigma_squared_twice", "multiplied_by_errors", "one_error_for_all", "residuals_unsquared"),
    *("squared_after_summing", "one_point_only", "chi2_squared_again", "worse_fits_favoured"),
    *("level_ignored", "level_as_percent", "level_in_the_tails", "one_point_left_out"),
)


@mistake_in(fit_of, like=chi2_of, without=RARE)
def _with_chi2(chi2: Answer, residual: Array, sigma: Array, *grids: Array) -> Any:
    return intervals_of(likelihood_of(chi2(residual, sigma)), *grids)


@mistake_in(fit_of, like=likelihood_of, without=RARE)
def _with_likelihood(likelihood: Answer, residual: Array, sigma: Array, *grids: Array) -> Any:
    return intervals_of(likelihood(chi2_of(residual, sigma)), *grids)


@mistake_in(fit_of, like=equal_tails, without=RARE)
def _with_tails(tails: Answer, residual: Array, sigma: Array, first: Array, second: Array) -> Any:
    return intervals_of(joint_of(residual, sigma), first, second, tails=tails)


@mistake_in(fit_of, level=[0.95, 0.9])
def wrong_level(residual: Array, sigma: Array, first: Array, second: Array, *, level: float) -> Any:
    """Your intervals hold 90% or 95% of the probability. The question asks for 68%."""
    joint = joint_of(residual, sigma)
    return intervals_of(joint, first, second, tails=lambda grid, p, _: equal_tails(grid, p, level))


def _positions(weights: Array, recipe: int) -> Any:
    """Where the tails end. Once a result is on the wrong scale, the student's recipe shows."""
    below = np.cumsum(weights) - weights / 2 * (recipe % 2)
    between = np.interp([0.16, 0.84], below, np.arange(len(below)))
    return [between, np.ceil(between), np.round(between)][recipe // 2]


@mistake_in(fit_of, recipe=range(6))
def intervals_swapped(
    residual: Array, sigma: Array, first: Array, second: Array, *, recipe: int
) -> Any:
    """Both intervals are right, but they come in the wrong order."""

    def tails(grid: Array, weights: Array, level: float) -> Any:
        return grid[0] + (grid[1] - grid[0]) * _positions(weights, recipe)

    return intervals_of(joint_of(residual, sigma), first, second, tails=tails)[::-1]


@mistake_in(fit_of)
def other_parameter_fixed(residual: Array, sigma: Array, first: Array, second: Array) -> Any:
    """You hold the other parameter at its best fit, so the intervals are too narrow when the two
    are correlated. Marginalising allows for every value that it might have."""
    joint = joint_of(residual, sigma)
    i, j = np.unravel_index(joint.argmax(), joint.shape)
    return equal_tails(first, joint[:, j], 0.68), equal_tails(second, joint[i], 0.68)


@mistake_in(fit_of)
def other_parameter_maximised(residual: Array, sigma: Array, first: Array, second: Array) -> Any:
    """You keep only the best value of the other parameter. Marginalising counts all of them, and
    the two differ once the posterior is not a Gaussian."""
    joint = joint_of(residual, sigma)
    return equal_tails(first, joint.max(axis=1), 0.68), equal_tails(second, joint.max(axis=0), 0.68)


@mistake_in(fit_of, rise=[1, 2.3])
def chi2_contour(residual: Array, sigma: Array, first: Array, second: Array, *, rise: float) -> Any:
    """Your intervals are the extent of a contour of χ². The lecture's come from integrating each
    parameter's own marginal probability."""
    chi2 = chi2_of(residual, sigma)
    i, j = np.nonzero(chi2 <= chi2.min() + rise)
    return (first[i.min()], first[i.max()]), (second[j.min()], second[j.max()])


@mistake_in(fit_of, past_the_end=[np.nan, -1])
def marginals_on_wrong_grids(
    residual: Array, sigma: Array, first: Array, second: Array, *, past_the_end: float
) -> Any:
    """Each parameter's probabilities are read against the other's grid. The axis that you sum
    over is the one that disappears."""

    def read(grid: Array, weights: Array) -> Any:
        ends = np.searchsorted(np.cumsum(weights) / weights.sum(), [0.16, 0.84])
        beyond = np.nan if np.isnan(past_the_end) else grid[-1]
        return np.interp(ends, np.arange(len(grid)), grid, right=beyond)

    joint = joint_of(residual, sigma)
    return read(first, joint.sum(axis=0)), read(second, joint.sum(axis=1))


@mistake_in(fit_of, recipe=range(2, 6))
def grid_positions_returned(
    residual: Array, sigma: Array, first: Array, second: Array, *, recipe: int
) -> Any:
    """These are positions in the grids. The intervals are made of the parameters' values there."""
    joint = joint_of(residual, sigma)
    return intervals_of(
        joint, first, second, tails=lambda _, weights, __: _positions(weights, recipe)
    )
