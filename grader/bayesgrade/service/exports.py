"""The class's marks as tables, and as the reports that a summary is made from."""

from bayesgrade.feedback.summary import Summary, summarise
from bayesgrade.marks import tables
from bayesgrade.marks.final import Mark
from bayesgrade.marks.scheme import schemes
from bayesgrade.report import Report, TaskResult
from bayesgrade.service import running
from bayesgrade.service.models import Assignment
from bayesgrade.service.overviews import class_overviews, class_students
from bayesgrade.service.records import course_policy


def marks(assignments: list[Assignment] | None = None) -> list[Mark]:
    return [overview.mark for overview in class_overviews(assignments) if overview.has_anything]


def grades() -> str:
    return tables.grades_table(marks())


def by_task() -> str:
    assignments, given = [*Assignment.objects.all()], marks()
    known, used = schemes(course_policy(assignments)), {mark.exercise for mark in given}
    chosen = [known[a.pk] for a in assignments if a.is_open or a.has_opened or a.pk in used]
    students = {student.username: student.get_full_name() for student in class_students()}
    return tables.table_by_task(students, chosen, given)


def summary() -> Summary:
    reports: dict[str, list[Report]] = {}
    for overview in class_overviews():
        own = reports.setdefault(overview.student.username, [])
        if overview.mark.counted or overview.mark.doubts:
            own.append(_outline(overview.mark))
    return summarise(running.course(), reports)


def _outline(mark: Mark) -> Report:
    """The report of the upload that counts, without its feedback."""
    counted, scheme, review = mark.counted, mark.scheme, [*mark.doubts]
    if not (scheme and counted and counted.upload.scores and counted.score is not None):
        return Report(exercise=mark.exercise, status="unreadable", seed=0, review=review)
    scores = counted.upload.scores
    earned = scheme.earned(scores.tasks)
    return Report(
        exercise=mark.exercise,
        status="graded",
        score=counted.score,
        max_score=scheme.max_score,
        seed=0,
        review=review,
        tasks=[
            TaskResult(n, r.status, earned[n], scheme.tasks[n], r.mistake)
            for n, r in scores.tasks.items()
        ],
        pasted=[TaskResult(n, r.status, 0, 0, r.mistake) for n, r in scores.pasted.items()],
    )
