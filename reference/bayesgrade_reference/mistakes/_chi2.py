"""Mistakes in adding up χ². Each takes residuals, with the data along the last axis, and errors."""

from typing import Any

import numpy as np

from bayesgrade.authoring import mistake_in

from ..intervals import Array


def chi2_of(residual: Array, sigma: Array) -> Any:
    return np.sum((residual / sigma) ** 2, axis=-1)


@mistake_in(chi2_of)
def sigma_unsquared(residual: Array, sigma: Array) -> Any:
    """You square each residual but not its error, so your χ² has units. χ² counts how many σ
    each point lies from the model."""
    return chi2_of(residual, np.sqrt(sigma))


@mistake_in(chi2_of)
def sigma_squared_twice(residual: Array, sigma: Array) -> Any:
    """Each error is squared twice. `sigma` is a standard deviation, in the units of the
    residual."""
    return chi2_of(residual, sigma**2)


@mistake_in(chi2_of)
def errors_ignored(residual: Array, sigma: Array) -> Any:
    """Your χ² does not use the errors. In a Gaussian likelihood, a precise point counts for more
    than a vague one."""
    return chi2_of(residual, np.ones_like(sigma))


@mistake_in(chi2_of)
def multiplied_by_errors(residual: Array, sigma: Array) -> Any:
    """In your χ², the points with the largest errors count most. They should count least."""
    return chi2_of(residual, 1 / sigma)


@mistake_in(chi2_of, form=range(4))
def one_error_for_all(residual: Array, sigma: Array, *, form: int) -> Any:
    """You use one error for every point. Each has its own, which belongs inside the sum."""
    one = [sigma.mean(), sigma[0], np.sqrt(np.mean(sigma**2)), np.linalg.norm(sigma)][form]
    return chi2_of(residual, np.full_like(sigma, one))


@mistake_in(chi2_of, fitted=range(3))
def reduced_chi2(residual: Array, sigma: Array, *, fitted: int) -> Any:
    """You use χ² per data point or per degree of freedom, which is for judging a fit. The
    likelihood needs the total, so that more data give a narrower posterior."""
    return chi2_of(residual, sigma) / (len(sigma) - fitted)


@mistake_in(chi2_of, power=[1, 2], form=[np.positive, np.negative, np.abs])
def residuals_unsquared(residual: Array, sigma: Array, *, power: int, form: Any) -> Any:
    """The residuals are not squared. χ² comes from the exponent of a Gaussian, so a point that is
    twice as far from the model costs four times as much."""
    return np.sum(form(residual) / sigma**power, axis=-1)


@mistake_in(chi2_of)
def squared_after_summing(residual: Array, sigma: Array) -> Any:
    """You square the sum, so points above and below the model cancel. Check which comes first,
    the square or the sum."""
    return np.sum(residual / sigma, axis=-1) ** 2


@mistake_in(chi2_of, which=[-1, 0])
def one_point_only(residual: Array, sigma: Array, *, which: int) -> Any:
    """Only one data point counts. In the loop, look for `=` in place of `+=`, or a `return` that
    comes too soon."""
    return (residual[..., which] / sigma[which]) ** 2


@mistake_in(chi2_of, kept=[slice(None, -1), slice(1, None)])
def one_point_left_out(residual: Array, sigma: Array, *, kept: slice) -> Any:
    """The first or the last data point is missing from your sum. Check the range of the loop."""
    return chi2_of(residual[..., kept], sigma[kept])
