"""Right work passes, wrong work fails, and one bug costs once."""

import ast
import inspect
import re
from contextlib import nullcontext

import pytest

from bayesgrade import engine
from bayesgrade.checks import exercises
from work import answer, feedback, lost, starter

EXERCISES = list(exercises().values())
TASKS = [task for exercise in EXERCISES for task in exercise.tasks]
each_exercise = pytest.mark.parametrize("exercise", EXERCISES, ids=lambda e: e.name)


def test_the_class_has_23_tasks():
    assert [len(exercise.tasks) for exercise in EXERCISES] == [3, 4, 4, 3, 4, 5]


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_each_task_has_every_kind_of_check_and_one_signature(task):
    assert {check.kind for check in task.checks} == {"example", "property", "comparison"}
    assert all(check.statement for check in task.checks)
    stubs = {n.name: n for n in ast.parse(starter(task.exercise)).body if hasattr(n, "args")}
    assert tuple(argument.arg for argument in stubs[task.name].args.args) == task.parameters
    assert tuple(inspect.signature(task.reference()).parameters) == task.parameters


@each_exercise
def test_the_reference_passes(exercise):
    functions = {task.name: task.reference() for task in exercise.functions()}
    assert lost(engine.grade(exercise, lambda *_: nullcontext(functions), seed=1)) == {}


@each_exercise
def test_a_beginners_style_passes(grade, exercise):
    """One quad per supernova, c = 3e5, one redshift at a time, and a Metropolis by hand."""
    report = grade(answer(exercise.name))
    assert report.exercise == exercise.name
    assert {task.status for task in report.tasks} == {"passed"}


@each_exercise
def test_the_starter_is_not_attempted(grade, exercise):
    report = grade(starter(exercise.name))
    assert (report.exercise, report.score) == (exercise.name, 0)
    assert {task.status for task in report.tasks} == {"not_attempted"}


@each_exercise
@pytest.mark.parametrize("constant", ["0", "0.5", "(0, 0)", "np.nan", "np.inf", "'strong'"])
def test_constants_score_nothing(grade, exercise, constant):
    text = starter(exercise.name).replace("raise NotImplementedError", f"return {constant}")
    assert grade(text).score == 0


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_one_right_answer_for_every_input_scores_nothing(task):
    """Hard-code whichever answer the worked example wants."""
    exercise = exercises()[task.exercise]
    answers = []

    def hard_coded(*arguments):
        answers.append(answers[0] if answers else task.reference()(*arguments))
        return answers[0]

    alone = type(exercise)(exercise.name, exercise.number, tasks=[task])
    functions = {t.name: t.reference() for t in exercise.functions()} | {task.name: hard_coded}
    assert engine.grade(alone, lambda *_: nullcontext(functions), seed=0).score == 0


MISTAKES = [
    ("prob_disease", "fpr * (1 - prev)", "fpr"),
    ("prob_disease", "fpr * (1 - prev)", "(1 - fpr) * (1 - prev)"),
    ("prob_disease", "return sens * prev /", "return 100 * sens * prev /"),
    ("prob_disease", "+ fpr * (1", "+ 0.05 * (1"),
    ("update", "product / sum(products)", "product"),
    ("prob_disease_after", "prob_disease(1 - sens, p, 1 - fpr)", "p"),
    ("prob_disease_after", "prob_disease(sens, p, fpr)", "prob_disease(sens, prev, fpr)"),
    ("posterior_from_chi2", "(chi2 - chi2.min())", "chi2"),
    ("posterior_from_chi2", "chi2.min()", "chi2.max()"),
    ("posterior_from_chi2", "-0.5 *", "-1 *"),
    ("posterior_from_chi2", "prior * np", "np"),
    ("posterior_from_chi2", "weight.sum() * (grid[1] - grid[0])", "weight.sum()"),
    ("posterior_mean", "np.sum(grid * density) * (grid[1] - grid[0])", "grid[density.argmax()]"),
    ("posterior_std", "np.sqrt(", "("),
    ("confidence_interval", "(1 - level) / 2", "1 - level"),
    ("confidence_interval", "(1 - level) / 2", "0.16"),
    ("line_chi2_grid", "/ sigma) ** 2", ") ** 2 / sigma"),
    ("line_chi2_grid", "return chi2", "return chi2.T"),
    ("line_chi2_grid", "return chi2", "return chi2 / len(x)"),
    ("joint_probability", "(chi2_grid - chi2_grid.min())", "chi2_grid"),
    ("marginalize", "joint.sum(axis=1), joint.sum(axis=0)", "joint.sum(0), joint.sum(1)"),
    ("marginalize", "joint.sum(axis=1)", "joint.max(axis=1) / joint.max(axis=1).sum()"),
    ("fit_line", "(0.16, 0.84)", "(0.32, 0.68)"),
    ("distance_modulus", "ok = 1 - om - ol", "ok = 0"),
    ("distance_modulus", "(1 - om - ol) * (1 + z) ** 2 + ol", "1 - om"),
    ("distance_modulus", "math.log10", "math.log"),
    ("distance_modulus", "* (1 + z) * c", "* c"),
    ("distance_modulus", "return 5 * math.log10", "5 * math.log10"),
    ("supernova_chi2", "/ sigma) ** 2", ") ** 2 / sigma"),
    ("supernova_intervals", "-0.5 *", "-1 *"),
    ("supernova_intervals", "(chi2 - chi2.min())", "chi2"),
    ("supernova_intervals", "chi2.min()", "chi2.mean()"),
    ("aic", " + 2 * p * (p + 1) / (n - p - 1)", ""),
    ("aic", "(n - p - 1)", "(n - p + 1)"),
    ("aic_ratio", "(first - second)", "(second - first)"),
    ("bayes_factor", "np.mean", "np.sum"),
    ("bayes_factor", " - chi2.min() / 2", ""),
    ("bayes_factor", "chi2.min()", "chi2.max()"),
    ("jeffreys", "1 / k if k < 1 else k", "k"),
    ("flat_vs_curved", ".fun, 2,", ".fun, 1,"),
    ("flat_vs_curved", "flat < curved", "flat > curved"),
    ("flat_vs_curved", "0, 1, 501", "0, 1, 11"),
]


