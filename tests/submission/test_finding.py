"""Finding the work in a student's folder."""

import os

import pytest

from bayesgrade.core import limits
from bayesgrade.submission.reading import read_submission, read_with_neighbours
from work import (
    AFTER,
    BAYES,
    PROB_DISEASE,
    UPDATE,
    WRONG_BAYES,
    answer,
    notebook,
    starter,
    write,
    zipped,
)

INTERVALS = answer("intervals")
USES_ONE = answer("bayes", ("(1 - prev)", "(ONE - prev)"))
CHECKPOINT = ".ipynb_checkpoints/work-checkpoint.ipynb"

CLEAR = {
    "any name": {"Copy of Untitled (3).IPYNB": notebook(BAYES)},
    "misleading name": {"intervals.py": BAYES},
    "saved as text": {"work.ipynb.txt": notebook(BAYES)},
    "no extension": {"work": BAYES},
    "in a subfolder": {"week 1/final/work.py": BAYES},
    "zip": {"work.zip": zipped({"a/work.py": BAYES, "__MACOSX/a/._work.py": "\0\5"})},
    "zip in a zip": {"a.zip": zipped({"b.zip": zipped({"work.py": BAYES})})},
    "litter": {"work.py": BAYES, "._work.py": b"\0\5", ".DS_Store": b"\0", "__init__.py": ""},
    "an animation": {"work.py": BAYES, "animate.py": "def update(frame):\n    return frame"},
    "older checkpoint": {"work.ipynb": notebook(BAYES), CHECKPOINT: notebook(WRONG_BAYES)},
    "cut-off checkpoint": {"work.ipynb": notebook(BAYES), CHECKPOINT: notebook(BAYES)[:99]},
    "starter": {"bayes.ipynb": notebook(starter("bayes")), "a.py": BAYES, "z.py": starter("bayes")},
    "export": {
        "work.ipynb": notebook("%matplotlib inline", BAYES),
        "work.py": f"# In[1]:\n{BAYES}",
    },
    "helper": {
        "work.py": f"from tools import prob_disease\n{UPDATE}\n{AFTER}",
        "tools.py": PROB_DISEASE,
    },
    "all in a helper": {
        "work.ipynb": notebook("import tools\ntools.update(1, 1)"),
        "tools.py": BAYES,
    },
    "star import": {
        "work.ipynb": notebook("%run tools.py", AFTER),
        "tools.py": f"{PROB_DISEASE}\n{UPDATE}",
    },
    "messy helper": {
        "work.py": "import sys\nsys.path.append('lib')\nimport k\n"
        + BAYES.replace("(1 - prev)", "(k.ONE - prev)"),
        "lib/k.py": "import nowhere\nONE = 1\nwhile True: pass",
    },
    "package": {
        "work.py": "from lib.k import ONE\n" + USES_ONE,
        "lib/k.py": "from .base import TWO\nONE = TWO / 2",
        "lib/base.py": "TWO = 2",
    },
    "own data": {
        "work.py": "ONE = float(open('/home/me/one.txt').read())\n" + USES_ONE,
        "one.txt": "1",
    },
}


def scores(reports):
    return {name: report.score for name, report in reports.items()}


@pytest.mark.parametrize("files", CLEAR.values(), ids=CLEAR)
def test_the_work_is_found_without_a_flag(grade_files, files):
    reports = grade_files(files)
    assert scores(reports) == {"bayes": 10}
    assert reports["bayes"].review == []


def test_several_exercises_in_several_files_or_in_one(grade_files):
    for files in ({"a.py": BAYES, "b.py": INTERVALS}, {"all.ipynb": notebook(BAYES, INTERVALS)}):
        assert scores(grade_files(files)) == {"bayes": 10, "intervals": 10}


@pytest.mark.slow
def test_functions_pasted_from_an_earlier_exercise_do_not_answer_it(grade_files):
    pasted = INTERVALS[INTERVALS.index("def posterior_mean") :] + "\ndef log_posterior(a): return a"
    assert scores(grade_files({"w.py": answer("marginalization") + pasted})) == {
        "marginalization": 10
    }


@pytest.mark.slow
def test_a_helper_with_distances_is_not_an_answer_to_their_exercise(grade_files):
    distances, mark, rest = answer("model_selection").partition("def aic(")
    files = {"cosmo.py": distances, "work.py": f"from cosmo import *\n{mark}{rest}"}
    assert scores(grade_files(files)) == {"model_selection": 10}


def test_a_bug_in_a_helper_costs_once(grade_files):
    helper = PROB_DISEASE.replace("(1 - prev)", "1") + "\n" + AFTER
    reports = grade_files({"tools.py": helper, "work.py": f"from tools import *\n{UPDATE}"})
    assert [task.status for task in reports["bayes"].tasks] == [
        "failed",
        "passed",
        "follow_through",
    ]


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ({"v1.py": WRONG_BAYES, "v2.py": BAYES}, "v2.py"),
        ({"hw_FINAL.py": BAYES, "hw_old.py": WRONG_BAYES}, "hw_FINAL.py"),
        ({"a.py": BAYES, "b.ipynb": notebook(UPDATE)}, "a.py"),
        ({"work.ipynb": notebook(starter("bayes")), CHECKPOINT: notebook(BAYES)}, CHECKPOINT),
        ({"work.py": BAYES, "final.ipynb": notebook(BAYES)[:200]}, "work.py"),
        ({"work.py": BAYES, "more.rar": b"Rar!"}, "work.py"),
    ],
)
def test_a_doubtful_choice_is_flagged(grade_files, files, chosen):
    (report,) = grade_files(files).values()
    assert (report.file, report.score) == (chosen, 10)
    assert report.review


