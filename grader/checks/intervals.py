"""A one-parameter posterior on a grid, and its summaries."""

from functools import cache, lru_cache
from statistics import NormalDist

import numpy as np
from hypothesis import example, given

from bayesgrade.authoring import Failure, Function, Plot, Result, StudentFunction, Task

from . import _densities, _pictures
from ._densities import Density, gaussian
from ._inputs import chi2_offset, factor, few, level, levels, shift, step
from ._types import Array, Reference

# The tolerances are what sums, trapezoids, nearest points and interpolation differ by.


def is_even(grid: Array, *others: object) -> bool:
    steps = np.diff(grid)
    return bool(np.all(steps > 0) and np.allclose(steps, steps[0], rtol=1e-4, atol=0))


def is_density(grid: Array, density: Array, *others: object) -> bool:
    return is_even(grid) and bool(abs(float(np.trapezoid(density, grid)) - 1) < 0.01)


@lru_cache(maxsize=256)
def bell(mean: float, sd: float) -> tuple[Array, Array]:
    """A Gaussian on a grid that is not centred on it."""
    grid = np.linspace(mean - 7 * sd, mean + 9 * sd, 1601)
    return grid, gaussian(grid, mean, sd)


@cache
def triangle() -> tuple[Array, Array]:
    grid = np.linspace(-1, 6, 701)
    return grid, np.interp(grid, [0, 1, 5], [0, 0.4, 0])


posterior_from_chi2 = Task(
    points=3,
    hint="A density's area is 1, and not its sum. Only differences in χ² matter.",
    rtol=0.01,  # of the peak
    promised=is_even,
)


def expect_density(f: Function, grid: Array, chi2: Array, prior: Array, density: Array) -> None:
    f(grid, chi2, prior).expect(density, atol=f.task.rtol * density.max())


def test_parabola(posterior_from_chi2: StudentFunction) -> None:
    """With a uniform prior, χ² = ((a − 2)/0.5)² gives a Gaussian of mean 2 and sd 0.5."""
    f = posterior_from_chi2.judged
    grid, density = bell(2, 0.5)
    expect_density(f, grid, ((grid - 2) / 0.5) ** 2, np.ones_like(grid), density)


@few
@given(chi2=chi2_offset, sd=factor, height=factor)
@example(chi2=2000.0, sd=0.5, height=3.0)
def test_uninformative_data(
    posterior_from_chi2: StudentFunction, chi2: float, sd: float, height: float
) -> None:
    """If χ² is the same everywhere, however large, the posterior is the normalised prior."""
    f = posterior_from_chi2.judged
    grid, density = bell(0, sd)
    expect_density(f, grid, np.full_like(grid, chi2), height * density, density)


@posterior_from_chi2.comparison(given=_densities.fits)
def priors_that_matter(f: Function, reference: Reference, given: _densities.Fit) -> None:
    """The density is right for any prior, including one that is 0 in places, and for any χ²."""
    expect_density(f, *given, reference(*given))


@posterior_from_chi2.picture
def both_densities(f: Function, result: Result) -> list[Plot]:
    grid, *_ = arguments = result.call.arguments
    right = posterior_from_chi2.reference()(*arguments)
    return _pictures.densities(grid, result.array(grid.shape), right)


posterior_mean = Task(
    points=2,
    hint="The mean is an integral over the density, so the grid step is part of it.",
    atol=0.6,  # grid steps
    promised=is_density,
)


def expect_moment(f: Function, grid: Array, density: Array, expected: float) -> None:
    """For a task whose `atol` is in grid steps."""
    f(grid, density).expect(expected, atol=f.task.atol * step(grid))


def test_mean_of_a_triangle(posterior_mean: StudentFunction) -> None:
    """A triangle with corners at 0, 1 and 5 has its mean at 2, although it peaks at 1."""
    expect_moment(posterior_mean.judged, *triangle(), 2)


@few
@given(centre=shift, sd=factor)
def test_symmetric_density(posterior_mean: StudentFunction, centre: float, sd: float) -> None:
    """The mean of a symmetric density is its centre, in any units."""
    expect_moment(posterior_mean.judged, *bell(centre, sd), centre)


@posterior_mean.comparison(given=_densities.densities_on_any_grid)
def any_mean(f: Function, reference: Reference, given: Density) -> None:
    """The mean is right for a density of any shape, in any units."""
    expect_moment(f, *given, reference(*given))


