"""Working out a class's marks from its work, `manual.csv` and the policy."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from bayesgrade.batch.decisions import Ledger
from bayesgrade.batch.directory import Directory
from bayesgrade.batch.free_days import Budget, FreeDays
from bayesgrade.batch.lateness import lateness
from bayesgrade.batch.manual import MANUAL, Row
from bayesgrade.batch.term import Person, Term
from bayesgrade.core.errors import UsageError
from bayesgrade.core.flags import Flag
from bayesgrade.core.report import UNKNOWN_EXERCISE
from bayesgrade.marks.final import Mark, final_mark
from bayesgrade.marks.policy import Extension, Policy
from bayesgrade.marks.scheme import schemes
from bayesgrade.marks.work import Decision, Upload

EARLIER_TIME = f"its time in {MANUAL} was for earlier work. Change it, or add * to keep it."
OTHER_TASKS = (
    "the exercise's tasks or questions have changed since this was graded. Grade its download "
    "again."
)


class ClassMarking:
    def __init__(self, term: Term, policy: Policy, rows: Sequence[Row], ledger: Ledger) -> None:
        self.by_group: Mapping[tuple[str, str], list[Decision]] = {}
        """By student and exercise, the marks of the groups that their failures are in."""
        self.policy, self.schemes, self.ledger = policy, schemes(policy), ledger
        self._people = [term.people[key] for key in sorted(term.people)]
        self._directory = Directory(term)
        self._rows: dict[tuple[str, str], Row] = {}
        self.stray_rows: list[Row] = []
        """The rows for students who are not in the results folder."""
        for row in rows:
            if not (person := self._directory.called(row.student, row.exercise, MANUAL)):
                self.stray_rows.append(row)
            elif self._rows.setdefault((person.student.key, row.exercise), row) is not row:
                raise UsageError(
                    f"{MANUAL} has two rows for {person.student.key} and {row.exercise}."
                )
        self._granted: dict[str, list[Extension]] = defaultdict(list)
        self.stray_extensions: list[Extension] = []
        for extension in policy.extensions:
            owner = self._directory.called(str(extension.student), extension.exercise, "The policy")
            (self._granted[owner.student.key] if owner else self.stray_extensions).append(extension)

    def note(self) -> None:
        """Tie what is new in `manual.csv` to the work that the folder's pages show."""
        for person in self._people:
            for name, scheme in self.schemes.items():
                row, shown = self.row(person, name), person.shown.get(name, [None])
                self.ledger.note(
                    (person.ledger_key, name), scheme, row.entered if row else [], shown
                )
        self.ledger.save()

    def marks(self) -> list[Mark]:
        free_days = FreeDays(self.policy.late.free_days, self._people)
        marks: dict[str, dict[str, Mark]] = defaultdict(dict)
        for name in self.policy.in_order_of_due_date(self.schemes):
            for person in self._people:
                if name in person.work or self.row(person, name):
                    marks[person.student.key][name] = self._mark(person, name, free_days)
        return [
            m for person in self._people for m in self._listed(person, marks[person.student.key])
        ]

    def row(self, person: Person, exercise: str) -> Row | None:
        return self._rows.get((person.student.key, exercise))

    def decisions(self, person: Person, exercise: str) -> list[Decision]:
        """A mark for one student comes last, and so takes the place of their group's."""
        own = self.ledger.decisions((person.ledger_key, exercise))
        shared = self.by_group.get((person.student.key, exercise), [])
        return [
            *(d for d in own if d.is_withdrawn),
            *shared,
            *(d for d in own if not d.is_withdrawn),
        ]

    def extensions(self, person: Person, exercise: str) -> list[Extension]:
        return [e for e in self._granted[person.student.key] if e.exercise in (None, exercise)]

    def _mark(self, person: Person, exercise: str, free_days: FreeDays) -> Mark:
        student, scheme = person.student, self.schemes[exercise]
        decisions = self.decisions(person, exercise)
        if exercise not in person.work:
            return final_mark(student, scheme, [], decisions)
        upload = self._upload(person, exercise)
        is_time_known = not upload.late_problem
        mark = final_mark(student, scheme, [upload], decisions)
        if upload.days_late and self.policy.late.free_days:
            budget = free_days.left(student, exercise)
            mark, worst = (
                final_mark(student, scheme, [upload], decisions, budget=days)
                for days in (budget.most, budget.least)
            )
            if is_time_known and _range(mark) != _range(worst):
                upload = replace(upload, late_problem=_unknown_budget(upload, budget))
                mark = final_mark(student, scheme, [upload], decisions, budget=budget.most)
        free_days.spend(mark, is_time_known=is_time_known)
        is_stale = mark.counted and not scheme.fits(person.work[exercise].scores)
        is_waiting = is_stale and not mark.override
        return replace(mark, flags=[Flag("marking", OTHER_TASKS)]) if is_waiting else mark

    def _listed(self, person: Person, own: Mapping[str, Mark]) -> Iterator[Mark]:
        yield from (own[name] for name in self.schemes if name in own)
        # A person may say which exercise an unreadable file was for, by giving it a mark.
        unknown = person.work.get(UNKNOWN_EXERCISE)
        if unknown and not any(m.override and m.exercise not in person.work for m in own.values()):
            comments = [d for mark in own.values() if not mark.counted for d in mark.decisions]
            status, flags = unknown.scores.status, unknown.scores.flags
            yield Mark(person.student, UNKNOWN_EXERCISE, status, flags=flags, decisions=comments)

    def _upload(self, person: Person, exercise: str) -> Upload:
        work, row = person.work[exercise], self.row(person, exercise)
        submitted, extensions = row.submitted if row else None, self.extensions(person, exercise)
        days, problem = lateness(self.policy, exercise, work.arrival, submitted, extensions)
        if self.policy.late.has_rule():
            timed = [d.upload for d in self.decisions(person, exercise) if d.kind == "time"]
            if submitted and timed not in ([""], [work.key]):
                problem = EARLIER_TIME
            elif not (submitted or work.arrival.time or problem):
                problem = self._missing_time(person, exercise)
            if days and not (problem or extensions):
                problem = self._namesakes_extension(person, exercise)
        return replace(work.upload, days_late=days, late_problem=problem)

    def _missing_time(self, person: Person, exercise: str) -> str:
        """Why work with no time cannot count as on time, or "" if it can."""
        is_in_a_worksheet = person.student.lms == "moodle"  # plain folders have no times to give
        if not (is_in_a_worksheet and self.policy.rules(exercise).due):
            return ""
        work = person.work[exercise]
        if not work.part or work.arrival.days_late:  # an earlier version has settled its lateness
            return ""
        return (
            "it has no time, and the policy has a penalty for late work. Give a worksheet that has "
            f"its time as --gradebook, or enter the time under submitted in {MANUAL}."
        )

    def _namesakes_extension(self, person: Person, exercise: str) -> str:
        for other in self._directory.in_other_assignments(person):
            if self.extensions(other, exercise):
                return (
                    f"it is late, but {other.student.key} has an extension for every exercise, and "
                    f"may be the same person. In the policy, give {person.student.key} one too, "
                    "with days = 0 if they should have none."
                )
        return ""


def _range(mark: Mark) -> tuple[float | None, float] | None:
    """The least and the most that the work can earn."""
    return (mark.counted.so_far, mark.counted.ceiling) if mark.counted else None


def _unknown_budget(upload: Upload, budget: Budget) -> str:
    return (
        f"it is {upload.days_late:g} day(s) late, and the student has between {budget.least:g} and "
        f"{budget.most:g} free late days left, depending on the work of "
        f"{' and '.join(budget.doubts)}. Grade each of those downloads again with a gradebook that "
        f"has times, and emails or ID numbers. Or enter this mark under override in {MANUAL}."
    )
