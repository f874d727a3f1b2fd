"""What the audit does with the other right answers of any course."""

from bayesgrade.course import read_course
from bayesgrade.publish import audit
from work import EXAMPLE, counts, example_with

ANSWERS = "reference/right_answers"
POISSON = """import math
import numpy as np

def poisson(count, means):
    return np.asarray(means) ** count * np.exp(-np.asarray(means)) / float(math.factorial(count))
"""


def problems(folder, changes):
    course = read_course(example_with(folder, changes))
    return list(audit.right_answers_pass(course, course.exercises["counts"], 0))


def test_a_right_answer_may_be_for_one_task_but_not_for_none(tmp_path):
    files = {f"{ANSWERS}/one/counts.py": POISSON, f"{ANSWERS}/none/counts.py": "x = 1"}
    found = problems(tmp_path, files)
    assert any("none/counts.py: it answers no task" in problem for problem in found)
    assert [problem for problem in found if "none/counts.py" not in problem] == []


def test_a_right_answer_meets_each_extreme(tmp_path):
    narrow = counts(("below[-1], level)", "below[-1], level if level < 0.999 else 0.5)"))
    (problem,) = problems(tmp_path, {f"{ANSWERS}/narrow/counts.py": narrow})
    assert "`level` as large as it can be" in problem


def test_a_right_answer_meets_the_checks_that_only_students_run(tmp_path):
    unfair = """
@poisson.self_check_only
@poisson.worked_example
def rounded(f):
    "It is 0.37."
    f(0, np.array([1.0])).expect([0.37])
"""
    found = problems(
        tmp_path, {"checks/counts.py": EXAMPLE.files["checks/counts.py"].decode() + unfair}
    )
    assert found[0].startswith("poisson: it does not pass in a self-check of ")


def test_a_right_answer_that_is_never_tried_is_pointed_out(tmp_path):
    course = read_course(example_with(tmp_path, {f"{ANSWERS}/counts_simpson.py": counts()}))
    _, said = audit.audit(course, [], seeds=1, workers=1)
    assert f"{ANSWERS}/counts_simpson.py is not tried" in said
