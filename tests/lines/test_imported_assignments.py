"""The faulty line in an nbgrader course, which has only a few tests and no named mistakes."""

import pytest

from assignments import filled, given, graded, hidden, nbgrader_course, notebook, solution

CELLS = [
    given("import numpy as np\nspeeds = np.array([3.1, 4.7, 5.9, 12.3])"),
    solution("a", "def count_above(items, limit):\n    return sum(x > limit for x in items)"),
    graded(
        "count",
        "assert count_above([1, 5, 9, 4], 4) == 2\n"
        + hidden("assert count_above([7, 7, 8, 2, 9], 7) == 2\nassert count_above([], 3) == 0"),
    ),
    solution("b", "spread = np.std(speeds, ddof=1)"),
    graded("spread", hidden("assert abs(spread - 4.0332) < 1e-3")),
]
COUNT = """
def count_above(items, limit):
    count = 0
    for item in items:
        if item {} limit:
            count += 1
    return count
"""


@pytest.fixture(scope="module")
def hand_in(search, tmp_path_factory):
    course = nbgrader_course(tmp_path_factory.mktemp("course"), CELLS)
    return lambda **own: search(course, {"work.ipynb": notebook(filled(course, **own))})


def test_a_function_and_a_variable(hand_in):
    spread = "squares = (speeds - speeds.mean()) ** 2\nspread = (squares.sum() / 4) ** 0.5"
    report, found = hand_in(a=COUNT.format(">="), b=spread)
    assert [[(w.cell, w.line) for w in task.where] for task in report.tasks] == [[(2, 4)], [(4, 2)]]
    assert "+        if item > limit:" in found["count"].repair.diff
    exec(found["spread"].repair.source, names := {})
    assert names["spread"] == pytest.approx(4.0332, abs=1e-3)
    assert "4.0332) <" not in report.to_json()


def test_a_repair_that_only_fits_the_instructors_tests_is_refused(hand_in):
    """`return 2` passes all three tests, and is one edit away."""
    report, found = hand_in(
        a="def count_above(items, limit):\n    if items:\n        return 3\n    return 0"
    )
    assert not report.tasks[0].is_slip
    exec(found["count"].repair.source, names := {})
    assert names["count_above"]([3, 4, 5, 6], 0) == 4


def test_a_number_that_is_typed_in_has_no_slip(hand_in):
    report, _ = hand_in(b="spread = 40.332")
    assert (report.tasks[1].where, report.tasks[1].is_slip) == ([], False)


ACCOUNT = """
class Account:
    def __init__(self):
        self.balance = 0

    def pay(self, amount):
        if amount > self.balance + 10:
            raise ValueError("overdrawn")
        self.balance = self.balance - amount
"""
TEST_OF_IT = """
account = Account()
account.pay(10)
assert account.balance == -10
try:
    account.pay(1)
except ValueError:
    pass
else:
    assert False
"""
MOVING = "def moving(x, w):\n    return np.convolve(x, np.ones(w) / w, mode='valid')"
IS_MIRRORED = "def f(text):\n    own = [c for c in text{} if c != ' ']\n    return own == own[::-1]"


@pytest.mark.parametrize(
    ("model", "test", "work", "mended"),
    [
        (ACCOUNT, TEST_OF_IT, ACCOUNT.replace("raise", "return"), "raise ValueError"),
        (ACCOUNT, TEST_OF_IT, ACCOUNT.replace("- amount", "+ amount"), "balance - amount"),
        (  # the model has its own answer for a window that is too long, and nobody is held to that
            MOVING,
            "assert np.allclose(moving(np.array([3.0, 9, 6, 0]), 3), [6, 5])",
            "def moving(x, w):\n    return [x[i : i + w].mean() for i in range(len(x) - w)]",
            "+ 1",
        ),
        (  # a function that always says True would pass
            IS_MIRRORED.format(".lower()"),
            "assert f('Never odd or even')",
            IS_MIRRORED.format(""),
            ".lower()",
        ),
        (
            "total = np.sum([3.5, 40, 208])",
            "assert abs(total - 251.5) < 1e-6",
            "total = 0\nfor price in [3.5, 40, 208]:\n    total = price",
            "total += price",
        ),
    ],
)
def test_the_repair_is_the_one_that_a_tutor_would_make(search, tmp_path, model, test, work, mended):
    cells = [given("import numpy as np"), solution("a", model), graded("t", hidden(test))]
    course = nbgrader_course(tmp_path, cells)
    report, found = search(course, {"work.ipynb": notebook(filled(course, a=work))})
    (added,) = [line for line in found["t"].repair.diff.split("\n") if line[:1] == "+"]
    assert mended in added
    assert report.tasks[0].is_slip


def test_a_test_with_a_tolerance_shows_the_two_values_and_names_the_variable(hand_in):
    feedback = hand_in(b="spread = 40.5")[0].tasks[1].feedback
    assert all(said in feedback for said in ("Returned: 40.5", "Expected: 4.0332", "`spread` is"))
