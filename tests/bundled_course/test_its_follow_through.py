"""One bug costs once, and a second one still costs."""

import re

import numpy as np
import pytest

from work import AFTER, COURSE, TASKS, UPDATE, answer, assert_left_to_a_person, feedback, lost

Interpolated = COURSE.module("checks/_interpolation.py").Interpolated
Target = COURSE.module("checks/_target.py").Target


def test_a_second_bug_still_fails(grade):
    report = grade(answer("bayes", ("fpr * (1 - prev)", "fpr"), ("1 - fpr)", "fpr)")))
    assert list(lost(report)) == ["prob_disease", "prob_disease_after"]
    assert "even with a right `prob_disease`" in feedback(report, "prob_disease_after")
    assert report.tasks[2].mistake == "wrong_negative_likelihood"


@pytest.mark.slow
def test_a_bug_in_pasted_distances_costs_nothing(grade):
    report = grade(answer("model_selection", ("ok = 1 - om - ol", "ok = 0")))
    assert (report.score, report.tasks[-1].status) == (10, "follow_through")
    assert [task.mistake for task in report.pasted] == ["no_curved_geometry"]


@pytest.mark.parametrize("body", ["return 43.16 + 5 * np.log10(z)", "return sin(z)", "print(z)"])
def test_pasted_distances_that_cannot_signal_a_missing_big_bang_cost_nothing(grade, body):
    text = f"""
import numpy as np

def distance_modulus(z, om, ol):
    {body}

def log_posterior(theta, z, mu, sigma):
    if not (0 < theta[0] < 1 and 0 < theta[1] < 1.5):
        return -np.inf
    chi2 = np.sum(((mu - distance_modulus(z, *theta)) / sigma) ** 2)
    return -chi2 / 2 if np.isfinite(chi2) else -np.inf
"""
    assert grade(text).tasks[0].status == "follow_through"


@pytest.mark.slow
def test_follow_through_reaches_a_sampler_through_two_faulty_functions(grade):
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
    text = text.partition("def supernova_intervals")[0]
    assert [task.status for task in grade(text).tasks[:2]] == ["failed", "failed"]


DISTANCES = """
import numpy as np

def hubble_law(z, om, ol, steps=100, h0=70):
    return 25 + 5 * np.log10(z * (1 + om * z) * 3e5 / h0)
"""


def chi2_status(grade, definition, call):
    chi2 = f"def supernova_chi2(z, mu, s, om, ol):\n    return np.sum(((mu - {call}) / s) ** 2)\n"
    return grade(f"{DISTANCES}\n{definition}\n{chi2}", time_factor=3).tasks[1].status


ALIAS = "distance_modulus = hubble_law"
WITH_UNITS = "from astropy.units import mag\ndistance_modulus = lambda *a: hubble_law(*a) * mag"


@pytest.mark.parametrize(
    ("definition", "call"),
    [
        (ALIAS, "hubble_law(z, om, ol)"),
        (ALIAS, "distance_modulus(z, om, ol, steps=20)"),
        (ALIAS, "distance_modulus(z[:, None], np.array([om, 0.5]), ol)[:, 0]"),
        ("distance_modulus = np.vectorize(hubble_law)", "distance_modulus(z, ol=ol, om=om)"),
        pytest.param(WITH_UNITS, "distance_modulus(z, om, ol).value", marks=pytest.mark.slow),
        (ALIAS, "(25 + 5 * np.log10(z * (1 + om * z) * 3e5 / 70))"),
    ],
    ids=["alias", "setting", "broadcast", "keywords", "quantity", "copied formula"],
)
def test_it_does_not_matter_how_the_faulty_function_is_called(grade, definition, call):
    assert chi2_status(grade, definition, call) == "follow_through"


@pytest.mark.parametrize("arguments", ["om, 0.7", "om, ol, h0=50"])
def test_a_second_bug_in_the_arguments_still_fails(grade, arguments):
    assert chi2_status(grade, ALIAS, f"distance_modulus(z, {arguments})") == "failed"


def test_keywords_keep_their_meaning_when_the_parameters_are_out_of_order(grade):
    text = """
def prob_disease(prevalence, sensitivity, false_positive_rate):
    return sensitivity * prevalence

def prob_disease_after(results, hit, p, alarm):
    for r in results:
        a, b = (hit, alarm) if r else (1 - hit, 1 - alarm)
        p = prob_disease(sensitivity=a, prevalence=p, false_positive_rate=b)
    return p
"""
    assert lost(grade(text + UPDATE)) == {"prob_disease": "failed"}


@pytest.mark.slow
def test_a_caller_may_allow_for_one_fault_and_inherit_another(grade):
    edits = [
        ("return chi2", "return chi2.T"),
        ("a_grid, b_grid)))", "a_grid, b_grid).T))"),
        ("(chi2_grid - chi2_grid.min())", "chi2_grid"),
    ]
    assert list(lost(grade(answer("marginalization", *edits)))) == [
        "line_chi2_grid",
        "joint_probability",
    ]


