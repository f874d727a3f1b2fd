"""The domains of the exercise on marginalisation."""

from functools import partial

import numpy as np

from bayesgrade.authoring import Domain

from ._inputs import ALMOST_UNDERFLOW, changing, strip
from ._models import bowl
from ._types import Array, Draw, Random

Points = tuple[Array, Array, Array]
"""x, y and sigma."""
Line = tuple[Array, Array, Array, Array, Array]
"""Points, and the grids of a and b."""
Span = tuple[float, float, int]


def measured_line(
    random: Random,
    n: int = 8,
    x_range: tuple[float, float] = (1, 9),
    errors: tuple[float, float] = (0.3, 2.5),
    slope: float = 1.5,
) -> Points:
    """Points near a line, in no order and with unequal errors."""
    x = random.permutation(np.linspace(*x_range, n) + random.uniform(-0.3, 0.3, n)).round(1)
    digits = 1 - int(np.log10(errors[0]))
    sigma = random.permutation(np.geomspace(*errors, n)).round(digits)
    return x, (slope * x - 2 + sigma * random.standard_normal(n)).round(digits), sigma


def _repeats(random: Random) -> Points:
    """Several points at each x, of which one is 0, and two rows that are just the same."""
    x = random.permutation(np.repeat([0.0, 2.0, 7.0], [2, 5, 3]))
    sigma = random.permutation(np.geomspace(0.3, 2.5, 10)).round(1)
    y = (1.5 * x - 2 + sigma * random.standard_normal(10)).round(1)
    x, y, sigma = (np.append(column, [column[sigma.argmin()]] * 3) for column in (x, y, sigma))
    return x, y, sigma


def _exact(random: Random) -> Points:
    x, _, sigma = measured_line(random, 5)
    return x, 2 * x, sigma


def _outlier(random: Random) -> Points:
    x, y, sigma = measured_line(random, 14, errors=(0.8, 1.2))
    y[x.argmax()] += 25
    return x, y, sigma


def _poor_fit(chi2: float, random: Random) -> Points:
    x, y, sigma = measured_line(random)
    misfit = y - np.polyval(np.polyfit(x, y, 1, w=1 / sigma), x)
    return x, (y + misfit * (chi2**0.5 / np.linalg.norm(misfit / sigma) - 1)).round(3), sigma


def _in_units(line: Draw[Line], x_unit: float, y_unit: float, random: Random) -> Line:
    x, y, sigma, a, b = line(random)
    return x_unit * x, y_unit * y, y_unit * sigma, y_unit / x_unit * a, y_unit * b


def _on_grids(points: Draw[Points], rows: int, columns: int, random: Random) -> Line:
    return *points(random), np.linspace(-1, 3, rows), np.linspace(-6, 4, columns)


def _far_from_the_origin(random: Random) -> Line:
    x, y, sigma = measured_line(random, 6)
    return x + 2000, y + 3000, sigma, np.linspace(1.499, 1.501, 3), np.linspace(-6, 4, 4)


def _line(n: int, rows: int, columns: int) -> Draw[Line]:
    return partial(_on_grids, partial(measured_line, n=n), rows, columns)


_DATA_CHANGES = {
    "sigma": changing(2, lambda sigma: 0.6 * sigma),
    "y": changing(1, lambda y: y + 0.5),
    "x": changing(0, lambda x: x - 0.4),
}

