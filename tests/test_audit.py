"""The audit of the course. It finds the tasks for itself, so it covers any that are added."""

import ast
import inspect
import re
from functools import partial

import numpy as np
import pytest

from bayesgrade.checks import exercises
from bayesgrade.settings import Settings
from work import ROOT, TASKS, answer, grade_alone, starter

STYLES = sorted(folder.name for folder in (ROOT / "tests/answers").iterdir())
# Students who copy one example share its luck, so the default seed is always among these.
SEEDS = [Settings.seed, 1, 2]
MOST_FORMS = 3

each_task = pytest.mark.parametrize("name", TASKS)
each_exercise = pytest.mark.parametrize("exercise", exercises())
each_seed = pytest.mark.parametrize("seed", SEEDS)


def functions_in(source):
    return {node.name: node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)}


@each_task
def test_a_task_has_every_kind_of_check_and_one_signature(name):
    task = TASKS[name]
    assert {check.kind for check in task.checks} == {"example", "property", "comparison"}
    assert all(check.statement for check in task.checks)
    stub = functions_in(starter(task.exercise))[name]
    assert tuple(argument.arg for argument in stub.args.args) == task.parameters
    assert tuple(inspect.signature(task.reference()).parameters) == task.parameters


@each_task
def test_a_task_has_three_more_right_answers(name):
    versions = [functions_in(answer(TASKS[name].exercise, style=style))[name] for style in STYLES]
    assert len({ast.dump(version) for version in versions}) >= 3


@each_task
def test_a_task_has_known_mistakes_that_are_briefly_explained(name):
    mistakes = TASKS[name].mistakes()
    assert len({mistake.name for mistake in mistakes}) == len(mistakes) > 0
    for mistake in mistakes:
        sentences = re.findall(r"[.?](?: |$)", mistake.explanation)
        assert 1 <= len(sentences) <= 2, mistake.name


@each_task
@each_seed
def test_the_reference_passes(name, seed):
    result = grade_alone(name, TASKS[name].reference(), seed)
    assert (result.status, result.feedback) == ("passed", "")


@each_exercise
@each_seed
@pytest.mark.parametrize("style", STYLES)
def test_right_answers_pass(grade, exercise, style, seed):
    report = grade(answer(exercise, style=style), seed=seed)
    assert report.exercise == exercise
    assert [task.feedback for task in report.tasks if task.status != "passed"] == []


@each_exercise
@each_seed
def test_the_starter_scores_nothing(grade, exercise, seed):
    report = grade(starter(exercise), seed=seed)
    assert (report.exercise, report.score) == (exercise, 0)
    assert {task.status for task in report.tasks} == {"not_attempted"}


@each_task
@each_seed
def test_each_known_mistake_fails_and_gets_its_own_name(name, seed):
    expected, got = [], []
    for mistake in TASKS[name].mistakes():
        # Each seed takes its own share of a mistake's forms.
        stride = max(len(mistake.forms) // MOST_FORMS, len(SEEDS))
        for form in mistake.forms[SEEDS.index(seed) % len(mistake.forms) :: stride]:
            result = grade_alone(name, form, seed)
            expected.append(("failed", mistake.name))
            got.append((result.status, result.mistake))
    assert got == expected


@each_exercise
def test_arrays_arrive_as_float64(exercise):
    kinds = set()

    def spy(task, *arguments):
        kinds.update(a.dtype.name for a in arguments if isinstance(a, np.ndarray))
        return task.right_answer(*arguments)

    for task in exercises()[exercise].tasks:
        if task.name not in ("run_chain", "sample_supernovae"):
            assert grade_alone(task.name, partial(spy, task)).status == "passed"
    assert kinds == {"float64"}
