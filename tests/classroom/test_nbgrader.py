"""nbgrader's own commands, on a course that we set up.

A command takes seconds to start, so one test follows the manual with a whole class, and what the
manual does not show goes through the API that formgrader uses.
"""

import csv
import html
import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from nbgrader.api import Gradebook
from nbgrader.apps import ExportApp, NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from traitlets.config.loader import PyFileConfigLoader

from bayesgrade import cli
from bayesgrade.classroom.nbgrader import assignment as sources
from bayesgrade.classroom.nbgrader.export import GradesCsv
from bayesgrade.classroom.nbgrader.setup import bring_in, set_up
from bayesgrade.cli import main
from bayesgrade.core import limits
from bayesgrade.core.errors import MachineFault, NoSandbox, UsageError
from bayesgrade.jobs import runner
from survey import FIGURE, typed
from work import (
    BAYES,
    COURSE,
    ODDS,
    RENAMED,
    ROOT,
    STRICTER,
    WRONG_BAYES,
    answer,
    code_blocks,
    counts,
    example_with,
    write,
    zipped,
)

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")]

MARKUP = "<script>alert(1)</script>\n\n[link](javascript:alert(2))"
INHERITED_BUG = answer("bayes", ("fpr * (1 - prev)", "fpr"))
FOR_A_PERSON = "for a person to look at in formgrader"
UNMARKED = "to be marked: written_answer"


def follow(commands, **environment):
    """Runs lines of the manual, and gives all that they print."""
    printed = ""
    for words in filter(None, (shlex.split(line, comments=True) for line in commands.split("\n"))):
        if words[0] == "cd":
            os.chdir(words[1])
        elif words[0] == "bayesgrade":
            assert cli.main(words[1:]) == 0
        else:
            done = subprocess.run(
                words, capture_output=True, text=True, env=os.environ | environment
            )
            assert done.returncode == 0, done.stderr
            printed += done.stdout + done.stderr
    return printed


def api():
    config = PyFileConfigLoader("nbgrader_config.py", path=".").load_config()
    return NbGraderAPI(CourseDirectory(config=config), config=config)


def succeed(result):
    assert result["success"], result


def exported(*, afresh=True):
    if afresh:
        app = ExportApp(config=api().config)
        app.coursedir = api().coursedir
        with Gradebook(app.coursedir.db_url) as gradebook:
            GradesCsv(parent=app).export(gradebook)
    with Path("grades.csv").open(encoding="utf-8", newline="") as file:
        return {(row["assignment"], row["student_id"]): row for row in csv.DictReader(file)}


def outcomes(assignment="bayes", **options):
    rows = exported(**options).items()
    return {name: (row["score"], row["note"]) for (of, name), row in rows if of == assignment}


def filled(code=BAYES, written=None, *, path="release/bayes/bayes.ipynb"):
    """The released notebook, with each function in its stub's cell."""
    notebook = nbformat.read(path, 4)
    answers = {re.match(r"def (\w+)", part)[1]: part for part in code.split("\n\n\n") if part}
    answers |= {"written_answer": written} if written else {}
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    return notebook