lines = Domain[Line](
    [_line(4, 3, 4), _line(7, 9, 5), _line(6, 6, 6), _line(30, 11, 21)],
    {
        "points that lie exactly on a line of the grid": partial(_on_grids, _exact, 5, 6),
        "just two points": _line(2, 2, 3),
        "one slope": _line(5, 1, 4),
        "one intercept": _line(5, 4, 1),
        "thousands of points": _line(2100, 4, 5),
        "grids of the size that the notebook uses": _line(5, 161, 171),
        "repeated x values and repeated points": partial(_on_grids, _repeats, 3, 4),
        "an outlier": partial(_on_grids, _outlier, 3, 4),
        "negative x and y": partial(_on_grids, partial(measured_line, x_range=(-9, 2)), 3, 4),
        "errors of very different sizes": partial(
            _on_grids, partial(measured_line, errors=(0.002, 200)), 9, 11
        ),
        "x a long way from 0": _far_from_the_origin,
        "very small units": partial(_in_units, _line(5, 3, 4), 1e-6, 1e-15),
        "very large units": partial(_in_units, _line(5, 3, 4), 1e3, 1e12),
    },
    {
        **_DATA_CHANGES,
        "a_grid": changing(3, lambda grid: grid + 0.25),
        "b_grid": changing(4, lambda grid: grid + 0.25),
    },
)


def _around_the_fit(
    points: Draw[Points], random: Random, a: Span = (-4.5, 5, 81), b: Span = (-5, 4.5, 71)
) -> Line:
    """With grids that cover these ranges, in sd from the best fit."""
    x, y, sigma = points(random)
    best, covariance = np.polyfit(x, y, 1, w=1 / sigma, cov="unscaled")
    (a_best, b_best), (a_sd, b_sd) = best, np.sqrt(np.diag(covariance))
    return x, y, sigma, a_best + a_sd * np.linspace(*a), b_best + b_sd * np.linspace(*b)


def _balanced(random: Random) -> Points:
    """With x centred on 0, a and b are independent, and either grid can be coarse."""
    x, y, sigma = measured_line(random, 4)
    return x - np.average(x, weights=sigma**-2), y, sigma


_fit = partial(_around_the_fit, measured_line)

line_fits = Domain[Line](
    [
        partial(_fit, a=(-4.5, 5, 161), b=(-5, 4.5, 141)),
        partial(_around_the_fit, partial(_poor_fit, 2025), a=(-4.5, 5, 161), b=(-5, 4.5, 141)),
        partial(_fit, a=(-0.2, 3.5, 161), b=(-4.5, 2, 141)),
        partial(_fit, a=(2.5, 4.3, 161), b=(-5.5, 0, 141)),
        partial(_fit, a=(-30, 50, 161), b=(-30, 50, 141)),
    ],
    {
        "just three points": partial(_around_the_fit, partial(measured_line, n=3)),
        "thousands of points": partial(
            _around_the_fit,
            partial(measured_line, n=2000, x_range=(-4, 4)),
            a=(-3, 3.5, 61),
            b=(-2, 2, 11),
        ),
        "χ² just short of where exp(−χ²/2) is 0": partial(
            _around_the_fit, partial(_poor_fit, ALMOST_UNDERFLOW + 2)
        ),
        "repeated x values and repeated points": partial(_around_the_fit, _repeats),
        "an outlier": partial(_around_the_fit, _outlier),
        "a negative slope, and negative x": partial(
            _around_the_fit, partial(measured_line, slope=-4, x_range=(-9, -1))
        ),
        "a slope that may have either sign": partial(
            _around_the_fit, partial(measured_line, slope=0)
        ),
        "errors of very different sizes": partial(
            _around_the_fit, partial(measured_line, n=16, x_range=(-4, 4), errors=(0.05, 50))
        ),
        "grids of equal length": partial(_fit, a=(-4, 6, 75), b=(-7, 4, 75)),
        "a very fine grid of a": partial(
            _around_the_fit, _balanced, a=(-4, 5, 2001), b=(-4, 4, 21)
        ),
        "a very fine grid of b": partial(
            _around_the_fit, _balanced, a=(-4, 4, 21), b=(-5, 4, 2001)
        ),
        "a narrow peak on a long grid of a": partial(
            _around_the_fit, _balanced, a=(-403, 297, 7001), b=(-3, 3, 7)
        ),
        "a narrow peak on a long grid of b": partial(
            _around_the_fit, _balanced, a=(-3, 3, 7), b=(-297, 403, 7001)
        ),
        "a grid of b that misses the best fit": partial(_fit, a=(-5, 9, 81), b=(-8, -5, 121)),
        "very small units": partial(_in_units, _fit, 1, 1e-7),
        "very large units": partial(_in_units, _fit, 1e3, 1e12),
    },
    {
        **_DATA_CHANGES,
        "a_grid": changing(3, strip(40, 10)),
        "b_grid": changing(4, strip(45, 40)),
    },
    start=_fit,
)


