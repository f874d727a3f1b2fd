"""`bayesgrade grade`: a whole class, and a results folder that survives anything."""

import csv
import errno
import json
import os
import re
import shutil
import signal
import subprocess
from concurrent.futures import Future

import psutil
import pytest

from accidents import with_update
from bayesgrade import cli
from bayesgrade.core import limits
from bayesgrade.core.errors import MachineFault
from results_folder import InProcess, grade_in_process
from work import (
    BAYES,
    SLOW_BAYES,
    WRONG_BAYES,
    answer,
    command,
    notebook,
    run,
    starter,
    wait_until,
    write,
)


def rows(out):
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return [row[:5] for row in csv.reader(file)][1:]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def source(tmp_path):
    return write(tmp_path / "class", {"a/work.py": BAYES, "b/work.ipynb": notebook(WRONG_BAYES)})


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def grade(source, out, sandbox, monkeypatch):
    grade_in_process(monkeypatch, sandbox)
    return lambda *options: cli.main(
        ["grade", str(source), "--out", str(out), "--jobs=1", *options]
    )


MARKS = [["a", "bayes", "graded", "10", "10"], ["b", "bayes", "graded", "7", "10"]]


@pytest.mark.slow
def test_a_class_full_of_accidents_finishes_with_the_same_marks_for_any_jobs(source, tmp_path):
    endings = ("os._exit(0)", "ctypes.string_at(0)", "os.closerange(3, 99)", "sys.exit()")
    bodies = [*endings, "while True: print('x' * 10_000)", "while True: pass"]
    write(source, {f"z{i:02}/work.py": with_update(body) for i, body in enumerate(bodies)})
    write(source, {"c/bayes.ipynb": "{", "d.py": BAYES, "notes.md": ""})
    before, quick = snapshot(source), ["--time-factor", 0.2]
    for jobs in (1, 3):
        result = run(
            "grade", source, "--out", tmp_path / f"out{jobs}", "--jobs", jobs, "--no-lines", *quick
        )
        assert result.returncode == 1
        assert "notes.md" in result.stderr
    marks = rows(tmp_path / "out1")
    assert marks[:4] == [*MARKS, ["c", "bayes", "unreadable", "", "10"], ["d", *MARKS[0][1:]]]
    assert [row[3] for row in marks[4:]] == ["7"] * len(bodies)
    assert marks == rows(tmp_path / "out3")
    assert snapshot(source) == before


def test_only_what_changed_is_regraded(grade, source, out):
    def rewritten(*options):
        before = {path: path.stat().st_mtime_ns for path in out.glob("*/bayes.json")}
        assert grade(*options) == 0
        now = out.glob("*/bayes.json")
        return sorted(
            path.parent.name for path in now if path.stat().st_mtime_ns != before.get(path)
        )

    assert rewritten() == ["a", "b"]
    assert rewritten() == []
    write(source, {"b/work.ipynb": notebook(BAYES)})
    assert rewritten() == ["b"]
    (out / "a/bayes.json").write_text("{")
    assert rewritten() == ["a"]
    assert rewritten("--seed=1") == ["a", "b"]
    assert rewritten("--seed=1", "--time-factor=2") == ["a", "b"]


def seeds(out):
    by_student = json.loads((out / "seeds.json").read_bytes())["by_student"]
    return [by_student[student]["bayes"] for student in sorted(by_student)]


def test_a_secret_seed_lasts_until_the_work_changes(grade, source, out):
    grade()
    (secret,), feedback = set(seeds(out)), (out / "b/bayes.txt").read_text()
    assert secret > 10**6
    shown = [p for p in snapshot(out) if p.suffix != ".json" or p.parent.parent == out]
    assert [path for path in shown if str(secret) in path.read_text(encoding="utf-8")] == []

    shutil.rmtree(out / "b")
    grade("--time-factor=2")
    assert (seeds(out), (out / "b/bayes.txt").read_text()) == ([secret] * 2, feedback)
    write(source, {"b/work.ipynb": notebook(BAYES)})
    grade()
    assert [seed == secret for seed in seeds(out)] == [True, False]


def test_staff_can_repeat_a_grading_with_its_seed(grade, source, out, capsys):
    grade()
    capsys.readouterr()
    cli.main(["check", str(source / "b"), f"--seed={seeds(out)[1]}", "--format=json", "--no-lines"])
    tasks = json.loads((out / "b/bayes.json").read_bytes())["tasks"]
    assert json.loads(capsys.readouterr().out)["tasks"] == tasks


def test_a_given_seed_stays_with_its_folder(grade, source, out):
    grade("--seed=4")
    write(source, {"c/work.py": BAYES + "# another"})
    grade()
    assert seeds(out) == [4, 4, 4]


@pytest.mark.parametrize(
    "name", ["grades.csv", "summary.html", "gradebook-filled.csv", "a/bayes.txt", "b/bayes.json"]
)
def test_a_folder_with_someone_elses_file_in_the_way_is_refused(grade, out, capsys, name):
    before = snapshot(write(out, {name: "mine"}))
    assert grade() == 2
    assert f"{name} was not written by bayesgrade" in capsys.readouterr().err
    assert snapshot(out) == before


