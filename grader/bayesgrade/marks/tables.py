"""A class's marks as CSV."""

from collections.abc import Sequence

from bayesgrade.core.report import round_points
from bayesgrade.formats.spreadsheet import as_csv, as_excel_csv, as_text
from bayesgrade.marks.final import NO_SUBMISSION, Mark
from bayesgrade.marks.scheme import Scheme
from bayesgrade.marks.student import Student
from bayesgrade.marks.wording import by_hand

GRADES = "grades.csv"
BY_TASK = "marks-by-task.csv"
ABOUT = ("number", "email", "section")
COLUMNS = (
    "student", "exercise", "status", "score", "max_score", "review", "final", "final_max",
    "days_late", "so_far", "by_hand", "free_days", *ABOUT,
)  # fmt: skip


def grades_table(marks: Sequence[Mark]) -> str:
    return as_csv([COLUMNS, *map(_row, marks)])


def table_by_task(
    students: Sequence[Student], schemes: Sequence[Scheme], marks: Sequence[Mark]
) -> str:
    """A row for each of the `students`, and columns for each exercise."""
    found = {(mark.student.key, mark.exercise): mark for mark in marks}
    header = ["student", "name"]
    header += [f"{scheme.exercise.name}.{part}" for scheme in schemes for part in _parts(scheme)]
    rows = [
        [as_text(each.key), as_text(each.name)]
        + [c for s in schemes for c in _parts(s, found.get((each.key, s.exercise.name))).values()]
        + [*_about(each)]
        for each in students
    ]
    return as_excel_csv([[*header, *ABOUT], *rows])


def _row(mark: Mark) -> list[object]:
    max_score = mark.scheme.max_score if mark.scheme else None
    return [
        *(as_text(mark.student.key), mark.exercise, mark.status, mark.score, max_score),
        *(as_text(" | ".join(mark.waiting)), mark.final, mark.most, mark.days_late, mark.so_far),
        *(" | ".join(by_hand(mark)), mark.free_days, *_about(mark.student)),
    ]


def _about(student: Student) -> list[str]:
    return [as_text(getattr(student, name)) for name in ABOUT]


def _parts(scheme: Scheme, mark: Mark | None = None) -> dict[str, object]:
    """By column. Those with a space in their names cannot be taken for tasks."""
    counted = mark.counted if mark else None
    written = {a.question.name: a.points for a in counted.written} if counted else {}
    state = "no attempt" if mark and mark.status != NO_SUBMISSION else "no submission"
    if mark and not mark.is_empty:
        state = "override" if mark.override else "waiting" if mark.final is None else "final"
    cells: list[tuple[str, object]] = [
        (name, counted.tasks.get(name) if counted else None) for name in scheme.tasks
    ]
    for question in (question for question in scheme.questions if question.points):
        points = written.get(question.name)
        cells.append((question.name, None if points is None else round_points(points)))
    cells += [("days late", mark.days_late if mark and counted else None)]
    return dict([*cells, ("final mark", mark.final if mark else None), ("mark status", state)])
