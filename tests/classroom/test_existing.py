"""One line of `nbgrader_config.py` makes stock `autograde` grade a course's own assignments."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from nbgrader.api import Gradebook

from assignments import EXAMPLE, graded, written
from bayesgrade.classroom.nbgrader.setup import EXPORT_PLUGIN
from bayesgrade.cli import main

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")]


def nbgrader(*arguments):
    done = subprocess.run(["nbgrader", *arguments], cwd="course", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_autograde_feedback_and_export():
    source = Path(shutil.copytree(EXAMPLE, "course"), "source/ps1/decays.ipynb")
    fields = json.loads(source.read_text())
    fields["cells"] += [graded("broken", "import not_installed"), written("why", "Because.")]
    source.write_text(json.dumps(fields))
    for _ in range(2):
        assert main(["nbgrader", "course", "--existing"]) == 0
    assert len(Path("course/nbgrader_config.py").read_text().strip().splitlines()) == 1

    nbgrader("generate_assignment", "ps1")
    assert main(["nbgrader", "course", "--bring-in"]) == 0
    nbgrader("autograde", "ps1")
    with Gradebook("sqlite:///course/gradebook.db") as gradebook:
        submissions = gradebook.find_assignment("ps1").submissions
        assert {s.student_id: s.score for s in submissions} == {
            "student_1": 5,
            "student_2": 3,
            "student_3": 3,
        }
        waiting = gradebook.find_grade("broken", "decays", "ps1", "student_1")
        assert (waiting.auto_score, waiting.needs_manual_grade) == (None, True)
        assert not gradebook.find_grade(
            "test_rate", "decays", "ps1", "student_1"
        ).needs_manual_grade

    nbgrader("generate_feedback", "ps1", "--student", "student_2")
    page = Path("course/feedback/student_2/ps1/decays.html").read_text()
    assert "rate([2, 4])" in page
    assert "per_hour, 246" not in page
    nbgrader("export", f"--exporter={EXPORT_PLUGIN}")
    rows = csv.DictReader(Path("course/grades.csv").read_text().splitlines())
    assert {(row["score"], row["note"]) for row in rows} == {("", "to be marked: broken")}


def test_a_class_that_is_graded_ahead_gets_each_students_own_marks():
    submitted = Path(shutil.copytree(EXAMPLE, "course"), "submitted")
    wanted = {"student_1": 5, "student_2": 3}
    for number in range(4, 10):
        original = f"student_{1 + number % 2}"
        shutil.copytree(submitted / original, submitted / f"student_{number}")
        wanted[f"student_{number}"] = wanted[original]
    (submitted / "student_5/ps1/decays.ipynb").rename(submitted / "student_5/ps1/other.ipynb")
    wanted |= {"student_3": 3}
    del wanted["student_6"]
    assert main(["nbgrader", "course", "--existing"]) == 0
    nbgrader("generate_assignment", "ps1")
    assert main(["nbgrader", "course", "--bring-in"]) == 0
    nbgrader("autograde", "ps1", "--CourseDirectory.student_id_exclude=student_6")
    with Gradebook("sqlite:///course/gradebook.db") as gradebook:
        scores = {s.student_id: s.score for s in gradebook.find_assignment("ps1").submissions}
    assert {student: score for student, score in scores.items() if score} == wanted
