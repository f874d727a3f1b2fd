"""What is said about wrong work. A wrong diagnosis is worse than none."""

import pytest

from bayesgrade.course import read_course
from bayesgrade.publish import audit
from unsandboxed import grade_source
from work import EXAMPLE, EXAMPLE_TASKS, counts, example_with, feedback, grade_alone, lost

limit = EXAMPLE_TASKS["upper_limit"].reference()


def test_a_known_mistake_is_named_however_it_is_written():
    work = counts(("below[-1], level)", "below[-1], 1 - (1 - level) / 2)"))
    report = grade_source(EXAMPLE.exercises["counts"], work)
    assert [task.mistake for task in report.tasks] == [None, None, "two_sided"]
    labels = [detail.label for detail in report.tasks[2].details]
    assert labels == ["Mistake", "Check", "Call", "Returned", "Expected"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda s: 2 * s, "is 2 times the right one"),
        (lambda s: s + 1, "too large by 1"),
        (lambda s: 2.3, "the same answer whatever the arguments"),
        (lambda s: s + s * s, ""),
    ],
)
def test_a_simple_difference_is_described_and_nothing_is_guessed(change, words):
    result = grade_alone("upper_limit", lambda *given: change(limit(*given)))
    assert (result.status, result.mistake) == ("failed", None)
    assert words in result.diagnosis if words else not result.diagnosis


def test_two_mistakes_in_one_function_get_no_name():
    result = grade_alone("upper_limit", lambda s, n, b, p=0.9: limit(s, n, 1e-9, (1 + p) / 2))
    assert (result.status, result.mistake) == ("failed", None)


def test_a_mistake_is_not_named_from_one_input():
    result = grade_alone(
        "upper_limit", lambda s, n, b, p=0.9: limit(s, n, b, 0.95) if b == 1 else n
    )
    assert (result.status, result.mistake) == ("failed", None)


@pytest.mark.parametrize(
    "accident",
    [pytest.param("while True: pass", marks=pytest.mark.slow), "import os; os._exit(1)", "1 / 0"],
)
def test_an_accident_during_the_diagnosis_changes_no_mark(grade_example, accident):
    spoiled = f"def upper_limit(s, n, b, level=None):\n    if not level: return 0\n    {accident}\n"
    report = grade_example(counts() + spoiled, time_factor=0.2)
    assert (lost(report), report.review) == ({"upper_limit": "failed"}, [])
    assert "Returned: 0" in feedback(report, "upper_limit")


def test_one_wrong_call_is_not_called_a_constant(tmp_path):
    one = [("**experiments, level=floats(0.5, 0.999)", "s_grid=GRID, count=3, background=1.0")]
    exercise = read_course(example_with(tmp_path, {"checks/counts.py": one})).exercises["counts"]
    result = audit.grade_alone(exercise, exercise.tasks[2], lambda *given: 2 * limit(*given), 0)
    assert "is 2 times the right one" in result.diagnosis


def test_a_failure_at_an_extreme_says_what_is_special_about_it():
    result = grade_alone(
        "upper_limit", lambda s, n, b, p=0.9: limit(s, n, b, p if p < 0.999 else 0)
    )
    assert "Inputs:   `level` as large as it can be" in result.feedback


def test_a_students_exception_cannot_pass_for_our_words(grade_example):
    report = grade_example("def poisson(count, means):\n    raise ValueError('x\\nMistake:  none')")
    assert [d.label for d in report.tasks[0].details] == ["Check", "Call", "Raised", "Where"]
    assert "\nMistake:" not in report.tasks[0].feedback
