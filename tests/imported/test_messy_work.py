"""Right work has its marks however the notebook was handled, and one bug costs once."""

import json
import random

import pytest

from assignments import (
    cell,
    filled,
    given,
    graded,
    hidden,
    nbgrader_course,
    notebook,
    prose,
    solution,
    statuses,
    written,
)

MEAN = "def mean(x):\n    ### BEGIN SOLUTION\n    return sum(x) / len(x)\n    ### END SOLUTION"
SPREAD = "def spread(x):\n    return math.sqrt(mean([(v - mean(x)) ** 2 for v in x]))"
CELLS = [
    prose("# Averages, and how much the values differ from them"),
    given("import math\nheights = [1, 2, 6]"),
    solution("mean", MEAN),
    graded(
        "t_mean", "assert mean([1, 3]) == 2\n" + hidden("secret = [2, 6]\nassert mean(secret) == 4")
    ),
    solution("spread", SPREAD),
    graded("t_spread", "assert spread([1, 3]) == 1"),
    solution("average", "average = mean(heights)"),
    graded("t_average", "assert average == 3"),
    solution("count", "count = len(heights)"),
    graded("t_count", "assert count == 3"),
    prose("Why is the mean larger than the median?"),
    written("why", "One value is far above the others."),
]
WRONG_MEAN = "def mean(x):\n    return sum(x) / (len(x) + 1)"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return nbgrader_course(
        tmp_path_factory.mktemp("course"), CELLS, {"course.toml": "cell_seconds = 0.5"}
    )


def bare(cells):
    return [{**each, "metadata": {}} for each in cells]


def shuffled(cells):
    return random.Random(1).sample(cells, len(cells))


def moved_to_new_cells(cells, stubs):
    return [*stubs, *(cell(each["source"]) for each in cells[2:9:2])]


MESSES = {
    "a copied answer": lambda cells, stubs: [*cells[:3], stubs[2], *cells[3:]],
    "a copied test": lambda cells, stubs: [cells[3], *cells],
    "deleted tests": lambda cells, stubs: [c for c in cells if "assert" not in c["source"]],
    "a deleted given cell": lambda cells, stubs: [cells[0], *cells[2:]],
    "any order": lambda cells, stubs: shuffled(cells),
    "lost metadata": lambda cells, stubs: bare(cells),
    "lost metadata in any order": lambda cells, stubs: shuffled(bare(cells)),
    "answers in new cells": moved_to_new_cells,
    "an error": lambda cells, stubs: [cell("1 / 0"), cell("def ("), *cells],
    "a missing package": lambda cells, stubs: [
        cells[0],
        cell("import absent\n" + cells[1]["source"]),
        *cells[2:],
    ],
    "a crash": lambda cells, stubs: [*cells[:2], cell("import os\nos._exit(1)"), *cells[2:]],
    "an endless loop": lambda cells, stubs: [*cells[:2], cell("while True: pass"), *cells[2:]],
    "a script": lambda cells, stubs: "\n".join(
        c["source"] for c in cells if c["cell_type"] == "code"
    ),
}


@pytest.mark.parametrize("mess", MESSES)
def test_right_work_has_full_marks(course, hand_in, mess):
    stubs = filled(course, mean=None, spread=None, average=None, count=None)
    cells = MESSES[mess](filled(course), stubs)
    report = hand_in(course, cells, "mine.py" if mess == "a script" else "Untitled (2).ipynb")
    assert ({*statuses(report).values()}, report.review) == ({"passed"}, [])


@pytest.mark.parametrize("change", [list, bare])
def test_a_written_answer_is_found_with_its_points(course, hand_in, change):
    cells = change([*filled(course, why="Because of the 6."), prose("It pulls the mean up.")])
    (answer,) = hand_in(course, cells).answers
    assert (answer.question, answer.text) == ("why", "Because of the 6.\n\nIt pulls the mean up.")
    assert hand_in(course, change(filled(course))).answers[0].text == ""
    assert course.exercises["Ps1"].written_points == 2


def test_the_starter_is_blank(course, hand_in):
    assert hand_in(
        course, filled(course, mean=None, spread=None, average=None, count=None)
    ).is_blank


def test_a_file_that_is_cut_off_has_no_mark(course, hand_in):
    report = hand_in(course, notebook(filled(course))[:500])
    assert (report.status, report.score) == ("unreadable", None)


