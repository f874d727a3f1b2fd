"""Comparing a class's students with each other: their work, and the ids that they gave."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from bayesgrade.batch.gradings import Archive
from bayesgrade.batch.results import SIMILAR_PAGE
from bayesgrade.batch.term import Term
from bayesgrade.core.report import Report, printable
from bayesgrade.course import Course
from bayesgrade.feedback import html
from bayesgrade.formats.ids import EXAMPLE_ID
from bayesgrade.marks.similarity import showing
from bayesgrade.marks.similarity.pairs import Pair, similar_pairs
from bayesgrade.marks.similarity.writing import Writing, writing_with

MOST_SHOWN = 100


def alike_pairs(course: Course, term: Term, archive: Archive) -> list[Pair]:
    writings: dict[str, dict[str, Writing]] = defaultdict(dict)
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for person, name, work in term.all_work():
        if name in course.exercises and (report := archive.get(work.grading).report(name)).file:
            code = archive.get(work.grading).code.get(name, "")
            writings[person.student.key][name] = writing_with(course, report, code)
            groups[name][person.student.key] = work.group
    exercises = course.exercises.values()
    return [pair for e in exercises for pair in similar_pairs(course, e, writings, groups[e.name])]


def pages_on(course: Course, pairs: list[Pair]) -> dict[str, str]:
    closest = {*map(id, sorted(pairs, key=lambda pair: -pair.share)[:MOST_SHOWN])}
    shown = [(pair, showing.side_by_side(pair)) for pair in pairs if id(pair) in closest]
    titles = {name: exercise.title for name, exercise in course.exercises.items()}
    page = html.render_page(SIMILAR_PAGE, shown=shown, count=len(pairs), titles=titles)
    return {showing.SIMILAR: showing.table(pairs), SIMILAR_PAGE: page}


def flag_shared_ids(term: Term, archive: Archive) -> None:
    everything = [*term.all_work()]
    for name in {exercise for _, exercise, _ in everything}:
        own = {person.student.key: work for person, e, work in everything if e == name}
        reports = {key: [archive.get(own[key].grading).report(name)] for key in sorted(own)}
        groups = {key: work.group for key, work in own.items() if work.group}
        for key, flags in shared_ids(reports, groups).items():
            term.people[key].work[name] = replace(own[key], shared_id=flags.get(name, ""))


def shared_ids(
    reports: Mapping[str, list[Report]], groups: Mapping[str, str]
) -> dict[str, dict[str, str]]:
    """Finds ids that several students gave.

    The result has a flag's text by student and exercise.
    """
    holders = defaultdict(list)
    for student, own in reports.items():
        for report in (report for report in own if report.student_id and not report.is_blank):
            holders[report.exercise, report.student_id].append(student)
    found: dict[str, dict[str, str]] = {student: {} for student in reports}
    for (exercise, student_id), students in holders.items():
        for student in students:
            others = [s for s in students if groups.get(s, s) != groups.get(student, student)][:3]
            if not others and student_id == EXAMPLE_ID:
                others = ["the worked solution"]
            if others:
                found[student][exercise] = printable(
                    f"its id, {student_id}, is also used by {', '.join(others)}"
                )
    return found
