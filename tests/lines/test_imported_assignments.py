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
