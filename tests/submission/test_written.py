"""Finding the answers to written questions."""

import json

import pytest

from bayesgrade.formats.cells import read_cells
from bayesgrade.publish import notebooks
from bayesgrade.submission.written import written_answers
from work import COURSE, EXAMPLE


def without_metadata(notebook):
    return json.dumps({"cells": [{"source": cell.source} for cell in notebook.cells]})


def without_cells(notebook):
    lines = notebooks.as_script(notebook).splitlines()
    return "\n".join(line for line in lines if not line.startswith("# %%"))


each_way = pytest.mark.parametrize(
    "save", [notebooks.as_notebook, notebooks.as_script, without_metadata, without_cells]
)


def found(exercise, own, *others):
    own, *others = ([cell.source for cell in read_cells(text)] for text in (own, *others))
    return [answer.text for answer in written_answers(exercise.starter, own, others)]


@each_way
@pytest.mark.parametrize("cell", [-1, -2])
@pytest.mark.parametrize("name", ["bayes", "model_selection"])
def test_the_written_answer_is_found(save, cell, name):
    notebook = notebooks.starter(COURSE, exercise := COURSE.exercises[name])
    assert found(exercise, save(notebook)) == [""]
    notebook.cells[cell].source += "\nThe priors\ndiffer."
    text = save(notebook)
    assert found(exercise, text) == found(exercise, "", text) == ["The priors\ndiffer."]
    assert found(COURSE.exercises["intervals"], "", text) == [""]


@each_way
@pytest.mark.parametrize("answers", [["It underflows.", "Hardly."], ["", "Hardly."], ["Nan.", ""]])
def test_several_answers_stay_apart_and_take_in_no_code(save, answers):
    notebook = notebooks.starter(EXAMPLE, exercise := EXAMPLE.exercises["lifetime"])
    slots = [cell for cell in notebook.cells if "answer" in cell.metadata.get("tags", [])]
    for cell, answer in zip(slots, answers, strict=True):
        cell.source = answer or cell.source
    assert found(exercise, save(notebook)) == answers


def test_an_answer_is_found_under_an_edited_heading():
    notebook = notebooks.starter(EXAMPLE, exercise := EXAMPLE.exercises["counts"])
    notebook.cells[-2].source = notebook.cells[-2].source.replace("Written question", "Mine")
    notebook.cells[-1].source = "It cancels."
    assert found(exercise, notebooks.as_notebook(notebook)) == ["It cancels."]
