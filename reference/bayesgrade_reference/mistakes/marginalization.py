"""Mistakes with the straight-line fit, and with marginalisation."""

from typing import Any

import numpy as np

from bayesgrade.authoring import mistake_in

from ..marginalization import Array, fit_line, joint_probability, line_chi2_grid, marginalize
from . import Answer
from ._chi2 import chi2_of
from ._grid_fit import fit_of
from ._likelihood import likelihood_of


def _residuals(x: Array, y: Array, a_grid: Array, b_grid: Array) -> Array:
    return y - (a_grid[:, None, None] * x + b_grid[:, None])


@mistake_in(line_chi2_grid, like=chi2_of)
def _table(chi2: Answer, x: Array, y: Array, sigma: Array, *grids: Array) -> Any:
    return chi2(_residuals(x, y, *grids), sigma)


@mistake_in(line_chi2_grid)
def grid_transposed(*arguments: Array) -> Array:
    """The values are right, but your rows belong to b and your columns to a. By default,
    `np.meshgrid` puts its first argument along the columns."""
    return line_chi2_grid(*arguments).T


@mistake_in(line_chi2_grid)
def slope_and_intercept_swapped(x: Array, y: Array, sigma: Array, a: Array, b: Array) -> Array:
    """Your model has b as the slope and a as the intercept. The lecture's line is y = ax + b."""
    return line_chi2_grid(x, y, sigma, b, a).T


@mistake_in(line_chi2_grid, sign=[-1, 0])
def intercept_not_subtracted(
    x: Array, y: Array, sigma: Array, a: Array, b: Array, *, sign: int
) -> Array:
    """The intercept is missing from your residuals, or has the wrong sign. The whole of the
    model is taken from y, which needs brackets."""
    return line_chi2_grid(x, y, sigma, a, sign * b)


@mistake_in(line_chi2_grid, form=range(2))
def total_not_reset(*arguments: Array, form: int) -> Array:
    """Each χ² includes those before it. The running total has to start again for every line."""
    chi2 = line_chi2_grid(*arguments)
    return chi2.cumsum(axis=1) if form else chi2.cumsum().reshape(chi2.shape)


@mistake_in(line_chi2_grid)
def integer_table(*arguments: Array) -> Array:
    """The values have lost their decimals. An array that is made of integers drops them from
    whatever is stored in it."""
    return np.floor(line_chi2_grid(*arguments))


@mistake_in(joint_probability, like=likelihood_of)
def _joint(likelihood: Answer, chi2: Array) -> Any:
    return likelihood(chi2) / likelihood(chi2).sum()


@mistake_in(joint_probability, form=range(3))
def joint_not_normalised(chi2: Array, *, form: int) -> Any:
    """The proportions are right, but the table does not sum to 1. The lecture's ∝ leaves a
    constant for you to find."""
    return likelihood_of(chi2) / [1, chi2.size, likelihood_of(chi2).mean()][form]


@mistake_in(joint_probability, axis=[0, 1])
def normalised_along_one_axis(chi2: Array, *, axis: int) -> Any:
    """Each row or column sums to 1 by itself, which makes it a conditional probability. Python's
    own `sum` adds along one axis only."""
    return likelihood_of(chi2) / likelihood_of(chi2).sum(axis=axis, keepdims=True)


@mistake_in(joint_probability, axis=[0, 1])
def shifted_along_one_axis(chi2: Array, *, axis: int) -> Array:
    """You shift each row or column of χ² by its own minimum, which changes how they compare. Only
    a shift that is the same everywhere cancels."""
    return joint_probability(chi2 - chi2.min(axis=axis, keepdims=True))


@mistake_in(joint_probability, power=[1, -1], credit=False)
def no_exponential(chi2: Array, *, power: int) -> Any:
    """You normalise χ² or its reciprocal. χ² belongs in the exponent of the likelihood."""
    return chi2**power / np.sum(chi2**power)


@mistake_in(marginalize)
def wrong_axis(joint: Array) -> Any:
    """The two marginals are the other way round. The axis that you sum over is the one that
    disappears."""
    return marginalize(joint)[::-1]


@mistake_in(marginalize, which=[0, 1])
def same_axis_twice(joint: Array, *, which: int) -> Any:
    """You return the same marginal twice. Each parameter needs a sum over the other one."""
    return [marginalize(joint)[which]] * 2


@mistake_in(marginalize, normalised=[True, False])
def maximised(joint: Array, *, normalised: bool) -> Any:
    """You keep only the best value of the other parameter. Marginalising counts all of its
    values, so a broad, low region can outweigh a narrow peak."""
    return [p / (p.sum() if normalised else 1) for p in (joint.max(axis=1), joint.max(axis=0))]


@mistake_in(marginalize, normalised=[True, False])
def sliced_at_the_peak(joint: Array, *, normalised: bool) -> Any:
    """This is a slice through the best fit, as if the other parameter were known exactly.
    Marginalising allows for every value that it might have."""
    i, j = np.unravel_index(joint.argmax(), joint.shape)
    return [p / (p.sum() if normalised else 1) for p in (joint[:, j], joint[i])]


@mistake_in(marginalize)
def averaged(joint: Array) -> Any:
    """You average over the other parameter, so the marginals do not sum to 1. The probabilities
    of alternatives add."""
    return joint.mean(axis=1), joint.mean(axis=0)


@mistake_in(marginalize)
def marginals_peak_at_one(joint: Array) -> Any:
    """The shapes are right, but each peaks at 1. As the lecture's small print says, the marginals
    of a normalised table need no scaling."""
    return [p / p.max() for p in marginalize(joint)]


@mistake_in(marginalize, normalised=[False, True])
def edges_halved(joint: Array, *, normalised: bool) -> Any:
    """The trapezoid rule gives the edge cells half their weight. That suits a density, but this
    table holds probabilities, and each counts in full."""
    marginals: list[Any] = [np.trapezoid(joint, axis=1), np.trapezoid(joint, axis=0)]
    return [p / (p.sum() if normalised else 1) for p in marginals]


@mistake_in(fit_line, like=fit_of)
def _fit(fit: Answer, x: Array, y: Array, sigma: Array, *grids: Array) -> Any:
    return fit(_residuals(x, y, *grids), sigma, *grids)
