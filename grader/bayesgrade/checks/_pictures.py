"""Plots of a wrong answer beside the right one, as data for the report."""

import numpy as np
from contourpy import contour_generator
from numpy.typing import ArrayLike

from bayesgrade.checks._posterior import Posterior
from bayesgrade.report import Kind, Plot, Role, Series
from bayesgrade.values import Array

MOST_POINTS = 400


def densities(grid: Array, yours: Array, right: Array) -> list[Plot]:
    if not np.all(np.isfinite(yours)):
        return []
    shown = _where_it_matters(right, yours)
    series = [
        _points("line", "right", "right", grid[shown], right[shown]),
        _points("line", "yours", "yours", grid[shown], yours[shown]),
    ]
    here, there = (f"{p.max():.3g} at a = {grid[p.argmax()]:.3g}" for p in (yours, right))
    caption = f"Your density peaks at {here}. The right one peaks at {there}."
    return [Plot(caption, "a", "probability density", series)]


def on_density(
    grid: Array, density: Array, yours: ArrayLike, right: ArrayLike, what: str, x_label: str
) -> list[Plot]:
    """A value or an interval, on the density that it describes."""
    yours, right = np.atleast_1d(yours), np.atleast_1d(right)
    if not np.all(np.abs(yours - grid.mean()) < 2 * np.ptp(grid)):
        return []  # it would squash the density to a spike
    shown = _where_it_matters(density)
    series = [
        _points("line", "context", "posterior", grid[shown], density[shown]),
        Series("marks", "right", "right", _rounded(right)),
        Series("marks", "yours", "yours", _rounded(yours)),
    ]
    here, there = (" to ".join(f"{x:.4g}" for x in values) for values in (yours, right))
    caption = f"On the posterior of {x_label}, your {what} is {here}. The right one is {there}."
    return [Plot(caption, x_label, "probability density", series)]


def residuals(z: Array, difference: Array, tolerance: float, caption: str) -> list[Plot]:
    edges = [_points("line", "right", f"within {tolerance} mag", z, np.full_like(z, tolerance))]
    edges.append(_points("line", "right", "", z, np.full_like(z, -tolerance)))
    yours = _points("dots", "yours", "yours", z, difference)
    return [Plot(caption, "redshift z", "your μ − right μ (mag)", [*edges, yours])] * bool(yours.x)


def chain(samples: Array, posterior: Posterior, names: tuple[str, str]) -> list[Plot]:
    """The samples over the exact contours, and a trace."""
    # Thinning alone would hide a short burn-in, so the furthest samples are always shown.
    furthest = np.argsort(np.abs(posterior.whitened(samples)).max(axis=1))[:-40:-2]
    rows = np.union1d(np.linspace(0, len(samples) - 1, MOST_POINTS - 20).astype(int), furthest)
    dots = _points("dots", "yours", "your samples", samples[rows, 0], samples[rows, 1])
    cloud = Plot(
        "A selection of your samples, over contours that hold 68% and 95% of the exact posterior.",
        *names,
        [dots, *_contours(posterior)],
    )

    ends = np.array([0.0, len(samples) - 1])
    band = [
        _points("line", "right", label, ends, np.full(2, posterior.mean[1] + k * posterior.sd[1]))
        for k, label in [(2, "exact mean ± 2 sd"), (-2, "")]
    ]
    trace = Plot(
        f"A trace of {names[1]} along your array. A settled chain crosses between the two lines "
        "many times, and spends about 5% of its rows outside them.",
        "row",
        names[1],
        [_points("trace", "yours", "your samples", rows.astype(float), samples[rows, 1]), *band],
    )
    return [cloud, trace]


def _contours(posterior: Posterior) -> list[Series]:
    x, y = (posterior.mean + posterior.sd * np.linspace(-4.5, 4.5, 91)[:, None]).T
    chi2 = posterior.chi2(np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)).reshape(91, 91)
    finder = contour_generator(x, y, np.minimum(chi2, 100))
    levels = np.quantile(
        posterior.chi2(posterior.points),
        [0.68, 0.95],
        weights=posterior.weights,
        method="inverted_cdf",
    )
    lines = [np.asarray(line) for level in levels for line in finder.lines(level)]
    return [
        _points("line", "right", "exact posterior" * (i == 0), line[:, 0], line[:, 1])
        for i, line in enumerate(lines)
    ]


def _where_it_matters(*curves: Array) -> slice:
    is_high = np.any([curve >= 0.002 * curve.max() for curve in curves], axis=0)
    first, last = np.flatnonzero(is_high)[[0, -1]]
    margin = (last - first) // 10 + 1
    return slice(max(first - margin, 0), last + margin + 1)


def _points(kind: Kind, role: Role, label: str, x: Array, y: Array) -> Series:
    drawable = np.flatnonzero((np.abs(x) < 1e100) & (np.abs(y) < 1e100))
    kept = drawable[:: 1 + (len(drawable) - 1) // MOST_POINTS or 1]
    return Series(kind, role, label, _rounded(x[kept]), _rounded(y[kept]))


def _rounded(values: Array) -> list[float]:
    return [float(f"{value:.5g}") for value in values]
