"""`bayesgrade grade`, when the course changes between runs."""

import csv

import pytest

from bayesgrade.cli import main
from results_folder import grade_in_process
from work import ODDS, RENAMED, ROOT, STRICTER, counts, example_with, write

DECAYS = "import numpy as np\ndef log_likelihood(t, ts):\n    return np.sum(-np.log(t) - ts / t)\n"


@pytest.fixture
def grade(tmp_path, capsys, monkeypatch, sandbox):
    """With these changes to the course: each row's final mark, and what the run said."""
    grade_in_process(monkeypatch, sandbox)
    source, out = write(tmp_path / "class", {"a/work.py": counts()}), tmp_path / "out"

    def grade(changes, *options, more=None):
        course = example_with(tmp_path / "course", changes)
        write(source, more or {})
        main(
            [
                "grade",
                str(source),
                f"--out={out}",
                f"--course={course}",
                "--jobs=1",
                "--no-lines",
                *options,
            ]
        )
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
    assert ("a, counts: 10 → 6. Cause: the checks\n" in said, "--regrade" in said) == (True, False)


@pytest.mark.parametrize(("changes", "mark"), [(ODDS, "10/15"), (RENAMED, "6/10")])
def test_with_other_tasks_that_exercise_alone_is_regraded(grade, changes, mark):
    grade({}, more={"a/decays.py": DECAYS})
    impossible = {"reference/lifetime.py": [("return -len(times)", "return 1 - len(times)")]}
    assert grade(changes | impossible)[0] == {"a counts": mark, "a lifetime": "4/10"}


def test_work_that_waits_for_a_person_gets_the_benefit_of_any_change(grade):
    work = "import psutil\n" + counts(("    below =", "    psutil.Error\n    below ="))
    assert grade({}, more={"a/work.py": work})[0] == {"a counts": "/10"}
    assert grade({"course.toml": [('"scipy"', '"scipy", "psutil"')]})[0] == {"a counts": "10/10"}


def test_the_course_is_remembered_and_another_is_refused(grade, tmp_path, capsys):
    grade({})
    command = ["grade", str(tmp_path / "class"), "--out", str(tmp_path / "out"), "--no-lines"]
    assert main(command) == 0
    assert "counts    10/10" in capsys.readouterr().out
    assert main([*command, f"--course={ROOT}"]) == 2
    assert "Give its --course" in capsys.readouterr().err
    (tmp_path / "course").rename(tmp_path / "moved")
    assert main(command) == 2
    assert "Give its new place with --course" in capsys.readouterr().err
    assert grade(STRICTER)[0] == {"a counts": "10/10"}