def awkward_class():
    def changed(change, code=BAYES, written=None):
        notebook = filled(code, written)
        notebook.cells = change(notebook.cells)
        return {"bayes.ipynb": json.dumps(notebook)}

    def is_test(cell):
        return cell.source.startswith("bayesgrade.check")

    def forge(cells):
        for cell in filter(is_test, cells):
            stored = {"text/plain": "3", "text/html": MARKUP}
            cell.update(source="3", outputs=[new_output("execute_result", stored)])
            cell.metadata.nbgrader.points = 100
        return [new_markdown_cell(MARKUP), new_code_cell(f"'''{MARKUP}'''"), *cells]

    def strip(cells):
        return [{"cell_type": cell.cell_type, "source": cell.source} for cell in cells]

    def importing(cells):
        return [*(c for c in cells if "def " not in c.source), new_code_cell("from tools import *")]

    raises = f"def update(prior, likelihood):\n    raise ValueError({MARKUP!r})"
    right = json.dumps(filled())
    return {
        "right": changed(list, written="Their priors differ."),
        "partly": changed(list, WRONG_BAYES),
        "inherited": changed(list, INHERITED_BUG),
        "copied": changed(lambda cells: cells * 2, written="Their priors differ."),
        "deleted": changed(lambda cells: [c for c in cells if "def " in c.source]),
        "stripped": changed(strip, written="Their priors differ."),
        "forged": changed(forge, raises, MARKUP),
        "helper": changed(importing) | {"tools.py": BAYES},
        "confined": changed(
            list, BAYES.replace("    p = prev", f"    open({__file__!r}); p = prev")
        ),
        "damaged": {"bayes.ipynb": right[:-100]},
        "rivals": changed(list, WRONG_BAYES) | {"Untitled.ipynb": right},
        "renamed": {"Copy of bayes.ipynb": json.dumps(filled(written="Their priors differ."))},
        "commented": {"work.py": f"{BAYES}\n# Their priors differ."},
        "apart": changed(list) | {"answer.md": "Their priors differ."},
        "zipped": {"work.zip": zipped({"work.py": BAYES})},
    }


def test_the_manual_from_release_to_export(tmp_path, grade_files):
    release, student, grade, fetch = code_blocks("how-to/nbgrader.md", "sh")[0].split("\n\n")
    follow(release)
    course = Path.cwd()
    work_with_the_handout_alone(student, tmp_path)
    os.chdir(course)

    students = {f"student_{name}": files for name, files in awkward_class().items()}
    for name, files in students.items():
        write(course / "submitted" / name / "bayes", files)
    assert outcomes()["student_zipped"] == ("", "not autograded")
    follow(grade)
    for name, files in students.items():
        for file, content in files.items():
            kept = (course / "submitted" / name / "bayes" / file).read_bytes()
            assert kept == (content if isinstance(content, bytes) else content.encode())
    assert bring_in(course).startswith("Nothing to bring in")

    assert outcomes(afresh=False) == {
        "student_1": ("", "no attempt: the starter was handed in as it was"),
        "student_right": ("", UNMARKED),
        "student_partly": ("7.0", ""),
        "student_inherited": ("7.0", ""),
        "student_copied": ("", UNMARKED),
        "student_deleted": ("10.0", ""),
        "student_stripped": ("", UNMARKED),
        "student_forged": ("", UNMARKED),
        "student_helper": ("", UNMARKED),
        "student_confined": ("", FOR_A_PERSON),
        "student_damaged": ("", FOR_A_PERSON),
        "student_rivals": ("", FOR_A_PERSON),
        "student_renamed": ("", UNMARKED),
        "student_zipped": ("10.0", ""),
        "student_commented": ("", UNMARKED),
        "student_apart": ("", UNMARKED),
    }
    with Gradebook("sqlite:///gradebook.db") as gradebook:
        for name, files in students.items():
            report = grade_files(files)["bayes"]
            notebook = gradebook.find_submission_notebook("bayes", "bayes", name)
            scores = {g.name: g.auto_score for g in notebook.grades if g.name != "written_answer"}
            expected = {f"bayesgrade-{task.name}": task.score for task in report.tasks}
            assert scores == (expected or dict.fromkeys(scores)), name
            assert notebook.flagged == bool(report.review), name
    read_the_feedback(course)
    os.chdir(tmp_path / "home")
    follow(fetch)
    assert {path.name for path in Path("bayes/feedback").glob("*/*")} == {"bayes.html", "Mine.html"}
    os.chdir(course)
    mark_and_regrade()


def work_with_the_handout_alone(commands, tmp_path):
    assert cli.main(["handout", str(tmp_path / "handout")]) == 0
    hide = "import sys; sys.modules['bayesgrade_reference'] = None"
    identity = "c.CourseDirectory.student_id = 'student_1'"
    write(tmp_path, {"handout/sitecustomize.py": hide, "home/nbgrader_config.py": identity})
    os.chdir(tmp_path / "home")
    path = os.pathsep.join([str(tmp_path / "handout"), os.environ["PYTHONPATH"]])
    write(Path(), {"Mine.ipynb": nbformat.writes(new_notebook(cells=[new_code_cell("x = 1")]))})
    commands = commands.replace("nbgrader submit", "cp Mine.ipynb bayes\nnbgrader submit")
    printed = follow(commands, PYTHONPATH=path)
    assert "VALIDATION FAILED ON 4 CELL(S)" in printed
    assert "update: not attempted" in printed

    done = filled(written="Their priors differ.", path="bayes/bayes.ipynb")
    done.cells = [cell for cell in done.cells if "@figure" not in cell.source]
    nbformat.write(done, "done.ipynb")
    assert "Success!" in follow("nbgrader validate done.ipynb", PYTHONPATH=path)


