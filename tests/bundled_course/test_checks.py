"""Right work passes, and wrong work fails."""

from dataclasses import replace

import pytest

from bayesgrade.engine import marking
from unsandboxed import grade_source, live
from work import COURSE, TASKS, WITH_FUNCTIONS, answer, feedback, grade_alone, lost

EXERCISES = list(WITH_FUNCTIONS.values())


def test_the_class_has_23_functions():
    assert [len(exercise.tasks) for exercise in EXERCISES] == [3, 4, 4, 3, 4, 5]


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda e: e.name)
@pytest.mark.parametrize("constant", ["0", "0.5", "(0, 0)", "np.nan", "np.inf", "'strong'"])
def test_constants_score_nothing(exercise, constant):
    functions = (f"def {task.name}(*_): return {constant}" for task in exercise.functions())
    source = "\n".join(["import numpy as np", *functions])
    assert grade_source(exercise, source, explain=False).score == 0


@pytest.mark.parametrize("name", TASKS)
def test_one_right_answer_for_every_input_scores_nothing(name):
    """Hard-code whichever answer the worked example wants."""
    answers = []

    def hard_coded(*arguments):
        answers.append(answers[0] if answers else TASKS[name].stand_in()(*arguments))
        return answers[0]

    assert grade_alone(name, hard_coded, explain=False).score == 0


SLIPS = [
    ("prob_disease", "fpr * (1 - prev)", "fpr", "everyone_healthy"),
    ("prob_disease", "+ fpr * (1", "+ 0.05 * (1", "lecture_numbers"),
    ("update", "product / sum(products)", "product", "posterior_not_normalised"),
    ("prob_disease_after", "prob_disease(1 - sens, p, 1 - fpr)", "p", "negatives_ignored"),
    ("posterior_from_chi2", "(chi2 - chi2.min())", "chi2", "underflow"),
    ("posterior_from_chi2", "chi2.min()", "chi2.max()", "overflow"),
    ("posterior_from_chi2", "t.sum() * (grid[1] - grid[0])", "t.sum()", "sums_to_one"),
    ("posterior_std", "np.sqrt(", "(", "variance_for_std"),
    ("confidence_interval", "(1 - level) / 2", "1 - level", "tails_not_halved"),
    ("confidence_interval", "(1 - level) / 2", "0.16", "level_ignored"),
    ("line_chi2_grid", "/ sigma) ** 2", ") ** 2 / sigma", "sigma_unsquared"),
    ("line_chi2_grid", "return chi2", "return chi2.T", "grid_transposed"),
    ("joint_probability", "(chi2_grid - chi2_grid.min())", "chi2_grid", "underflow"),
    ("marginalize", "(axis=1), joint.sum(axis=0)", "(0), joint.sum(1)", "wrong_axis"),
    ("fit_line", "(0.16, 0.84)", "(0.32, 0.68)", "tails_not_halved"),
    ("distance_modulus", "ok = 1 - om - ol", "ok = 0", "no_curved_geometry"),
    ("distance_modulus", "return 5 * math.log10", "5 * math.log10", None),
    ("supernova_chi2", "/ sigma) ** 2", ") ** 2 / sigma", "sigma_unsquared"),
    ("supernova_intervals", "(chi2 - chi2.min())", "chi2", "underflow"),
    ("aic", "(n - p - 1)", "(n - p + 1)", "wrong_denominator"),
    ("bayes_factor", " - chi2.min() / 2", "", "separate_shifts"),
    ("jeffreys", "1 / k if k < 1 else k", "k", "reciprocal_forgotten"),
    ("flat_vs_curved", ".fun, 2,", ".fun, 1,", "parameters_miscounted"),
    ("flat_vs_curved", "0, 1, 501", "0, 1, 11", "minimum_missed"),
]


def grade_task(name, source):
    """A report on this task alone."""
    exercise = COURSE.exercises[TASKS[name].exercise]
    return marking.grade(
        replace(exercise, pasted=(), tasks=[TASKS[name]]), live(exercise, source), 0
    )


@pytest.mark.parametrize(("name", "old", "new", "mistake"), SLIPS)
@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::scipy.integrate.IntegrationWarning")
def test_a_slip_in_a_students_own_code_is_named(name, old, new, mistake):
    report = grade_task(name, answer(TASKS[name].exercise, (old, new)))
    assert lost(report) == {name: "failed"}
    assert report.tasks[0].mistake == mistake
    assert feedback(report, name).count("Call:") == 1


@pytest.mark.parametrize(
    ("name", "old", "new", "mistake"),
    [slip for slip in SLIPS if slip[0] in ("prob_disease", "posterior_from_chi2")],
)
@pytest.mark.slow
def test_a_slip_costs_only_its_own_task(grade, name, old, new, mistake):
    report = grade(answer(TASKS[name].exercise, (old, new)))
    assert lost(report) == {name: "failed"}
    assert {task.name: task.mistake for task in report.tasks if task.mistake} == {name: mistake}


@pytest.mark.slow
def test_distances_from_astropy_pass(grade):
    text = """
from astropy.cosmology import LambdaCDM

def distance_modulus(z, om, ol):
    return LambdaCDM(70, om, ol).distmod(z)
"""
    assert grade(text, time_factor=3).tasks[0].status == "passed"


def test_distances_that_assume_sorted_redshifts_fail():
    table = """
one_distance = distance_modulus

def distance_modulus(z, om, ol):
    z = np.atleast_1d(z)
    knots = np.geomspace(z[0], z[-1], 40 if len(z) > 1 else 1)
    return np.interp(np.log(z), np.log(knots), [one_distance(k, om, ol) for k in knots])
"""
    report = grade_task("distance_modulus", answer("supernova_grid") + table)
    assert report.tasks[0].mistake == "redshifts_assumed_sorted"


@pytest.mark.slow
def test_any_container_of_the_right_number_passes(grade):
    """Each call returns the next kind of container, and the checks make more calls than kinds."""
    text = """
import itertools, numpy as np, pandas as pd, astropy.units as u
from fractions import Fraction

WRAPS = itertools.cycle([
    np.float64, np.array, lambda x: [x], lambda x: (x,), lambda x: pd.Series([x]),
    lambda x: x * u.one, Fraction,
])

def aic(c, p, n):
    return next(WRAPS)(c + 2 * p * n / (n - p - 1))
"""
    assert grade(text, time_factor=3).tasks[0].status == "passed"
