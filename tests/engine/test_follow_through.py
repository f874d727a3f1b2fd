"""One bug costs once, and a second one still costs."""

import pytest

from unsandboxed import grade_source
from work import EXAMPLE, assert_left_to_a_person, counts, feedback, lost

COUNTS = EXAMPLE.exercises["counts"]
FACTORIAL = " / float(math.factorial(count))"
WRONG_SIGN = ("np.exp(-np.asarray(means))", "np.exp(-np.asarray(means) / 2)")
FAULTY = "(count, means):\n    return means**count * np.exp(-means / 2)\n"
ROUTES = {
    "a later task": (f"def poisson{FAULTY}", "poisson"),
    "a default argument": (f"def poisson{FAULTY}def go(*a, f=poisson): return f(*a)", "go"),
    "a registry": (
        f"R = []\ndef keep(f):\n    R.append(f)\n    return f\n@keep\ndef poisson{FAULTY}",
        "R[0]",
    ),
    "an earlier name": (f"def mine{FAULTY}R = [mine]\npoisson = mine", "R[0]"),
    "a static method": (
        f"class K:\n  @staticmethod\n  def f{FAULTY}poisson = K.f",
        "K.f",
    ),
    "a method": (
        f"class K:\n  def f(self, {FAULTY[1:]}k = K()\npoisson = k.f",
        "k.f",
    ),
    "a closure": (
        "def make(n): return lambda p, q: q**p * np.exp(-q / n)\nR = [make(2)]\npoisson = R[0]",
        "R[0]",
    ),
    "a string": (f"def poisson{FAULTY}", "globals()['pois' + 'son']"),
    "a partial": (f"import functools\ndef poisson{FAULTY}go = functools.partial(poisson)", "go"),
    "a wrapper": (
        f"def logged(f):\n    return lambda *a, **k: f(*a, **k)\n@logged\ndef poisson{FAULTY}",
        "poisson",
    ),
}


CALLER = """import numpy as np
def signal_posterior(s, n, b):
    weights = {}(n, s + b)
    return weights / np.trapezoid(weights, s)
"""
LIMIT = "def upper_limit" + counts().partition("def upper_limit")[2]


def test_follow_through_names_the_first_cause_in_a_chain():
    report = grade_source(COUNTS, counts(WRONG_SIGN))
    assert [task.status for task in report.tasks] == ["failed", *["follow_through"] * 2]
    assert feedback(report, "upper_limit").endswith("fix `poisson`.")


def test_a_second_bug_still_fails():
    report = grade_source(COUNTS, counts(WRONG_SIGN, ("s_grid + background", "s_grid + 1e-300")))
    assert list(lost(report)) == ["poisson", "signal_posterior"]
    assert "even with a right `poisson`" in feedback(report, "signal_posterior")
    assert report.tasks[1].mistake == "background_ignored"


@pytest.mark.parametrize(("definition", "route"), ROUTES.values(), ids=ROUTES)
def test_one_bug_costs_once_by_any_route(grade_example, definition, route):
    report = grade_example(f"{CALLER.format(route)}{definition}\n{LIMIT}")
    assert (lost(report), report.review) == ({"poisson": "failed"}, [])
    assert [(t.status, t.mistake) for t in report.tasks[1:]] == [("follow_through", None)] * 2


@pytest.mark.parametrize("body", ["raise NotImplementedError", "pass", "return np.ones(len(b))"])
def test_handing_work_to_a_stub_earns_nothing(grade_example, body):
    report = grade_example(f"{CALLER.format('poisson')}def poisson(a, b):\n    {body}\n")
    assert (report.score, report.review) == (0, [])
    assert "relies on `poisson`" in feedback(report, "signal_posterior")
    assert report.tasks[1].mistake is None


PASSED_DOWN = """import math, numpy as np
def poisson(n, means):
    *density, at_one = signal_posterior(np.append(means, 1.0), n, 0.0)
    return np.array(density) / at_one / math.e / float(math.factorial(n))
"""


def test_work_cannot_be_passed_down_to_a_later_function(grade_example):
    written = "def signal_posterior(s, n, b): return (s + b) ** n * np.exp(-s - b)"
    assert grade_example(PASSED_DOWN + written).tasks[0].status == "passed"
    assert grade_example(PASSED_DOWN + "def signal_posterior(s, n, b): return 0").score == 0


def test_a_bug_in_a_helper_that_two_tasks_share_goes_to_a_person(grade_example):
    shared = f"def mine{FAULTY}{CALLER.format('mine')}def poisson(a, b): return mine(a, b)"
    report = grade_example(shared)
    assert_left_to_a_person(report, "signal_posterior")
    assert "`mine`" in feedback(report, "signal_posterior")


def test_a_caller_that_expects_its_own_kind_of_value_goes_to_a_person(grade_example):
    own = "import array\ndef poisson(n, means):\n    return array.array('d', means)\n"
    caller = CALLER.format("poisson").replace("s + b)", "s + b); weights.typecode")
    caller = caller.replace("weights /", "np.array(weights) /")
    assert_left_to_a_person(grade_example(own + caller), "signal_posterior")


def test_a_caller_is_not_blamed_for_a_fault_that_another_tasks_checks_missed():
    long_only = (FACTORIAL, f"{FACTORIAL} + (len(means) > 1000)")
    assert_left_to_a_person(grade_source(COUNTS, counts(long_only)), "signal_posterior")


@pytest.mark.slow
def test_follow_through_reaches_a_sampler(grade_example):
    model = EXAMPLE.files["reference/lifetime.py"].decode().partition("@mistake_in")[0]
    report = grade_example(model.replace("-len(times) *", "-2 * len(times) *"))
    assert [task.status for task in report.tasks] == ["failed", "follow_through"]
