"""Every usual way of doing a numerical task is right, and a search that stalls is told so."""

import itertools
from functools import partial

import numpy as np
import pytest
from scipy.integrate import cumulative_simpson, cumulative_trapezoid, simpson
from scipy.optimize import minimize, minimize_scalar

from bayesgrade.authoring.task import memoize
from bayesgrade.engine import marking
from bayesgrade.submission.work import Work
from work import COURSE, TASKS, grade_alone, handout_of

MARGINALS = {"sum": np.sum, "trapezoids": np.trapezoid, "simpson": simpson}
RUNNING_TOTALS = {
    "sum": lambda p: np.cumsum(p) / p.sum(),
    "midpoints": lambda p: (np.cumsum(p) - p / 2) / p.sum(),
    "trapezoids": lambda p: cumulative_trapezoid(p, initial=0) / np.trapezoid(p),
    "simpson": lambda p: cumulative_simpson(p, initial=0) / simpson(p),
    "sum, normalised by trapezoids": lambda p: np.cumsum(p) / np.trapezoid(p),
    "trapezoids, normalised by a sum": lambda p: cumulative_trapezoid(p, initial=0) / p.sum(),
}
QUANTILES = {
    "interpolated": lambda grid, below: np.interp([0.16, 0.84], below, grid),
    "next point": lambda grid, below: grid.take(below.searchsorted([0.16, 0.84]), mode="clip"),
    "nearest point": lambda grid, below: grid[[abs(below - q).argmin() for q in (0.16, 0.84)]],
}
TABLES = {
    "fit_line": memoize(TASKS["line_chi2_grid"].reference()),
    "supernova_intervals": COURSE.module("checks/supernova_grid.py").chi2_table,
}


def intervals(name, marginal, running_total, quantile, *given):
    chi2 = TABLES[name](*given)
    joint = np.exp((chi2.min() - chi2) / 2)
    marginals = (MARGINALS[marginal](table, axis=1) for table in (joint, joint.T))
    below = map(RUNNING_TOTALS[running_total], marginals)
    return list(map(QUANTILES[quantile], given[3:], below))


@pytest.mark.slow
@pytest.mark.parametrize("name", TABLES)
def test_every_usual_way_to_find_intervals_on_a_grid_passes(name):
    failed = [
        method
        for method in itertools.product(MARGINALS, RUNNING_TOTALS, QUANTILES)
        if grade_alone(name, partial(intervals, name, *method), explain=False).needs_work
    ]
    assert failed == []


def test_trapezoids_pass_where_a_grid_cuts_the_posterior_off():
    method = partial(intervals, "supernova_intervals", "trapezoids", "trapezoids", "interpolated")
    assert grade_alone("supernova_intervals", method).status == "passed"


@pytest.mark.parametrize(
    "method",
    ["inverted_cdf", "hazen", "weibull", "linear", "lower", "higher", "midpoint", "nearest"],
)
def test_every_convention_for_a_quantile_of_samples_passes(method):
    def interval(samples, level=0.68):
        return np.quantile(samples, [(1 - level) / 2, (1 + level) / 2], method=method)

    assert grade_alone("sample_interval", interval).status == "passed"


def search(method, start, z, mu, sigma):
    def chi2(point):
        return min(TASKS["supernova_chi2"].reference()(z, mu, sigma, *point), 1e12)

    flat = minimize_scalar(lambda om: chi2((om, 1 - om)), bounds=(0, 1)).fun
    curved = minimize(chi2, start, method=method, bounds=[(0, 1), (0, 1.5)]).fun
    aics = [TASKS["aic"].reference()(least, p, len(z)) for least, p in [(flat, 1), (curved, 2)]]
    return *aics, "flat" if aics[0] < aics[1] else "curved"


def self_checked(function):
    right = {t.name: t.reference() for t in COURSE.exercises["model_selection"].functions()}
    exercise = handout_of(COURSE, "model_selection").exercises["model_selection"]
    return marking.grade(
        exercise, Work(right | {"flat_vs_curved": function}), 0, self_check=True
    ).tasks[-1]


@pytest.mark.parametrize("start", [(0.3, 0.7), (0.5, 0.75)])
def test_a_search_that_stops_on_a_bound_is_told_so_by_both_kinds_of_check(start):
    stalling = partial(search, "Nelder-Mead", start)
    final = grade_alone("flat_vs_curved", stalling)
    assert final.mistake == "stopped_on_a_bound"
    for result in (final, self_checked(stalling)):
        assert result.status == "failed"
        assert "search stopped on a bound" in result.feedback


@pytest.mark.parametrize("method", ["L-BFGS-B", "SLSQP"])
def test_a_search_with_bounds_that_finds_the_best_fit_passes(method):
    sound = partial(search, method, (0.3, 0.7))
    assert grade_alone("flat_vs_curved", sound).status == "passed"
    assert self_checked(sound).status == "passed"


def test_the_distances_that_self_checks_use_near_an_edge_are_right():
    for survey in COURSE.module("checks/_supernovae.py").NEAR_AN_EDGE:
        right = TASKS["distance_modulus"].reference()(survey.z, *survey.universe)
        assert survey.exact == pytest.approx(right, abs=5e-5)
