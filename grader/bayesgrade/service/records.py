"""One student's work on one exercise, as the rows that `marks.final` makes a mark from."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import cast

from django.contrib.auth.models import User
from django.utils import timezone

from bayesgrade.core.report import Points, Report, round_points
from bayesgrade.jobs.versions import is_outdated
from bayesgrade.marks import policy as policies
from bayesgrade.marks.final import Counts, Mark, final_mark
from bayesgrade.marks.policy import Credit, Late, Policy, Rules
from bayesgrade.marks.scheme import QuestionScheme, Scheme
from bayesgrade.marks.tally import Tally, Written, tally, written_mark
from bayesgrade.marks.work import Scores, Upload, in_force
from bayesgrade.service.models import (
    STUDENT,
    Assignment,
    Attempt,
    Decision,
    Enrolment,
    Extension,
    Regrade,
    current,
)
from bayesgrade.service.people import as_student, members

LATE_RULES = ("per_day", "zero_after_days", "grace_minutes", "free_days")


def course_policy(assignments: list[Assignment]) -> Policy:
    """The rows were checked as they were saved."""
    offering = current()
    rules = {
        a.name: Rules(
            due=a.due and a.due.astimezone(offering.zone()),
            points=a.points,
            written=a.written,
            rubric=a.rubric,
            column=a.column or None,
            lines=not a.hides_lines,
        )
        for a in assignments
    }
    late = Late(**{name: getattr(offering, name) for name in LATE_RULES})
    credit = Credit(
        named=offering.credit, mistakes=offering.credit_by_mistake, slip=offering.credit_for_slip
    )
    return Policy.model_construct(
        course=offering.course, timezone=offering.zone(), late=late, credit=credit, exercises=rules
    )


def scheme_of(assignment: Assignment) -> Scheme:
    return Scheme(course_policy([assignment]), assignment.in_force())


@dataclass(frozen=True)
class ScoredAttempt:
    """An attempt's row, with what the policy makes of it."""

    attempt: Attempt
    upload: Upload
    scheme: Scheme

    @property
    def scores(self) -> Scores | None:
        """None until the upload has been graded on the tasks that count."""
        scores = self.upload.scores
        return scores if scores and self.scheme.fits(scores) else None

    @property
    def score(self) -> Points | None:
        if not (self.scores and self.scores.was_graded):
            return None
        return round_points(sum(self.scheme.earned(self.scores).values()))

    @property
    def is_attempt(self) -> bool:
        return not self.upload.scores or self.upload.scores.is_attempt

    @property
    def uses_an_attempt(self) -> bool:
        return self.is_attempt and self.attempt.status != "grader_error"

    @cached_property
    def report(self) -> Report | None:
        """This reads the whole report, so it is not for a page about many."""
        if not (report := self.attempt.report()):
            return None
        # New work has the course's new tasks, even before staff have confirmed those.
        is_ready = self.scheme.fits(Scores.of(report)) or self.attempt.state == Attempt.DONE
        return self.scheme.for_the_student(report) if is_ready else None


