"""Inputs cover what the starters promise, and keep to it."""

import pickle
from functools import cache

import numpy as np
import pytest

from bayesgrade.authoring import Function
from bayesgrade.authoring.function import Reply
from bayesgrade.authoring.running import running
from bayesgrade_reference.supernova_grid import has_big_bang
from work import COURSE, TASKS, answer, grade_alone

supernova_posterior = COURSE.module("checks/_exact.py").supernova_posterior
target_posterior = COURSE.module("checks/_exact.py").target_posterior
best_flat = COURSE.module("checks/_surveys.py").best_flat

SAMPLERS = ("run_chain", "sample_supernovae")
each_seed = pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
each_exact_task = pytest.mark.parametrize("name", [name for name in TASKS if name not in SAMPLERS])


def cases(name, seed, kind="comparison"):
    checks = [c for c in TASKS[name].checks() if c.is_comparison == (kind == "comparison")]
    return [case for check in checks for case in check.cases(seed) if case.values]


@cache
def calls(name, seed):
    """The arguments of each call that right work gets."""
    task = TASKS[name]
    f = Function(task, lambda called, arguments: Reply(called.right_answer(*arguments)))
    for check in (check for check in task.checks() if not check.is_self_check_only):
        with running(check, f) as run:
            for case in check.cases(seed):
                run.case(case)
    return [call.arguments for call in f.calls]


@each_exact_task
def test_arrays_arrive_as_float64(name):
    arrays = [a for arguments in calls(name, 0) for a in arguments if isinstance(a, np.ndarray)]
    assert [array.dtype.name for array in arrays] == ["float64"] * len(arrays)


@pytest.mark.parametrize("name", TASKS)
def test_a_self_check_tries_the_inputs_that_final_grading_does(name):
    assert pickle.dumps(cases(name, 0, "property")) == pickle.dumps(cases(name, 7, "property"))


@each_exact_task
@pytest.mark.slow
def test_a_function_that_remembers_answers_and_overlooks_an_argument_fails(name):
    task = TASKS[name]
    # A search or a grid is too costly to repeat for redshifts alone.
    spared = {"z"} if name in ("supernova_intervals", "log_posterior", "flat_vs_curved") else set()
    spared |= {"grid"} if name == "posterior_std" else set()  # its step is fixed by the density
    survivors = []
    for place, parameter in enumerate(task.parameters):
        answers = {}

        def forgetful(*arguments, place=place, answers=answers):
            key = pickle.dumps(
                [np.asarray(a).tolist() for i, a in enumerate(arguments) if i != place]
            )
            if key not in answers:
                answers[key] = task.right_answer(*arguments)
            return answers[key]

        if parameter not in spared and grade_alone(name, forgetful, explain=False).score:
            survivors.append(parameter)
    assert survivors == []


# Each is right for a textbook's inputs.
NARROW = {
    "a search that ignores the errors": (
        "flat_vs_curved",
        'minimize(lambda t: chi2(*t), [0.4, 0.6], method="Nelder-Mead").fun',
        "chi2(*minimize(lambda t: sum((mu - [distance_modulus(one, *t) for one in z]) ** 2),"
        ' [0.4, 0.6], method="Nelder-Mead").x)',
    ),
    "tied redshifts dropped": (
        "supernova_chi2",
        "    model = ",
        "    z, i = np.unique(z, return_index=True)\n    mu, sigma = mu[i], sigma[i]\n    model = ",
    ),
    "a clamped probability": (
        "prob_disease_after",
        "        p = prob_disease(sens, p",
        "        p = max(p, 1e-12)\n        p = prob_disease(sens, p",
    ),
    "a level in whole percent": ("confidence_interval", "(1 - level)", "(1 - round(level, 2))"),
    "a box that is too narrow": (
        "sample_supernovae",
        "theta: log_posterior(",
        "theta: -np.inf if theta[0] > 0.6 else log_posterior(",
    ),
}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::scipy.integrate.IntegrationWarning")
@pytest.mark.parametrize(("name", "old", "new"), NARROW.values(), ids=NARROW)
def test_work_that_is_right_for_only_part_of_its_domain_fails(name, old, new):
    exec(answer(TASKS[name].exercise, (old, new)), names := {})
    assert grade_alone(name, names[name], explain=False).status == "failed"


