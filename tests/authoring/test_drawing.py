"""Hypothesis draws the inputs, and shrinks one that fails."""

import subprocess
import sys

import pytest
from hypothesis import strategies as st

from bayesgrade.authoring import drawing
from bayesgrade.sandbox.process import Child
from work import write

SQUARE = "def f(x):\n    return x * x\n"
GIVEN = """
    f = Task(points=1)
    @given(x=st.integers(-1000, 1000))
    def test_it(f, reference, x):
        assert f(x) == reference.f(x)
"""
WAYS = {
    "given": GIVEN,
    "a domain": "f = Task(points=1)\nf.inputs(x=integers(-1000, 1000))",
    "a strategy": "f = Task(points=1)\nf.inputs(x=st.integers(-1000, 1000))",
}
each_way = pytest.mark.parametrize("checks", WAYS.values(), ids=WAYS)


@each_way
@pytest.mark.parametrize(("bug", "smallest"), [("x < 0", -1), ("x >= 37", 37)])
def test_the_student_sees_the_smallest_input_that_fails(marked, checks, bug, smallest):
    task = marked(checks, SQUARE)(f"def f(x):\n    return x * x + ({bug})").tasks[0]
    assert (task.score, f"f(x={smallest})" in task.feedback) == (0, True), task.feedback


def test_an_array_shrinks_to_its_shortest(marked):
    grade = marked(
        "f = Task(points=1)\nf.inputs(x=arrays(1, 40, integers(0, 99)))",
        "def f(x):\n    return x.max()",
    )
    assert "f(x=[0, 0, 1])" in grade("def f(x):\n    return x[:2].max()").tasks[0].feedback


@each_way
def test_a_cheap_function_gets_a_hundred_inputs_in_a_few_trips(marked, checks, monkeypatch):
    sent, send = [], Child.send
    monkeypatch.setattr(Child, "send", lambda child, *m: sent.append(m) or send(child, *m))
    assert marked(checks, SQUARE)().score == 1
    batches = [len(message[2]) for message in sent if message[0] == "calls"]
    assert sum(batches) >= 100
    assert len(batches) < 40


@each_way
def test_a_seed_gives_the_same_report_again(marked, checks):
    grade, work = marked(checks, SQUARE), "def f(x):\n    return x * x + (x % 97 == 50)"
    first = [grade(work, seed=seed) for seed in range(3)]
    assert [grade(work, seed=seed) for seed in range(3)] == first


def test_the_inputs_do_not_depend_on_what_else_is_imported(tmp_path):
    """Left to itself, Hypothesis would draw on the constants in local modules."""
    write(tmp_path, {"local.py": "A = [123457, 234571, 345713, 457131]"})
    draw = "from bayesgrade.authoring.drawing import *; print(draw(st.integers(), 300, 1))"
    there = subprocess.check_output(
        [sys.executable, "-Bc", f"import local; {draw}"], cwd=tmp_path, text=True
    )
    assert there == f"{drawing.draw(st.integers(), 300, 1)}\n"
    assert [path.name for path in tmp_path.iterdir()] == ["local.py"]


def test_a_hang_while_shrinking_changes_no_mark(marked):
    checks = GIVEN.replace(
        "x=st.integers(-1000, 1000))", "x=st.integers(0, 10))\n    @example(x=500)"
    )
    work = "def f(x):\n    while x < 100:\n        pass\n    return 0"
    report = marked(checks.replace("points=1", "points=1, seconds=0.2"), SQUARE)(work)
    assert (report.tasks[0].status, report.review) == ("failed", [])


def test_a_domain_in_given_brings_its_named_extremes(marked):
    checks = GIVEN.replace("st.integers(-1000, 1000)", "integers(0, 10**9).strategy()")
    task = marked(checks, SQUARE)("def f(x):\n    return x * x - (x == 10**9)").tasks[0]
    assert "Inputs:   `x` as large as it can be" in task.feedback


def test_slow_but_right_work_does_not_run_out_of_time_on_a_hundred_inputs(marked):
    grade = marked(GIVEN.replace("points=1", "points=1, seconds=0.3"), SQUARE)
    assert grade("import time\ndef f(x):\n    time.sleep(0.06)\n    return x * x").score == 1


@pytest.mark.parametrize("seed", range(3))
def test_ties_and_zeros_that_hypothesis_draws_do_not_fail_right_work(marked, seed):
    """Points that share one x have no slope, and a flat line's slope is lost in rounding."""
    checks = "slope = Task(points=1)\nslope.inputs(columns(3, 9, x=floats(1, 5), y=floats(1, 5)))"
    model = "def slope(x, y):\n    d = x - x.mean()\n    return d @ y / (d @ d)"
    grade = marked(checks, model)
    assert grade("def slope(x, y):\n    return np.polyfit(x, y, 1)[0]", seed=seed).score == 1


def test_a_shrunk_input_keeps_the_tasks_promise(marked):
    checks = "f = Task(points=1, promised=lambda x: x % 2 == 1)\nf.inputs(x=st.integers(0, 99))"
    assert (
        "f(x=11)" in marked(checks, SQUARE)("def f(x):\n    return x * min(x, 9)").tasks[0].feedback
    )
