"""Checking without the reference, of a file and of a live function."""

import sys
from contextlib import nullcontext
from dataclasses import replace

import pytest

import bayesgrade
from bayesgrade.checks import exercises
from bayesgrade.self_check import self_check
from work import BAYES, TASKS, answer, starter

UPSTREAM_BUG = answer("bayes", ("fpr * (1 - prev)", "fpr"))


def statuses(report):
    assert (report.status, report.score) == ("self_check", None)
    assert {task.score for task in report.tasks} == {None}
    return [task.status for task in report.tasks]


def test_it_catches_most_known_mistakes():
    caught = []
    for task in TASKS.values():
        exercise = exercises()[task.exercise]
        right = {t.name: t.reference() for t in exercise.functions()}
        alone = replace(exercise, pasted=(), tasks=[task])
        for mistake in task.mistakes():
            functions = nullcontext(right | {task.name: mistake.forms[0]})
            caught.append(self_check(alone, lambda *_, f=functions: f, 0).exit_status() == 1)
    assert sum(caught) >= 0.85 * len(caught)


@pytest.mark.parametrize(
    ("work", "expected", "status"),
    [
        (BAYES, ["passed"] * 3, 0),
        (starter("bayes"), ["not_attempted"] * 3, 1),
        (UPSTREAM_BUG, ["failed", "passed", "deferred"], 1),
        (
            answer("bayes", ("1 - fpr)", "fpr)"), ("/ sum(products)", "")),
            ["passed", "failed", "failed"],
            1,
        ),
        (
            answer("model_selection", ("H0 = 70", "H0 = 100")),
            ["passed"] * 4 + ["deferred"],
            0,
        ),
    ],
    ids=["right", "starter", "inherited", "two bugs", "pasted"],
)
def test_only_work_that_would_lose_marks_fails(grade, work, expected, status):
    report = grade(work, self_check=True)
    assert (statuses(report), report.exit_status()) == (expected, status)


@pytest.fixture
def live(monkeypatch, capsys):
    """Runs code as a notebook would with only the handout, and gives the result and the output."""
    for name in ["bayesgrade_reference", *(n for n in sys.modules if "_reference." in n)]:
        monkeypatch.setitem(sys.modules, name, None)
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
        ("def update(a, b):\n    print('noise')\n    return a[9]", "update", "failed", "line 3"),
        (
            BAYES + "def prob_disease(*a): raise NotImplementedError",
            "prob_disease_after",
            "deferred",
            "relies",
        ),
        (
            "aic_ratio = lambda a, b: 2.718281828 ** ((a - b) / 2)",
            "aic_ratio",
            "passed",
            "Deferred:",
        ),
    ],
    ids=["stub", "wrong", "inherited", "raises", "on a stub", "lambda"],
)
def test_live_feedback(live, source, name, status, words):
    result, shown = live(source, name)
    assert result == status
    assert words in shown
    assert "noise" not in shown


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