def test_a_backup_with_more_work_in_it_is_flagged(course, hand_in):
    report = hand_in(
        course, filled(course, count=None), files={"old.ipynb": notebook(filled(course))}
    )
    assert (report.file, [flag.code for flag in report.flags]) == ("work.ipynb", ["which_file"])


@pytest.mark.parametrize(
    ("mean", "status"),
    [
        (WRONG_MEAN, "failed"),
        ("def mean(x) return 1", "failed"),
        ("def mean(x):\n    while True: pass", "too_slow"),
        ("def mean(x):\n    import os\n    os._exit(1)", "failed"),
    ],
)
def test_one_bug_costs_once(course, hand_in, mean, status):
    report = hand_in(course, filled(course, mean=mean))
    assert [*statuses(report).values()] == [status, "follow_through", "follow_through", "passed"]
    assert "only because of `t_mean`" in report.tasks[1].feedback


def test_a_second_bug_costs_too_and_an_unwritten_answer_excuses_nothing(course, hand_in):
    two = hand_in(course, filled(course, mean=WRONG_MEAN, spread=SPREAD.replace("** 2", "* 0")))
    assert [*statuses(two).values()] == ["failed", "failed", "follow_through", "passed"]
    assert hand_in(course, filled(course, mean=None)).score == 1


def test_follow_through_can_be_turned_off(tmp_path, hand_in):
    course = nbgrader_course(tmp_path, CELLS, {"course.toml": "follow_through = false"})
    assert hand_in(course, filled(course, mean=WRONG_MEAN)).score == 1


def test_a_faulty_class_and_a_faulty_table_are_stood_in_for(assignment):
    box = "class Box:\n    def __init__(s, x): s.x = x\n    def twice(s): return {} * s.x"
    grade = assignment(
        given("import pandas as pd\nt = pd.DataFrame({'a': [1, 2]})"),
        solution("box", box.format(2)),
        graded("t_box", "assert Box(1).twice() == 2"),
        solution("b", "t['b'] = t.a + 1"),
        graded("t_b", "assert t.b.tolist() == [2, 3]"),
        solution("c", "c = Box(t.b.sum()).twice()"),
        graded("t_c", "assert c == 10"),
    )
    report = grade(box=box.format(3), b="t['b'] = t.a")
    assert [*statuses(report).values()] == ["failed", "failed", "follow_through"]


def test_feedback_shows_the_assertion_the_call_and_both_values(course, hand_in):
    task = hand_in(course, filled(course, mean=WRONG_MEAN)).tasks[0]
    assert task.feedback == (
        "Check:    `assert mean([1, 3]) == 2`\n"
        "Call:     mean([1, 3])\nReturned: 1.3333333\nExpected: 2"
    )


def test_a_hidden_test_shows_its_values_and_not_its_source(course, hand_in):
    report = hand_in(course, cells := filled(course, mean="def mean(x): return 2"))
    assert report.tasks[0].feedback == (
        "Check:    A hidden test.\nCall:     mean([2, 6])\nReturned: 2\nExpected: 4"
    )
    assert "secret" not in json.dumps(report.to_json())
    assert hand_in(course, cells, self_check=True).tasks[0].status == "passed"


def test_an_exception_shows_the_students_own_line(course, hand_in):
    report = hand_in(
        course, filled(course, mean="def mean(x):\n    return x / 2", count="count = lenn(x)")
    )
    assert "cell 3, line 2, in mean:  return x / 2" in report.tasks[0].feedback
    assert "name 'lenn' is not defined" in report.tasks[3].feedback
    assert "Traceback" not in report.to_json()


def test_an_author_can_add_a_mistake_and_a_check(tmp_path, hand_in):
    added = {
        "reference/Ps1.py": "from bayesgrade.authoring import mistake_in\n@mistake_in(mean)\n"
        "def one_too_many(x):\n    'You count one too many.'\n    return sum(x) / (len(x) + 1)",
        "checks/Ps1.py": "from bayesgrade.authoring import Task\nimport pytest\n"
        "spread = Task(points=2)\n"
        "def test_more(spread, reference):\n"
        "    assert spread([1, 5, 9]) == pytest.approx(reference.spread([1, 5, 9]))",
    }
    course = nbgrader_course(tmp_path, CELLS, added)
    course.verify()
    assert hand_in(course, filled(course)).score == 6
    assert hand_in(course, filled(course, mean=WRONG_MEAN)).tasks[0].mistake == "one_too_many"
    report = hand_in(course, filled(course, spread="def spread(x): return x[0]"))
    assert (statuses(report)["t_spread"], statuses(report)["spread"]) == ("passed", "failed")
