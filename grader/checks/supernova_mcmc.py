"""Supernova cosmology by MCMC."""

from collections.abc import Iterable
from dataclasses import astuple, replace

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bayesgrade.authoring import (
    Failure,
    Function,
    Plot,
    Posterior,
    Result,
    StudentFunction,
    Task,
    expect_samples,
)

from . import _chains, _pictures, _surveys, _universes
from ._chains import Problem, far_start
from ._exact import supernova_posterior, target_posterior
from ._inputs import factor, few, level, shift, shuffle, shuffled
from ._interpolation import Interpolated
from ._supernovae import (
    CLOSED,
    CLOSED_SD,
    OPEN,
    Survey,
    Universe,
    chi2_range,
    leeway,
    right_offsets,
)
from ._symptoms import LEAST_ROWS, expect_roughly, symptom
from ._target import Interrupting, Target
from ._types import Array, Reference
from ._universes import Data
from .supernova_grid import distance_modulus

pasted = [distance_modulus]

GAUSSIAN = Target(0.4, 0.8, 0.05, 0.08)

log_posterior = Task(
    points=3,
    hint="ln P is ln(prior) + ln(likelihood). Where either is zero, that is -inf and never nan.",
    shortcut=Interpolated,
)


def finite_log_p(f: Function, theta: Universe, data: Data) -> Result:
    result = f(np.array(theta), *data)
    if not np.isfinite(result.number()):
        with Failure.diagnosed_as(why_impossible(f, theta, data) if result.number() < 0 else None):
            result.fail("a finite number", "This universe is inside the prior, and had a big bang.")
    return result


def why_impossible(f: Function, theta: Universe, data: Data) -> str | None:
    """With huge errors, χ² cannot be the reason."""
    z, mu, sigma = data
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

    baseline = finite_log_p(f, survey.universe, survey.data)
    peak = baseline.number()
    result = replace(finite_log_p(f, theta, survey.data), baseline=baseline.call)
    here, there = depth(survey.universe, survey.exact), depth(theta, distances)
    drop, least, most = there[0] - here[0], there[1] - here[2], there[2] - here[1]
    if not least - 1e-3 <= peak - result.number() <= most + 1e-3:
        result.fail(
            f"about {peak - drop:.6g}",
            f"For theta={list(survey.universe)} you gave {peak:.6g}. From there ln P should fall "
            f"by {drop:.4g}, and yours falls by {peak - result.number():.4g}.",
        )


def test_wrong_universe(log_posterior: StudentFunction) -> None:
    """For supernovae from the universe (0.5, 0.95), ln P at (0.25, 0.4) is 35 below its peak."""
    expect_drop(log_posterior.judged, CLOSED, OPEN.universe, OPEN.exact)


def test_edges_of_the_prior(log_posterior: StudentFunction) -> None:
    """ln P is finite for Ωm in [0, 1] and ΩΛ in [0, 1.5], and -inf outside."""
    f = log_posterior.judged
    for inside, outside in [
        ((0.005, 0.4), (-0.005, 0.4)),
        ((0.995, 0.4), (1.005, 0.4)),
        ((0.4, 0.005), (0.4, -0.005)),
        ((0.9, 1.495), (0.9, 1.505)),
        ((0.0001, 0.0001), (-0.0001, 0.0001)),
        ((0.9999, 0.0001), (0.9999, -0.0001)),
        ((0.9999, 1.4999), (1.0001, 1.4999)),
        ((0.3, 1.4999), (0.3, 1.5001)),
    ]:
        within = finite_log_p(f, inside, OPEN.data).number()
        result = f(np.array(outside), *OPEN.data)
        # Just across an edge, the likelihood is much the same.
        is_unchecked = result.number() != 0 and np.isclose(result.number(), within, rtol=0.5)
        with Failure.diagnosed_as(
            "prior_not_enforced" if is_unchecked else "wrong_value_outside_prior"
        ):
            result.expect_between(-np.inf, -np.inf, -np.inf)


def test_no_big_bang(log_posterior: StudentFunction) -> None:
    """ln P is -inf if E² falls below 0 before the largest redshift."""
    f = log_posterior.judged
    for theta in [(0.02, 1.45), (0.05, 1.38)]:
        with Failure.diagnosed_as("no_big_bang_unhandled"):
            f(np.array(theta), *OPEN.data).expect_between(-np.inf, -np.inf, -np.inf)


def test_expansion_that_recovers(log_posterior: StudentFunction) -> None:
    """ln P is -inf if E² dips below 0, even if it is positive again at every supernova."""
    f = log_posterior.judged
    data = np.array([[0.6, 2.5, 0.2], [42.7, 46.5, 40.0], [0.1, 0.1, 0.1]])
    with Failure.diagnosed_as("no_big_bang_unhandled"):
        f(np.array([0.16, 1.49]), *data).expect_between(-np.inf, -np.inf, -np.inf)


