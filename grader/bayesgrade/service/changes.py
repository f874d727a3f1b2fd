"""The one way in which a changed course or a regrade reaches the marks.

Marks are worked out from each exercise's stored breakdown, and each upload's stored report. Only
this module replaces either. A regrade takes effect at once if it lowers no mark, and so does a
changed course that alters none. Anything else waits until an instructor has seen whose marks would
change, and has confirmed.
"""

from collections.abc import Iterator
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from bayesgrade.core.report import Report, read_report, round_points
from bayesgrade.feedback.wording import outcome, score
from bayesgrade.marks.breakdown import Breakdown
from bayesgrade.marks.final import Mark
from bayesgrade.marks.scheme import Scheme
from bayesgrade.marks.wording import headline
from bayesgrade.marks.work import Scores
from bayesgrade.service import intake
from bayesgrade.service.models import Assignment, Attempt, Change, Regrade
from bayesgrade.service.overviews import students_with_work
from bayesgrade.service.records import StudentRecord, course_policy, records, scheme_of


class MarkChange(NamedTuple):
    student: User
    before: Mark
    after: Mark | None
    """None if the exercise is leaving the course."""

    @property
    def is_a_rise(self) -> bool:
        return bool(self.after and not self.is_a_fall and _share(self.after) > _share(self.before))

    @property
    def is_a_fall(self) -> bool:
        if not self.after:
            return True
        is_lost = self.before.final is not None and self.after.final is None
        return is_lost or _share(self.after) < _share(self.before)


def awaiting_confirmation() -> list[Assignment]:
    regraded = set(Regrade.objects.values_list("attempt__assignment", flat=True).distinct())
    return [a for a in Assignment.counted() if a.has_changed or a.pk in regraded]


def unfinished_regrades(assignment: Assignment) -> QuerySet[Attempt]:
    return intake.unfinished().filter(assignment=assignment).exclude(status="")


def cancelled_regrades(assignment: Assignment) -> list[int]:
    """The uploads whose marks under the changed course cannot be shown yet."""
    return intake.on_other_tasks(assignment) if assignment.is_in_the_course else []


def mark_changes(assignment: Assignment, students: list[User] | None = None) -> list[MarkChange]:
    """What confirming would do. Students who have left are included, since they may come back."""
    if students is None:
        students = [*students_with_work([assignment])]
    now = records(students, [assignment])
    if not assignment.is_in_the_course:
        return [MarkChange(record.student, record.mark, None) for record in now]
    pairs = zip(now, records(students, [assignment], is_preview=True), strict=True)
    found = (_change(old, new) for old, new in pairs)
    return [change for change in found if change]


def _change(old: StudentRecord, new: StudentRecord) -> MarkChange | None:
    """An upload that has no marks yet may turn out not to count, so it must hide no change."""
    ungraded = old.ungraded() & new.ungraded()
    pairs = [(old.mark, new.mark)]
    if ungraded:
        pairs.append((old.mark_without(ungraded), new.mark_without(ungraded)))
    found = [MarkChange(old.student, a, b) for a, b in pairs if headline(a) != headline(b)]
    return max(found, key=lambda change: change.is_a_fall, default=None)


@transaction.atomic
def offer(attempt: Attempt, report: Report) -> None:
    """Store a regrade's report, and let it take effect if it is safe to."""
    assignment, stored = locked_for(attempt), Attempt.fields_for(report)
    fields = {name: stored[name] for name in ("report_json", "scores")}
    Regrade.objects.update_or_create(fields, attempt=attempt)
    if assignment.has_changed:
        return
    student = attempt.student_id
    whose = [*students_with_work([assignment]).filter(pk=student)]  # nobody, for staff's trials
    if not any(change.is_a_fall for change in mark_changes(assignment, whose)):
        _adopt_regrades(assignment, _regrades(assignment).filter(attempt__student=student))


@transaction.atomic
def adopt_if_harmless(name: str) -> None:
    """A change needs no confirmation if, once its regrades are done, it changes nobody's mark."""
    assignment = locked(name)
    is_waiting = assignment.has_changed or _regrades(assignment).exists()
    if not is_waiting or unfinished_regrades(assignment).exists():
        return
    if not cancelled_regrades(assignment) and not mark_changes(assignment):
        adopt(assignment)


