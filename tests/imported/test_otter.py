"""A folder of otter source notebooks is a course."""

import json

import pytest

from assignments import cell, notebook, prose, statuses
from bayesgrade.course import read_course
from work import write


def raw(text):
    return cell(text, "raw")


def shows(source, text):
    output = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
    return cell(source) | {"outputs": [output | {"data": {"text/plain": text}}]}


def question(settings, answer, *tests):
    tested = [raw("# BEGIN TESTS"), *tests, raw("# END TESTS")] if tests else []
    solved = [raw("# BEGIN SOLUTION"), answer, raw("# END SOLUTION")]
    return [
        raw(f"# BEGIN QUESTION\n{settings}"),
        prose("Do it."),
        *solved,
        *tested,
        raw("# END QUESTION"),
    ]


def course_of(folder, settings, *cells):
    source = notebook([raw(f"# ASSIGNMENT CONFIG\n{settings}"), cell("import numpy as np"), *cells])
    return read_course(write(folder, {"week1/Hw1.ipynb": source, "week1/n.txt": "3"}))


def answered(course, *answers):
    cells = json.loads(course.exercises["Hw1"].release["Hw1.ipynb"])["cells"]
    stubs = [c for c in cells if "otter_answer_cell" in c["metadata"].get("tags", [])]
    for stub, answer in zip(stubs, answers, strict=False):
        stub["source"] = answer
    return cells


SQUARE, TOTAL = "def square(x):\n    return x * x", "total = square(int(open('n.txt').read()))"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return course_of(
        tmp_path_factory.mktemp("otter"),
        "files: [n.txt]",
        *question(
            "name: q1\npoints: 3",
            cell(f"{SQUARE} # SOLUTION"),
            shows("square(2)", "4"),
            shows("np.isclose(square(0), 0)", "True"),
            shows("# HIDDEN\nsquare(-7) == 49", "True"),
        ),
        *question(
            "name: q2\ncheck_cell: false", cell(f"{TOTAL} # SOLUTION"), cell("assert total == 9")
        ),
        *question("name: q3\nmanual: true\npoints: 2", prose("Since squares are positive.")),
    )


def test_the_handout_has_no_solution_and_no_hidden_test(course):
    release = course.exercises["Hw1"].release
    assert release.keys() == {"Hw1.ipynb", "n.txt"}
    assert b"square(2)" in release["Hw1.ipynb"]
    for secret in (b"x * x", b"-7", b"positive", b"bayesgrade"):
        assert secret not in release["Hw1.ipynb"]


def test_each_question_is_a_task_or_is_for_a_person(course, hand_in):
    report = hand_in(course, answered(course, SQUARE, TOTAL, "They are."))
    assert (statuses(report), report.score) == ({"q1": "passed", "q2": "passed"}, 4)
    assert [(a.question, a.text) for a in report.answers] == [("q3", "They are.")]
    assert course.exercises["Hw1"].written_points == 2
    assert hand_in(course, answered(course)).is_blank


def test_each_case_earns_its_own_points(course, hand_in):
    report = hand_in(course, answered(course, "def square(x): return 2 * x", TOTAL))
    assert [(t.status, t.score) for t in report.tasks] == [("failed", 2), ("follow_through", 1)]
    assert (
        "A hidden test.\nCall:     square(-7)\nReturned: -14\nExpected: 49"
        in report.tasks[0].feedback
    )
    feedback = hand_in(course, answered(course, "def square(x): return 4.0")).tasks[0].feedback
    assert "Returned: 4.0\nExpected: 4" in feedback


def test_function_tests_all_or_nothing_and_seeds(tmp_path, hand_in):
    draw = "x = np.random.rand()"
    tests = [
        "def test_a(x):\n    assert 0 < x < 1",
        "def test_b(env, np):\n    assert np.isclose(env['x'], 0.5488135)",
    ]
    course = course_of(
        tmp_path,
        "tests: {ok_format: false}\ngenerate: {seed: 0}",
        *question("name: q1\nall_or_nothing: true", cell(f"{draw} # SOLUTION"), *map(cell, tests)),
    )
    assert [hand_in(course, answered(course, a)).score for a in (draw, "x = 0.3")] == [1, 0]


def test_questions_that_have_only_hidden_tests_are_all_graded(tmp_path, hand_in):
    def only_a_test(name, test):
        tested = [raw("# BEGIN TESTS"), cell(f"# HIDDEN\n{test}"), raw("# END TESTS")]
        return [raw(f"# BEGIN QUESTION\nname: {name}"), *tested, raw("# END QUESTION")]

    course = course_of(
        tmp_path,
        "",
        *question("name: q1", cell("x = 4 # SOLUTION"), cell("assert x > 0")),
        *only_a_test("q2", "assert x == 4"),
        *only_a_test("q3", "assert x % 2 == 0"),
    )
    report = hand_in(course, answered(course, "x = 2"))
    assert statuses(report) == {"q1": "passed", "q2": "failed", "q3": "passed"}
