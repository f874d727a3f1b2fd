"""What a simple task can take and give, and the verdict on a sampler of any size."""

import numpy as np
import pytest

from bayesgrade.authoring import Failure, Posterior, Result, expect_samples
from bayesgrade.authoring.result import Call
from bayesgrade.core.errors import BrokenCheck
from bayesgrade.course import read_course
from work import EXAMPLE_TASKS, grade_alone, lost, write


def result(value, **tolerances):
    return Result(Call("f", (), ()), value, **tolerances)


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        (2.0, 2.000001, 2.00001),
        (1e-30, 1.0000001e-30, 0.0),
        (0.0, 1e-16, 1e-6),
        (-np.inf, -np.inf, -1e300),
        (np.array([1, 1e-200, -np.inf]), [1, 0, -np.inf], [1, 1e-7, -np.inf]),
        ((2e30, 7e8), [2e30, 7e8], [2e30, -5]),
        (True, np.True_, False),
        ("Very strong", ["Very strong"], "very strong"),
        ((1.5, "flat", np.ones(3)), [1.5, "flat", (1, 1, 1)], [1.5, "flat", (1, 1, 2)]),
    ],
)
def test_each_kind_of_answer_is_compared(expected, right, wrong):
    result(right).expect(expected)
    with pytest.raises(Failure):
        result(wrong).expect(expected)


def normal(size):
    """A correlated posterior that fills a billionth of its ranges."""
    root = np.tril(np.ones((size, size))) * np.geomspace(0.01, 1, size)[:, None]
    inverse = np.linalg.inv(root)
    posterior = Posterior.within(
        lambda *x: -np.sum((inverse @ np.subtract(x, 7)) ** 2) / 2, [(-90, 90)] * size
    )
    return posterior, lambda random, n: 7 + random.standard_normal((n, size)) @ root.T


@pytest.mark.parametrize("size", [1, 3, 6])
def test_a_sampler_of_any_size_is_judged(size):
    (posterior, draw), random = normal(size), np.random.default_rng(0)
    assert posterior.gap(draw(random, 10**5)) < 0.012
    expect_samples(lambda _: (result(draw(random, 1000)), [posterior]))
    for spoil in (lambda x: 7 + (x - 7) * 1.5, lambda x: x + posterior.sd / 2):
        with pytest.raises(Failure, match=r"cumulative|no probability"):
            expect_samples(lambda _, spoil=spoil: (result(spoil(draw(random, 1000))), [posterior]))


@pytest.mark.parametrize(
    ("log_prob", "draw"),
    [
        (lambda x: -x, lambda r: r.exponential(size=10**5)),
        (lambda x: 0.0, lambda r: r.uniform(0, 100, 10**5)),
        (lambda x: np.log(x) - 1000 * x - 5000, lambda r: r.gamma(2, 0.001, 10**5)),
        (
            lambda x: np.logaddexp(-((x - 30) ** 2) / 2, -((x - 50) ** 2) / 2),
            lambda r: r.normal(r.choice([30, 50], 10**5)),
        ),
    ],
    ids=["at an edge", "flat", "narrow and skewed", "two peaks"],
)
def test_a_posterior_is_found_whatever_its_shape(log_prob, draw):
    samples = draw(np.random.default_rng(0))[:, None]
    assert Posterior.within(log_prob, [(0, 100)]).gap(samples) < 0.012


def exact(times, seed, copies=1):
    draws = (
        copies * times.sum() / np.random.default_rng(seed).gamma(copies * len(times) - 1, size=4000)
    )
    return draws[draws <= 20]


def test_a_simple_sampler_task_passes_right_work_and_names_a_mistake():
    assert grade_alone("sample_lifetime", exact).status == "passed"
    assert grade_alone("sample_lifetime", lambda *a: exact(*a, 2)).mistake == "data_counted_twice"
    shifted = grade_alone("sample_lifetime", lambda *a: 1.3 * exact(*a))
    assert (shifted.status, shifted.mistake) == ("failed", None)
    assert EXAMPLE_TASKS["sample_lifetime"].parameters == ("times", "seed")


FUNCTIONS = {
    "course.toml": 'title = "T"\nexercises = ["slopes"]',
    "exercises/slopes.py": "def slope(f, x): ...\ndef is_rising(x): ...",
    "checks/slopes.py": """
import math
from bayesgrade.authoring import Task, floats, one_of
slope, is_rising = Task(points=1, atol=1e-4), Task(points=1)
slope.inputs(f=one_of(lambda x: x**3, lambda x: math.exp(x) * {}), x=floats(-2, 2))
is_rising.inputs(x=floats(0.1, 6))
""",
    "reference/slopes.py": """
import math
def slope(f, x): return (f(x + 1e-6) - f(x - 1e-6)) / 2e-6
def is_rising(x): return math.cos(x) > 0
""",
}
WORK = """import math
def slope(f, x): return (f(x + 1e-7) - f(x)) / {}
def is_rising(x): return slope(math.sin, x) > 0
"""


def slopes(folder, factor):
    checks = {"checks/slopes.py": FUNCTIONS["checks/slopes.py"].format(factor)}
    return read_course(write(folder, FUNCTIONS | checks))


def test_a_function_can_be_an_argument_even_in_follow_through(tmp_path, grade):
    course = slopes(tmp_path, 2)
    assert grade(WORK.format(1e-7), course=course).score == 2
    report = grade(WORK.format(-1e-7), course=course)
    assert (lost(report), report.tasks[1].status) == ({"slope": "failed"}, "follow_through")
    assert "slope(f=<a function>" in report.tasks[0].feedback


def test_such_a_function_cannot_carry_the_secrets_into_the_sandbox(tmp_path, grade):
    with pytest.raises(BrokenCheck, match=r"slopes.py, line 5: .*cannot use a task's secrets"):
        grade(WORK.format(1e-7), course=slopes(tmp_path, "is_rising.reference()(x)"))


MONTHS = {
    "course.toml": 'title = "T"\nexercises = ["months"]',
    "exercises/months.py": "def days(month): ...\ndef hours(month): ...",
    "checks/months.py": """
from bayesgrade.authoring import Task, one_of
days, hours = Task(points=1), Task(points=1)
for task in (days, hours):
    task.inputs(month=one_of(*"jan feb mar apr may jun jul aug sep oct nov dec".split()))
""",
    "reference/months.py": """
def days(month): return 28 if month == "feb" else 30 if month in "apr jun sep nov" else 31
def hours(month): return 24 * days(month)
""",
}


def test_each_of_many_words_is_tried_and_can_be_passed_on(tmp_path, grade):
    work = MONTHS["reference/months.py"].replace(" nov", "")
    report = grade(work, course=read_course(write(tmp_path, MONTHS)))
    assert [task.status for task in report.tasks] == ["failed", "follow_through"]