@transaction.atomic
def adopt(assignment: Assignment) -> None:
    """Put the course's breakdown and every regrade in force. The caller has it `locked`."""
    if not assignment.is_in_the_course:
        Assignment.stored.filter(pk=assignment.pk).update(has_left=True)
        return
    _adopt_regrades(assignment, _regrades(assignment))
    assignment.breakdown = assignment.in_the_course().model_dump()
    assignment.save(update_fields=["breakdown"])


def can_keep_the_marks(assignment: Assignment) -> bool:
    """Not if a regrade is the only report that an upload has on the tasks that count."""
    earlier = _regrades(assignment).values_list("attempt__scores", flat=True)
    fits = assignment.in_force().fits
    return all(fits(Scores.from_json(each)) for each in earlier if each)


def discard_regrades(assignment: Assignment) -> None:
    _regrades(assignment).delete()


def locked(name: str) -> Assignment:
    """The exercise as it is now. Other changes to its marks wait for this transaction to end."""
    return Assignment.stored.select_for_update(no_key=True).get(name=name)


def locked_for(attempt: Attempt) -> Assignment:
    """Lock the exercise and then the student. Erasing a student also locks them first."""
    assignment = locked(attempt.exercise)
    User.objects.select_for_update(no_key=True).filter(pk=attempt.student_id).first()
    return assignment


def causes(assignment: Assignment) -> list[str]:
    """What has changed, in words for an instructor."""
    if not assignment.is_in_the_course:
        return ["It is no longer in the course. Its marks would leave the exports."]
    found = [*_differences(assignment.in_force(), assignment.in_the_course())]
    if count := _regrades(assignment).count():
        found.append(f"{count} upload(s) have been graded again.")
    return found


def _differences(old: Breakdown, new: Breakdown) -> Iterator[str]:
    for name in old.points | new.points:
        if name not in old.points:
            yield f"The task `{name}` is new, and worth {round_points(new.points[name])}."
        elif name not in new.points:
            yield f"The task `{name}` has been removed."
        elif old.points[name] != new.points[name]:
            before, after = round_points(old.points[name]), round_points(new.points[name])
            yield f"The course's points for `{name}` were {before}, and are now {after}."
        elif old.credited[name] != new.credited[name]:
            yield f"Other mistakes in `{name}` earn credit."
    if old.questions != new.questions:
        yield "The written questions or their rubrics have changed."
    if not old.rubrics_add_up:
        yield "A rubric's items now always add up to what their question is worth."


def _regrades(assignment: Assignment) -> QuerySet[Regrade]:
    return Regrade.objects.filter(attempt__assignment=assignment)


def _share(mark: Mark) -> float:
    return -1 if mark.so_far is None else mark.so_far / (mark.most or 1)


def _adopt_regrades(assignment: Assignment, regrades: QuerySet[Regrade]) -> None:
    schemes = scheme_of(assignment), Scheme(course_policy([assignment]), assignment.in_the_course())
    for pk in [*regrades.values_list("pk", flat=True)]:
        regrade = Regrade.objects.select_related("attempt").get(pk=pk)
        earlier, report = regrade.attempt.report(), read_report(regrade.report_json)
        fields = Attempt.fields_for(report)
        del fields["state"]  # it may have been queued once more
        Attempt.objects.filter(pk=pk).update(**fields)
        if earlier:
            _log(regrade.attempt, (earlier, report), schemes)
        regrade.delete()


def _log(attempt: Attempt, reports: tuple[Report, Report], schemes: tuple[Scheme, Scheme]) -> None:
    """Record what a regrade did to an upload's tasks, for the exercise's page of marks."""
    before, after = ({task.name: outcome(task) for task in report.tasks} for report in reports)
    tasks = [
        f"{name}: {before.get(name, 'no such task')} → {after.get(name, 'no such task')}"
        for name in before | after
        if before.get(name) != after.get(name)
    ]
    if tasks:
        old, new = (
            score(scheme.weighted(report) if scheme.fits(Scores.of(report)) else report)
            for scheme, report in zip(schemes, reports, strict=True)
        )
        listed = "; ".join(tasks) if before and after else ""
        Change.objects.create(attempt=attempt, before=old, after=new, tasks=listed)
