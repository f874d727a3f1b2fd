"""A report's scores in the gradebook. They go straight there, and never through a cell's output."""

from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import compute_checksum, is_solution

from bayesgrade.classroom.nbgrader.assignment import TEST_PREFIX
from bayesgrade.report import Report


def record(submission: Any, notebook: NotebookNode, report: Report) -> None:
    """Manual marks and comments are left as they are. The caller commits."""
    unanswered = {
        cell.metadata.nbgrader.grade_id
        for cell in notebook.cells
        if is_solution(cell) and cell.metadata.nbgrader.get("checksum") == compute_checksum(cell)
    }
    tasks = {TEST_PREFIX + task.name: task for task in report.tasks}
    for grade in submission.grades:
        task = tasks.get(grade.name)
        if task and task.score is not None and report.status == "graded":
            # The instructor may have changed what the cell is worth.
            grade.auto_score = 0.0 if task.needs_work else grade.max_score
        else:
            grade.auto_score = 0.0 if grade.name in unanswered else None
        # As in nbgrader, a regrade asks the marker to look again at a manual mark.
        grade.needs_manual_grade = (
            grade.auto_score is None
            or grade.manual_score is not None
            or bool(task and report.review)
        )
    for comment in submission.comments:
        comment.auto_comment = "No response." if comment.name in unanswered else None
    if report.review:
        submission.flagged = True


def is_settled(grade: Any) -> bool:
    """Whether the automatic score stands, or a person has given one."""
    if grade.manual_score is not None or not grade.max_score:
        return True
    return grade.auto_score is not None and not grade.needs_manual_grade
