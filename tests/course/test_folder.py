"""A course's folder: what it can say, and the one line that each slip in it gives."""

import pickle
import shutil

import pytest

from bayesgrade.cli import main
from bayesgrade.core.errors import UsageError
from bayesgrade.course import read_course
from bayesgrade.jobs.versions import versions
from work import BAYES, COURSE, EXAMPLE, answer, counts, example_with, handout_of, lost

CHECKS, REFERENCE, CONFIG = "checks/counts.py", "reference/counts.py", "course.toml"
SETTINGS = EXAMPLE.path(CONFIG).read_text()
WITH_BAYES = SETTINGS.replace('"lifetime"', '"bundled/bayes", "bundled/model_selection"')

SLIPS = [
    (CONFIG, "title = ", "is not valid TOML"),
    (CONFIG, [("packages", "pakages")], "pakages: there is no such setting"),
    (CONFIG, [('"lifetime"', '"Week 2"')], "'Week 2' needs a name like week_1"),
    (CONFIG, [('"lifetime"', '"statistics"')], "statistics is taken"),
    (CONFIG, [('"lifetime"', '"bundled/bays"')], "bays is not bundled"),
    (CONFIG, [('"scipy"', '"no_such_package"')], "no_such_package is not installed"),
    (CONFIG, SETTINGS + "[tasks.counts.limit]\npoints = 1", "there is no task limit"),
    (CONFIG, SETTINGS + "[tasks.count.poisson]\npoints = 1", "not among the exercises"),
    (CONFIG, WITH_BAYES + "[tasks.model_selection.jeffreys]\natol = 1", "do not use atol"),
    (CONFIG, SETTINGS.replace("Counting", "Zählen").encode("cp1252"), "save it as UTF-8"),
    (CHECKS, None, "it is missing"),
    (CHECKS, "", "it has no task"),
    (CHECKS, [("Task(points=2,", "Task(points=2")], r"line \d+: SyntaxError"),
    (CHECKS, [("points=2", "point=2")], r"line \d+: TypeError: .*'point'"),
    (CHECKS, [("points=2", "points='two'")], r"line \d+: ValueError: points must be a number"),
    (CHECKS, [("floats(0.1, 20)", "floats(20, 0.1)")], r"line \d+: ValueError: a range"),
    (CHECKS, [("level=floats", "levle=floats")], "needs a parameter `levle`"),
    (CHECKS, [("count=integers(0, 60), ", "")], "poisson.inputs has nothing for `count`"),
    (CHECKS, [("example(GRID, 0, 1.0", "example(GRID, 0")], r"example has 2 argument\(s\)"),
    (CHECKS, [("upper_limit", "limit")], r"exercises/counts.py has no `def limit\(...\)`"),
    (CHECKS, [("import numpy as np", "import helpers")], "line 1: .*`from .name import"),
    (CHECKS, [("import numpy as np", "open('data/x.csv')")], "line 1: .*data_file"),
    ("exercises/counts.py", None, "it is missing, and so is a .ipynb"),
    ("exercises/counts.ipynb", "{}", "there is a .py starter of this name too"),
    ("exercises/lifetime.ipynb", '{"cells": [', "cut off or damaged"),
    (
        CHECKS,
        [("GRID, 0, 1.0,", "GRID, 0, background=1.0,")],
        r"line \d+: TypeError: .*'background'",
    ),
    ("checks/lifetime.py", [("(0, 20)", "(20, 0)")], "the ranges must be a list"),
    ("checks/lifetime.py", [("(0, 20)", "(0, 1), (0, 2)")], r"has 2 range\(s\), so ln P must take"),
    (REFERENCE, [("poisson(count, means):", "poisson(means, count):")], "the starter's takes"),
    (REFERENCE, None, "there is no model answer for poisson"),
    (REFERENCE, [("import math", "import mth")], "line 1: ModuleNotFoundError"),
    (REFERENCE, [("mistake_in(poisson)", "mistake_in('poisson')")], "the model answer itself"),
    (REFERENCE, [('"""You leave', '#"""You leave')], "factorial_forgotten needs a docstring"),
]


@pytest.mark.parametrize(("file", "change", "words"), SLIPS, ids=range(len(SLIPS)))
def test_a_slip_gives_one_line_with_its_file_and_cause(tmp_path, file, change, words):
    with pytest.raises(UsageError, match=words) as slip:
        read_course(example_with(tmp_path, {file: change})).verify()
    assert str(slip.value).startswith(str(tmp_path / file))
    assert "\n" not in str(slip.value)