def read_the_feedback(course):
    pages = {
        path.parts[-3].removeprefix("student_"): path.read_text(encoding="utf-8")
        for path in course.glob("feedback/*/bayes/bayes.html")
    }
    assert "Mistake" in pages["partly"]
    assert "passed (follow-through)" in pages["inherited"]
    assert "this is not a 0" in pages["damaged"]
    assert "PermissionError" in pages["confined"]
    assert "provisional" in pages["rivals"]
    for name in ("right", "copied", "stripped", "renamed", "commented", "apart"):
        assert html.unescape(pages[name]).count("Their priors differ.") == 1 + (name == "commented")
    assert html.unescape(pages["forged"]).count("<script>alert(1)") >= 3
    for page in pages.values():
        assert not re.search(r'<script>alert|href="javascript|HIDDEN TESTS|did not load', page)


def mark_and_regrade():
    with Gradebook("sqlite:///gradebook.db") as gradebook:
        gradebook.update_or_create_student(
            "student_right", last_name="Núñez, Jr", first_name="=1+1"
        )
        gradebook.find_grade("written_answer", "bayes", "bayes", "student_right").manual_score = 1.5
        for grade in gradebook.find_submission_notebook("bayes", "bayes", "student_damaged").grades:
            grade.manual_score = 1
        for grade in gradebook.find_submission_notebook("bayes", "bayes", "student_rivals").grades:
            grade.manual_score = grade.auto_score
        gradebook.db.commit()
    succeed(api().autograde("bayes", "student_right"))
    row = exported()["bayes", "student_right"]
    assert (row["score"], row["last_name"], row["first_name"]) == ("11.5", "Núñez, Jr", "'=1+1")
    assert outcomes()["student_damaged"] == ("4.0", "")
    assert outcomes()["student_rivals"] == ("10.0", "")

    write(Path("submitted/student_1/bayes"), {"timestamp.txt": "2099-01-01 00:00:00 UTC"})
    assert outcomes()["student_1"] == ("", "a newer submission is not autograded")


