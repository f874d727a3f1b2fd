"""Making submissions. `answers/` holds right work in several styles, to vary and to spoil."""

import inspect
import io
import json
import os
import subprocess
import sys
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from bayesgrade import engine
from bayesgrade.checks import exercises
from bayesgrade.work import Work

ROOT = Path(__file__).parents[1]
PASSWORD = "a long enough phrase"
TASKS = {task.name: task for exercise in exercises().values() for task in exercise.tasks}


def answer(exercise, *edits, style="beginner"):
    """The right answer, with each (old, new) pair of edits applied."""
    text = (ROOT / "tests/answers" / style / f"{exercise}.py").read_text(encoding="utf-8")
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return text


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
    exercise = exercises()[TASKS[name].exercise]
    functions = {task.name: task.reference() for task in exercise.functions()} | {name: function}
    alone = replace(exercise, pasted=(), tasks=[TASKS[name]])
    return engine.grade(alone, Work(functions), seed, **options).tasks[0]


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
