"""Each command takes an nbgrader course that has never heard of bayesgrade."""

import csv
import json
import shutil
import zipfile

import pytest

from assignments import (
    EXAMPLE,
    cell,
    filled,
    graded,
    hidden,
    nbgrader_course,
    notebook,
    prose,
    solution,
    statuses,
    written,
)
from bayesgrade.cli import main
from bayesgrade.core.errors import UsageError
from bayesgrade.course import read_course
from bayesgrade.course.imported import reading
from bayesgrade.course.imported.source import files_in
from work import ROOT, write

ONE = [solution("a", "x = 41 + 1"), graded("t", hidden("assert x == 42"))]
R = {"kernelspec": {"name": "ir", "display_name": "R 4", "language": "R"}}


def run(*arguments):
    return main([*map(str, arguments)])


def grades(out):
    rows = csv.DictReader((out / "grades.csv").read_text("utf-8-sig").splitlines())
    return {(row["student"], row["exercise"]): row["final"] for row in rows}


def test_the_readmes_class_is_graded_and_the_course_is_left_as_it_was(tmp_path, capsys):
    before = dict(files_in(EXAMPLE))
    assert run("grade", EXAMPLE / "submitted", "--course", EXAMPLE, "--out", tmp_path) == 0
    readme = (ROOT / "README.md").read_text("utf-8")
    assert (tmp_path / "student_2/ps1.txt").read_text().strip() in readme
    assert [*grades(tmp_path).values()] == ["5", "3", "3"]
    assert dict(files_in(EXAMPLE)) == before


@pytest.mark.slow
def test_a_term_with_deadlines_written_marks_and_resubmissions(tmp_path):
    essay = [
        prose("Why?"),
        written("Why-1", "Because.", points=3),
        written("why2", "So.", points=1),
    ]
    course = nbgrader_course(tmp_path / "c", ONE, {"source/Problem Set 2/e.ipynb": notebook(essay)})
    work, out = tmp_path / "submitted", tmp_path / "out"
    policy = "late.per_day = 0.5\nexercises.Ps1.due = 2027-02-01T17:00:00Z\n"
    write(tmp_path, {"policy.toml": policy + 'exercises."Problem Set 2".due = 2027-03-01'})

    def hand_in(student, name, cells, time):
        write(work / student / name, {"work.ipynb": notebook(cells), "timestamp.txt": time})

    def grade():
        run(
            "grade",
            work,
            "--course",
            tmp_path / "c",
            "--out",
            out,
            "--policy",
            tmp_path / "policy.toml",
        )
        return grades(out)

    hand_in("one", "Ps1", filled(course, a="x = 1"), "2027-02-01 16:00:00.0 UTC")
    hand_in("two", "Ps1", filled(course), "2027-02-01 10:00:00.0 America/Los_Angeles")
    assert grade() == {("one", "Ps1"): "0", ("two", "Ps1"): "0.5"}

    for student in ("one", "two"):
        answers = filled(course, "Problem Set 2", **{"Why-1": student, "why2": "Well."})
        hand_in(student, "Problem Set 2", answers, "2027-02-08 10:00:00.0 UTC")
    hand_in("one", "Ps1", filled(course), "2027-02-01 16:30:00.0 UTC")
    assert grade()["one", "Problem Set 2"] == ""
    assert "Well." in (out / "written.html").read_text()
    write(out, {"manual.csv": "student,exercise,written_1,written_2\none,problem set 2,2.5,1\n"})
    assert {key: mark for key, mark in grade().items() if key[0] == "one"} == {
        ("one", "Ps1"): "1",
        ("one", "Problem Set 2"): "3.5",
    }


def test_only_an_id_that_two_notebooks_share_gets_the_notebooks_name(tmp_path, hand_in):
    other = [
        solution("b", "y = 'a second notebook'"),
        graded("t", "assert y"),
        graded("u", "y.title"),
    ]
    course = nbgrader_course(tmp_path, ONE, {"source/Ps1/more.ipynb": notebook(other)})
    both = hand_in(course, ONE, files={"renamed.ipynb": notebook(other)})
    assert statuses(both) == dict.fromkeys(["more.t", "u", "work.t"], "passed")
    assert hand_in(course, ONE).notes == ["more.ipynb was not handed in."]


