"""What students get, and an instructor's own table."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import hypothesis
import numpy as np
import pytest

from bayesgrade.cli import main
from bayesgrade.core.errors import UsageError
from bayesgrade.course import read_course
from bayesgrade.course.tables import rewritten
from bayesgrade.publish import packaging
from bayesgrade.publish.handout import OWN_COURSE, handout_files
from bayesgrade.submission.reading import read_with_neighbours
from work import BAYES, COURSE, run, secrets_in, write, zipped

ROWS = [(f"SN{i}", f"0.{i}5", f"4{i / 2}", "0.15") for i in range(1, 7)]
CLEAN = "name,z,mu,sigma\n" + "".join(",".join(row) + "\n" for row in ROWS)


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    assert main(["handout", str(folder)]) == 0
    return folder


def contents(folder):
    files = [f for f in folder.rglob("*") if f.is_file() and "__pycache__" not in f.parts]
    return {f.relative_to(folder).as_posix(): f.read_text(encoding="utf-8") for f in files}


def test_it_holds_no_solution_mistake_or_right_answer(handout):
    assert secrets_in(contents(handout).values()) == []


def test_a_file_that_is_not_listed_as_public_stays_behind(tmp_path, monkeypatch):
    shutil.copytree(packaging.PACKAGE, tmp_path / "package")
    write(tmp_path / "package", {"notes.md": "", "installed_course/reference/bayes.py": ""})
    listed = handout_files(COURSE, COURSE.chosen(["bayes"]))
    monkeypatch.setattr(packaging, "PACKAGE", tmp_path / "package")
    assert handout_files(COURSE, COURSE.chosen(["bayes"])) == listed
    assert {Path(name).stem for name in listed} & COURSE.exercises.keys() == {"bayes"}


@pytest.mark.parametrize("name", COURSE.exercises)
@pytest.mark.slow
def test_the_handout_of_one_exercise_has_all_that_it_needs_and_no_later_one(tmp_path, grade, name):
    assert main(["handout", str(tmp_path), "--exercise", name]) == 0
    stems = {Path(file).stem for file in contents(tmp_path)}
    assert (
        max(e.number for e in COURSE.exercises.values() if e.name in stems)
        == COURSE.exercises[name].number
    )
    theirs, starter = read_course(tmp_path / OWN_COURSE), (tmp_path / f"{name}.ipynb").read_bytes()
    report = grade(starter, course=theirs, self_check=True)
    assert (report.exercise, {task.status for task in report.tasks}) == (name, {"not_attempted"})


def test_its_own_copy_of_the_package_checks_a_notebook(handout):
    checked = run("check", "own_survey.ipynb", "--self-check", "--format", "html", cwd=handout)
    assert (checked.returncode, checked.stderr) == (1, "")
    assert "not attempted" in checked.stdout.lower()


def test_live_checks_need_nothing_that_windows_or_colab_lacks(handout):
    absent = ["bayesgrade_reference", "landlockpy", "pyseccomp", "resource", "psutil", "ftfy"]
    script = (
        f"import os, signal, sys; sys.modules.update(dict.fromkeys({absent}))\n"
        "del os.fork, signal.SIGALRM, signal.SIGKILL, signal.setitimer\n"
        f"import bayesgrade, bayesgrade.figures\n{BAYES}\nbayesgrade.check(update)\n"
        "print(bayesgrade.__file__)"
    )
    shown = subprocess.check_output([sys.executable, "-c", script], cwd=handout, text=True)
    assert shown.startswith("update: passed so far")
    assert str(handout) in shown


def test_the_cell_for_colab_installs_the_command_and_all_that_it_needs(handout):
    lines = re.findall(r"^%pip install -q (.*)", (handout / "README.md").read_text("utf-8"), re.M)
    project = tomllib.loads((handout / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = sorted([*project["dependencies"], *project["optional-dependencies"]["all"]])
    needs = [re.split("[<>;]", need)[0] for need in wanted]
    assert f"hypothesis=={hypothesis.__version__}" in needs
    assert lines == [" ".join(needs), "--no-deps ."]


def test_an_earlier_handouts_readme_is_not_taken_for_an_answer(handout, grade_files):
    earlier = re.sub(
        r"%pip install.*?in front.*?\n",
        "%pip install -q ftfy numpy\n```\n",
        (handout / "README.md").read_text("utf-8"),
        flags=re.S,
    )
    report = grade_files({"bayes.py": BAYES, "README.md": earlier})["bayes"]
    assert [answer.whole for answer in report.answers] == [""]


@pytest.mark.parametrize("pack", [dict, lambda files: {"all.zip": zipped(files)}])
def test_a_whole_handout_can_be_handed_in(handout, grade_files, pack):
    reports = grade_files(pack(contents(handout) | {"bayes.py": BAYES}))
    assert [report.score for report in reports.values()] == [10, 0, 0, 0, 0, 0, 0]
    assert not any(report.review for report in reports.values())


def test_the_checker_beside_a_notebook_is_not_taken_for_the_students_own_module(handout):
    folder, _ = read_with_neighbours(handout / "supernova_grid.ipynb")
    assert list(folder.code) == ["supernova_grid.ipynb"]


def test_a_folder_that_holds_something_is_left_alone(tmp_path, capsys):
    (tmp_path / "bayes.ipynb").write_text("my work")
    assert main(["handout", str(tmp_path)]) == 2
    assert "not empty" in capsys.readouterr().err
    assert contents(tmp_path) == {"bayes.ipynb": "my work"}


def test_an_instructor_chooses_the_exercises_and_the_table(tmp_path):
    (tmp_path / "mine.csv").write_text(CLEAN)
    options = [
        "--exercise",
        "model_selection,supernova_grid",
        "--supernovae",
        tmp_path / "mine.csv",
    ]
    assert main(["handout", str(tmp_path / "out"), *map(str, options)]) == 0
    files = contents(tmp_path / "out")
    assert {name for name in files if name.endswith(".ipynb")} == {
        "supernova_grid.ipynb",
        "model_selection.ipynb",
    }
    assert files["data/supernovae.csv"] == CLEAN
    assert not [name for name, text in files.items() if "Dovekie" in text or "1820 " in text]


def read(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return rewritten(tmp_path / "t.csv", COURSE.config.tables["supernovae"])


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("sigma\n", "sigma,remark\n# a comment\n").replace("15\n", '15,"a\nb"\n', 1),
        "# " + CLEAN.replace(",", "   "),
        "Our table of z and mu\n\n" + CLEAN + ",,,\n\n",
        CLEAN.replace("z,mu,sigma", " Redshift ,μ (mag),σ"),
        "".join(",".join(f'"{c}"' for c in line.split(",")[::-1]) + "\n" for line in CLEAN.split()),
    ],
)
def test_a_table_is_read_as_people_save_it(tmp_path, saved):
    assert read(tmp_path, saved) == CLEAN


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("0.25", "n/a", "row 3: z is 'n/a', which is not a number"),
        ("0.25", "nan", "row 3: z is nan"),
        ("0.25", "7500", "row 3: z is 7500. It must be above 0 and at most 3"),
        ("41.0,0.15", "41.0,0", "row 3: sigma is 0"),
        ("41.0,0.15", "41.0", "row 3: sigma is empty"),
        ("41.0", "41,0", "row 3 has more values than the header"),
        ("sigma", "weight", "no column for sigma"),
        ("name", "error", "more than one column for sigma"),
        ("name,z,mu,sigma\n", "", "no header row"),
        (CLEAN, "z,mu,sigma\n", "has 0 rows"),
    ],
)
def test_a_faulty_table_is_refused_with_the_row_and_cause(tmp_path, old, new, words):
    with pytest.raises(UsageError, match=words):
        read(tmp_path, CLEAN.replace(old, new))


def test_names_cannot_break_the_notebooks_or_a_spreadsheet(tmp_path):
    table = read(tmp_path, CLEAN.replace("SN1", '"=1+#2,é"').replace("SN2", "-x"))
    assert [line.partition(",")[0] for line in table.split()[1:3]] == ["_1__2__", "_x"]
    assert np.loadtxt(table.split(), delimiter=",", skiprows=1, usecols=(1, 2, 3)).shape == (6, 3)


def test_it_installs_only_the_packages_that_its_exercises_use():
    def needs(name):
        project = tomllib.loads(
            handout_files(COURSE, COURSE.chosen([name]))["pyproject.toml"].decode()
        )
        kinds = (
            project["project"]["dependencies"],
            project["project"]["optional-dependencies"]["all"],
        )
        return [{re.split(r"[<>=]", requirement)[0] for requirement in own} for own in kinds]

    required, optional = needs("bayes")
    assert optional == {"astropy", "emcee", "pandas"}
    assert required.isdisjoint({*optional, "django", "nbformat", "requests"})
    assert "emcee" in needs("supernova_mcmc")[0]
