"""Making submissions. The courses have right work in several styles, to vary and to spoil."""

import inspect
import io
import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from bayesgrade.core.places import example_course
from bayesgrade.course import default_course, read_course
from bayesgrade.publish import audit
from bayesgrade.publish.handout import OWN_COURSE, handout_files

ROOT = Path(__file__).parents[1]
COURSE, EXAMPLE = default_course(), read_course(example_course())
EXAMPLE_TASKS = {task.name: task for e in EXAMPLE.exercises.values() for task in e.tasks}
PASSWORD = "a long enough phrase"
WITH_FUNCTIONS = {name: e for name, e in COURSE.exercises.items() if e.functions()}
TASKS = {task.name: task for exercise in WITH_FUNCTIONS.values() for task in exercise.tasks}


def edited(text, *edits):
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return text


def answer(exercise, *edits, style="beginner"):
    """The right answer, with each (old, new) pair of edits applied."""
    path = ROOT / "reference/right_answers" / style / f"{exercise}.py"
    return edited(path.read_text(encoding="utf-8"), *edits)


def counts(*edits):
    """The same for the example course's first exercise."""
    return edited(EXAMPLE.files["reference/right_answers/counts.py"].decode(), *edits)


def starter(exercise):
    return (ROOT / "exercises" / f"{exercise}.py").read_text(encoding="utf-8")


BAYES = answer("bayes")
PROB_DISEASE, UPDATE, AFTER, *_ = BAYES.split("\n\n\n")
SLOW_BAYES = "import time\n" + answer(
    "bayes", ("    products =", "    time.sleep(0.1)\n    products =")
)
WRONG_BAYES = answer("bayes", ("product / sum(products)", "product"))


def notebook(*cells, **fields):
    cells = [
        cell
        if isinstance(cell, dict)
        else {"cell_type": "code", "source": cell.splitlines(keepends=True), "outputs": []}
        for cell in cells
    ]
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells} | fields)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def grade_alone(name, function, seed=0, **options):
    """Grades one function in this process, with the reference for all the others."""
    course, task = (COURSE, TASKS[name]) if name in TASKS else (EXAMPLE, EXAMPLE_TASKS[name])
    return audit.grade_alone(course.exercises[task.exercise], task, function, seed, **options)


def code_blocks(page, language):
    """The examples in a page of the manual, in order."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def example_with(folder, changes):
    """A copy of the example course. A change is a file's new text, edits to it, or None."""
    shutil.copytree(example_course(), folder, dirs_exist_ok=True)
    for name, change in changes.items():
        if change is None:
            (folder / name).unlink()
        elif isinstance(change, list):
            write(folder, {name: edited((folder / name).read_text(encoding="utf-8"), *change)})
        else:
            write(folder, {name: change})
    return folder


def lost(report):
    """The tasks that did not get their points, each with its status."""
    assert report.status == "graded", report.notes
    return {task.name: task.status for task in report.tasks if task.score < task.max_score}


def feedback(report, name):
    return next(task.feedback for task in report.tasks if task.name == name)


def secrets_in(texts):
    """The solutions, known mistakes and right answers that these files give away."""
    everything = " ".join(" ".join(texts).split())
    secrets = ["1696.787", "5.887"]
    for task in TASKS.values():
        body = inspect.getsource(task.reference()).rpartition('"""')[2]
        secrets += [" ".join(body.split()), *(m.explanation for m in task.mistakes())]
    return [secret for secret in secrets if secret in everything]


def command(*arguments):
    return [sys.executable, "-m", "bayesgrade", *map(str, arguments)]


def run(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def needs(variable, what):
    """The address of a server that `.ci/run` starts."""
    return os.environ.get(variable) or pytest.skip(f"needs {what}: set {variable}")


def assert_left_to_a_person(report, name):
    (task,) = [task for task in report.tasks if task.name == name]
    assert (task.status, task.mistake) == ("failed", None)
    assert any(reason.startswith(name) for reason in report.review)
    assert "even with a right" not in task.feedback


@cache
def handout_of(course, *names):
    """The course as students have it."""
    with TemporaryDirectory() as folder:
        write(Path(folder), handout_files(course, course.chosen(names)))
        return read_course(Path(folder, OWN_COURSE))


ODDS = {
    "exercises/counts.py": [
        ("# %%\ndef poisson", "# %%\ndef odds(p):\n    pass\n\n# %%\ndef poisson")
    ],
    "checks/counts.py": [
        ("GRID = ", "odds = Task(points=5)\nodds.inputs(p=floats(0, 0.9))\nGRID = ")
    ],
    "reference/counts.py": [("def poisson", "def odds(p):\n    return p / (1 - p)\n\ndef poisson")],
}
"""Changes to the example course: a task is added, or renamed, or a check is made stricter."""
RENAMED = {name: [("upper_limit", "limit")] for name in ODDS}
STRICTER = {"checks/counts.py": [("rtol=0.01", "rtol=0.001")]}