def test_working_in_place_is_not_blamed_for_a_callers_own_bug(grade):
    text = (
        answer("bayes")
        + """
def update(prior, likelihood):
    prior *= likelihood
    return prior / prior.sum()

def prob_disease_after(results, hit, p, alarm):
    for r in results:
        p, _ = update([p, 1 - p], [hit, alarm] if r else [1 - hit, 1 - alarm])
    return p
"""
    )
    assert lost(grade(text)) == {"prob_disease_after": "failed"}


@pytest.mark.parametrize("name", ["distance_modulus", "log_posterior"])
def test_a_stand_in_that_is_asked_again_and_again_saves_trips_and_stays_right(name):
    right, trips = TASKS[name].reference(), []
    random = np.random.default_rng(0)
    z, sigma = random.uniform(0.01, 1.5, 20), np.full(20, 0.05)
    mu = TASKS["distance_modulus"].reference()(z, 0.4, 0.8)
    patched = Interpolated(lambda *arguments: trips.append(1) or right(*arguments))

    def compare(points, z):
        for point in points:
            given = (z, *point) if name == "distance_modulus" else (point, z, mu, sigma)
            with np.errstate(all="ignore"):
                np.testing.assert_allclose(patched(*given), right(*given), rtol=2e-6, atol=2e-6)

    compare(random.normal([0.4, 0.8], [0.04, 0.08], (4000, 2)), z)
    assert len(trips) < 1500
    compare(random.uniform(-0.1, 1.6, (600, 2)), z)  # past the prior, and with no big bang
    compare([np.array([0.4, 0.8])], z[::-1])


def test_the_samplers_stand_in_gives_the_model_answers_chain():
    target, task = Target(0.4, 0.8, 0.05, 0.08), TASKS["run_chain"]
    chains = [f(target, [0.4, 0.9], 1) for f in (task.stand_in(), task.reference())]
    np.testing.assert_allclose(*chains)


def test_a_stand_in_takes_parameters_as_arrays_of_one_number():
    task, data = TASKS["supernova_chi2"], (np.array([0.5]), np.array([42.0]), np.array([0.1]))
    assert task.stand_in()(*data, np.array([0.3]), np.array([0.6])) == task.reference()(
        *data, 0.3, 0.6
    )


@pytest.mark.slow
def test_work_that_lacks_only_its_pasted_distances_goes_to_a_person(grade):
    text = answer("model_selection").replace("def distance_modulus", "def unused")
    report = grade(text + "def distance_modulus(z, om, ol):\n    raise NotImplementedError")
    assert lost(report) == {"flat_vs_curved": "failed"}
    assert "pasted in" in report.review[0]


MEAN = """
import collections, numpy as np
def posterior_mean(grid, density, power=1):
    return np.sum(grid**power * density)
def posterior_std(grid, density):
    return np.sqrt({} - posterior_mean(grid, density) ** 2)
"""


@pytest.mark.parametrize(
    "square", ["posterior_mean(grid, density, power=2)", "posterior_mean(grid**2, density)"]
)
def test_a_call_that_the_model_answer_cannot_take_goes_to_a_person(grade, square):
    assert_left_to_a_person(grade(MEAN.format(square)), "posterior_std")


def test_a_setting_that_changes_nothing_does_not_stop_follow_through(grade):
    edits = [
        ("b_grid):\n    chi2", "b_grid, verbose=True):\n    chi2"),
        ("a_grid, b_grid)))", "a_grid, b_grid, verbose=False)))"),
        ("/ sigma) ** 2", ") ** 2 / sigma"),
    ]
    report = grade(answer("marginalization", *edits))
    assert (lost(report), report.review) == ({"line_chi2_grid": "failed"}, [])


@pytest.mark.parametrize("signal", ["None", "0 * z", "1e10 + z"])
def test_a_caller_may_expect_its_own_signal_for_no_big_bang(grade, signal):
    text = f"""
import numpy as np

def distance_modulus(z, om, ol):
    x = 1 + np.linspace(0, z.max(), 99)
    return {signal} if min(om * x**3 + (1 - om - ol) * x**2 + ol) <= 0 else 40 + z

def log_posterior(theta, z, mu, sigma):
    model = distance_modulus(z, *theta)
    if not (0 < theta[0] < 1 and 0 < theta[1] < 1.5) or np.array_equal(model, {signal}):
        return -np.inf
    return -np.sum(((mu - model) / sigma) ** 2) / 2
"""
    assert grade(text).tasks[0].status == "follow_through"


def test_two_tasks_that_lean_on_each_other_cannot_both_be_excused(grade):
    text = "def prob_disease(*rates): return prob_disease_after([True], *rates)\n"
    report = grade(f"{text}{UPDATE}\n{AFTER}")
    assert lost(report) == {"prob_disease": "failed"}
    assert "prob_disease_after" in report.review[0]
