"""Grading an exercise in which each student has their own data.

`docs/reference/result-tasks.md` has the rules.
"""

from collections.abc import Callable
from dataclasses import replace

from bayesgrade.authoring.task import Task
from bayesgrade.core.errors import Failure
from bayesgrade.core.flags import Flag
from bayesgrade.core.report import Detail, Report, TaskResult, round_points
from bayesgrade.course.exercise import Exercise
from bayesgrade.formats import ids
from bayesgrade.submission.work import Setup, Work

OTHER_ID = (
    "Your file has the id {typed}, and your account's is {own}. Your results are marked against "
    "your account's data, so use that id, and work them out again."
)
RETIRED = "These results fit the data of an earlier handout, and were marked against those."

Grade = Callable[[Exercise, Work], Report]


def graded(exercise: Exercise, work: Work, grade: Grade) -> Report:
    """Adds to the report whose data it is for. Work with results and no id cannot be graded."""
    if not (exercise.own_data and any(_is_written(work, task) for task in exercise.results)):
        return grade(exercise, work)
    own, typed = work.ids()
    if not own:
        flag = Flag("whose_data", ids.MISSING)
        return Report(
            exercise=exercise.name, status="unreadable", seed=0, notes=[flag.text], flags=[flag]
        )
    report = grade(exercise, work)
    if report.status == "graded":
        report = _or_with_retired_data(exercise, work, grade, report)
        report.notes.append(f"These results were marked against the data for the id {own}.")
    if typed not in ("", own):
        warning = OTHER_ID.format(typed=typed, own=own)
        tasks = [
            _warned(t, r, work, warning) for t, r in zip(exercise.tasks, report.tasks, strict=True)
        ]
        report = replace(report, tasks=tasks, notes=[warning, *report.notes])
    return replace(report, student_id=own)


def _is_written(work: Work, task: Task) -> bool:
    try:
        with work.open(task, Setup()):
            return True
    except Failure as failure:
        return failure.status != "not_attempted"


def _warned(task: Task, result: TaskResult, work: Work, warning: str) -> TaskResult:
    """Numbers from another id's data are wrong however good the method, so that is said first."""
    if not (task.is_result and result.status == "failed" and result.score is not None):
        return result
    kept = [d for d in result.details if d.label != "Hint" or not work.describe(task).is_typed]
    return replace(result, details=[Detail("", warning), *kept])


def _or_with_retired_data(exercise: Exercise, work: Work, grade: Grade, report: Report) -> Report:
    """Handouts that are already out give the data of an `own_data` that has since been replaced."""
    results = exercise.results
    names, make = (
        {task.name for task in results},
        getattr(results[0].secrets(""), "retired_data", None),
    )
    now = [task for task in report.tasks if task.name in names]
    if not (make and any(task.status == "failed" for task in now)):
        return report
    retired = replace(exercise, own_data=make)
    with work.with_data(retired.data_for(work.ids()[0])) as then:
        other = grade(retired, then)
    earned = round_points(sum(task.score or 0 for task in other.tasks if task.name in names))
    if earned <= sum(task.score or 0 for task in now):
        return report
    if 2 * earned > sum(task.points for task in results):
        return replace(other, notes=[RETIRED, *other.notes])
    # So few results could fit those data by luck, or by a shortcut that the old handout allowed.
    text = f"with the data of an earlier handout, its results would earn {earned:g}"
    return replace(report, flags=[*report.flags, Flag("whose_data", text)])