@pytest.mark.parametrize(("command", "status"), [(["handout", "out"], 2), (["audit"], 1)])
def test_a_command_prints_that_line_and_writes_nothing(tmp_path, capsys, command, status):
    example_with(tmp_path, {REFERENCE: "def poisson(:"})
    words = [str(tmp_path / word) if word == "out" else word for word in command]
    assert main([*words, "--course", str(tmp_path)]) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert f"{tmp_path / REFERENCE}, line 1: SyntaxError" in line
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_slip_that_shows_only_in_grading_costs_no_mark(tmp_path, capsys):
    example_with(tmp_path, {REFERENCE: [("math.lgamma", "math.lgama")], "work.py": counts()})
    assert main(["check", str(tmp_path / "work.py"), "--course", str(tmp_path)]) == 2
    assert "counts.py, line 9: AttributeError" in " ".join(capsys.readouterr().out.split())


def test_secrets_cannot_be_put_in_a_folder_that_students_get(tmp_path):
    example_with(tmp_path, {CONFIG: SETTINGS + '[folders]\nchecks = "."'})
    with pytest.raises(UsageError, match="students get this folder"):
        read_course(tmp_path)


def test_files_that_windows_saved_give_the_same_course(tmp_path, grade):
    names = [CONFIG, *(name for name in EXAMPLE.files if not name.startswith("data/"))]
    texts = {name: EXAMPLE.path(name).read_text(encoding="utf-8") for name in names}
    saved = {name: text.replace("\n", "\r\n").encode("utf-8-sig") for name, text in texts.items()}
    (course := read_course(example_with(tmp_path, saved))).verify()
    assert grade(counts(), course=course).score == 10
    assert handout_of(course).exercises["counts"].title == "Counts with a background"


def test_a_course_needs_its_folder_no_more_once_it_is_read(tmp_path, grade):
    uses_data = (
        "from bayesgrade.authoring import data_file\nassert data_file('decays.csv').read()\n"
    )
    changes = {REFERENCE: uses_data + EXAMPLE.files[REFERENCE].decode()}
    sent = pickle.dumps(read_course(example_with(tmp_path / "course", changes)))
    shutil.rmtree(tmp_path / "course")
    assert grade(counts(), course=pickle.loads(sent)).score == 10


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    changes = """
    [tasks.bayes.prob_disease]
    points = 7.5
    rtol = 0.01
    [tasks.bayes.update]
    seconds = 0.2
    """
    return read_course(example_with(tmp_path_factory.mktemp("c"), {CONFIG: WITH_BAYES + changes}))


def test_bundled_exercises_sit_beside_a_courses_own(mixed, grade_files):
    reports = grade_files({"a.py": counts(), "b.py": BAYES}, course=mixed)
    assert {name: report.score for name, report in reports.items()} == {"counts": 10, "bayes": 14.5}
    assert list(mixed.exercises) == ["counts", "bayes", "model_selection"]
    assert "emcee" in mixed.config.packages


def test_their_tolerances_and_limits_can_be_changed_for_one_course_alone(mixed, grade):
    slow = (
        "    products =",
        "    import time; time.sleep(0.5 * (len(prior) == 3))\n    products =",
    )
    rough = answer("bayes", ("return sens *", "return 1.001 * sens *"))
    assert lost(grade(answer("bayes", slow), course=mixed)) == {"update": "too_slow"}
    assert grade(rough, course=mixed).tasks[0].status == "passed"
    assert grade(rough, course=COURSE).tasks[0].status == "failed"


def test_the_handout_has_those_changes_and_none_of_the_secrets(mixed):
    handout = handout_of(mixed)
    assert (handout.exercises["bayes"].points(), handout.secrets()) == (14.5, [])
    assert handout.exercises["model_selection"].pasted[0].parameters[0] == "z"
    assert not [name for name in handout.files if "mcmc" in name]


@pytest.mark.parametrize(
    ("changes", "differ"),
    [
        ({CHECKS: [("atol=0.05", "atol=0.06")]}, ["counts"]),
        ({"reference/lifetime.py": [("6000", "7000")]}, ["lifetime"]),
        ({CONFIG: SETTINGS + "[tasks.counts.poisson]\nrtol = 0.1"}, ["counts"]),
        ({CONFIG: SETTINGS + "[tasks.counts.poisson]\npoints = 1"}, []),
        ({"exercises/counts.py": [("in a day", "in an hour")]}, []),
    ],
)
def test_an_edit_changes_the_digest_of_what_it_can_affect(tmp_path, changes, differ):
    course = read_course(example_with(tmp_path, changes))
    assert [n for n in course.exercises if versions(course, n) != versions(EXAMPLE, n)] == differ
