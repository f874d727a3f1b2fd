"""`bayesgrade.check`, on a live function."""

import io
import subprocess
import sys

import numpy as np
import pytest

import bayesgrade
from bayesgrade.core.report import Detail
from work import BAYES, COURSE, TASKS, answer, handout_of, starter

UPSTREAM_BUG = answer("bayes", ("fpr * (1 - prev)", "fpr"))


@pytest.fixture
def live(monkeypatch, capsys):
    """Runs code as a notebook would with only the handout, and gives the result and the output."""
    monkeypatch.setattr("bayesgrade.student.notebook.default_course", lambda: handout_of(COURSE))
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)

    def run(source, name):
        namespace = {"bayesgrade": bayesgrade}
        exec(f"{source}\nbefore = dict(globals())\nresult = bayesgrade.check({name})", namespace)
        assert all(namespace[key] is value for key, value in namespace["before"].items())
        return namespace["result"].status, capsys.readouterr().out

    return run


@pytest.mark.parametrize("name", TASKS)
def test_right_functions_pass_live_with_no_reference(live, name):
    status, shown = live(answer(TASKS[name].exercise, style="vectorised"), name)
    assert (status, shown.splitlines()[0]) == ("passed", f"{name}: passed so far")


@pytest.mark.parametrize(
    ("source", "name", "status", "words"),
    [
        (starter("bayes").partition("@figure")[0], "prob_disease", "not_attempted", "not written"),
        (UPSTREAM_BUG, "prob_disease", "failed", "Expected: 0.15384615"),
        (UPSTREAM_BUG, "prob_disease_after", "deferred", "relies on `prob_disease`"),
        ("def update(a, b):\n    b = 0\n    return a[9]", "update", "failed", "line 3"),
        (
            BAYES + "def prob_disease(*a): raise NotImplementedError",
            "prob_disease_after",
            "failed",
            "until that is written",
        ),
        (
            "aic_ratio = lambda a, b: 2.718281828 ** ((a - b) / 2)",
            "aic_ratio",
            "passed",
            "Only final grading tests whether the ratio is right",
        ),
    ],
    ids=["stub", "wrong", "inherited", "raises", "on a stub", "lambda"],
)
def test_live_feedback(live, source, name, status, words):
    result, shown = live(source, name)
    assert result == status
    assert words in shown


def test_staff_get_the_full_checks_live():
    namespace = {"bayesgrade": bayesgrade}
    calls = "first, last = bayesgrade.check(prob_disease), bayesgrade.check(prob_disease_after)"
    exec(f"{UPSTREAM_BUG}\n{calls}", namespace)
    assert namespace["first"].mistake == "everyone_healthy"
    assert namespace["last"].status == "follow_through"


@pytest.mark.parametrize(("given", "words"), [(3.5, "needs a function"), (len, "`len`")])
def test_something_that_is_no_task_is_refused(given, words):
    with pytest.raises((TypeError, ValueError), match=words):
        bayesgrade.check(given)


PRINTS = (
    "def aic(c, p, n):\n    print('Mistake:  seen', c)\n    return c + 2 * p * n / (n - p - {})"
)


@pytest.mark.parametrize("last", [1, 2], ids=["right", "wrong"])
def test_a_live_check_shows_one_calls_printing(live, last):
    assert live(PRINTS.format(last), "aic")[1].count("seen") == 1


@pytest.mark.parametrize("last", [1, 2], ids=["right", "wrong"])
def test_printing_stays_the_students_text_and_out_of_final_grading(grade, last):
    task = grade(PRINTS.format(last), self_check=True).tasks[0]
    assert Detail("Output", "Mistake:  seen 8.0") in task.details
    assert "seen" not in grade(PRINTS.format(last)).tasks[0].feedback


def test_a_flood_of_printing_is_cut_short(live):
    assert len(live("def aic(c, p, n):\n    print('x\\n' * 10**6)", "aic")[1]) < 6000


def test_a_dropped_name_passes_live_as_it_does_in_final_grading(live, grade):
    mean = "import numpy as np\ndef posterior_mean(g, p):\n    return np.trapz(g * p, g)"
    had_it = hasattr(np, "trapz")
    status, shown = live(mean, "posterior_mean")
    assert (status, "Use `trapezoid`" in shown) == ("passed", True)
    assert hasattr(np, "trapz") == had_it
    assert {task.name: task.status for task in grade(mean).tasks}["posterior_mean"] == "passed"


def test_a_dropped_name_passes_if_only_the_function_imports_scipy():
    script = """if True:
        import bayesgrade
        def posterior_mean(g, p):
            from scipy.integrate import simps
            return simps(g * p, x=g)
        bayesgrade.check(posterior_mean)
    """
    shown = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "posterior_mean: passed" in shown
    assert "Use `simpson`" in shown


def test_output_that_has_no_greek_letters_still_gets_feedback(live, monkeypatch):
    monkeypatch.setattr(sys, "stdout", output := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert live("def aic(c, p, n): return 0", "aic")[0] == "failed"
    output.flush()
    assert "² = 8 with 3 parameters" in output.buffer.getvalue().decode("cp1252")


def test_a_live_check_leaves_the_students_functions_as_they_were(live):
    source = f"{UPSTREAM_BUG}\nbayesgrade.check(prob_disease_after)"
    assert "Returned: 0.15254237" in live(source, "prob_disease")[1]


def test_a_pasted_function_is_checked_although_its_exercise_is_not_handed_out(live, monkeypatch):
    handout = handout_of(COURSE, "model_selection")
    monkeypatch.setattr("bayesgrade.student.notebook.default_course", lambda: handout)
    assert live(answer("model_selection", style="vectorised"), "distance_modulus")[0] == "passed"
