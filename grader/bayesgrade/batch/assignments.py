"""Working out which assignment a download is for. An assignment is identified by its exercises."""

from collections import defaultdict
from collections.abc import Sequence

from bayesgrade.batch.regrading import Graded
from bayesgrade.batch.term import Term
from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import UNKNOWN_EXERCISE, Report
from bayesgrade.integrations.download import most_usual

Exercises = tuple[str, ...]
"""The names of an assignment's exercises, in alphabetical order."""


def exercises_of(reports: Sequence[Report]) -> Exercises:
    """The exercises that most students worked on."""
    known = [report for report in reports if report.exercise != UNKNOWN_EXERCISE]
    started = most_usual(report.exercise for report in known if not report.is_blank)
    return tuple(started or most_usual(report.exercise for report in known))


def graded_before(term: Term, graded: Sequence[Graded]) -> list[Exercises]:
    """The assignments of which at least half of the submissions are here again, unchanged."""
    same = {name for each in graded for name in each.same}
    everyone, unchanged = defaultdict(set), defaultdict(set)
    for person, _, work in term.all_work():
        everyone[work.assignment].add(person.student.key)
        if work.grading in same:
            unchanged[work.assignment].add(person.student.key)
    return [n for n, keys in unchanged.items() if n and 2 * len(keys) >= len(everyone[n])]


def work_out(term: Term, graded: Sequence[Graded], *, has_gradebook: bool) -> Exercises | None:
    """Guesses the assignment of a download that came with no `--exercise`.

    If that cannot be told, it gives None, or raises UsageError if a mark or a gradebook depends on
    it.
    """
    if len(before := graded_before(term, graded)) == 1:
        return before[0]
    reports = [report for each in graded for report in each.grading.reports]
    usual, assigned = exercises_of(reports), term.assigned()
    if not assigned or (usual and assigned.isdisjoint(usual)):
        return usual
    attempted = {r.exercise for r in reports if not r.is_blank} - {UNKNOWN_EXERCISE}
    seen = {exercise for _, exercise, work in term.all_work() if work.assignment == usual}
    if usual and seen and attempted <= seen | {*usual}:
        return usual
    if has_gradebook or any(_has_new_work_on(assigned, term, each) for each in graded):
        found = " and ".join(sorted(attempted)) or "no known exercise"
        raise UsageError(
            f"say which assignment this download is for, with --exercise. It has work on {found}, "
            f"and the results folder already has marks for {' and '.join(sorted(assigned))}. "
            "If the assignment has several exercises, name them all, as in --exercise A,B."
        )
    return None


def _has_new_work_on(exercises: set[str], term: Term, graded: Graded) -> bool:
    """Whether an LMS's student has new work on these. Work in a plain folder counts regardless."""
    person = term.people.get(graded.student.key)
    return bool(graded.student.lms) and any(
        not (person and graded.repeats(person.work.get(report.exercise), report))
        for report in graded.grading.reports
        if report.exercise in exercises and not report.is_blank
    )