@given(edge=st.sampled_from([(0.02, 1.4), (0.01, 0.8), (0.05, 1.0), (0.1, 1.5), (0.15, 1.4)]))
def test_edge_of_the_corner(log_posterior: StudentFunction, edge: tuple[float, float]) -> None:
    """ln P is finite if E² just stays above 0 to the largest redshift, and -inf if it does not."""
    f = log_posterior.judged
    omega_m, z_max = edge
    data = OPEN.z / OPEN.z.max() * z_max, OPEN.exact, np.full(5, 0.5)
    x = 1 + z_max
    above, below = (
        (omega_m * x**3 + (1 - omega_m) * x**2 - e2) / (x**2 - 1) for e2 in (0.05, -0.05)
    )
    finite_log_p(f, (omega_m, round(above, 3)), data)
    with Failure.diagnosed_as("no_big_bang_unhandled"):
        f(np.array([omega_m, round(below, 3)]), *data).expect_between(-np.inf, -np.inf, -np.inf)


@settings(max_examples=3)
@given(order=shuffle, scale=st.sampled_from([2.0, 0.5, 10.0]))
@example(order=2, scale=1000.0)
def test_errors_and_order(log_posterior: StudentFunction, order: int, scale: float) -> None:
    """Multiplying every error by k divides differences in ln P by k², in any order of data."""
    f = log_posterior.judged
    z, exact, sigma, other = shuffled(order, OPEN.z, OPEN.exact, scale * OPEN.sigma, CLOSED.exact)
    expect_drop(f, Survey(OPEN.universe, z, exact, sigma), CLOSED.universe, other)


@settings(max_examples=1)
@given(data=_universes.tables.strategy())
def test_any_errors(log_posterior: StudentFunction, data: Data) -> None:
    """For any table, doubling every error divides differences in ln P by 4."""
    f = log_posterior.judged
    z, mu, sigma = data
    here, there, wide_here, wide_there = (
        finite_log_p(f, theta, (z, mu, k * sigma))
        for k in (1, 2)
        for theta in [(0.3, 0.6), (0.9, 0.1)]
    )
    drop, values = here.number() - there.number(), (here, there, wide_here)
    expected = wide_here.number() - drop / 4
    if abs(wide_there.number() - expected) > 1e-6 * sum(abs(r.number()) for r in values):
        replace(wide_there, baseline=wide_here.call).fail(
            f"{expected:.8g}",
            f"For theta=[0.3, 0.6] you gave {wide_here.number():.8g}. With errors half as large, "
            f"your ln P falls by {drop:.6g} from there to here.",
        )


@log_posterior.comparison(given=_surveys.departures)
def across_the_prior(f: Function, reference: Reference, given: tuple[Survey, Universe]) -> None:
    """Differences in ln P are right all over the prior, for any data."""
    survey, theta = given
    expect_drop(f, survey, theta, distance_modulus.reference()(survey.z, *theta), reference)


run_chain = Task(
    points=3,
    hint="32 walkers for 1000 steps, dropping 200, is plenty. So is Metropolis with a step of "
    "0.05 for 30,000 steps, dropping 3000, if it records the current point at every step.",
    seconds=30,
    is_search=True,
    needs_reference=False,
    shortcut=Interpolated,
)


@run_chain.self_check_only
def test_gaussian(run_chain: StudentFunction) -> None:
    """Samples of a Gaussian at (0.4, 0.8), with sds of 0.05 and 0.08, have that mean and sd."""
    expect_roughly(run_chain.judged(GAUSSIAN, far_start(GAUSSIAN), 1), [0.4, 0.8], [0.05, 0.08])


def expect_target(f: Function, problems: list[Problem], leniency: float = 1) -> None:
    def run(number: int) -> tuple[Result, Iterable[Posterior]]:
        return f(*problems[number]), [target_posterior(problems[number][0])]

    expect_samples(run, leniency=leniency, symptom=symptom)


@run_chain.comparison(problems=_chains.targets)
def skewed_or_bounded(f: Function, reference: Reference, problems: list[Problem]) -> None:
    """The samples follow a target that is skewed, or peaks at a hard edge, with no burn-in left."""
    expect_target(f, problems)


@given(problems=_chains.hard_targets.strategy())
def test_any_size_and_place(run_chain: StudentFunction, problems: list[Problem]) -> None:
    """The samples roughly follow a Gaussian of any promised size and tilt, wherever it lies and
    whatever constant ln P has, with no burn-in left."""
    # A sampler that is worth 200 samples on most targets is worth far fewer on these.
    expect_target(run_chain.judged, problems, leniency=2.5)


def test_repeatable(run_chain: StudentFunction) -> None:
    """It can be run again, with the same seed or another."""
    f = run_chain.judged
    # There are no earlier results when this check is run by itself, to confirm a failure.
    if f.results and (rows := len(f.results[-1].samples(2))) < LEAST_ROWS:
        f.notes.append(f"It returns {rows} rows, where at least {LEAST_ROWS} are asked for.")

    def beginning(seed: int) -> str:
        """A digest of the first points that it tries, from the error that stops it."""
        try:
            f(Interrupting(*astuple(GAUSSIAN)), far_start(GAUSSIAN), seed)
        except Failure as failure:
            if not failure.error:
                raise
            return failure.error.summary
        return ""

    def chain(seed: int) -> Array:
        return f(GAUSSIAN, far_start(GAUSSIAN), seed).samples(2)

    # The first steps are enough to show that all is well. A note needs whole chains.
    if beginning(1) == beginning(1) != beginning(2):
        return
    if not np.array_equal(first := chain(1), chain(1)):
        f.notes.append("The same `seed` gave different samples, so a run cannot be repeated.")
    elif np.array_equal(first, chain(2)):
        f.notes.append("Another `seed` gave the same samples: the function ignores it.")