def test_an_existing_course_keeps_its_own_ways(tmp_path):
    role = {"grade": True, "locked": True, "solution": False, "schema_version": 3}
    test = new_code_cell("1 + 1", metadata={"nbgrader": role | {"grade_id": "sum", "points": 3}})
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    other = nbformat.writes(new_notebook(cells=[test], metadata={"kernelspec": kernel}))
    config = (
        "c.CourseDirectory.source_directory = 'masters'\n"
        "c.ClearSolutions.begin_solution_delimeter = 'ANSWER STARTS'\n"
        "c.LateSubmissionPlugin.penalty_method = 'zero'"
    )
    write(tmp_path, {"nbgrader_config.py": config, "masters/ps1/ps1.ipynb": other})
    set_up(tmp_path, COURSE, COURSE.chosen(None), 7, 2.0)
    assert Path("nbgrader_config.py").read_text().startswith(f"{config}\n")
    assert (api().config.SandboxGrader.seed, api().config.SandboxGrader.time_factor) == (7, 2.0)
    for name, exercise in COURSE.exercises.items():
        cells = nbformat.read(f"masters/{name}/{name}.ipynb", 4).cells
        asked = len(exercise.starter.questions)
        roles = [cell.metadata.nbgrader for cell in cells if "nbgrader" in cell.metadata]
        assert sum(role.get("points", 0) for role in roles) == exercise.points() + 2 * asked
        assert (
            sum(role.solution for role in roles)
            == len(exercise.tasks) - len(exercise.results) + asked
        )
    assert Path("masters/supernova_grid/data/supernovae.csv").is_file()

    # The instructor renames an exercise, doubles its points and adds a mark scheme.
    source = nbformat.read("masters/intervals/intervals.ipynb", 4)
    for cell in source.cells:
        if "points" in cell.metadata.get("nbgrader", {}):
            cell.metadata.nbgrader.points *= 2
    scheme = "Be clear.\nBEGIN MARK SCHEME\nkept secret\nEND MARK SCHEME"
    task = role | {"grade": False, "task": True, "grade_id": "style", "points": 0}
    source.cells.append(new_markdown_cell(scheme, metadata={"nbgrader": task}))
    write(tmp_path, {"masters/ps2/hw.ipynb": nbformat.writes(source)})
    for name in ("ps1", "ps2"):
        succeed(api().generate_assignment(name))
    with Gradebook("sqlite:///gradebook.db") as gradebook:
        gradebook.update_or_create_assignment("ps2", duedate="2030-01-01")
    shifted = f"{answer('intervals')}\ndef posterior_mean(grid, density):\n    return grid[3]"
    late = {"hw.ipynb": shifted, "timestamp.txt": "2030-01-02 00:00:00 UTC"}
    write(tmp_path / "submitted/student_1/ps2", late)
    write(tmp_path / "submitted/student_1/ps1", {"ps1.ipynb": other})
    for name in ("ps1", "ps2"):
        succeed(api().autograde(name, "student_1"))
    assert outcomes("ps1") == {"student_1": ("2.0", "")}

    with Gradebook("sqlite:///gradebook.db") as gradebook:
        submission = gradebook.find_submission("ps2", "student_1")
        lost = next(
            t.points for t in COURSE.exercises["intervals"].tasks if t.name == "posterior_mean"
        )
        assert submission.score == 2 * (COURSE.exercises["intervals"].points() - lost)
        assert submission.late_submission_penalty == submission.score
    succeed(api().generate_feedback("ps2", "student_1"))
    page = Path("feedback/student_1/ps2/hw.html").read_text(encoding="utf-8")
    assert "data:image/svg+xml" in page
    assert "Be clear." in page
    assert "kept secret" not in page


def test_a_broken_set_up_runs_no_code_and_gives_no_mark(tmp_path, monkeypatch):
    def no_sandbox(private):
        raise NoSandbox("this kernel has no Landlock")

    set_up(tmp_path, COURSE, COURSE.chosen(["bayes"]), 0, 1.0)
    succeed(api().generate_assignment("bayes"))
    notebook = filled()
    notebook.cells.insert(0, new_code_cell(f"open({str(tmp_path / 'ran')!r}, 'w')"))
    write(tmp_path, {"submitted/student_1/bayes/bayes.ipynb": json.dumps(notebook)})
    with Gradebook("sqlite:///gradebook.db") as gradebook:
        gradebook.add_student("student_1")
        for grade in gradebook.add_submission("bayes", "student_1").notebooks[0].grades:
            grade.auto_score, grade.needs_manual_grade = 2, False  # from an earlier run
        gradebook.db.commit()

    monkeypatch.setattr(runner, "Sandbox", no_sandbox)
    refused = api().autograde("bayes", "student_1")
    assert not refused["success"]
    assert "cannot be confined" in refused["log"]
    unconfigured = NbGraderAPI(CourseDirectory()).autograde("bayes", "student_1")
    assert not unconfigured["success"]
    assert "did-not-load-bayesgrade" in unconfigured["log"]
    assert not (tmp_path / "ran").exists()
    assert outcomes() == {"student_1": ("", "not autograded")}


