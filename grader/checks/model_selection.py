"""The AIC, the Bayes factor, and flat against curved."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bayesgrade.authoring import Failure, Function, Result, StudentFunction, Task

from . import _models, _surveys
from ._inputs import chi2_offset, few, shift, shuffled
from ._models import bowl
from ._supernovae import (
    CLOSED,
    NEAR_AN_EDGE,
    ROUNDED_C,
    Survey,
    chi2_range,
    own_distances,
    right_offsets,
)
from ._types import Array, Reference
from .supernova_grid import distance_modulus, supernova_chi2

pasted = [distance_modulus]

aic = Task(
    points=2,
    hint="There are three terms, and the last matters only when there are few data.",
    rtol=1e-6,
)


def test_nine_points(aic: StudentFunction) -> None:
    """χ² = 8 with 3 parameters and 9 points gives 8 + 6 + 4.8 = 18.8."""
    assert aic(8.0, 3, 9) == aic.approx(18.8)


@few
@given(chi2=chi2_offset, n_params=st.integers(1, 5))
def test_many_points(aic: StudentFunction, chi2: float, n_params: int) -> None:
    """With very many points, each parameter costs 2."""
    assert aic(chi2, n_params, 10**8) == aic.approx(chi2 + 2 * n_params)


@aic.comparison(100, given=_models.fits)
def few_points(f: Function, reference: Reference, given: tuple[float, int, int]) -> None:
    """The AIC is right for any numbers of parameters and of points."""
    f(*given).expect(reference(*given))


aic_ratio = Task(
    points=1,
    hint="Only the difference matters. A ratio above 1 must mean that model 2 has the smaller AIC.",
    rtol=1e-6,
)


def test_two_apart(aic_ratio: StudentFunction) -> None:
    """A model whose AIC is smaller by 2 is e times as likely. Above 1 favours model 2."""
    assert aic_ratio(12.0, 10.0) == aic_ratio.approx(np.e)
    assert aic_ratio(10.0, 12.0) == aic_ratio.approx(1 / np.e)


@few
@given(offset=chi2_offset, difference=shift)
@example(offset=2000.0, difference=5.0)
def test_only_differences(aic_ratio: StudentFunction, offset: float, difference: float) -> None:
    """Adding the same amount to both AICs, however large, changes nothing."""
    before = aic_ratio.judged(5 + difference, 5.0).number()
    assert aic_ratio(offset + difference, offset) == aic_ratio.approx(before)


@aic_ratio.comparison(100, aics=_models.aic_pairs)
def either_way(f: Function, reference: Reference, aics: tuple[float, float]) -> None:
    """The ratio is right whichever model is better, and by however much."""
    f(*aics).expect(reference(*aics))


bayes_factor = Task(
    points=3,
    hint="Each prior sums to 1 over its own grid. Whatever you take from χ², take it from both.",
    seconds=10,
    rtol=0.03,  # means, sums and trapezoids are all right
)


def test_wider_prior(bayes_factor: StudentFunction) -> None:
    """Of two equally good fits, the one whose prior is half as wide has twice the evidence."""
    assert bayes_factor(bowl(5, (201, 12)), bowl(5, (201, 24))) == bayes_factor.approx(2)


def test_better_fit(bayes_factor: StudentFunction) -> None:
    """With the same prior, a fit that is better by 2 in χ² has e times the evidence."""
    assert bayes_factor(bowl(5, (201, 12)), bowl(7, (201, 12))) == bayes_factor.approx(np.e)


@settings(max_examples=5)
@given(least=chi2_offset, points=st.sampled_from([301, 601, 1001]))
@example(least=2000.0, points=601)
def test_finer_grid(bayes_factor: StudentFunction, least: float, points: int) -> None:
    """The same model on a finer grid has the same evidence, however large its χ²."""
    assert bayes_factor(bowl(least, (201, 15)), bowl(least, (points, 15))) == bayes_factor.approx(1)


@bayes_factor.comparison(tables=_models.evidence_tables)
def extra_parameter(f: Function, reference: Reference, tables: _models.Tables) -> None:
    """K is right for models with one or two parameters, whichever fits better."""
    f(*tables).expect(reference(*tables))


jeffreys = Task(
    points=1,
    hint="The scale steps at 3, 10 and 30. It gives the strength, whichever model is favoured.",
    ignore_case=True,
)


def test_each_label(jeffreys: StudentFunction) -> None:
    """K = 2, 5, 20 and 100 give the four labels in turn."""
    labels = {2: "barely worth mentioning", 5: "substantial", 20: "strong", 100: "very strong"}
    for k, label in labels.items():
        assert jeffreys(float(k)) == jeffreys.approx(label)


@given(k=st.sampled_from([5.0, 2.0, 20.0, 50.0, 1.25, 1000.0]))
def test_swapped_models(jeffreys: StudentFunction, k: float) -> None:
    """K and 1/K are equally strong evidence."""
    assert jeffreys(1 / k) == jeffreys.approx(jeffreys.judged(k).text())


@jeffreys.comparison(100, k=_models.bayes_factors)
def near_the_steps(f: Function, reference: Reference, k: float) -> None:
    """The label is right on both sides of each step."""
    f(k).expect(reference(k))


@jeffreys.symptom
def wrong_only_below_1(results: list[Result]) -> str | None:
    """Students who do not invert k return all sorts of things for it."""
    is_right: dict[bool, list[bool]] = {True: [], False: []}
    for result in results:
        (k,) = result.call.arguments
        is_right[k > 1].append(str(result.value).lower() == jeffreys.reference()(k))
    is_lost = all(is_right[True]) and sum(is_right[False]) <= len(is_right[False]) / 3
    return "reciprocal_forgotten" if is_lost else None


flat_vs_curved = Task(
    points=3,
    hint="Find each model's χ²min to 0.1, keeping clear of universes with no big bang. "
    "How many parameters has each?",
    seconds=90,
    is_search=True,
    atol=0.25,
    ignore_case=True,
)

CLEAR_WIN = 1.5  # nearer to a tie, the choice need only follow from the student's own AICs
PARTS = ("aic_flat", "aic_curved", "the choice")


def expect_curved(f: Function, scatter: float) -> None:
    """Twenty supernovae lie `scatter` σ above and below one closed universe, in pairs."""
    survey = replace(CLOSED.repeated(4), sigma=np.full(20, 0.06))
    survey = replace(survey, scatter=scatter * survey.sigma * np.repeat([1, -1], 10))
    _, curved, choice = f(*shuffled(1, *survey.data)).parts(*PARTS)
    expected = 20 * scatter**2 + 4 + 12 / 17
    _, _, misfit = chi2_range(survey.exact, survey.sigma, survey.exact)
    curved.expect_between(expected, expected - f.task.atol, expected + f.task.atol + misfit)
    choice.expect("curved")


def test_perfect_fit(flat_vs_curved: StudentFunction) -> None:
    """Exact supernovae from a closed universe give the curved model χ²min = 0, and it wins."""
    expect_curved(flat_vs_curved.judged, 0)


@given(scatter=st.just(1.0))
def test_even_scatter(flat_vs_curved: StudentFunction, scatter: float) -> None:
    """Moving pairs of supernovae kσ up and down adds k² to χ² for each, and leaves the choice."""
    expect_curved(flat_vs_curved.judged, scatter)


@flat_vs_curved.self_check_only
@given(survey=st.sampled_from(NEAR_AN_EDGE))
def test_near_an_edge(flat_vs_curved: StudentFunction, survey: Survey) -> None:
    """Exact supernovae give the curved model χ²min = 0, even near an edge of the box."""
    f = flat_vs_curved.judged
    # The best fit is no worse than the student's own distances are in the true universe.
    errors = [np.full(survey.size, ROUNDED_C)]
    if (own := own_distances(f.other(distance_modulus), survey.z, survey.universe)) is not None:
        errors.append(np.fmin(np.abs(own - survey.exact), distance_modulus.atol))
    misfit = max(np.sum((error / survey.sigma) ** 2) for error in errors)

    _, curved, _ = f(*shuffled(1, *survey.repeated(4).data)).parts(*PARTS)
    expected = 4 + 12 / 17
    if curved.number() > expected + f.task.atol + misfit and _fits_the_closed_universe(f):
        curved.fail(
            f"{expected:.4g}",
            f"Your search did not find the best fit, which is at (Ωm, ΩΛ) = {survey.universe}. The "
            "usual cause is that the search stopped on a bound, so print the point at which it "
            "ends. If that is on or beside an edge, search again from a little further inside.",
        )


def _fits_the_closed_universe(f: Function) -> bool:
    """If it does not, the fault is a more basic one, and the worked example will show it."""
    try:
        expect_curved(f, 0)
    except Failure:
        return False
    return True


@flat_vs_curved.comparison(survey=_surveys.verdicts)
def simulated_surveys(f: Function, reference: Reference, survey: Survey) -> None:
    """Both AICs and the choice are right for flat, closed and open universes."""
    *aics, choice = f(*survey.data).parts(*PARTS)
    # The student's distances matter at both best fits.
    universes = survey.universe, _surveys.best_flat(*survey.data)
    offsets = right_offsets(f.other(distance_modulus), survey.z, *universes)
    answers = [reference(*survey.corrected(offset)) for offset in offsets]
    for i, part in enumerate(aics):
        right = [answer[i] for answer in answers]
        part.expect_between(right[0], min(right) - f.task.atol, max(right) + f.task.atol)
    if abs(answers[0][0] - answers[0][1]) > CLEAR_WIN:
        choice.expect(answers[0][2])
    elif choice.text() not in (answer[2] for answer in answers):
        own = "flat" if aics[0].number() <= aics[1].number() else "curved"
        if choice.text() != own:
            found = " and ".join(f"{part.number():.6g}" for part in aics)
            choice.fail(repr(own), f"Your AICs are {found}, and the smaller one wins.")


def stopping_places(z: Array, mu: Array, sigma: Array) -> list[float]:
    """χ² where a search may stick: at each corner of the box, and at the best fit on each side."""
    corners = np.array([(0, 0), (1, 0), (1, 1.5), (0, 1.5), (0, 0)])
    chi2, found = partial(supernova_chi2.reference(), z, mu, sigma), []
    for start, end in pairwise(corners):
        found.append(chi2(*start))
        for _ in range(3):  # each round looks more closely around the best point of the last
            points = np.linspace(start, end, 21)
            best = int(np.argmin([chi2(*point) for point in points]))
            start, end = points[max(best - 1, 0)], points[min(best + 1, 20)]
        found.append(chi2(*points[best]))
    return found


def is_from_an_edge(result: Result) -> bool:
    z, mu, sigma = result.call.arguments
    chi2 = result.parts(*PARTS)[1].number() - aic.reference()(0, 2, len(z))
    places = [stopping_places(z, mu - offset, sigma) for offset in (0, ROUNDED_C)]
    return bool(np.any(np.abs(np.subtract(places, chi2)) < 0.1))


@flat_vs_curved.symptom
def search_fault(results: list[Result]) -> str | None:
    found = np.array([[aic.number() for aic in r.parts(*PARTS)[:2]] for r in results])
    excess = found - [flat_vs_curved.right_answer(*r.call.arguments)[:2] for r in results]
    flat, curved = excess.T
    if np.all(np.abs(flat) < 10) and np.all(np.isnan(curved)):
        return "no_big_bang_in_search"
    # A search that sticks on a bound is right for most data, and its flat model is right for all.
    missed = [r for r, over in zip(results, curved, strict=True) if over > flat_vs_curved.atol]
    is_mostly_right = np.all(np.abs(flat) < 1) and np.median(np.abs(curved)) < 0.1
    if is_mostly_right and any(map(is_from_an_edge, missed)):
        return "stopped_on_a_bound"
    # A wrong penalty adds much the same each time, and a wrong χ² is far out on the poor fit.
    is_uneven = np.ptp(excess, axis=0).max() > flat_vs_curved.atol and np.any(
        found != found.round()
    )
    is_small = np.all(np.abs(excess[found[:, 0].argmax()]) < 10) and np.all(excess < 100)
    is_too_high = excess.min() > -max(0.5, excess.max() / 4)  # right distances may lower it a bit
    return "minimum_missed" if is_uneven and is_small and is_too_high else None