@run_chain.picture
def samples_of_the_target(f: Function, result: Result) -> list[Plot]:
    posterior = target_posterior(result.call.arguments[0])
    return _pictures.chain(result.samples(2), posterior, ("theta[0]", "theta[1]"))


sample_interval = Task(
    points=1,
    hint="What fraction of the samples should lie below `low`?",
    # A share of the samples. Conventions differ by a rank or two, and 68% may mean 68.27%.
    atol=0.004,
)


def test_default_level(sample_interval: StudentFunction) -> None:
    """With no level given, the whole numbers from 0 to 1000 give (160, 840)."""
    with Failure.diagnosed_as("wrong_default_level"):
        answer = sample_interval(*shuffled(1, np.arange(1001.0)))
        assert answer == sample_interval.approx([160, 840], atol=1000 * sample_interval.task.atol)


@few
@given(origin=shift, unit=factor, level=level, order=shuffle)
@example(origin=5.0, unit=10.0, level=0.95, order=2)
def test_even_samples(
    sample_interval: StudentFunction, origin: float, unit: float, level: float, order: int
) -> None:
    """Evenly spread samples give the middle of their range, in any units and any order."""
    f = sample_interval.judged
    result = f(*shuffled(order, origin + unit * np.linspace(-1, 1, 2001)), level)
    expected = [origin - unit * level, origin + unit * level]
    result.expect(expected, atol=2 * unit * f.task.atol)


@sample_interval.comparison(given=_chains.samples)
def lopsided_samples(f: Function, reference: Reference, given: tuple[Array, float]) -> None:
    """Each tail holds (1 − level)/2 of the samples at any level, however they are spread."""
    samples, fraction = given
    ordered, expected = np.sort(samples), np.array(reference(samples, fraction))
    slack = 2 + len(samples) * min(f.task.atol, (1 - fraction) / 20)
    # Where the expected value is one of several ties, its rank is the one nearest to the tail's.
    ties = [np.searchsorted(ordered, expected, side) for side in ("left", "right")]
    ranks = np.clip(len(samples) * (0.5 + np.array([-0.5, 0.5]) * fraction), *ties)
    near = np.clip([ranks - slack, ranks + slack], 0, len(samples) - 1)
    least, most = np.interp(near, np.arange(len(samples)), ordered)
    margin = 1e-3 * np.ptp(np.quantile(ordered, [0.25, 0.75]))
    bounds = np.minimum(least, expected) - margin, np.maximum(most, expected) + margin
    f(samples, fraction).expect_between(expected, *bounds)


@sample_interval.picture
def both_intervals(f: Function, result: Result) -> list[Plot]:
    density, edges = np.histogram(result.call.arguments[0], 40, density=True)
    right = sample_interval.reference()(*result.call.arguments)
    grid = (edges[1:] + edges[:-1]) / 2
    return _pictures.on_density(grid, density, result.array((2,)), right, "interval", "a")


sample_supernovae = Task(
    points=3,
    hint="Give `run_chain` a function of theta alone, and a start well inside the prior.",
    seconds=120,
    is_search=True,
)


@sample_supernovae.self_check_only
def test_closed_universe(sample_supernovae: StudentFunction) -> None:
    """Five exact supernovae from the universe (0.5, 0.95) give samples around it."""
    expect_roughly(sample_supernovae.judged(*CLOSED.data, 1), CLOSED.universe, CLOSED_SD)


@sample_supernovae.self_check_only
@given(scale=st.just(2.3))
def test_wider_errors(sample_supernovae: StudentFunction, scale: float) -> None:
    """With errors k times as large, and nothing else changed, the samples are k times as wide."""
    f = sample_supernovae.judged
    z, mu, sigma = CLOSED.data
    expect_roughly(f(z, mu, scale * sigma, 1), CLOSED.universe, scale * CLOSED_SD)


@sample_supernovae.comparison(surveys=_surveys.chains)
def simulated_surveys(f: Function, reference: Reference, surveys: list[tuple[Survey, int]]) -> None:
    """The samples follow the exact posterior anywhere in the prior, with no burn-in left."""

    def run(number: int) -> tuple[Result, Iterable[Posterior]]:
        survey, seed = surveys[number]
        result = f(*survey.data, seed)
        offsets = right_offsets(f.other(distance_modulus), survey.z, survey.universe)
        return result, (supernova_posterior(*survey.corrected(o)) for o in offsets)

    expect_samples(run, symptom=symptom)


@sample_supernovae.picture
def samples_of_the_universe(f: Function, result: Result) -> list[Plot]:
    posterior = supernova_posterior(*result.call.arguments[:3])
    return _pictures.chain(result.samples(2), posterior, ("Ωm", "ΩΛ"))
