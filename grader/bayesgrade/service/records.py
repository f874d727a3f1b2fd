"""Which of a student's attempts counts, and its mark under the same policy as `grade` applies."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User

from bayesgrade.grading.versions import is_outdated
from bayesgrade.marks import policy as policies
from bayesgrade.marks.final import Mark, mark_of
from bayesgrade.marks.manual import Manual
from bayesgrade.marks.policy import Late, Policy, Rules
from bayesgrade.marks.student import Student
from bayesgrade.report import Report, round_points
from bayesgrade.service import running
from bayesgrade.service.models import Assignment, Attempt, Decision, Extension, Term

UNGRADED = ("unreadable", "grader_error")
"""Uploads that end like this use up no attempt."""


def course_policy(assignments: list[Assignment]) -> Policy:
    """The rows were checked as they were saved."""
    term = Term.get()
    rules = {
        a.exercise: Rules(
            due=a.due and a.due.astimezone(term.zone()),
            points=a.current_points(),
            written=a.written,
            column=a.column or None,
        )
        for a in assignments
    }
    late = Late(**{n: getattr(term, n) for n in ("per_day", "zero_after_days", "grace_minutes")})
    return Policy.model_construct(
        course=running.course(), timezone=term.zone(), late=late, exercises=rules
    )


@dataclass(frozen=True)
class Entry:
    """An attempt, with what the policy makes of it."""

    attempt: Attempt
    report: Report | None
    days_late: int
    worth: float | None
    """Its score less any penalty, with nothing for the written answer."""

    @property
    def is_settled(self) -> bool:
        return bool(self.report and self.report.score is not None and not self.report.review)


class StudentRecord:
    """One student's work on one exercise."""

    def __init__(
        self,
        student: User,
        assignment: Assignment,
        policy: Policy,
        attempts: list[Attempt],
        extensions: list[Extension],
        decision: Decision | None,
    ) -> None:
        self.student, self.assignment, self.policy = student, assignment, policy
        self.decision = decision or Decision(student=student, assignment=assignment)
        self._extensions = [
            policies.Extension(student=student.username, days=e.days, until=e.until)
            for e in extensions
            if e.assignment_id in (None, assignment.pk)
        ]
        self.deadline = policy.deadline(assignment.pk, self._extensions)
        self.entries = [self._entry(attempt) for attempt in attempts]
        self.counted = self._counted()
        self.answer = self.counted.report.written if self.counted and self.counted.report else ""
        # A mark does not pass to other words, or outlast the points that it was out of.
        is_current = self.decision.answer == self.answer
        is_possible = (self.decision.written or 0) <= assignment.written > 0
        self.written = self.decision.written if is_current and is_possible else None
        self.mark = self._final_mark()

    def days_late(self, moment: datetime) -> int:
        return self.policy.days_late(moment, self.deadline) if self.deadline else 0

    def attempts_left(self) -> int | None:
        used = sum(entry.attempt.status not in UNGRADED for entry in self.entries)
        return None if self.assignment.attempts is None else max(self.assignment.attempts - used, 0)

    def outdated(self) -> int:
        """How many uploads were graded with other checks, and are not being graded again."""
        done = [e.report for e in self.entries if e.report and e.attempt.state == Attempt.DONE]
        return sum(bool(r.tasks) and is_outdated(self.policy.course, r) for r in done)

    def remarks(self, entry: Entry) -> list[str]:
        """What the student is told above an attempt's report."""
        if self.mark and entry is self.counted:
            return [*self.mark.remarks]
        late = [f"This came {entry.days_late} day(s) late."] if entry.days_late else []
        if not self.counted or not entry.report:
            return late
        return [*late, f"Upload {self.counted.attempt.number} is the one that counts."]

    def _entry(self, attempt: Attempt) -> Entry:
        days = self.days_late(attempt.received)
        # A report on other tasks is no report, until its regrade is done.
        if not (report := attempt.report()) or not attempt.fits(report):
            return Entry(attempt, None, days, None)
        report = self.policy.weighted(report)
        bare = Manual(written=0, submitted=attempt.received)
        return Entry(attempt, report, days, self._mark(replace(report, review=[]), bare).final)

    def _contenders(self) -> list[Entry]:
        """Practice after the last day for marks must not replace work that came in time."""
        limit = self.policy.late.zero_after_days
        return [e for e in self.entries if limit is None or e.days_late <= limit] or self.entries

    def _counted(self) -> Entry | None:
        latest_first = self._contenders()[::-1]
        graded = [entry for entry in latest_first if entry.worth is not None]
        if self.assignment.counts == "best" and graded:
            return max(graded, key=lambda entry: (entry.worth, entry.is_settled))
        return latest_first[0] if latest_first else None

    def _doubts(self, counted: Entry) -> list[str]:
        """Attempts with no sure score, which might have been better than the one that counts."""
        full = sum(self.policy.points(self.assignment.pk).values())
        if self.assignment.counts == "last" or (counted.worth or 0) >= round_points(full):
            return []
        doubts = []
        for entry in self._contenders():
            attempt = entry.attempt
            # A student who sends more work has seen, and answered, any earlier fault of their own.
            is_answered = attempt.pk < counted.attempt.pk and attempt.status != "grader_error"
            if entry is not counted and not entry.is_settled and not (entry.report and is_answered):
                why = " ".join(entry.report.review) if entry.report else "It is being graded."
                doubts.append(f"Upload {attempt.number} may be better. {why}")
        return doubts

    def _final_mark(self) -> Mark | None:
        decided, counted = self.decision, self.counted
        if not counted and decided.override is None:
            return None
        if counted and counted.report:
            report = replace(counted.report, review=counted.report.review + self._doubts(counted))
        else:
            why = ["It is being graded." if counted else "Nothing was handed in."]
            status: Any = "queued" if counted else "unreadable"
            report = Report(exercise=self.assignment.pk, status=status, seed=0, review=why)
        received = counted.attempt.received if counted else None
        override = decided.override
        if override and override > self.policy.full_marks(self.assignment.pk) + 0.005:
            why = [f"The override of {override:g} is now above the full marks."]
            report, override = replace(report, review=[*report.review, *why]), None
        entry = Manual("", "", self.written, override, received, decided.comment)
        mark = self._mark(self.policy.weighted(report), entry)
        return replace(mark, remarks=[*mark.remarks, *entry.remarks()])

    def _mark(self, report: Report, entry: Manual) -> Mark:
        student = Student(self.student.username, self.student.get_full_name())
        if not self.deadline:
            entry = replace(entry, submitted=None)  # with no due date, nothing is late
        return mark_of(student, report, self.policy, self._extensions, entry)


def records(students: list[User], assignments: list[Assignment]) -> list[StudentRecord]:
    """For each student in turn, every assignment."""
    policy = course_policy(assignments)
    chosen = {"student__in": students, "assignment__in": assignments}
    attempts, extensions = defaultdict(list), defaultdict(list)
    for attempt in Attempt.objects.filter(**chosen):
        attempts[attempt.student_id, attempt.assignment_id].append(attempt)
    for extension in Extension.objects.filter(student__in=students):
        extensions[extension.student_id].append(extension)
    decisions = {(d.student_id, d.assignment_id): d for d in Decision.objects.filter(**chosen)}
    return [
        StudentRecord(
            s, a, policy, attempts[s.pk, a.pk], extensions[s.pk], decisions.get((s.pk, a.pk))
        )
        for s in students
        for a in assignments
    ]


def record_of(student: User, assignment: Assignment) -> StudentRecord:
    return records([student], [assignment])[0]


def class_records(assignments: list[Assignment] | None = None) -> list[StudentRecord]:
    """Staff try the exercises too, and are left out, as are students who have dropped."""
    students = User.objects.filter(is_staff=False, is_active=True).order_by("username")
    return records([*students], assignments or [*Assignment.objects.all()])