def test_the_machines_fault_is_no_mark_and_the_next_run_tries_again(tmp_path, monkeypatch):
    def killed(setup, job):
        seeds.append(job.settings.seed)
        raise MachineFault("it was killed")

    assert main(["nbgrader", str(tmp_path), "--exercise", "bayes"]) == 0
    assert api().config.SandboxGrader.seed > 10**6
    succeed(api().generate_assignment("bayes"))
    seeds = []
    with monkeypatch.context() as patch:
        patch.setattr(runner, "run", killed)
        for remark in ("# one try", "# another"):
            (notebook := filled()).cells.append(new_code_cell(remark))
            write(tmp_path, {"submitted/student_1/bayes/bayes.ipynb": json.dumps(notebook)})
            assert not api().autograde("bayes", "student_1", force=False)["success"]
    assert (len(seeds), len(set(seeds))) == (2 * limits.TRIES, 2)
    assert outcomes() == {"student_1": ("", "not autograded")}
    succeed(api().autograde("bayes", "student_1", force=False))
    assert outcomes()["student_1"][1] != "not autograded"


def test_a_score_for_earlier_work_is_not_exported_until_a_marker_has_looked(tmp_path):
    def regrade(words, code=BAYES):
        write(tmp_path, {"submitted/student_1/bayes/bayes.ipynb": json.dumps(filled(code, words))})
        succeed(api().autograde("bayes", "student_1"))
        return outcomes()["student_1"]

    def mark():
        with Gradebook("sqlite:///gradebook.db") as gradebook:
            grade = gradebook.find_grade("written_answer", "bayes", "bayes", "student_1")
            grade.manual_score, grade.needs_manual_grade = 2, False
            gradebook.db.commit()

    set_up(tmp_path, COURSE, COURSE.chosen(["bayes"]), 0, 1.0)
    succeed(api().generate_assignment("bayes"))
    regrade("First words.")
    mark()
    assert regrade("First words.") == ("12.0", "")
    for _ in range(2):
        assert regrade("Other words.") == ("", "marked before the work changed: written_answer")
    mark()
    assert regrade("Other words.") == ("12.0", "")
    assert regrade("Other\nwords.", WRONG_BAYES) == regrade(None, WRONG_BAYES) == ("9.0", "")
    write(tmp_path, {"policy.toml": "credit.named = 0.5"})
    with Path("nbgrader_config.py").open("a") as config:
        config.write("c.SandboxGrader.policy = 'policy.toml'")
    assert regrade(None, WRONG_BAYES) == ("10.5", "")


def test_an_export_leaves_another_file_of_that_name_alone(tmp_path):
    set_up(tmp_path, COURSE, COURSE.chosen(["bayes"]), 0, 1.0)
    write(tmp_path, {"grades.csv": "my own marks"})
    export = subprocess.run([sys.executable, "-m", "nbgrader", "export"], capture_output=True)
    assert (export.returncode, b"left alone" in export.stderr) == (1, True)
    assert (tmp_path / "grades.csv").read_text() == "my own marks"

    edited = "assignment,duedate,timestamp,student_id\nbayes,,,added by hand"
    write(tmp_path, {"grades.csv": edited})
    exported()
    exported()  # the first export is unedited, so it is not kept
    assert [path.read_text() for path in tmp_path.glob("superseded/*")] == [edited]


def test_setting_up_again_keeps_every_edit(tmp_path):
    def contents():
        return {path: path.read_bytes() for path in course.rglob("*") if path.is_file()}

    course = tmp_path / "course"
    set_up(course, COURSE, COURSE.chosen(["bayes"]), 0, 1.0)
    for path in contents():
        path.write_bytes(path.read_bytes().replace(b"seed = 0", b"seed = 5") + b"\n")
    edited = contents()
    assert "left alone: bayes" in set_up(
        course, COURSE, COURSE.chosen(["bayes", "intervals"]), 9, 1.0
    )
    shutil.rmtree(course / "source/intervals")
    assert contents() == edited


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"nbgrader_config.py": "import not_installed"}, "does not load"),
        ({"nbgrader_config.py": "c.Autograde.exporter_class = 'a.B'"}, "exporter_class"),
        ({"source/bayes/bayes.ipynb": "{}"}, "another assignment"),
    ],
)
def test_a_course_that_would_be_harmed_is_left_alone(tmp_path, files, reason):
    course = write(tmp_path / "course", files)
    with pytest.raises(UsageError, match=reason):
        set_up(course, COURSE, COURSE.chosen(["intervals", "bayes"]), 0, 1.0)
    found = {p.relative_to(course).as_posix(): p.read_text() for p in course.rglob("*.*")}
    assert found == files


