"""The audit of the course. It finds the tasks for itself, so it covers any that are added.

These tests use the default seed, and one form of each known mistake. `bayesgrade audit` tries more.
"""

import ast
import inspect
import re

import pytest
from hypothesis import is_hypothesis_test

from bayesgrade.publish import audit
from work import COURSE, TASKS, answer, grade_alone, starter

STYLES = ("beginner", "library", "vectorised")

each_task = pytest.mark.parametrize("name", TASKS)
each_exercise = pytest.mark.parametrize("exercise", COURSE.exercises)


def functions_in(source):
    return {node.name: node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)}


@each_task
def test_a_task_has_every_kind_of_check_and_one_signature(name):
    task = TASKS[name]
    checks = task.checks()
    kinds = {(check.is_comparison, is_hypothesis_test(check.source)) for check in checks}
    assert kinds == {(False, False), (False, True), (True, False)}  # example, property, comparison
    assert all(check.statement for check in checks)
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


@pytest.mark.slow
@each_exercise
def test_right_answers_pass(exercise, monkeypatch):
    """The worked notebook holds the model answers. Chains are slow, so theirs are run only once."""
    own = COURSE.exercises[exercise]
    if exercise == "supernova_mcmc":
        graded = {t: [c for c in t.checks() if not c.is_self_check_only] for t in own.tasks}
        for task in own.tasks:
            monkeypatch.setattr(task, "collected", lambda: graded)
    assert list(audit.right_answers_pass(COURSE, own, 0)) == []


@pytest.mark.slow
@each_exercise
def test_the_starter_earns_nothing(exercise):
    assert list(audit.starter_earns_nothing(COURSE, COURSE.exercises[exercise], 0)) == []


@pytest.mark.slow
@each_exercise
def test_the_handout_is_clean(exercise):
    assert list(audit.handout_is_clean(COURSE, COURSE.exercises[exercise], 0)) == []


@pytest.mark.slow
@each_task
def test_each_known_mistake_fails_and_is_named(name):
    mistakes = TASKS[name].mistakes()
    with audit.silenced():
        results = [grade_alone(name, mistake.forms[0]) for mistake in mistakes]
    assert [result.mistake for result in results] == [mistake.name for mistake in mistakes]
    assert {result.status for result in results} == {"failed"}


@pytest.mark.slow
def test_each_known_mistake_in_a_result_is_named():
    assert list(audit.mistakes_are_named(COURSE, COURSE.exercises["own_survey"], 0)) == []