def test_no_file_is_dropped_silently(grade_files):
    files = {
        "work.py": BAYES,
        "scratch.py": "x = 1",
        "essay.pdf": b"%PDF",
        "t.csv": "1",
        "e.py": "",
    }
    report = grade_files(files)["bayes"]
    assert all(name in " ".join([report.file, *report.notes]) for name in files)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "no notebook"),
        ({"work.pdf": b"%PDF"}, "no notebook"),
        ({"work.ipynb": ""}, "empty"),
        ({"work.ipynb": notebook(BAYES)[:-9]}, "cut off"),
        ({"work.ipynb": notebook(BAYES)[:-9], "bayes.py": starter("bayes")}, "cut off"),
        ({"work.ipynb": '{\n<<<<<<< HEAD\n"cells"'}, "merge conflict"),
        ({"work.ipynb": '{"cells": 3}'}, "notebook's cells"),
        ({"work.ipynb": '{"a":' * 10**5}, "damaged"),
        ({"work.py": bytes(range(256))}, "Nothing in work.py"),
        ({"work.py": "def bayes_rule(): return 1"}, "Nothing in work.py"),
        ({"work.py": BAYES + "#" * limits.CODE_SIZE}, "2 MB of code"),
        ({"work.zip": zipped({"work.py": BAYES})[:-30]}, "cut off"),
        ({"work.zip": zipped({f"{n}.png": "" for n in range(2001)})}, "2000 files"),
        ({"work.zip": zipped({f"{n}.py": BAYES for n in range(201)})}, "200 files of code"),
    ],
)
def test_what_cannot_be_read_has_no_score(grade_files, files, words):
    (report,) = grade_files(files).values()
    assert (report.status, report.score) == ("unreadable", None)
    assert words in report.notes[0]
    assert report.review


def test_a_notebook_full_of_images_is_graded(grade):
    picture = {
        "cell_type": "code",
        "source": "",
        "outputs": [{"data": {"image/png": "A" * 40 * 10**6}}],
    }
    assert grade(notebook(picture, BAYES)).score == 10


def test_sizes_are_refused_before_anything_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_SIZE", 5 * limits.MB)
    monkeypatch.setattr(limits, "FOLDER_SIZE", 8 * limits.MB)
    write(tmp_path, {"one.zip": zipped({"a.py": " " * 6 * 10**6})})
    write(tmp_path, {"many.zip": zipped({f"{n}.py": " " * 3 * 10**6 for n in range(3)})})
    for name, words in [("one.zip", "limit of 5 MB"), ("many.zip", "limit of 8 MB")]:
        folder = read_submission([tmp_path / name])
        assert folder.code == {}
        assert words in str(folder.refused)


def test_a_file_whose_neighbours_pass_a_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FOLDER_SIZE", limits.MB)
    write(tmp_path, {"work.py": f"open('table.csv')\n{BAYES}", "table.csv": "1" * limits.MB})
    folder, own = read_with_neighbours(tmp_path / "work.py")
    assert (folder.code, own) == ({}, [])
    assert "limit of 1 MB" in folder.refused["work.py"]


def test_a_zip_entry_never_lands_outside(tmp_path, grade_files):
    names = [f"../../../../../../..{tmp_path}/a.txt", f"{tmp_path}/b.txt", "..\\..\\work.py"]
    report = grade_files({"w.zip": zipped(dict.fromkeys(names, f"# a.txt b.txt\n{BAYES}"))})[
        "bayes"
    ]
    assert report.score == 10
    assert list(tmp_path.iterdir()) == []


def test_links_out_of_the_folder_and_pipes_are_not_read(tmp_path):
    write(tmp_path, {"other/work.py": BAYES, "mine/notes.md": ""})
    (tmp_path / "mine/work.py").symlink_to(tmp_path / "other/work.py")
    (tmp_path / "mine/all").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "mine/pipe.py")
    folder = read_submission([tmp_path / "mine"])
    assert (folder.code, list(folder.refused)) == ({}, ["all", "work.py"])


ONE_PARAMETER = "def run_chain(log_prob, start, seed):\n    return [float(start)] * 1000"


@pytest.mark.parametrize(
    ("text", "is_flagged"),
    [
        ("def run_chain(spins, temperature, sweeps):\n    return spins * temperature", True),
        ("def counts(rate):\n    return 2 * rate\n" + ONE_PARAMETER, True),
        (ONE_PARAMETER, False),
    ],
)
def test_work_for_another_course_that_uses_one_of_our_names_goes_to_a_person(
    grade, text, is_flagged
):
    assert any("may be for something else" in why for why in grade(text).review) == is_flagged
