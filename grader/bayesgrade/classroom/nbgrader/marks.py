"""A report's scores in the gradebook. They go straight there, and never through a cell's output."""

from collections.abc import Mapping
from typing import Any

from bayesgrade.classroom.nbgrader.assignment import TEST_PREFIX
from bayesgrade.core.report import Answer, Report
from bayesgrade.marks.scheme import Scheme
from bayesgrade.marks.work import Scores


def record(
    submission: Any,
    scheme: Scheme,
    report: Report,
    answers: Mapping[str, Answer],
    tasks: Mapping[str, str],
) -> None:
    """`answers` and `tasks` are by their cells' names. Manual marks stay as they are.

    The caller commits.
    """
    unanswered = {name for name, answer in answers.items() if not answer.whole}
    scores = Scores.of(report)
    unrunnable = {flag.task for flag in report.flags if flag.code == "cannot_run"}
    for grade in submission.grades:
        if (task := tasks.get(grade.name)) and task not in unrunnable:
            # The instructor may have changed what the cell is worth.
            grade.auto_score = round(grade.max_score * scheme.share(task, scores), 2)
        else:
            grade.auto_score = 0.0 if grade.name in unanswered else None
        # As in nbgrader, a regrade asks the marker to look again at a manual mark.
        grade.needs_manual_grade = (
            grade.auto_score is None
            or grade.manual_score is not None
            or bool(task and _is_flagged(report, task, grade.name))
        )
    marked = {grade.name for grade in submission.grades if grade.manual_score}
    for comment in submission.comments:
        comment.auto_comment = "No response." if comment.name in unanswered - marked else None
    if report.review:
        submission.flagged = True


def _is_flagged(report: Report, task: str, cell: str) -> bool:
    """In an imported assignment, a flag on one test says nothing about the others."""
    return any(cell.startswith(TEST_PREFIX) or flag.task in ("", task) for flag in report.flags)


def flag(submission: Any) -> None:
    """Ask a person to look at one that has been graded already."""
    submission.flagged = True
    for grade in (grade for grade in submission.grades if grade.name.startswith(TEST_PREFIX)):
        grade.needs_manual_grade = True


def is_settled(grade: Any) -> bool:
    """Whether the automatic score stands, or a person has given one."""
    if grade.manual_score is not None or not grade.max_score:
        return True
    return grade.auto_score is not None and not grade.needs_manual_grade
