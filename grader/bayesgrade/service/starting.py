"""Bringing the database into line with a course, as the service starts or a course is installed."""

from django.db import transaction

from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import Report
from bayesgrade.course import Course
from bayesgrade.course.course import digest_of
from bayesgrade.jobs.versions import software
from bayesgrade.marks.breakdown import Breakdown
from bayesgrade.marks.scheme import Scheme
from bayesgrade.service import changes, courses, intake
from bayesgrade.service.models import (
    Assignment,
    Attempt,
    Decision,
    InstalledCourse,
    Offering,
    current,
    within,
)
from bayesgrade.service.records import course_policy, scheme_of


def install_all(main: Course, *, is_course_given: bool) -> None:
    """At a start. After an upgrade, an installed course may ask for other things than it did."""
    install(courses.MAIN, main, "", is_course_given=is_course_given)
    unchecked = Offering.open().exclude(checked_with__startswith=_software())
    for own in InstalledCourse.objects.filter(name__in=unchecked.values("course_name")):
        install(own.name, courses.load(own.version), own.version)


def digest_for(course: Course) -> str:
    """A class whose `checked_with` is this needs nothing done at a start."""
    return f"{_software()} {digest_of([course.key, repr(software(course))])}"


def _software() -> str:
    return digest_of([software(courses.load(""))["bayesgrade"]])


@transaction.atomic
def install(name: str, course: Course, version: str, *, is_course_given: bool = True) -> None:
    """Makes this the course of that name, for new classes and for each open class that uses it."""
    Offering.home()
    InstalledCourse.objects.update_or_create(
        {"title": course.config.title, "version": version}, name=name
    )
    digest = digest_for(course)
    for offering in Offering.open().filter(course_name=name).select_for_update(no_key=True):
        is_checked = offering.checked_with == digest
        offering.course_version, offering.checked_with = version, digest
        offering.save(update_fields=["course_version", "checked_with"])
        if not is_checked:  # this reads every upload's scores
            with within(offering):
                add_exercises(is_course_given=is_course_given)


@transaction.atomic
def add_exercises(*, is_course_given: bool = True) -> None:
    """A row for each exercise. New ones are closed, and changed ones may wait for staff."""
    course = current().course
    _require_the_same_course(is_course_given=is_course_given)
    if current().is_home and not Assignment.stored.exists():
        Offering.objects.filter(is_home=True).update(title=course.config.title[:80])
    complete_older_reports()
    stored = {assignment.name: assignment for assignment in Assignment.objects.all()}
    for name, exercise in course.exercises.items():
        if not (assignment := stored.get(name)):
            new = Assignment.new(name, number=exercise.number, written=exercise.written_points)
            new.breakdown = new.in_the_course().model_dump()
            new.save()
            continue
        if assignment.breakdown is None:
            complete_older_exercise(assignment)
        assignment.number, assignment.has_left = exercise.number, False
        assignment.save()
        intake.regrade_those_on_other_tasks(assignment)
    # An earlier release hid these when they left the course.
    Assignment.stored.filter(breakdown__isnull=True).update(has_left=True)
    for assignment in changes.awaiting_confirmation():
        changes.adopt_if_harmless(assignment.name)


def _require_the_same_course(*, is_course_given: bool) -> None:
    exercises = current().course.exercises
    with_work = Assignment.stored.filter(pk__in=Attempt.objects.values("assignment"))
    used = set(with_work.values_list("name", flat=True))
    if used and used.isdisjoint(exercises):
        raise UsageError(
            f"the class “{current()}” has work on {', '.join(sorted(used))}, which this course "
            "lacks. Give its --course, or else install this course under another name."
        )
    # An older home or backup has no copy of its course. Only its reports can show which that was.
    unknown = with_work.filter(has_left=False, breakdown__isnull=True)
    for name in [] if is_course_given else unknown.values_list("name", flat=True):
        report, usual = _latest_report(name), exercises.get(name)
        if not usual or (report and _points(report) != {t.name: t.points for t in usual.tasks}):
            raise UsageError(
                f"the work on {name} in this home was graded with another course than the bundled "
                "one. Give that course's folder with --course."
            )


def complete_older_reports() -> None:
    """This needs the report's format, which a migration does not have."""
    bare = Attempt.objects.filter(scores__isnull=True).exclude(report_json="")
    for pk in [*bare.values_list("pk", flat=True)]:
        if report := Attempt.objects.get(pk=pk).report():
            bare.filter(pk=pk).update(scores=Attempt.fields_for(report)["scores"])


def complete_older_exercise(assignment: Assignment, *, is_as_reported: bool = False) -> None:
    """Earlier releases stored no breakdown, no override's total, and no written mark's question."""
    assignment.breakdown = _first_breakdown(assignment, is_as_reported).model_dump()
    scheme, decisions = scheme_of(assignment), Decision.objects.filter(assignment=assignment)
    decisions.filter(kind="override", out_of=None).update(out_of=scheme.most)
    for asked in scheme.questions:
        marks = decisions.filter(kind="written", subject=str(asked.number), question="")
        marks.update(question=asked.digest)


def _first_breakdown(assignment: Assignment, is_as_reported: bool) -> Breakdown:
    """The course's, unless an earlier release worked this exercise's marks out in another way."""
    breakdown, report = assignment.in_the_course(), _latest_report(assignment.name)
    if report and (is_as_reported or {*report.task_names} != breakdown.points.keys()):
        credited = {name: breakdown.credited.get(name, []) for name in report.task_names}
        breakdown = breakdown.model_copy(update={"points": _points(report), "credited": credited})
    as_typed = breakdown.model_copy(update={"rubrics_add_up": False})
    policy = course_policy([assignment])
    is_same = Scheme(policy, as_typed).questions == Scheme(policy, breakdown).questions
    return breakdown if is_same else as_typed


def _latest_report(name: str) -> Report | None:
    graded = Attempt.objects.filter(assignment__name=name, status="graded")
    latest = graded.order_by("graded").last()
    return latest.report() if latest else None


def _points(report: Report) -> dict[str, float]:
    return {task.name: task.max_score for task in report.tasks}
