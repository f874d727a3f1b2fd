"""Small nbgrader and otter courses, written in a test beside the work that they grade."""

import json
from textwrap import dedent

from bayesgrade.course import read_course
from work import ROOT, write

EXAMPLE = ROOT / "docs/example_nbgrader"
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def cell(source, kind="code", **roles):
    fields = {"cell_type": kind, "source": dedent(source).strip("\n"), "metadata": {}}
    if roles:
        usual = {"grade": False, "solution": False, "locked": False, "task": False}
        fields["metadata"]["nbgrader"] = usual | {"schema_version": 3} | roles
    return fields | ({"outputs": [], "execution_count": None} if kind == "code" else {})


def given(source):
    return cell(source)


def prose(source):
    return cell(source, "markdown")


def locked(name, source):
    return cell(source, locked=True, grade_id=name)


def solution(name, source):
    return cell(source, solution=True, grade_id=name)


def graded(name, source, points=1):
    return cell(source, grade=True, locked=True, grade_id=name, points=points)


def written(name, source, points=2, kind="markdown"):
    return cell(source, kind, grade=True, solution=True, grade_id=name, points=points)


def hidden(source):
    return f"### BEGIN HIDDEN TESTS\n{dedent(source).strip()}\n### END HIDDEN TESTS"


def notebook(cells, metadata=KERNEL):
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": cells})


def nbgrader_course(folder, cells, files=None):
    """One assignment, `Ps1`, of one notebook, `work.ipynb`."""
    return read_course(write(folder, {"source/Ps1/work.ipynb": notebook(cells)} | (files or {})))


def filled(course, name="Ps1", **answers):
    """The released cells, with the model's code in each answer cell that is not given."""
    exercise = course.exercises[name]
    (source,) = exercise.assignment.notebooks
    cells = json.loads(exercise.release[f"{source.name}.ipynb"])["cells"]
    released = [own for own in source.cells if own.released is not None]
    for fields, own in zip(cells, released, strict=True):
        usual = own.source if own.role == "answer" and own.is_code else own.released
        answer = answers.get(own.labels[0] if own.labels else "", usual)
        fields["source"] = own.released if answer is None else dedent(answer).strip("\n")
    return cells


def statuses(report):
    return {task.name: task.status for task in report.tasks}
