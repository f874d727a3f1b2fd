"""What the bundled course's self-checks catch."""

from dataclasses import replace

import pytest

from bayesgrade.engine import marking
from bayesgrade.submission.work import Work
from work import AFTER, BAYES, COURSE, TASKS, answer, starter

UPSTREAM_BUG = answer("bayes", ("fpr * (1 - prev)", "fpr"))


@pytest.mark.slow
def test_it_catches_most_known_mistakes():
    caught = []
    for task in TASKS.values():
        exercise = COURSE.exercises[task.exercise]
        right = {t.name: t.reference() for t in exercise.functions()}
        alone = replace(exercise, pasted=(), tasks=[task])
        for mistake in task.mistakes():
            work = Work(right | {task.name: mistake.forms[0]})
            caught.append(
                marking.grade(alone, work, 0, self_check=True, explain=False).exit_status() == 1
            )
    assert sum(caught) >= 0.85 * len(caught)


def statuses(report):
    assert (report.status, report.score) == ("self_check", None)
    assert {task.score for task in report.tasks} == {None}
    return [task.status for task in report.tasks]


@pytest.mark.parametrize(
    ("work", "expected", "status"),
    [
        (BAYES, ["passed"] * 3, 0),
        (starter("bayes"), ["not_attempted"] * 3, 1),
        (UPSTREAM_BUG, ["failed", "passed", "deferred"], 1),
        (
            answer("bayes", ("1 - fpr)", "fpr)"), ("/ sum(products)", "")),
            ["passed", "failed", "failed"],
            1,
        ),
        (
            answer("model_selection", ("/ 70.0", "/ 100.0"), style="vectorised"),
            ["passed"] * 4 + ["deferred"],
            0,
        ),
    ],
    ids=["right", "starter", "inherited", "two bugs", "pasted"],
)
def test_only_work_that_would_lose_marks_fails(grade, work, expected, status):
    report = grade(work, self_check=True)
    assert (statuses(report), report.exit_status()) == (expected, status)


def test_a_fault_in_a_later_task_defers_its_caller_and_a_circle_does_not(grade):
    later = "def prob_disease(*rates): return prob_disease_after([True], *rates)\n"
    wrong = "def prob_disease_after(results, a, b, c): return a * b\n"
    assert statuses(grade(later + wrong, self_check=True))[::2] == ["deferred", "failed"]
    assert "failed" in statuses(grade(later + AFTER, self_check=True))
