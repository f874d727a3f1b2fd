"""The AIC, the Bayes factor, and flat against curved."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from bayesgrade.checks._inputs import chi2_offset, shift, shuffle, shuffled
from bayesgrade.checks._supernovae import CLOSED, chi2_range, right_offsets, simulate
from bayesgrade.checks.supernova_grid import distance_modulus
from bayesgrade.expect import expect_between, expect_close, expect_words, sign_of
from bayesgrade.task import Exercise, Function, Random, Reference
from bayesgrade.values import Array

exercise = Exercise("model_selection", number=6, pasted=(distance_modulus,))

RTOL = 1e-6

aic = exercise.task(
    "aic(chi2_min, n_params, n_data)",
    points=2,
    hint="There are three terms, and the last matters only when there are few data.",
)


@aic.example
def nine_points(f: Function) -> None:
    """χ² = 8 with 3 parameters and 9 points gives 8 + 6 + 4.8 = 18.8."""
    expect_close(f(8.0, 3, 9), 18.8, rtol=RTOL)


@aic.property(6, chi2=chi2_offset, n_params=st.integers(1, 5))
def many_points(f: Function, chi2: float, n_params: int) -> None:
    """With very many points, each parameter costs 2."""
    expect_close(f(chi2, n_params, 10**8), chi2 + 2 * n_params, rtol=RTOL)


@aic.comparison
def few_points(f: Function, reference: Reference, random: Random) -> None:
    """The AIC is right when there are not many more points than parameters."""
    for n_params, n_data in [(1, 10), (2, 11), (2, 4), (4, 12), (5, 9), (2, 1820)]:
        chi2 = round(n_data * random.uniform(0.5, 1.5), 2)
        expect_close(f(chi2, n_params, n_data), reference(chi2, n_params, n_data), rtol=RTOL)


aic_ratio = exercise.task(
    "aic_ratio(aic_1, aic_2)",
    points=1,
    hint="Only the difference matters. A ratio above 1 must mean that model 2 has the smaller AIC.",
)


@aic_ratio.example
def two_apart(f: Function) -> None:
    """A model whose AIC is smaller by 2 is e times as likely. Above 1 favours model 2."""
    expect_close(f(12.0, 10.0), np.e, rtol=RTOL)
    expect_close(f(10.0, 12.0), 1 / np.e, rtol=RTOL)


@aic_ratio.property(6, offset=chi2_offset, difference=shift)
def only_differences(f: Function, offset: float, difference: float) -> None:
    """Adding the same amount to both AICs, however large, changes nothing."""
    before = f(5 + difference, 5.0).number()
    expect_close(f(offset + difference, offset), before, rtol=RTOL)


@aic_ratio.comparison
def either_way(f: Function, reference: Reference, random: Random) -> None:
    """The ratio is right whichever model is better."""
    for base, sign in [(20, 1), (20, -1), (1700, 1), (2000, -1)]:
        first = round(base + sign * random.uniform(0.5, 12), 2)
        expect_close(f(first, float(base)), reference(first, base), rtol=RTOL)


bayes_factor = exercise.task(
    "bayes_factor(chi2_grid_1, chi2_grid_2)",
    points=3,
    hint="Each prior sums to 1 over its own grid. Whatever you take from χ², take it from both.",
    seconds=10,
)

BAYES_RTOL = 0.03  # means, sums and trapezoids are all right


def bowl(least: float, *axes: tuple[int, float]) -> Array:
    """χ² of a Gaussian likelihood. Each axis is its number of points, and its width in sd."""
    ticks = [width * np.linspace(-0.45, 0.55, points) for points, width in axes]
    chi2: Array = least + np.sum(np.square(np.meshgrid(*ticks, indexing="ij")), axis=0)
    return chi2


@bayes_factor.example
def wider_prior(f: Function) -> None:
    """Of two equally good fits, the one whose prior is half as wide has twice the evidence."""
    expect_close(f(bowl(5, (201, 12)), bowl(5, (201, 24))), 2, rtol=BAYES_RTOL)


@bayes_factor.example
def better_fit(f: Function) -> None:
    """With the same prior, a fit that is better by 2 in χ² has e times the evidence."""
    expect_close(f(bowl(5, (201, 12)), bowl(7, (201, 12))), np.e, rtol=BAYES_RTOL)


@bayes_factor.property(6, least=chi2_offset, points=st.sampled_from([301, 601, 1001]))
def finer_grid(f: Function, least: float, points: int) -> None:
    """The same model on a finer grid has the same evidence, however large its χ²."""
    expect_close(f(bowl(least, (201, 15)), bowl(least, (points, 15))), 1, rtol=BAYES_RTOL)


@bayes_factor.comparison
def extra_parameter(f: Function, reference: Reference, random: Random) -> None:
    """K is right for models with one or two parameters, whichever fits better."""
    for least in (15, 1700):
        gain = random.uniform(1.5, 4)
        line = bowl(least + gain, (241, random.uniform(14, 30)))
        plane = bowl(least, (201, random.uniform(14, 30)), (221, random.uniform(14, 30)))
        other = bowl(least - gain, (231, 160), (201, 16))
        for first, second in [(line, plane), (plane, line), (plane, other)]:
            expect_close(f(first, second), reference(first, second), rtol=BAYES_RTOL)


jeffreys = exercise.task(
    "jeffreys(k)",
    points=1,
    hint="The scale steps at 3, 10 and 30. It gives the strength, whichever model is favoured.",
)


@jeffreys.example
def each_label(f: Function) -> None:
    """K = 2, 5, 20 and 100 give the four labels in turn."""
    labels = {2: "barely worth mentioning", 5: "substantial", 20: "strong", 100: "very strong"}
    for k, label in labels.items():
        expect_words(f(float(k)), label)


@jeffreys.property(6, k=st.sampled_from([5.0, 2.0, 20.0, 50.0, 1.25, 1000.0]))
def swapped_models(f: Function, k: float) -> None:
    """K and 1/K are equally strong evidence."""
    expect_words(f(1 / k), f(k).text())


@jeffreys.comparison
def near_the_steps(f: Function, reference: Reference, random: Random) -> None:
    """The label is right on both sides of each step."""
    sides = [(step, side) for step in (3, 10, 30) for side in (-1, 1)] + [(1, 1)]
    above = [float(f"{k * (1 + side * random.uniform(0.02, 0.04)):.3g}") for k, side in sides]
    for k in [*above, 15.0, 60.0, 120.0, 1e5, 1e12]:
        expect_words(f(k), reference(k))
    for k in [float(f"{1 / k:.3g}") for k in above]:
        with sign_of("reciprocal_forgotten" if reference(k) == reference(1 / k) else None):
            expect_words(f(k), reference(k))


flat_vs_curved = exercise.task(
    "flat_vs_curved(z, mu, sigma)",
    points=3,
    hint="Find each model's χ²min to 0.1, keeping clear of universes with no big bang. "
    "How many parameters has each?",
    seconds=90,
)

AIC_TOLERANCE = 0.25
PARTS = ("aic_flat", "aic_curved", "the choice")


def expect_curved(f: Function, scatter: float, order: int) -> None:
    """Twenty supernovae lie `scatter` σ above and below one closed universe, in pairs."""
    survey = replace(CLOSED.repeated(4), sigma=np.full(20, 0.06))
    survey = replace(survey, scatter=scatter * survey.sigma * np.repeat([1, -1], 10))
    _, curved, choice = f(*shuffled(order, *survey.data)).parts(*PARTS)
    expected = 20 * scatter**2 + 4 + 12 / 17
    _, _, misfit = chi2_range(survey.exact, survey.sigma, survey.exact)
    expect_between(curved, expected, expected - AIC_TOLERANCE, expected + AIC_TOLERANCE + misfit)
    expect_words(choice, "curved")


@flat_vs_curved.example
def perfect_fit(f: Function) -> None:
    """Exact supernovae from a closed universe give the curved model χ²min = 0, and it wins."""
    expect_curved(f, 0, 1)


@flat_vs_curved.property(1, scatter=st.sampled_from([1.0, 0.5, 2.0]), order=shuffle)
def even_scatter(f: Function, scatter: float, order: int) -> None:
    """Moving pairs of supernovae kσ up and down adds k² to χ² for each, and leaves the choice."""
    expect_curved(f, scatter, order)


@flat_vs_curved.comparison
def simulated_surveys(f: Function, reference: Reference, random: Random) -> None:
    """Both AICs and the choice are right for flat, closed and open universes."""
    omega_m = round(random.uniform(0.36, 0.46), 2)
    flat, closed, opened = (
        simulate(distance_modulus, universe, random, error=0.06)
        for universe in [(omega_m, 1 - omega_m), (omega_m + 0.25, 1.12), (omega_m - 0.2, 0.17)]
    )
    surveys = (flat, closed.with_outliers(), opened)
    results = [f(*survey.data).parts(*PARTS) for survey in surveys]
    found = [[aic.number() for aic in parts[:2]] for parts in results]
    best = [reference(*survey.data)[:2] for survey in surveys]
    with sign_of(search_fault(np.array(found), np.array(best))):
        for survey, (*aics, choice) in zip(surveys, results, strict=True):
            # The student's distances matter at both best fits, and the flat one is between these.
            universes = survey.universe, (0.25, 0.75), (0.45, 0.55)
            offsets = right_offsets(f.other(distance_modulus), survey.z, *universes)
            answers = [reference(*survey.corrected(offset)) for offset in offsets]
            for i, part in enumerate(aics):
                right = [answer[i] for answer in answers]
                least, most = min(right) - AIC_TOLERANCE, max(right) + AIC_TOLERANCE
                expect_between(part, right[0], least, most)
            expect_words(choice, answers[0][2])


def search_fault(found: Array, best: Array) -> str | None:
    """Each has a row of two AICs for each survey."""
    excess = found - best
    flat, curved = excess.T
    if np.all(np.abs(flat) < 10) and np.all(np.isnan(curved)):
        return "no_big_bang_in_search"
    # A wrong penalty adds much the same each time, and a wrong χ² is far out on the poor fit.
    is_uneven = np.ptp(excess, axis=0).max() > 2 * AIC_TOLERANCE and np.any(found != found.round())
    return "minimum_missed" if is_uneven and np.all((excess > -0.5) & (excess < 10)) else None
