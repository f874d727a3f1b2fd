"""`bayesgrade grade`, when the course changes between runs."""

import csv

import pytest

from bayesgrade.cli import main
from work import ODDS, RENAMED, STRICTER, counts, example_with, write

DECAYS = "import numpy as np\ndef log_likelihood(t, ts):\n    return np.sum(-np.log(t) - ts / t)\n"


@pytest.fixture
def grade(tmp_path, capsys):
    """With these changes to the course: each row's final mark, and what the run said."""
    source, out = write(tmp_path / "class", {"a/work.py": counts()}), tmp_path / "out"

    def grade(changes, *options, more=None):
        course = example_with(tmp_path / "course", changes)
        write(source, more or {})
        main(["grade", str(source), f"--out={out}", f"--course={course}", "--jobs=1", *options])
        rows = csv.DictReader((out / "grades.csv").read_text().splitlines())
        marks = {f"{r['student']} {r['exercise']}": f"{r['final']}/{r['final_max']}" for r in rows}
        return marks, capsys.readouterr().out

    return grade


def test_with_other_checks_a_mark_stands_until_staff_take_the_offer(grade):
    assert "--regrade" not in grade({})[1]
    marks, said = grade(STRICTER, more={"b/work.py": counts() + "# later"})
    assert marks == {"a counts": "10/10", "b counts": "6/10"}
    assert "The checks have changed since 1 submission(s)" in said

    marks, said = grade(STRICTER, "--regrade")
    assert marks == {"a counts": "6/10", "b counts": "6/10"}
    assert ("a, counts: 10 → 6" in said, "--regrade" in said) == (True, False)


@pytest.mark.parametrize(("changes", "mark"), [(ODDS, "10/15"), (RENAMED, "6/10")])
def test_with_other_tasks_that_exercise_alone_is_regraded(grade, changes, mark):
    grade({}, more={"a/decays.py": DECAYS})
    impossible = {"reference/lifetime.py": [("return -len(times)", "return 1 - len(times)")]}
    assert grade(changes | impossible)[0] == {"a counts": mark, "a lifetime": "4/10"}


def test_work_that_waits_for_a_person_gets_the_benefit_of_any_change(grade):
    work = "import psutil\n" + counts(("    below =", "    psutil.Error\n    below ="))
    assert grade({}, more={"a/work.py": work})[0] == {"a counts": "/10"}
    assert grade({"course.toml": [('"scipy"', '"scipy", "psutil"')]})[0] == {"a counts": "10/10"}


def test_a_forgotten_course_leaves_the_results_alone(grade, tmp_path, capsys):
    grade({})
    assert main(["grade", str(tmp_path / "class"), "--out", str(tmp_path / "out")]) == 2
    assert "Give its --course" in capsys.readouterr().err
    assert grade(STRICTER)[0] == {"a counts": "10/10"}
