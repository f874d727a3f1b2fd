"""Bringing the database into line with the course, as the service starts."""

from django.db import transaction

from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import Report
from bayesgrade.marks.breakdown import Breakdown
from bayesgrade.marks.scheme import Scheme
from bayesgrade.service import changes, intake, running
from bayesgrade.service.models import Assignment, Attempt, Decision, Term
from bayesgrade.service.records import course_policy, scheme_of


@transaction.atomic
def add_exercises(*, is_course_given: bool = True) -> None:
    """A row for each exercise. New ones are closed, and changed ones may wait for staff."""
    course = running.course()
    _require_the_same_course(is_course_given=is_course_given)
    Term.objects.get_or_create(pk=1, defaults={"title": course.config.title})
    _complete_older_reports()
    stored = Assignment.objects.in_bulk()
    for name, exercise in course.exercises.items():
        if not (assignment := stored.get(name)):
            breakdown = Assignment(name).in_the_course().model_dump()
            Assignment.objects.create(
                exercise=name,
                number=exercise.number,
                breakdown=breakdown,
                written=exercise.written_points,
            )
            continue
        if assignment.breakdown is None:
            _complete_older_exercise(assignment)
        assignment.number, assignment.has_left = exercise.number, False
        assignment.save()
        intake.regrade_those_on_other_tasks(assignment)
    # An earlier release hid these when they left the course.
    Assignment._base_manager.filter(breakdown__isnull=True).update(has_left=True)
    for assignment in changes.awaiting_confirmation():
        changes.adopt_if_harmless(assignment.pk)


def _require_the_same_course(*, is_course_given: bool) -> None:
    exercises = running.course().exercises
    used = set(Attempt.objects.values_list("assignment", flat=True))
    if used and used.isdisjoint(exercises):
        raise UsageError(
            f"the database holds work on {', '.join(sorted(used))}, which this course lacks. "
            "Give its --course, or else another --home."
        )
    # An older home or backup has no copy of its course. Only its reports can show which that was.
    unknown = Assignment._base_manager.filter(pk__in=used, has_left=False)
    unknown = unknown.filter(breakdown__isnull=True)
    for name in [] if is_course_given else unknown.values_list("pk", flat=True):
        report, usual = _latest_report(name), exercises.get(name)
        if not usual or (report and _points(report) != {t.name: t.points for t in usual.tasks}):
            raise UsageError(
                f"the work on {name} in this home was graded with another course than the bundled "
                "one. Give that course's folder with --course."
            )


def _complete_older_reports() -> None:
    """This needs the report's format, which a migration does not have."""
    bare = Attempt.objects.filter(scores__isnull=True).exclude(report_json="")
    for pk in [*bare.values_list("pk", flat=True)]:
        if report := Attempt.objects.get(pk=pk).report():
            bare.filter(pk=pk).update(scores=Attempt.fields_for(report)["scores"])


def _complete_older_exercise(assignment: Assignment) -> None:
    """Earlier releases stored no breakdown, no override's total, and no written mark's question."""
    assignment.breakdown = _first_breakdown(assignment).model_dump()
    scheme, decisions = scheme_of(assignment), Decision.objects.filter(assignment=assignment)
    decisions.filter(kind="override", out_of=None).update(out_of=scheme.most)
    for asked in scheme.questions:
        decisions.filter(kind="written", subject=str(asked.number)).update(question=asked.digest)


def _first_breakdown(assignment: Assignment) -> Breakdown:
    """The course's, unless an earlier release worked this exercise's marks out in another way."""
    breakdown, report = assignment.in_the_course(), _latest_report(assignment.pk)
    if report and {*report.task_names} != breakdown.points.keys():
        credited = {name: breakdown.credited.get(name, []) for name in report.task_names}
        breakdown = breakdown.model_copy(update={"points": _points(report), "credited": credited})
    as_typed = breakdown.model_copy(update={"rubrics_add_up": False})
    policy = course_policy([assignment])
    is_same = Scheme(policy, as_typed).questions == Scheme(policy, breakdown).questions
    return breakdown if is_same else as_typed


def _latest_report(name: str) -> Report | None:
    latest = Attempt.objects.filter(assignment=name, status="graded").order_by("graded").last()
    return latest.report() if latest else None


def _points(report: Report) -> dict[str, float]:
    return {task.name: task.max_score for task in report.tasks}