def test_a_course_from_the_first_release_keeps_its_marks_and_can_be_regraded(tmp_path):
    os.chdir(shutil.copytree(ROOT / "tests/stored/nbgrader-0.1.0", tmp_path / "course"))
    with closing(sqlite3.connect("gradebook.db")) as database:
        database.executescript(Path("gradebook.sql").read_text(encoding="utf-8"))
    assert outcomes() == {"student_1": ("8.5", "")}
    succeed(api().autograde("bayes", "student_1"))
    assert outcomes() == {"student_1": ("8.5", "")}
    assert main(["nbgrader", ".", "--exercise", "bayes,intervals"]) == 0


def test_an_instructors_own_course_through_its_changes(tmp_path):
    def change(changes):
        example_with(tmp_path / "own", changes)
        sources._read.cache_clear()

    change({})
    assert main(["nbgrader", "course", "--course", "own"]) == 0
    os.chdir("course")
    for name in ("counts", "lifetime"):
        succeed(api().generate_assignment(name))
    notebook = nbformat.read("release/lifetime/lifetime.ipynb", 4)
    slots = [cell for cell in notebook.cells if "answer" in cell.metadata.get("tags", [])]
    slots[1].source = "Hardly at all."
    work = {"lifetime/lifetime.ipynb": json.dumps(notebook), "counts/counts.ipynb": counts()}
    write(Path("submitted/a"), work)
    for name in ("counts", "lifetime"):
        succeed(api().autograde(name, "a"))
    assert outcomes("lifetime") == {"a": ("", "to be marked: written_answer_2")}
    with Gradebook(api().coursedir.db_url) as gradebook:
        gradebook.find_grade("written_answer", "counts", "counts", "a").manual_score = 2
        gradebook.db.commit()
    assert outcomes("counts") == {"a": ("12.0", "")}

    change(STRICTER)
    assert outcomes("counts") == {"a": ("12.0", "")}
    assert "bayesgrade-signal_posterior: 4.0 to 0.0" in api().autograde("counts", "a")["log"]
    for changes, odd, score in [
        (ODDS, "odds", "12.0"),
        (RENAMED, "limit, odds, upper_limit", "8.0"),
    ]:
        change(changes)
        assert outcomes("counts") == {"a": ("", f"the notebook and the course differ on {odd}")}
        shutil.rmtree("source/counts")
        assert main(["nbgrader", "."]) == 0
        succeed(api().generate_assignment("counts"))
        assert outcomes("counts") == {"a": ("", "the tasks have changed since it was autograded")}
        succeed(api().autograde("counts", "a"))
        assert outcomes("counts") == {"a": (score, "")}
    assert main(["nbgrader", ".", "--course", str(ROOT)]) == 2


def test_a_figure_is_shown_and_two_students_with_one_id_go_to_a_person(tmp_path):
    set_up(tmp_path, COURSE, COURSE.chosen(["own_survey"]), 7, 1.0)
    succeed(api().generate_assignment("own_survey"))
    released = nbformat.read("release/own_survey/own_survey.ipynb", 4)
    for cell in released.cells:
        if cell.metadata.get("nbgrader", {}).get("grade_id") == "written_answer":
            cell.source = FIGURE
    for student, own in {"a": "ab1", "b": "ab1", "c": "ab2"}.items():
        cells = [
            *released.cells,
            nbformat.v4.new_code_cell(typed(own).partition("# ## Your fig")[0]),
        ]
        cells.insert(
            0, nbformat.v4.new_code_cell("import matplotlib.pyplot as plt\nz = mu = [1, 2]")
        )
        work = json.dumps(released | {"cells": cells})
        write(tmp_path, {f"submitted/{student}/own_survey/own_survey.ipynb": work})
        succeed(api().autograde("own_survey", student))
    unmarked = ("", f"{UNMARKED}, written_answer_2")
    flagged = ("", "for a person to look at in formgrader")
    assert outcomes("own_survey") == {"a": flagged, "b": flagged, "c": unmarked}
    assert "data:image/png" in Path("autograded/c/own_survey/own_survey.ipynb").read_text()
