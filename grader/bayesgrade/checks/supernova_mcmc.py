"""Supernova cosmology by MCMC."""

from collections.abc import Iterable

import numpy as np
from hypothesis import strategies as st

from bayesgrade.checks import _pictures
from bayesgrade.checks._exact import supernova_posterior, target_posterior
from bayesgrade.checks._inputs import factor, level, shift, shuffle, shuffled
from bayesgrade.checks._posterior import Posterior
from bayesgrade.checks._sampling import expect_roughly, expect_samples, rows_in, samples_in
from bayesgrade.checks._supernovae import (
    CLOSED,
    CLOSED_SD,
    OPEN,
    OPEN_SD,
    Survey,
    Universe,
    chi2_range,
    curved_universe,
    leeway,
    right_offsets,
    simulate,
)
from bayesgrade.checks.supernova_grid import distance_modulus
from bayesgrade.expect import Result, expect_between, expect_close, sign_of
from bayesgrade.report import Plot
from bayesgrade.target import Target
from bayesgrade.task import Exercise, Function, Random, Reference
from bayesgrade.values import Array, show

exercise = Exercise("supernova_mcmc", number=5, pasted=(distance_modulus,))

log_posterior = exercise.task(
    "log_posterior(theta, z, mu, sigma)",
    points=3,
    hint="ln P is ln(prior) + ln(likelihood). Where either is zero, that is -inf and never nan.",
)


def finite_log_p(f: Function, theta: Universe, survey: Survey) -> Result:
    result = f(np.array(theta), *survey.data)
    if not np.isfinite(result.number()):
        with sign_of(why_impossible(f, theta, survey) if result.number() < 0 else None):
            result.fail("a finite number", "This universe is inside the prior, and had a big bang.")
    return result


def why_impossible(f: Function, theta: Universe, survey: Survey) -> str | None:
    """With huge errors, χ² cannot be the reason."""
    z, mu, sigma = survey.data
    here, inside = (f(np.array(at), z, mu, 1000 * sigma).number() for at in (theta, (0.3, 0.6)))
    return "underflow" if np.isfinite(here) else "prior_too_narrow" if np.isfinite(inside) else None


def expect_drop(
    f: Function,
    survey: Survey,
    theta: Universe,
    distances: Array,
    reference: Reference | None = None,
) -> None:
    """ln P must fall by the right amount from the survey's own universe to `theta`."""
    z, mu, sigma = survey.data

    def depth(at: Universe, exact: Array) -> Array:
        if reference:
            return np.array(
                leeway(lambda data: -reference(np.array(at), z, data, sigma), mu, exact)
            )
        return np.array([chi2 / 2 for chi2 in chi2_range(mu, sigma, exact)])

    peak = finite_log_p(f, survey.universe, survey).number()
    result = finite_log_p(f, theta, survey)
    here, there = depth(survey.universe, survey.exact), depth(theta, distances)
    drop, least, most = there[0] - here[0], there[1] - here[2], there[2] - here[1]
    if not least - 1e-3 <= peak - result.number() <= most + 1e-3:
        result.fail(
            f"about {peak - drop:.6g}",
            f"For theta={show(survey.universe)} you gave {peak:.6g}. From there ln P should fall "
            f"by {drop:.4g}, and yours falls by {peak - result.number():.4g}.",
        )


@log_posterior.example
def wrong_universe(f: Function) -> None:
    """For supernovae from the universe (0.5, 0.95), ln P at (0.25, 0.4) is 35 below its peak."""
    expect_drop(f, CLOSED, OPEN.universe, OPEN.exact)


@log_posterior.example
def edges_of_the_prior(f: Function) -> None:
    """ln P is finite for Ωm in [0, 1] and ΩΛ in [0, 1.5], and -inf outside."""
    for inside, outside in [
        ((0.005, 0.4), (-0.005, 0.4)),
        ((0.995, 0.4), (1.005, 0.4)),
        ((0.4, 0.005), (0.4, -0.005)),
        ((0.9, 1.495), (0.9, 1.505)),
    ]:
        within = finite_log_p(f, inside, OPEN).number()
        result = f(np.array(outside), *OPEN.data)
        # Just across an edge, the likelihood is much the same.
        is_unchecked = result.number() != 0 and np.isclose(result.number(), within, rtol=0.5)
        with sign_of("prior_not_enforced" if is_unchecked else "wrong_value_outside_prior"):
            expect_between(result, -np.inf, -np.inf, -np.inf)