def _table(shape: tuple[int, int], least: float, rise: float, random: Random) -> Array:
    chi2 = (least + random.uniform(0, 12, shape)).round(2)
    chi2[(len(chi2) + 1) // 2 :] += rise
    return chi2


def _one_good_cell(rise: float, random: Random) -> Array:
    chi2 = _table((161, 171), 1800 + rise, 0, random)
    chi2[-1, -1] = 1800
    return chi2


chi2_tables = Domain.independent(
    [
        partial(_table, (3, 4), 5, 0),
        partial(_table, (4, 3), 1700, 0),
        partial(_table, (15, 25), 2100, 9000),
    ],
    {
        "one row": partial(_table, (1, 5), 2000, 0),
        "one column": partial(_table, (5, 1), 2000, 0),
        "a square table": partial(_table, (4, 4), 0, 0),
        "several cells that tie for the best fit": lambda r: _table((4, 5), 0, 0, r) // 4 * 4,
        "χ² just short of where exp(−χ²/2) is 0": partial(_table, (3, 4), ALMOST_UNDERFLOW - 6, 0),
        "a narrow peak in a wide table": lambda r: (
            r.uniform(1900, 2000) + bowl(0, (41, 400), (45, 90))
        ),
        "χ² that spans millions": partial(_table, (4, 5), 20, 1e7),
        "one good cell, among thousands of unlikely ones": partial(_one_good_cell, 24),
        "one good cell, among thousands of hopeless ones": partial(_one_good_cell, 100),
    },
)


def _funnel(rows: int, columns: int, random: Random) -> Array:
    a, b = np.linspace(-3, 3, rows)[:, None], np.linspace(-4, 6, columns)
    width = np.exp(random.uniform(0.4, 0.7) * a)
    joint: Array = np.exp(-(a**2 + (b / width) ** 2) / 2) / width
    return joint / float(joint.sum())


def _cells(pattern: list[list[int]], random: Random) -> Array:
    joint = np.array(pattern) * random.randint(1, 10, np.shape(pattern))
    return np.asarray(joint / joint.sum())


def _symmetric(pattern: list[list[int]], random: Random) -> Array:
    joint = np.array(pattern) ** random.uniform(0.8, 1.2)
    return np.asarray(joint / joint.sum())


def _spike_on_a_plain(random: Random) -> Array:
    joint = random.uniform(1e-8, 3e-7, (161, 171))
    joint[40, 0] = 1
    return joint / float(joint.sum())


joint_tables = Domain.independent(
    [partial(_funnel, 31, 45), partial(_funnel, 40, 40), partial(_funnel, 52, 27)],
    {
        "one row": partial(_cells, [[1, 1, 1]]),
        "one column": partial(_cells, [[1], [1], [1]]),
        "a 2 × 2 table": partial(_cells, [[1, 10], [0, 1]]),
        "a funnel that is symmetric, so that a and b are uncorrelated": partial(
            _symmetric, [[0, 0, 9, 0, 0], [0, 2, 3, 2, 0], [2, 2, 2, 2, 2]]
        ),
        "a ring": partial(_symmetric, [[1, 3, 1], [3, 0, 3], [1, 3, 1]]),
        "one certain cell": partial(_cells, [[0, 0, 1], [0, 0, 0]]),
        "rows and columns of zeros": partial(
            _cells, [[0] * 5, [0, 1, 0, 1, 0], [0] * 5, [0, 1, 0, 1, 0]]
        ),
        "a spike, among thousands of faint cells": _spike_on_a_plain,
    },
)