def test_the_courses_own_markers_and_header_are_used(tmp_path, hand_in):
    config = (
        "c.ClearSolutions.begin_solution_delimeter = 'ANSWER FROM'\n"
        "c.ClearSolutions.end_solution_delimeter = 'ANSWER TO'\n"
        "c.ClearHiddenTests.begin_test_delimeter = 'HIDE'\n"
        "c.ClearHiddenTests.end_test_delimeter = 'SHOW'\n"
        "c.IncludeHeaderFooter.header = 'source/header.ipynb'"
    )
    cells = [
        solution("a", "x = 1\n# ANSWER FROM\nx += step\n# ANSWER TO"),
        graded("t", "# HIDE\nassert x == 42\n# SHOW"),
    ]
    files = {"nbgrader_config.py": config, "source/header.ipynb": notebook([cell("step = 41")])}
    course = nbgrader_course(tmp_path / "c", cells, files | {"source/Ps1/figure.png": b"png"})
    assert hand_in(course, filled(course)).score == 1
    assert "A hidden test" in hand_in(course, filled(course, a="x = 2")).tasks[0].feedback

    assert run("handout", tmp_path / "h", "--course", tmp_path / "c") == 0
    handout = dict(files_in(tmp_path / "h"))
    assert handout.keys() == {"Ps1/work.ipynb", "Ps1/figure.png"}
    sources = ["".join(c["source"]) for c in json.loads(handout["Ps1/work.ipynb"])["cells"]]
    assert sources == ["step = 41", "x = 1\n# YOUR CODE HERE\nraise NotImplementedError()", ""]


AUTOTESTS = """
python3:
    dispatch: "type({{snippet}})"
    normalize: "str({{snippet}})"
    check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
    templates:
        default:
            - {test: "type({{snippet}})", fail: "the type of {{snippet}} is wrong"}
            - {test: "{{snippet}}", fail: "the value of {{snippet}} is wrong"}
"""


@pytest.mark.slow
def test_autotest_lines_are_expanded_by_nbgrader(tmp_path, hand_in):
    cells = [solution("a", "def f(): return 42"), graded("t", "### AUTOTEST f(); type(f)")]
    course = nbgrader_course(tmp_path, cells, {"autotests.yml": AUTOTESTS})
    assert hand_in(course, filled(course)).score == 1
    feedback = hand_in(course, filled(course, a="def f(): return 42.0")).tasks[0].feedback
    assert "the type of f() is wrong" in feedback
    assert read_course(tmp_path) == course


def test_a_kernel_that_is_not_python_is_refused_by_name(tmp_path):
    course = nbgrader_course(tmp_path, ONE, {"source/stats/r.ipynb": notebook(ONE, R)})
    assert [*course.exercises] == ["Ps1"]
    with pytest.raises(UsageError, match="is for the kernel R 4"):
        course.chosen(["stats"])
    shutil.rmtree(tmp_path / "source/Ps1")
    with pytest.raises(UsageError, match="is for the kernel R 4"):
        read_course(tmp_path)


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setattr(reading, "find_spec", lambda name: None)
    assert run("audit", "--course", EXAMPLE) == 2
    assert "pip install '.[nbgrader]'" in capsys.readouterr().err


@pytest.mark.slow
def test_the_audit_judges_each_test(tmp_path, capsys):
    cells = [
        solution("a", "def f(x): return 2 * x + 1"),
        graded("weak", "assert f(0) == 1"),
        graded("free", "assert True"),
        graded("needs", "import absent_package"),
    ]
    nbgrader_course(tmp_path, cells)
    assert run("audit", "--course", tmp_path) == 1
    said = " ".join(capsys.readouterr().out.split())
    for words in [
        "weak 1 passes fails 3 of 4",
        "`3` for `2`",
        "free passes on the blank starter",
        "packages that are not installed: absent_package",
        "needs goes to a person",
    ]:
        assert words in said


def test_the_audit_names_the_line_of_an_added_check_that_is_broken(tmp_path, capsys):
    check = "from bayesgrade.authoring import Task\nf = Task(points=1)\n"
    check += "def test_f(f):\n    assert f(1) == thre"
    cells = [solution("a", "def f(x): return 2 * x + 1"), graded("t", "assert f(0) == 1")]
    nbgrader_course(tmp_path, cells, {"checks/Ps1.py": check})
    assert run("audit", "--course", tmp_path) == 1
    printed = capsys.readouterr().out
    assert printed.count("Ps1.py, line 4") == 1
    assert "Your added tasks were tried too: f (1 point(s))." in printed


def test_a_saved_course_needs_neither_tool(tmp_path, monkeypatch, capsys):
    assert run("gradescope", tmp_path / "g.zip", "--course", EXAMPLE, "--exercise", "ps1") == 0
    zipfile.ZipFile(tmp_path / "g.zip").extractall(tmp_path)
    monkeypatch.setattr(reading, "find_spec", lambda name: None)
    capsys.readouterr()
    work, course = EXAMPLE / "submitted/student_2/ps1", tmp_path / "private/course"
    assert run("check", work, "--course", course, "--exercise=ps1", "--format", "gradescope") == 1
    assert json.loads(capsys.readouterr().out)["score"] == 3