@log_posterior.example
def no_big_bang(f: Function) -> None:
    """ln P is -inf if E² falls below 0 before the largest redshift."""
    for theta in [(0.02, 1.45), (0.05, 1.38)]:
        with sign_of("no_big_bang_unhandled"):
            expect_between(f(np.array(theta), *OPEN.data), -np.inf, -np.inf, -np.inf)


@log_posterior.property(4, order=shuffle, scale=st.sampled_from([2.0, 0.5, 10.0, 1000.0]))
def errors_and_order(f: Function, order: int, scale: float) -> None:
    """Multiplying every error by k divides differences in ln P by k², in any order of data."""
    z, exact, sigma, other = shuffled(order, OPEN.z, OPEN.exact, scale * OPEN.sigma, CLOSED.exact)
    expect_drop(f, Survey(OPEN.universe, z, exact, sigma), CLOSED.universe, other)


@log_posterior.comparison
def across_the_prior(f: Function, reference: Reference, random: Random) -> None:
    """Differences in ln P are right for any curvature, and when χ² is near 2000."""
    for closed in (False, True):
        survey = simulate(distance_modulus, curved_universe(random, closed=closed), random)
        exact = Survey(survey.universe, survey.z, survey.exact, survey.sigma)
        vague = Survey(survey.universe, survey.z, survey.exact, 1000 * survey.sigma)
        for data in (exact, vague, survey.with_outliers()):
            for theta in [(0.25, 0.75), (0.95, 0.1), (0.05, 0.05), (0.95, 1.4), (0.1, 1.0)]:
                distances = distance_modulus.reference()(data.z, *theta)
                expect_drop(f, data, theta, distances, reference)


run_chain = exercise.task(
    "run_chain(log_prob, start, seed)",
    points=3,
    hint="32 walkers for 1000 steps, dropping 200, is plenty. So is Metropolis with a step of "
    "0.05 for 30,000 steps, dropping 3000, if it records the current point at every step.",
    seconds=30,
    needs_reference=False,
)


def far_start(target: Target, side: float = 1) -> Array:
    """A point at Δχ² ≈ 100, well clear of any wall."""
    u = 2.0 if target.wall else 0.0
    y = target.origin_y + target.scale_y * (target.ridge(u) + 10 * side)
    return np.array([target.origin_x + target.scale_x * u, y]).round(3)


@run_chain.example
def gaussian(f: Function) -> None:
    """Samples of a Gaussian at (0.4, 0.8), with sds of 0.05 and 0.08, have that mean and sd."""
    target = Target(0.4, 0.8, 0.05, 0.08)
    result = f(target, far_start(target), 1)
    expect_roughly(result, [0.4, 0.8], [0.05, 0.08])

    def repeats(seed: int) -> bool:
        return np.array_equal(samples_in(f(target, far_start(target), seed)), samples_in(result))

    if not repeats(1):
        f.notes.append("The same `seed` gave different samples, so a run cannot be repeated.")
    elif repeats(2):
        f.notes.append("Another `seed` gave the same samples: the function ignores it.")


@run_chain.property(1, x=shift, y=shift, log_peak=st.sampled_from([-900.0, -1000.0]))
def moved_target(f: Function, x: float, y: float, log_peak: float) -> None:
    """Moving the target moves the samples, and a constant in ln P changes nothing."""
    target = Target(x + 0.3, y - 0.6, 0.08, 0.04, log_peak=log_peak)
    expect_roughly(f(target, far_start(target, -1), 3), [x + 0.3, y - 0.6], [0.08, 0.04])


def expect_target(f: Function, random: Random, *, slope: float, bend: float, wall: bool) -> None:
    def run(number: int) -> tuple[Result, Iterable[Posterior]]:
        sign = 1 if number % 2 else -1
        x, y = random.uniform(0.3, 0.9, 2).round(2).tolist()
        scale_x, scale_y = random.uniform(0.04, 0.05, 2).round(3).tolist()
        target = Target(x, y, scale_x, scale_y, sign * slope, bend, wall, -10.0)
        result = f(target, far_start(target, sign), int(random.integers(1000)))
        return result, [target_posterior(target)]

    expect_samples(run)


@run_chain.comparison
def skewed_target(f: Function, reference: Reference, random: Random) -> None:
    """The samples follow a target that is correlated and skewed, with no burn-in left."""
    expect_target(f, random, slope=1.3, bend=0.25, wall=False)


