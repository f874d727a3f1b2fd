"""The table that `grade` prints."""

import pytest

from bayesgrade.cli import class_marks, main
from results_folder import grade_in_process
from work import BAYES, WRONG_BAYES, write


@pytest.fixture(autouse=True)
def _in_process(monkeypatch, sandbox):
    grade_in_process(monkeypatch, sandbox)


def table(tmp_path, capsys, *options):
    files = {"a/w.py": BAYES, "b/w.py": WRONG_BAYES, "c/bayes.ipynb": "{"}
    main(["grade", str(write(tmp_path / "class", files)), "--out", str(tmp_path / "out"), *options])
    return [line.split() for line in capsys.readouterr().out.partition("\n\n")[0].split("\n")[1:]]


def test_work_that_is_not_graded_or_not_final_is_not_shown_as_a_mark(tmp_path, capsys):
    answered = (
        f"{BAYES}\n# ## Written question\n# Their priors differ, so their posteriors do too.\n"
    )
    write(tmp_path, {"policy.toml": "[exercises.bayes]\nwritten = 2", "class/d/w.py": answered})
    rows = table(tmp_path, capsys, "--policy", str(tmp_path / "policy.toml"))
    assert rows[2:] == [["c", "bayes", "-"], ["d", "bayes", "10/12", "so", "far"]]


def test_a_large_class_gets_a_line_for_each_exercise(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(class_marks, "MOST_ROWS", 2)
    mistake = ["posterior_not_normalised", "(1)"]
    assert table(tmp_path, capsys) == [["bayes", "3", "2", "8.5/10", *mistake]]


def test_a_late_penalty_is_named_unless_the_mark_is_overridden(tmp_path, capsys):
    policy = "late.per_day = 0.1\nexercises.bayes.due = 2027-02-01"
    manual = "student,exercise,submitted,override\na,bayes,2027-02-03,\nb,bayes,2027-02-03,6"
    write(tmp_path, {"policy.toml": policy, "out/manual.csv": manual})
    rows = table(tmp_path, capsys, "--policy", str(tmp_path / "policy.toml"))
    assert [" ".join(row) for row in rows[:2]] == [
        "a bayes 8/10 2 off for lateness",
        "b bayes 6/10 posterior_not_normalised",
    ]
