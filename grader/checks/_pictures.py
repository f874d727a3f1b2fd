"""Plots of a wrong answer beside the right one, as data for the report."""

import numpy as np
from contourpy import contour_generator
from numpy.typing import ArrayLike

from bayesgrade.authoring import Plot, Posterior

from ._types import Array


def densities(grid: Array, yours: Array, right: Array) -> list[Plot]:
    if not np.all(np.isfinite(yours)):
        return []
    shown = _where_it_matters(right, yours)
    here, there = (f"{p.max():.3g} at a = {grid[p.argmax()]:.3g}" for p in (yours, right))
    caption = f"Your density peaks at {here}. The right one peaks at {there}."
    plot = Plot(caption, "a", "probability density")
    plot.add("line", "right", "right", grid[shown], right[shown])
    return [plot.add("line", "yours", "yours", grid[shown], yours[shown])]


def on_density(
    grid: Array, density: Array, yours: ArrayLike, right: ArrayLike, what: str, x_label: str
) -> list[Plot]:
    """A value or an interval, on the density that it describes."""
    yours, right = np.atleast_1d(yours), np.atleast_1d(right)
    if not np.all(np.abs(yours - grid.mean()) < 2 * np.ptp(grid)):
        return []  # it would squash the density to a spike
    shown = _where_it_matters(density)
    here, there = (" to ".join(f"{x:.4g}" for x in values) for values in (yours, right))
    caption = f"On the posterior of {x_label}, your {what} is {here}. The right one is {there}."
    plot = Plot(caption, x_label, "probability density")
    plot.add("line", "context", "posterior", grid[shown], density[shown])
    return [plot.add("marks", "right", "right", right).add("marks", "yours", "yours", yours)]


def residuals(z: Array, difference: Array, tolerance: float, caption: str) -> list[Plot]:
    plot = Plot(caption, "redshift z", "your μ − right μ (mag)")
    plot.add("line", "right", f"within {tolerance} mag", z, np.full_like(z, tolerance))
    plot.add("line", "right", "", z, np.full_like(z, -tolerance))
    plot.add("dots", "yours", "yours", z, difference)
    return [plot] if plot.series[-1].x else []


def chain(samples: Array, posterior: Posterior, names: tuple[str, str]) -> list[Plot]:
    """The samples over the exact contours, and a trace."""
    # Thinning alone would hide a short burn-in, so the furthest samples are always shown.
    furthest = np.argsort(np.abs(posterior.whitened(samples)).max(axis=1))[:-40:-2]
    rows = np.union1d(np.linspace(0, len(samples) - 1, 380).astype(int), furthest)
    cloud = Plot(
        "A selection of your samples, over contours that hold 68% and 95% of the exact posterior.",
        *names,
    )
    cloud.add("dots", "yours", "your samples", *samples[rows].T)
    for number, line in enumerate(_contours(posterior)):
        cloud.add("line", "right", "" if number else "exact posterior", *line.T)

    trace = Plot(
        f"A trace of {names[1]} along your array. A settled chain crosses between the two lines "
        "many times, and spends about 5% of its rows outside them.",
        "row",
        names[1],
    )
    trace.add("trace", "yours", "your samples", rows, samples[rows, 1])
    for k, label in [(2, "exact mean ± 2 sd"), (-2, "")]:
        edge = posterior.mean[1] + k * posterior.sd[1]
        trace.add("line", "right", label, [0, len(samples) - 1], [edge, edge])
    return [cloud, trace]


def _contours(posterior: Posterior) -> list[Array]:
    x, y = (posterior.mean + posterior.sd * np.linspace(-4.5, 4.5, 91)[:, None]).T
    chi2 = posterior.chi2(np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)).reshape(91, 91)
    finder = contour_generator(x, y, np.minimum(chi2, 100))
    levels = np.quantile(
        posterior.chi2(posterior.points),
        [0.68, 0.95],
        weights=posterior.weights,
        method="inverted_cdf",
    )
    return [np.asarray(line) for level in levels for line in finder.lines(level)]


def _where_it_matters(*curves: Array) -> slice:
    is_high = np.any([curve >= 0.002 * curve.max() for curve in curves], axis=0)
    first, last = np.flatnonzero(is_high)[[0, -1]]
    margin = (last - first) // 10 + 1
    return slice(max(first - margin, 0), last + margin + 1)