@run_chain.comparison
def bounded_target(f: Function, reference: Reference, random: Random) -> None:
    """The samples follow a target that peaks at a hard edge, beyond which ln P is -inf."""
    expect_target(f, random, slope=0.3, bend=0, wall=True)


@run_chain.picture
def samples_of_the_target(f: Function, result: Result) -> list[Plot]:
    posterior = target_posterior(result.call.arguments[0])
    return _pictures.chain(rows_in(result), posterior, ("theta[0]", "theta[1]"))


sample_interval = exercise.task(
    "sample_interval(samples, level)",
    points=1,
    hint="What fraction of the samples should lie below `low`?",
)

# Conventions for a quantile differ by a rank or two, and 68% may be taken as 68.27%.
RANK_TOLERANCE = 0.004


@sample_interval.example
def default_level(f: Function) -> None:
    """With no level given, the whole numbers from 0 to 1000 give (160, 840)."""
    with sign_of("wrong_default_level"):
        expect_close(f(*shuffled(1, np.arange(1001.0))), [160, 840], atol=1000 * RANK_TOLERANCE)


@sample_interval.property(6, origin=shift, unit=factor, level=level, order=shuffle)
def even_samples(f: Function, origin: float, unit: float, level: float, order: int) -> None:
    """Evenly spread samples give the middle of their range, in any units and any order."""
    result = f(*shuffled(order, origin + unit * np.linspace(-1, 1, 2001)), level)
    expected = [origin - unit * level, origin + unit * level]
    expect_close(result, expected, atol=2 * unit * RANK_TOLERANCE)


@sample_interval.comparison
def lopsided_samples(f: Function, reference: Reference, random: Random) -> None:
    """Each tail holds (1 − level)/2 of the samples, even if they are skewed or repeat."""
    two_peaks = random.standard_normal(4000) + 5 * (random.random(4000) < 0.25)
    skewed = -random.lognormal(0, 0.7, 2500)
    lingering = np.repeat(skewed, 1 + 4 * (skewed < -1.5))
    for samples in (two_peaks, skewed, lingering):
        for fraction in (0.68, int(random.integers(80, 96)) / 100):
            expected = np.array(reference(samples, fraction))
            ranks = np.searchsorted(np.sort(samples), expected) / len(samples)
            near = np.clip([ranks - RANK_TOLERANCE, ranks + RANK_TOLERANCE], 0, 1)
            least, most = np.quantile(samples, near)
            bounds = np.minimum(least, expected - 1e-3), np.maximum(most, expected + 1e-3)
            expect_between(f(samples, fraction), expected, *bounds)


@sample_interval.picture
def both_intervals(f: Function, result: Result) -> list[Plot]:
    density, edges = np.histogram(result.call.arguments[0], 40, density=True)
    right = sample_interval.reference()(*result.call.arguments)
    grid = (edges[1:] + edges[:-1]) / 2
    return _pictures.on_density(grid, density, result.array((2,)), right, "interval", "a")


sample_supernovae = exercise.task(
    "sample_supernovae(z, mu, sigma, seed)",
    points=3,
    hint="Give `run_chain` a function of theta alone, and a start well inside the prior.",
    seconds=120,
)


@sample_supernovae.example
def closed_universe(f: Function) -> None:
    """Five exact supernovae from the universe (0.5, 0.95) give samples around it."""
    expect_roughly(f(*CLOSED.data, 1), CLOSED.universe, CLOSED_SD)


@sample_supernovae.property(1, order=shuffle)
def any_order(f: Function, order: int) -> None:
    """Exact supernovae give samples around their own universe, whatever their order."""
    expect_roughly(f(*shuffled(order, *OPEN.data), order), OPEN.universe, OPEN_SD)


@sample_supernovae.comparison
def simulated_surveys(f: Function, reference: Reference, random: Random) -> None:
    """The samples follow the exact posterior in curved universes, with no burn-in left."""

    def run(number: int) -> tuple[Result, Iterable[Posterior]]:
        survey = simulate(distance_modulus, curved_universe(random, closed=number % 2 == 0), random)
        result = f(*survey.data, int(random.integers(1000)))
        offsets = right_offsets(f.other(distance_modulus), survey.z, survey.universe)
        return result, (supernova_posterior(*survey.corrected(o)) for o in offsets)

    expect_samples(run)


@sample_supernovae.picture
def samples_of_the_universe(f: Function, result: Result) -> list[Plot]:
    posterior = supernova_posterior(*result.call.arguments[:3])
    return _pictures.chain(rows_in(result), posterior, ("Ωm", "ΩΛ"))