class StudentRecord:
    def __init__(
        self,
        student: User,
        enrolment: Enrolment,
        assignment: Assignment,
        scheme: Scheme,
        attempts: list[Attempt],
        extensions: list[Extension],
        decisions: list[Decision],
        budget: float,
    ) -> None:
        """`budget` is the free late days that are left from exercises which were due earlier."""
        self.enrolment, self.budget = enrolment, budget
        self.student, self.assignment, self.scheme = student, assignment, scheme
        self.policy, self.decisions = scheme.policy, decisions
        self._extensions = [e for e in extensions if e.assignment_id in (None, assignment.pk)]
        self.deadline = self._deadline(self._extensions)
        self.entries = [
            ScoredAttempt(attempt, self._upload(attempt), scheme) for attempt in attempts
        ]
        self.in_force = in_force([row.value() for row in decisions])
        self.mark = self.mark_without(set())
        self.counted = self.entry(self.mark.counted.upload.key) if self.mark.counted else None

    def mark_without(self, uploads: set[str]) -> Mark:
        """The mark, if the uploads with these keys had not been handed in."""
        return final_mark(
            as_student(self.student, self.enrolment),
            self.scheme,
            [entry.upload for entry in self.entries if entry.upload.key not in uploads],
            self.in_force[::-1],
            cast(Counts, self.assignment.counts),
            self.budget,
        )

    def ungraded(self) -> set[str]:
        """The keys of the attempts that are waiting to be graded, or that could not be."""
        attempts = (entry.upload for entry in self.entries if entry.is_attempt)
        return {
            upload.key for upload in attempts if not (upload.scores and upload.scores.was_graded)
        }

    def entry(self, key: str) -> ScoredAttempt | None:
        return next((entry for entry in self.entries if entry.upload.key == key), None)

    @property
    def has_anything(self) -> bool:
        return bool(self.entries or self.mark.decisions)

    @property
    def seen(self) -> int:
        """The latest decision. A form carries this, to say what its page showed."""
        return self.decisions[-1].pk if self.decisions else 0

    def days_late(self, moment: datetime) -> int:
        return self.policy.days_late(moment, self.deadline) if self.deadline else 0

    def attempts_left(self) -> int | None:
        """An upload uses an attempt only once its grading has shown that it is one."""
        used = sum(entry.uses_an_attempt and bool(entry.upload.scores) for entry in self.entries)
        return None if self.assignment.attempts is None else max(self.assignment.attempts - used, 0)

    def outdated(self) -> int:
        """How many uploads were graded with other checks, and are not being graded again."""
        done = [e.scores for e in self.entries if e.scores and e.attempt.state == Attempt.DONE]
        course, name = self.policy.course, self.assignment.name
        return sum(
            is_outdated(course, name, scores.versions) for scores in done if scores.was_graded
        )

    def is_open(self, now: datetime) -> bool:
        """An extension outlasts closing, but opens nothing that the class has yet to see."""
        if current().closed:
            return False
        if self.assignment.is_open or self.enrolment.is_staff:
            return True
        end, grace = self.extended_until, timedelta(minutes=self.policy.late.grace_minutes)
        if not (end and now <= end + grace):
            return False
        handed = Attempt.objects.filter(
            assignment=self.assignment, student__in=members(role=STUDENT)
        )
        return self.assignment.has_opened or handed.exists()

    @property
    def extended_until(self) -> datetime | None:
        """When the student's extension ends, if they have one. It needs no due date."""
        if self.assignment.due:
            return self.deadline if self.deadline != self._deadline([]) else None
        return max((e.until for e in self._extensions if e.until), default=None)

    def is_helped_by(self, extension: Extension) -> bool:
        can_close = self.assignment.is_open or self.assignment.has_opened
        return bool(self.assignment.due or can_close) and self._moves(extension, self._extensions)

    def written(self, entry: ScoredAttempt, question: QuestionScheme) -> Written:
        return written_mark(self.scheme, question, *self._among_the_attempts(entry), self.in_force)

    def tally(self, entry: ScoredAttempt) -> Tally:
        """What one upload comes to, whether or not it is the one that counts."""
        return tally(self.scheme, *self._among_the_attempts(entry), self.in_force)

    def _among_the_attempts(self, entry: ScoredAttempt) -> tuple[list[Upload], int]:
        uploads = [other.upload for other in self.entries if other.is_attempt or other is entry]
        return uploads, uploads.index(entry.upload)

    def _deadline(self, extensions: list[Extension]) -> datetime | None:
        granted = [policies.Extension(student="", days=e.days, until=e.until) for e in extensions]
        return self.policy.deadline(self.assignment.name, granted)

    def _moves(self, extension: Extension, others: list[Extension]) -> bool:
        """With no due date, a time still keeps the exercise open."""
        if not self.assignment.due:
            return bool(extension.until and extension.until > timezone.now())
        return self._deadline([*others, extension]) != self._deadline(others)

    def _upload(self, attempt: Attempt) -> Upload:
        scores = Scores.from_json(attempt.scores) if attempt.scores else None
        days = self.days_late(attempt.received)
        return Upload(str(attempt.pk), f"upload {attempt.number}", scores, days).paid_from(
            self.budget
        )


def records(
    students: list[User], assignments: list[Assignment], *, is_preview: bool = False
) -> list[StudentRecord]:
    """For each student in turn, every assignment.

    A preview shows what the marks would be if every change that is waiting took effect.
    """
    wanted = {assignment.name: assignment for assignment in assignments}
    if current().free_days:  # each exercise's budget is what the earlier ones have left
        assignments = [*({a.name: a for a in Assignment.counted()} | wanted).values()]
    policy, by_name = course_policy(assignments), {a.name: a for a in assignments}
    known = {
        a.pk: Scheme(policy, a.in_the_course() if is_preview and a.name in wanted else a.in_force())
        for a in assignments
    }
    chosen = {"student__in": students, "assignment__in": assignments}
    uploaded, newer = Attempt.everywhere.filter(**chosen), {}
    if is_preview:
        regraded = uploaded.filter(assignment__in=wanted.values())
        newer = dict(Regrade.objects.filter(attempt__in=regraded).values_list("pk", "scores"))
    attempts, decisions, extensions = defaultdict(list), defaultdict(list), defaultdict(list)
    for attempt in uploaded.defer("report_json"):
        attempt.scores = newer.get(attempt.pk, attempt.scores)
        attempts[attempt.student_id, attempt.assignment_id].append(attempt)
    for decision in Decision.everywhere.filter(**chosen):
        decisions[decision.student_id, decision.assignment_id].append(decision)
    for extension in Extension.objects.filter(student__in=students):
        extensions[extension.student_id].append(extension)
    enrolments = {own.user_id: own for own in Enrolment.objects.filter(user__in=students)}
    in_order = [by_name[name] for name in policy.in_order_of_due_date(by_name)]
    found: list[StudentRecord] = []
    for s in students:
        own, budget = {}, policy.late.free_days
        for a in in_order:
            rows = attempts[s.pk, a.pk], extensions[s.pk], decisions[s.pk, a.pk]
            enrolment = enrolments.get(s.pk) or Enrolment(is_present=False)
            own[a.name] = StudentRecord(s, enrolment, a, known[a.pk], *rows, budget)
            budget = own[a.name].mark.free_days_left
        found += (own[name] for name in wanted)
    return found


def record_of(student: User, assignment: Assignment) -> StudentRecord:
    return records([student], [assignment])[0]
