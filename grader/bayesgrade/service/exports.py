"""The class's marks as tables, and as the reports that a summary is made from."""

from functools import lru_cache, partial

from django.contrib.auth.models import User

from bayesgrade.core.report import MarkInForce, Report, TaskResult
from bayesgrade.feedback.summary import Summary, summarise
from bayesgrade.marks import tables
from bayesgrade.marks.final import Mark
from bayesgrade.marks.wording import headline
from bayesgrade.service.failures import groups_in
from bayesgrade.service.models import Assignment, Query, current
from bayesgrade.service.overviews import class_overviews, class_students
from bayesgrade.service.people import as_student, enrolment_of
from bayesgrade.service.records import scheme_of

_result = lru_cache(2000)(TaskResult)  # most of a class's results are the same


def marks(assignments: list[Assignment], students: list[User] | None = None) -> list[Mark]:
    """By default they are the marks of the class as it is now."""
    return [each.mark for each in class_overviews(assignments, students) if each.has_anything]


def by_task(assignments: list[Assignment], students: list[User] | None = None) -> str:
    students = [*class_students()] if students is None else students
    given = marks(assignments, students)
    used = {mark.exercise for mark in given}
    chosen = [scheme_of(a) for a in assignments if a.is_open or a.has_opened or a.name in used]
    listed = [as_student(student, enrolment_of(student)) for student in students]
    return tables.table_by_task(listed, chosen, given)


def summary() -> Summary:
    reports: dict[str, list[Report]] = {}
    unmarked, assignments = [], [*Assignment.objects.all()]
    titles = {own.name: str(own) for own in assignments}
    for overview in (overviews := class_overviews(assignments)):
        own, mark = reports.setdefault(overview.student.username, []), overview.mark
        if mark.counted or mark.flags or mark.override:
            own.append(_outline(mark, titles[mark.exercise]))
        unmarked += [mark.exercise] * len(mark.to_mark)
    groups = [group for own in assignments for group in groups_in(own, overviews)]
    return summarise(current().course, reports, unmarked, Query.unanswered().count(), groups)


def _outline(mark: Mark, title: str) -> Report:
    """The report of the upload that counts, without its feedback."""
    counted, scheme, flags = mark.counted, mark.scheme, [*mark.flags]
    headed = partial(Report, title=title, mark=MarkInForce(headline(mark)))
    if not (scheme and counted and counted.upload.scores and counted.score is not None):
        return headed(exercise=mark.exercise, status="unreadable", seed=0, flags=flags)
    scores = counted.upload.scores
    earned = scheme.earned(scores)
    return headed(
        exercise=mark.exercise,
        status="graded",
        score=counted.score,
        max_score=scheme.max_score,
        seed=0,
        flags=flags,
        tasks=[
            _result(n, r.status, earned[n], scheme.tasks[n], r.mistake)
            for n, r in scores.tasks.items()
        ],
        pasted=[_result(n, r.status, 0, 0, r.mistake) for n, r in scores.pasted.items()],
    )
