"""A report's scores in the gradebook. They go straight there, and never through a cell's output."""

from collections.abc import Mapping
from typing import Any

from bayesgrade.classroom.nbgrader.assignment import TEST_PREFIX
from bayesgrade.core.report import Answer, Report
from bayesgrade.marks.scheme import Scheme
from bayesgrade.marks.work import Scores


def record(submission: Any, scheme: Scheme, report: Report, answers: Mapping[str, Answer]) -> None:
    """`answers` are by their cells' names. Manual marks stay as they are. The caller commits."""
    unanswered = {name for name, answer in answers.items() if not answer.whole}
    scores = Scores.of(report)
    tasks = {TEST_PREFIX + name: name for name in scores.tasks}
    for grade in submission.grades:
        if task := tasks.get(grade.name):
            # The instructor may have changed what the cell is worth.
            grade.auto_score = round(grade.max_score * scheme.share(task, scores), 2)
        else:
            grade.auto_score = 0.0 if grade.name in unanswered else None
        # As in nbgrader, a regrade asks the marker to look again at a manual mark.
        grade.needs_manual_grade = (
            grade.auto_score is None
            or grade.manual_score is not None
            or bool(task and report.review)
        )
    marked = {grade.name for grade in submission.grades if grade.manual_score}
    for comment in submission.comments:
        comment.auto_comment = "No response." if comment.name in unanswered - marked else None
    if report.review:
        submission.flagged = True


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