@pytest.mark.parametrize(("name", "old", "new"), MISTAKES)
def test_a_mistake_costs_its_own_task_and_no_other(grade, name, old, new):
    exercise = next(task.exercise for task in TASKS if task.name == name)
    assert lost(grade(answer(exercise, (old, new)))) == {name: "failed"}


def test_follow_through_names_the_function_to_fix(grade):
    report = grade(answer("bayes", ("fpr * (1 - prev)", "fpr")))
    assert report.tasks[2].status == "follow_through"
    assert "`prob_disease`" in report.tasks[2].feedback


def test_follow_through_names_the_first_cause_in_a_chain(grade):
    report = grade(answer("supernova_grid", ("H0 = 70", "H0 = 71")))
    assert lost(report) == {"distance_modulus": "failed"}
    assert feedback(report, "supernova_intervals").endswith("fix `distance_modulus`.")


def test_a_second_bug_still_fails(grade):
    report = grade(answer("bayes", ("fpr * (1 - prev)", "fpr"), ("1 - fpr)", "fpr)")))
    assert list(lost(report)) == ["prob_disease", "prob_disease_after"]
    assert "even with a right `prob_disease`" in feedback(report, "prob_disease_after")


def test_a_bug_in_pasted_distances_costs_nothing(grade):
    report = grade(answer("model_selection", ("ok = 1 - om - ol", "ok = 0")))
    assert (report.score, report.tasks[-1].status) == (10, "follow_through")
    assert "Call:     distance_modulus(" in report.notes[0]


def test_an_early_function_may_inherit_from_a_later_one(grade):
    on_update = (
        "sens * prev / (sens * prev + fpr * (1 - prev))",
        "update([prev, 1 - prev], [sens, fpr])[0]",
    )
    report = grade(answer("bayes", on_update, ("product / sum(products)", "product")))
    assert lost(report) == {"update": "failed"}
    assert feedback(report, "prob_disease_after").endswith("fix `update`.")


def test_two_functions_cannot_each_inherit_from_the_other(grade):
    circle = (
        "sens * prev / (sens * prev + fpr * (1 - prev))",
        "prob_disease_after([True], sens, prev, fpr)",
    )
    assert lost(grade(answer("bayes", circle))) == {"prob_disease": "failed"}


def test_distances_from_astropy_pass(grade):
    text = """
from astropy.cosmology import LambdaCDM

def distance_modulus(z, om, ol):
    return LambdaCDM(70, om, ol).distmod(z)
"""
    assert grade(text, time_factor=3).tasks[0].status == "passed"


def test_follow_through_reaches_a_sampler_through_two_faulty_functions(grade, monkeypatch):
    # The reference sampler calls back through the pipe at each step, so a short chain saves time.
    for name, value in [("WALKERS", 16), ("STEPS", 500), ("BURN_IN", 100)]:
        monkeypatch.setattr(f"bayesgrade_reference.supernova_mcmc.{name}", value)
    report = grade(answer("supernova_mcmc", ("H0 = 70", "H0 = 100"), ("chain[3000:]", "chain[:9]")))
    assert [t.status for t in report.tasks] == [
        "follow_through",
        "failed",
        "passed",
        "follow_through",
    ]


def test_agreeing_with_a_constant_earns_nothing(grade):
    text = re.sub(r"return 5 \* math.*", "return 42.0", answer("supernova_grid"))
    text = text.replace("distance_modulus(one, om, ol) for", "42.0 for")
    assert lost(grade(text)) == {"distance_modulus": "failed", "supernova_chi2": "failed"}


def test_distances_that_assume_sorted_redshifts_fail(grade):
    table = """
one_distance = distance_modulus

def distance_modulus(z, om, ol):
    z = np.atleast_1d(z)
    knots = np.geomspace(z[0], z[-1], 40 if len(z) > 1 else 1)
    return np.interp(np.log(z), np.log(knots), [one_distance(k, om, ol) for k in knots])
"""
    report = grade(answer("supernova_grid").partition("def supernova_chi2")[0] + table)
    assert "sorted" in feedback(report, "distance_modulus")


@pytest.mark.parametrize(
    "wrap",
    ["np.float64(x)", "np.array(x)", "[x]", "(x,)", "pd.Series([x])", "x * u.one", "Fraction(x)"],
)
def test_any_container_of_the_right_number_passes(grade, wrap):
    imports = "import numpy as np, pandas as pd, astropy.units as u\nfrom fractions import Fraction"
    text = f"{imports}\ndef aic(c, p, n):\n    x = c + 2 * p * n / (n - p - 1)\n    return {wrap}"
    assert grade(text, time_factor=3).tasks[0].status == "passed"
