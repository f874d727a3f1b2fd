"""Checking a file without the reference."""

import pytest

from bayesgrade.feedback import text
from unsandboxed import self_check_source
from work import EXAMPLE, counts, handout_of

WRONG_SIGN = ("np.exp(-np.asarray(means))", "np.exp(-np.asarray(means) / 2)")


@pytest.mark.parametrize(
    ("work", "statuses", "exit_status"),
    [
        (counts(), ["passed"] * 3, 0),
        (EXAMPLE.exercises["counts"].starter.text, ["not_attempted"] * 3, 1),
        (counts(WRONG_SIGN), ["failed", "deferred", "deferred"], 1),
        (counts(("below[-1], level)", "below[-1], 0.5)")), ["passed", "passed", "failed"], 1),
    ],
    ids=["right", "starter", "inherited", "own"],
)
def test_only_work_that_would_lose_marks_fails(grade, work, statuses, exit_status):
    report = grade(work, course=handout_of(EXAMPLE), self_check=True)
    assert ([task.status for task in report.tasks], report.exit_status()) == (statuses, exit_status)
    assert (report.status, report.score) == ("self_check", None)


def test_it_says_what_it_has_not_tested():
    work = counts(("s_grid + background", "s_grid + 2"))
    task = self_check_source(handout_of(EXAMPLE).exercises["counts"], work).tasks[1]
    assert (task.status, [detail.label for detail in task.details]) == ("passed", ["Untested"])


def test_a_task_with_no_public_test_is_not_said_to_have_passed(marked):
    grade = marked("f = Task(points=1)\nf.inputs(x=integers(0, 9))", "def f(x):\n    return x")
    report = grade("def f(x):\n    return x + undefined", self_check=True)
    assert "f: not tested yet" in text.render(report)
    assert "f: passed\n" in text.render(grade())
