"""`bayesgrade check`, and wrong calls to either command."""

import json
import os
import re
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from bayesgrade import cli
from bayesgrade.sandbox import budget, process
from work import AFTER, BAYES, PROB_DISEASE, UPDATE, WRONG_BAYES, answer, run, write


@pytest.fixture
def check(tmp_path, capsys):
    def check(files, *options):
        write(tmp_path, files)
        status = cli.main(["check", str(tmp_path / next(iter(files))), "--format=json", *options])
        return status, json.loads(capsys.readouterr().out)

    return check


def test_the_json_report(check):
    status, report = check({"work.py": WRONG_BAYES}, "--seed", "5")
    expected = {"format": 1, "exercise": "bayes", "status": "graded", "score": 7, "max_score": 10}
    assert status == 1
    assert report.items() >= (expected | {"seed": 5, "notes": [], "confined": True}).items()
    assert list(report["tasks"][1]) == [
        "name",
        "status",
        "score",
        "max_score",
        "mistake",
        "feedback",
        "plots",
        "details",
        "code_digest",
        "share",
        "where",
        "excerpts",
        "is_slip",
        "is_tested",
    ]
    assert report["versions"].keys() >= {"checks", "numpy", "scipy", "emcee"}


def test_an_unreadable_file_has_no_score(check):
    status, report = check({"work.ipynb": "{"}, "--exercise", "bayes")
    assert (status, report["exercise"], report["status"]) == (2, "bayes", "unreadable")
    assert report["score"] is None


def test_the_exercise_can_be_named(check):
    status, report = check({"w.py": BAYES + answer("intervals")}, "--exercise", "bayes")
    assert (status, report["exercise"]) == (0, "bayes")


def test_a_helper_is_taken_from_beside_the_file_and_a_neighbours_work_is_not(check, tmp_path):
    nosy = UPDATE.replace(
        "    products =", f"    open({str(tmp_path / 'marks.csv')!r})\n    products ="
    )
    files = {"work.py": f"from tools import *\n{nosy}\n{AFTER}", "tools.py": PROB_DISEASE}
    _, report = check(files | {"neighbour.py": BAYES, "marks.csv": "1"})
    assert [task["status"] for task in report["tasks"]] == ["passed", "failed", "passed"]
    assert "PermissionError" in report["tasks"][1]["feedback"]
    assert report["notes"] == []


def test_a_large_grid_on_a_small_machine_gets_a_report_and_goes_to_a_person(check):
    grid = "    import numpy as np; np.zeros((8000, 8000))\n    products ="
    files = {"work.py": answer("bayes", ("    products =", grid))}
    assert check(files)[1]["score"] == 10
    _, report = check(files, "--memory=768")
    assert (report["status"], report["score"]) == ("graded", 7)
    assert report["review"] == ["update: MemoryError: it needs more than the limit of 368 MB"]


def test_work_that_outlasts_the_machines_time_keeps_its_marks_so_far(check, monkeypatch):
    """The clock jumps past the deadline as `update` is first called."""

    def send_late(child, kind, *details):
        if (kind, *details[:1]) == ("calls", "update"):
            late = SimpleNamespace(monotonic=lambda: time.monotonic() + 600)
            for module in (process, budget):
                monkeypatch.setattr(module, "time", SimpleNamespace(**vars(time) | vars(late)))
        send(child, kind, *details)

    send = process.Child.send
    monkeypatch.setattr(process.Child, "send", send_late)
    endless = answer("bayes", ("    products =", "    while True: pass\n    products ="))
    _, report = check({"work.py": endless}, "--minutes=10")
    assert (report["status"], report["score"], len(report["review"])) == ("graded", 3, 2)
    for task in report["tasks"][1:]:
        assert task["status"] == "too_slow"
        assert "this machine allows for a whole submission ran out" in task["feedback"]


def test_the_text_report_suits_any_terminal_and_leaves_no_files(tmp_path):
    write(tmp_path, {"work.py": answer("intervals", ("prior * np", "np"))})
    result = run("check", "work.py", cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (result.returncode, result.stderr) == (1, "")
    assert result.stdout.startswith(
        "intervals: 7 of 10  (work.py)\n\n0/3  posterior_from_chi2: failed"
    )
    assert [path.name for path in tmp_path.iterdir()] == ["work.py"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "COMMAND"),
        ("mark", "invalid choice"),
        ("check nowhere.py", "nowhere.py: No such file"),
        ("check class/a/work.py --exercise baes", "bayes, intervals"),
        ("check class/a/work.py --seed -1", "at least 0"),
        ("check class/a/work.py --time-factor nan", "at least"),
        ("gradescope a.zip --exercise bayes --memory 256", "at least 500"),
        ("grade class", "--out"),
        ("grade class --out out --jobs 0", "at least 1"),
        ("grade nowhere --out out", "not a folder"),
        ("grade class/a/empty --out out", "no submissions"),
        ("grade class --out class", "mix with the submissions"),
        ("grade class --out class/a/marks", "part of a's submission"),
        ("grade class --out file", "file: File exists"),
    ],
)
def test_a_wrong_call_gets_one_line(tmp_path, monkeypatch, capsys, arguments, words):
    monkeypatch.chdir(write(tmp_path, {"class/a/work.py": BAYES, "file": ""}))
    (tmp_path / "class/a/empty").mkdir()
    assert cli.main(arguments.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line


def test_help_imports_no_scientific_library():
    arguments = [sys.executable, "-X", "importtime", "-m", "bayesgrade", "--help"]
    imported = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    assert "bayesgrade.cli" in imported
    assert re.findall("numpy|scipy|matplotlib|emcee|hypothesis|pandas|django", imported) == []