@pytest.mark.parametrize("seed", range(20))
def test_rounding_in_a_right_formula_costs_nothing(seed):
    def by_complement(results, hit, p, alarm):
        for positive in results:
            ill, well = (hit, alarm) if positive else (1 - hit, 1 - alarm)
            p = 1 - well * (1 - p) / (ill * p + well * (1 - p))
        return p

    assert grade_alone("prob_disease_after", by_complement, seed, explain=False).status == "passed"


@each_seed
def test_densities_keep_their_promises(seed):
    for name in ("posterior_mean", "posterior_std", "confidence_interval"):
        for grid, density, *_ in calls(name, seed):
            assert np.trapezoid(density, grid) == pytest.approx(1, abs=1e-6)
            assert max(density[0], density[-1]) < 1e-6 * density.max()
            if name == "confidence_interval":
                assert TASKS["posterior_std"].reference()(grid, density) >= 50 * (grid[1] - grid[0])


@each_seed
def test_priors_allow_a_fair_fit_and_sums_agree_with_trapezia(seed):
    for grid, chi2, prior in calls("posterior_from_chi2", seed):
        assert chi2[prior > 0].min() < chi2.min() + 100
        density = TASKS["posterior_from_chi2"].reference()(grid, chi2, prior)
        assert density.sum() * (grid[1] - grid[0]) == pytest.approx(1, abs=0.003)


@each_seed
def test_tables_for_bayes_factors_are_large_and_fade_at_their_edges(seed):
    for table in (table for pair in calls("bayes_factor", seed) for table in pair):
        edges = [np.take(table, end, axis).min() for axis in range(table.ndim) for end in (0, -1)]
        assert min(table.shape) >= 201
        assert min(edges) > table.min() + 25


@each_seed
def test_redshifts_and_grids_stay_where_there_are_distances(seed):
    for z, *universe in calls("distance_modulus", seed):
        assert 0.01 <= z.min() <= z.max() <= 1.5
        assert has_big_bang(1.5, *universe)
    for z, _, _, om_grid, ol_grid in calls("supernova_intervals", seed):
        assert 0 <= om_grid[0] < om_grid[-1] <= 1
        assert 0 <= ol_grid[0] < ol_grid[-1] <= 1.5
        assert has_big_bang(z.max(), om_grid[0], ol_grid[-1])


@each_seed
def test_searches_get_about_20_supernovae_whose_best_fits_are_inside_the_box(seed):
    for survey in (case.values["survey"] for case in cases("flat_vs_curved", seed)):
        assert 17 <= survey.size <= 24
        assert 0.03 < best_flat(*survey.data)[0] < 0.97
        assert np.all(np.abs(np.divide(survey.universe, [1, 1.5]) - 0.5) < 0.48)


def assert_of_the_promised_size(posterior):
    covariance = np.cov(posterior.points.T, aweights=posterior.weights)
    assert np.all((posterior.sd > 0.0295) & (posterior.sd < 0.151))
    assert abs(covariance[0, 1]) <= 0.951 * posterior.sd.prod()


@each_seed
def test_samplers_get_posteriors_of_the_promised_size(seed):
    for case in cases("run_chain", seed) + cases("run_chain", seed, "property"):
        for target, start, _ in case.values["problems"]:
            assert_of_the_promised_size(posterior := target_posterior(target))
            assert 90 < posterior.chi2(start[None])[0] < 110
            ball = start + 0.01 * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
            assert np.all(np.isfinite(target.at_each(ball)))
    for case in cases("sample_supernovae", seed):
        for survey, _ in case.values["surveys"]:
            assert_of_the_promised_size(supernova_posterior(*survey.data))