def test_files_that_are_added_or_edited_between_runs_are_kept(grade, source, out, capsys):
    grade()
    own = {"notes.txt": "mine", "a/notes.json": "{}"}
    write(out, own | {"grades.csv": "edited", "b/bayes.html": "remarks"})
    write(source, {"a/work.py": answer("intervals"), "b/work.ipynb": notebook(BAYES)})
    assert grade() == 0
    own |= {"superseded/grades.csv": "edited", "b/superseded/bayes.html": "remarks"}
    assert {name: (out / name).read_text() for name in own} == own
    assert capsys.readouterr().out.count("Kept 2 file(s) that you may have edited") == 1
    write(out, {"feedback.zip": "mine"})
    assert grade() == 2


def test_a_report_on_the_wrong_exercise_is_set_aside_when_the_right_one_comes(grade, source, out):
    write(source, {"c/work.py": answer("intervals")})
    grade()
    write(source, {"c/work.py": BAYES})
    grade()
    assert [row[:2] for row in rows(out)] == [[student, "bayes"] for student in "abc"]
    assert json.loads((out / "c/superseded/intervals.json").read_text())["score"] == 10
    assert not (out / "c/intervals.json").exists()


def test_a_regrade_still_flags_a_starter_that_has_replaced_work(grade, source, out):
    grade()
    write(source, {"a/work.py": starter("bayes")})
    for _ in range(2):
        grade("--regrade")
        assert "taken the place of earlier work" in (out / "grades.csv").read_text()


FIRST_GRADING = "staff-records/gradings/a/1.json"


@pytest.fixture
def halfway(source, out):
    """A run that has stored its first result, and is busy with a slow student."""
    write(source, {"ab/work.py": SLOW_BAYES})
    arguments = command("grade", source, "--out", out, "--jobs=1")
    with subprocess.Popen(
        arguments, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as run:
        wait_until((out / FIRST_GRADING).exists)
        yield run
        run.kill()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_process_and_is_finished_by_the_next(
    halfway, grade, source, out, stop
):
    descendants = psutil.Process(halfway.pid).children(recursive=True)
    (os.killpg if stop == signal.SIGINT else os.kill)(halfway.pid, stop)
    assert "Traceback" not in halfway.communicate()[1]
    wait_until(lambda: not any(p.is_running() and p.status() != "zombie" for p in descendants))

    write(source, {"ab/work.py": BAYES})  # there is no more need to wait for it
    assert grade() == 0
    assert [row[3] for row in rows(out)] == ["10", "10", "7"]
    assert [*(out / FIRST_GRADING).parent.iterdir()] == [out / FIRST_GRADING]


def test_a_killed_worker_costs_nobody_a_mark_and_a_second_run_waits(halfway, grade, out, capsys):
    (worker,) = [p for p in psutil.Process(halfway.pid).children() if p.children()]
    worker.kill()
    assert (grade(), halfway.wait()) == (0, 0)
    assert "3 of 3 students are unchanged" in capsys.readouterr().err
    assert [row[3] for row in rows(out)] == ["10", "10", "7"]


def test_a_full_disk_spoils_no_result(grade, source, out, monkeypatch, capsys):
    grade()
    before = snapshot(out)
    write(source, {"b/work.ipynb": notebook(BAYES)})

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert grade() == 2
    assert "No space left" in capsys.readouterr().err
    assert {
        p: c for p, c in snapshot(out).items() if p.name[0] != "." and p.name != "seeds.json"
    }.items() <= before.items()
    assert grade() == 0
    assert [row[3] for row in rows(out)] == ["10", "10"]


def test_the_graders_own_error_is_no_mark_and_is_tried_again(grade, out, monkeypatch):
    def fail(workers, job):
        tries.append(job)
        future = Future()
        future.set_exception(MachineFault("it was killed"))
        return future

    tries = []
    with monkeypatch.context() as patch:
        patch.setattr(InProcess, "submit", fail)
        assert grade() == 1
    assert len(tries) == 2 * limits.TRIES
    assert [row[2:4] for row in rows(out)] == [["grader_error", ""]] * 2
    assert grade() == 0
    assert rows(out) == MARKS


def test_names_stay_text_in_the_spreadsheet(grade, source, out):
    names = ("=1+1", "@a", 'Zoë, "Z"', "\udcff")
    shutil.rmtree(source)
    write(source, {f"{name}/=1+1.ipynb": "{" for name in names})
    write(source.parent, {"g.csv": "Student,ID,Login,Bayes (1)\n=3,=2,x,\nA,1,@a,\n"})
    grade(f"--gradebook={source.parent / 'g.csv'}", "--exercise=bayes")
    assert [row[0] for row in rows(out)] == ["'=1+1", "'@a", 'Zoë, "Z"', "\\udcff"]
    write(out, {"manual.csv": "student,exercise,override\n'=1+1,bayes,3"})
    grade()
    assert rows(out)[0][:2] == ["'=1+1", "bayes"]
    for name in ("grades.csv", "marks-by-task.csv", "changes.csv"):
        assert not re.search("[,\n]=", (out / name).read_text(encoding="utf-8"))
