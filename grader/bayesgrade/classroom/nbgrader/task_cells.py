"""Letting an assignment gain or lose tasks. Once it has submissions, nbgrader refuses to."""

from typing import Any

from nbformat import NotebookNode
from nbgrader.api import Comment, Grade, GradeCell, SolutionCell, SourceCell
from nbgrader.converters.base import NbGraderException

from bayesgrade.classroom.nbgrader.assignment import TEST_PREFIX, tasks_of


def follow_source(gradebook: Any, notebook: Any, source: NotebookNode) -> None:
    """Give the gradebook the source's cells for tasks. nbgrader then fills in their details."""
    ids = {cell.metadata.get("nbgrader", {}).get("grade_id", "") for cell in source.cells}
    wanted = {name.removeprefix(TEST_PREFIX) for name in ids if name.startswith(TEST_PREFIX)}
    had, db = tasks_of(notebook), gradebook.db
    gone = {start + task for task in had - wanted for start in ("", TEST_PREFIX)} - ids
    grades = [g for s in notebook.submissions for g in s.grades if g.name in gone]
    comments = [c for s in notebook.submissions for c in s.comments if c.name in gone]
    by_hand = [g for g in grades if g.manual_score is not None or g.extra_credit]
    if entered := by_hand + [comment for comment in comments if comment.manual_comment]:
        raise NbGraderException(
            f"{entered[0].student.id} has a marker's score or comment on {entered[0].name}. Clear "
            "it in formgrader, or keep that cell and make it worth no points."
        )
    cells = [*notebook.grade_cells, *notebook.solution_cells, *notebook.source_cells]
    for row in [*grades, *comments, *(cell for cell in cells if cell.name in gone)]:
        db.delete(row)

    known = {cell.name for cell in cells}
    for name in sorted(
        {s + task for task in wanted - had for s in ("", TEST_PREFIX)} & ids - known
    ):
        if is_test := name.startswith(TEST_PREFIX):
            cell = GradeCell(name=name, notebook=notebook, max_score=0, cell_type="code")
        else:
            cell = SolutionCell(name=name, notebook=notebook)
        db.add_all([cell, SourceCell(name=name, notebook=notebook, cell_type="code")])
        db.flush()
        kind = Grade if is_test else Comment
        db.add_all(kind(cell_id=cell.id, notebook=each) for each in notebook.submissions)
    db.commit()
