"""A one-parameter posterior on a grid, and its summaries."""

from functools import cache, lru_cache
from statistics import NormalDist

import numpy as np

from bayesgrade.checks import _pictures
from bayesgrade.checks._inputs import chi2_offset, factor, level, same_for_everyone, shift, step
from bayesgrade.expect import Result, expect_close, sign_of
from bayesgrade.report import Plot
from bayesgrade.task import Exercise, Function, Random, Reference
from bayesgrade.values import Array

exercise = Exercise("intervals", number=2)

# Sums, trapezoids, nearest points and interpolation are all right, and differ by this much.
DENSITY_TOLERANCE = 0.01  # of the peak
MEAN_STEPS, STD_STEPS, INTERVAL_STEPS = 0.6, 0.5, 2


def gaussian(grid: Array, mean: float, sd: float) -> Array:
    density: Array = np.exp(-(((grid - mean) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi))
    return density


@lru_cache(maxsize=256)
def bell(mean: float, sd: float) -> tuple[Array, Array]:
    """A Gaussian on a grid that is not centred on it."""
    grid = np.linspace(mean - 7 * sd, mean + 9 * sd, 1601)
    return grid, gaussian(grid, mean, sd)


@cache
def triangle() -> tuple[Array, Array]:
    grid = np.linspace(-1, 6, 701)
    return grid, np.interp(grid, [0, 1, 5], [0, 0.4, 0])


@same_for_everyone
def lopsided(random: Random) -> list[tuple[Array, Array]]:
    """Densities whose mean, median and mode differ, as do the kinds of interval."""
    wide, positive = np.linspace(-7, 13, 1501), np.linspace(0.005, 40, 8000)
    two_peaks = 0.75 * gaussian(wide, 0, 1) + 0.25 * gaussian(wide, random.uniform(4.5, 5), 1)
    log_normal = gaussian(np.log(positive), 0, random.uniform(0.5, 0.6)) / positive
    cases = []
    for grid, density in [(wide, two_peaks), (positive, log_normal)]:
        for direction in (1, -1):
            scale = float(random.choice([0.02, 0.2, 4, 30]))
            moved = np.sort(scale * (direction * grid + int(random.integers(-9, 10))))
            cases.append((moved, density[::direction] / scale))
    return cases


posterior_from_chi2 = exercise.task(
    "posterior_from_chi2(grid, chi2, prior)",
    points=3,
    hint="A density's area is 1, and not its sum. Only differences in χ² matter.",
)


def expect_density(f: Function, grid: Array, chi2: Array, prior: Array, density: Array) -> None:
    expect_close(f(grid, chi2, prior), density, atol=DENSITY_TOLERANCE * density.max())


@posterior_from_chi2.example
def parabola(f: Function) -> None:
    """With a uniform prior, χ² = ((a − 2)/0.5)² gives a Gaussian of mean 2 and sd 0.5."""
    grid, density = bell(2, 0.5)
    expect_density(f, grid, ((grid - 2) / 0.5) ** 2, np.ones_like(grid), density)


@posterior_from_chi2.property(chi2=chi2_offset, sd=factor, height=factor)
def uninformative_data(f: Function, chi2: float, sd: float, height: float) -> None:
    """If χ² is the same everywhere, however large, the posterior is the normalised prior."""
    grid, density = bell(0, sd)
    expect_density(f, grid, np.full_like(grid, chi2), height * density, density)


@same_for_everyone
def telling_priors(random: Random) -> list[tuple[Array, Array, Array]]:
    u = np.linspace(-6, 8, 2801)
    cases = []
    for least, steep, prior in [
        (12, False, np.exp(-random.uniform(0.8, 1.2) * u)),
        (1700, False, 3 * gaussian(u, random.uniform(1, 2), 0.7)),
        (40, True, 1.0 * (u > random.uniform(0.3, 0.8))),
        (2100, True, (u + 7) ** 2 * (u < random.uniform(-0.5, 0.5))),
    ]:
        grid = float(random.choice([0.1, 3, 20])) * (u + int(random.integers(-9, 10)))
        # On real data, χ² climbs by many thousands towards the ends of a grid.
        chi2 = least + (u * (1 + 0.3 * np.tanh(u))) ** 2 + steep * (u / 2) ** 8
        cases.append((grid, chi2, prior))
    return cases


@posterior_from_chi2.comparison
def priors_that_matter(f: Function, reference: Reference, random: Random) -> None:
    """The density is right for a sloping prior, one that is 0 in places, and χ² near 2000."""
    for grid, chi2, prior in telling_priors(random):
        expect_density(f, grid, chi2, prior, reference(grid, chi2, prior))


@posterior_from_chi2.picture
def both_densities(f: Function, result: Result) -> list[Plot]:
    grid, *_ = arguments = result.call.arguments
    right = posterior_from_chi2.reference()(*arguments)
    return _pictures.densities(grid, result.array(grid.shape), right)


posterior_mean = exercise.task(
    "posterior_mean(grid, density)",
    points=2,
    hint="The mean is an integral over the density, so the grid step is part of it.",
)


def expect_mean(f: Function, grid: Array, density: Array, mean: float) -> None:
    expect_close(f(grid, density), mean, atol=MEAN_STEPS * step(grid))


@posterior_mean.example
def mean_of_a_triangle(f: Function) -> None:
    """A triangle with corners at 0, 1 and 5 has its mean at 2, although it peaks at 1."""
    expect_mean(f, *triangle(), 2)


@posterior_mean.property(centre=shift, sd=factor)
def symmetric_density(f: Function, centre: float, sd: float) -> None:
    """The mean of a symmetric density is its centre, in any units."""
    expect_mean(f, *bell(centre, sd), centre)


@posterior_mean.comparison
def lopsided_means(f: Function, reference: Reference, random: Random) -> None:
    """The mean is right for skewed and two-peaked densities."""
    for grid, density in lopsided(random):
        expect_mean(f, grid, density, reference(grid, density))


@posterior_mean.picture
def both_means(f: Function, result: Result) -> list[Plot]:
    grid, density = result.call.arguments
    right = posterior_mean.reference()(grid, density)
    return _pictures.on_density(grid, density, result.number(), right, "mean", "a")


posterior_std = exercise.task(
    "posterior_std(grid, density)",
    points=2,
    hint="The variance is the mean squared distance from the mean. The sd has the grid's units.",
)


def expect_std(f: Function, grid: Array, density: Array, sd: float) -> None:
    expect_close(f(grid, density), sd, atol=STD_STEPS * step(grid))


@posterior_std.example
def std_of_a_gaussian(f: Function) -> None:
    """A Gaussian of mean 2 and sd 0.5 has sd 0.5."""
    expect_std(f, *bell(2, 0.5), 0.5)


@posterior_std.example
def std_of_a_triangle(f: Function) -> None:
    """A triangle with corners at 0, 1 and 5 has a variance of 7/6."""
    expect_std(f, *triangle(), np.sqrt(7 / 6))


@posterior_std.property(origin=shift, unit=factor)
def change_of_units(f: Function, origin: float, unit: float) -> None:
    """Stretching the axis stretches the sd as much, and moving the axis leaves it alone."""
    grid, density = bell(0, 1)
    expect_std(f, origin + unit * grid, density / unit, unit)


@posterior_std.comparison
def lopsided_stds(f: Function, reference: Reference, random: Random) -> None:
    """The sd is right for skewed and two-peaked densities."""
    for grid, density in lopsided(random):
        expect_std(f, grid, density, reference(grid, density))


@posterior_std.picture
def both_spreads(f: Function, result: Result) -> list[Plot]:
    grid, density = result.call.arguments
    mean, sd = (task.reference()(grid, density) for task in (posterior_mean, posterior_std))
    yours, right = mean + np.outer([result.number(), sd], [-1, 1])
    return _pictures.on_density(grid, density, yours, right, "mean ± sd", "a")


confidence_interval = exercise.task(
    "confidence_interval(grid, density, level)",
    points=3,
    hint="How much of the probability lies below `low`, and how much above `high`?",
)


@confidence_interval.example
def default_level(f: Function) -> None:
    """With no level given, the interval holds 68%: for a Gaussian, about one sd each way."""
    grid, density = bell(2, 0.5)
    tolerance = INTERVAL_STEPS * step(grid) + 0.01 * 0.5
    with sign_of("wrong_default_level"):
        expect_close(f(grid, density), [1.5028, 2.4972], atol=tolerance)


@confidence_interval.example
def interval_of_a_triangle(f: Function) -> None:
    """A triangle with corners at 0, 1 and 5 has 5% of its area below 0.5, and 5% above 4."""
    grid, density = triangle()
    tolerance = INTERVAL_STEPS * step(grid) + 0.01 * np.sqrt(7 / 6)
    expect_close(f(grid, density, 0.9), [0.5, 4], atol=tolerance)


@confidence_interval.property(centre=shift, sd=factor, level=level)
def gaussian_intervals(f: Function, centre: float, sd: float, level: float) -> None:
    """At any level and in any units, a Gaussian's interval is the one in the tables."""
    grid, density = bell(centre, sd)
    half = sd * NormalDist().inv_cdf((1 + level) / 2)
    tolerance = INTERVAL_STEPS * step(grid) + 0.01 * sd
    expect_close(f(grid, density, level), [centre - half, centre + half], atol=tolerance)


@confidence_interval.comparison
def equal_tails(f: Function, reference: Reference, random: Random) -> None:
    """Each tail holds (1 − level)/2, even if the density is skewed or has two peaks."""
    for grid, density in lopsided(random):
        sd = posterior_std.reference()(grid, density)
        tolerance = INTERVAL_STEPS * step(grid) + 0.01 * sd
        for fraction in (0.68, int(random.integers(75, 96)) / 100):
            expected = reference(grid, density, fraction)
            expect_close(f(grid, density, fraction), expected, atol=tolerance)


@confidence_interval.picture
def both_intervals(f: Function, result: Result) -> list[Plot]:
    grid, density, *_ = arguments = result.call.arguments
    right = confidence_interval.reference()(*arguments)
    return _pictures.on_density(grid, density, result.array((2,)), right, "interval", "a")