@posterior_mean.picture
def both_means(f: Function, result: Result) -> list[Plot]:
    grid, density = result.call.arguments
    right = posterior_mean.reference()(grid, density)
    return _pictures.on_density(grid, density, result.number(), right, "mean", "a")


posterior_std = Task(
    points=2,
    hint="The variance is the mean squared distance from the mean. The sd has the grid's units.",
    atol=0.5,  # grid steps
    promised=is_density,
)


def test_std_of_a_gaussian(posterior_std: StudentFunction) -> None:
    """A Gaussian of mean 2 and sd 0.5 has sd 0.5."""
    expect_moment(posterior_std.judged, *bell(2, 0.5), 0.5)


def test_std_of_a_triangle(posterior_std: StudentFunction) -> None:
    """A triangle with corners at 0, 1 and 5 has a variance of 7/6."""
    expect_moment(posterior_std.judged, *triangle(), np.sqrt(7 / 6))


@few
@given(origin=shift, unit=factor)
def test_change_of_units(posterior_std: StudentFunction, origin: float, unit: float) -> None:
    """Stretching the axis stretches the sd as much, and moving the axis leaves it alone."""
    grid, density = bell(0, 1)
    expect_moment(posterior_std.judged, origin + unit * grid, density / unit, unit)


@posterior_std.comparison(given=_densities.densities_on_any_grid)
def any_std(f: Function, reference: Reference, given: Density) -> None:
    """The sd is right for a density of any shape, in any units."""
    expect_moment(f, *given, reference(*given))


@posterior_std.picture
def both_spreads(f: Function, result: Result) -> list[Plot]:
    grid, density = result.call.arguments
    mean, sd = (task.reference()(grid, density) for task in (posterior_mean, posterior_std))
    yours, right = mean + np.outer([result.number(), sd], [-1, 1])
    return _pictures.on_density(grid, density, yours, right, "mean ± sd", "a")


confidence_interval = Task(
    points=3,
    hint="How much of the probability lies below `low`, and how much above `high`?",
    atol=2,  # grid steps
    promised=is_density,
)


def test_default_level(confidence_interval: StudentFunction) -> None:
    """With no level given, the interval holds 68%: for a Gaussian, about one sd each way."""
    grid, density = bell(2, 0.5)
    tolerance = confidence_interval.task.atol * step(grid) + 0.01 * 0.5
    with Failure.diagnosed_as("wrong_default_level"):
        answer = confidence_interval(grid, density)
        assert answer == confidence_interval.approx([1.5028, 2.4972], atol=tolerance)


def test_interval_of_a_triangle(confidence_interval: StudentFunction) -> None:
    """A triangle with corners at 0, 1 and 5 has 5% of its area below 0.5, and 5% above 4."""
    grid, density = triangle()
    tolerance = confidence_interval.task.atol * step(grid) + 0.01 * np.sqrt(7 / 6)
    answer = confidence_interval(grid, density, 0.9)
    assert answer == confidence_interval.approx([0.5, 4], atol=tolerance)


@few
@given(centre=shift, sd=factor, level=level)
@example(centre=5.0, sd=0.1, level=0.95)
def test_gaussian_intervals(
    confidence_interval: StudentFunction, centre: float, sd: float, level: float
) -> None:
    """At any level and in any units, a Gaussian's interval is the one in the tables."""
    grid, density = bell(centre, sd)
    half = sd * NormalDist().inv_cdf((1 + level) / 2)
    tolerance = confidence_interval.task.atol * step(grid) + 0.01 * sd
    answer = confidence_interval(grid, density, level)
    assert answer == confidence_interval.approx([centre - half, centre + half], atol=tolerance)


@confidence_interval.comparison(6, level=levels(), given=_densities.densities)
def equal_tails(f: Function, reference: Reference, level: float, given: Density) -> None:
    """Each tail holds (1 − level)/2, at any level and for a density of any shape."""
    tolerance = f.task.atol * step(given[0]) + 0.01 * posterior_std.reference()(*given)
    f(*given, level).expect(reference(*given, level), atol=tolerance)


@confidence_interval.picture
def both_intervals(f: Function, result: Result) -> list[Plot]:
    grid, density, *_ = arguments = result.call.arguments
    right = confidence_interval.reference()(*arguments)
    return _pictures.on_density(grid, density, result.array((2,)), right, "interval", "a")
