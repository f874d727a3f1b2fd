"""Making the pages and tables that people read, all from the same marks, and writing them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bayesgrade.batch.changes import changes_table
from bayesgrade.batch.gradings import Archive
from bayesgrade.batch.results import (
    CHANGES,
    GRADEBOOK,
    SUMMARY,
    UPLOAD,
    WRITTEN,
    ResultsFolder,
    files_of,
)
from bayesgrade.batch.term import Person, Term
from bayesgrade.core.report import Report
from bayesgrade.course import Course
from bayesgrade.feedback import html
from bayesgrade.feedback.summary import summarise
from bayesgrade.integrations.lms_feedback import Handed, feedback_zip
from bayesgrade.marks.failures import FailureGroup
from bayesgrade.marks.final import Mark
from bayesgrade.marks.student import Student
from bayesgrade.marks.tables import BY_TASK, GRADES, grades_table, table_by_task
from bayesgrade.marks.wording import with_mark

Pages = dict[str, str | bytes]
"""Files' contents, by their names in the results folder."""


def report_for(mark: Mark, person: Person, archive: Archive) -> Report:
    """The stored report, with the policy's points and with the mark as its headline."""
    if work := person.work.get(mark.exercise):
        report = archive.get(work.grading).report(mark.exercise)
        report = mark.scheme.for_the_student(report) if mark.scheme else report
    else:  # a person may give a mark or a comment for an exercise that was not found
        note = "No work on this exercise was found." if person.work else "Nothing was handed in."
        report = Report(exercise=mark.exercise, status="unreadable", seed=None, notes=[note])
    return with_mark(report, mark)


def students_pages(
    results: ResultsFolder, handed: Handed, to_send: Handed, *, redraw: bool
) -> Pages:
    """The feedback that has changed, and a zip for the LMS of that which is `to_send`."""
    pages: dict[str, bytes] = {}
    for mark, report in handed:
        pages |= results.feedback(mark.student.key, report, redraw=redraw)

    def page_of(mark: Mark) -> bytes:
        name = f"{mark.student.key}/{mark.exercise}.html"
        return pages.get(name) or (results.root / name).read_bytes()

    if any(mark.student.upload_prefix for mark, _ in to_send):
        pages[UPLOAD] = feedback_zip(to_send, page_of)
    return {**pages}


def class_pages(
    course: Course, handed: Handed, absent: Mapping[str, Student], groups: Sequence[FailureGroup]
) -> Pages:
    """The tables and pages about the whole class. `absent` has those who handed nothing in."""
    marks = [mark for mark, _ in handed]
    used = {mark.exercise: mark.scheme for mark in marks if mark.scheme}
    schemes = [used[name] for name in course.exercises if name in used]
    students = {mark.student.key: mark.student for mark in marks}
    everyone = [*(students | {n: replace(s, key=n) for n, s in absent.items()}).values()]
    # The summary shows only the flags that a person has not settled yet.
    reports: dict[str, list[Report]] = {f"{s.name} ({n})": [] for n, s in absent.items()}
    for mark, report in handed:
        reports.setdefault(mark.student.key, []).append(replace(report, flags=[*mark.flags]))
    unmarked = [mark.exercise for mark in marks for _ in mark.to_mark]
    groups = [group for group in groups if group.exercise in course.exercises]
    return {
        GRADES: grades_table(marks),
        BY_TASK: table_by_task(everyone, schemes, marks),
        SUMMARY: html.render_page(SUMMARY, summary=summarise(course, reports, unmarked, 0, groups)),
        WRITTEN: html.render_page(WRITTEN, schemes=schemes, handed=handed),
    }


def write_pages(results: ResultsFolder, term: Term, marks: Sequence[Mark], pages: Pages) -> None:
    """The LMS's files are removed first and written last, so a stopped run leaves none stale."""
    files = results.files
    if term.unlisted:
        files.write(CHANGES, changes_table(results.root / CHANGES, term.unlisted))
    for name in (GRADEBOOK, UPLOAD):
        files.remove(name)
    results.set_aside_all_but({n for m in marks for n in files_of(m.student.key, [m.exercise])})
    for name in sorted(pages, key=lambda name: name in (GRADEBOOK, UPLOAD)):
        (results.root / name).parent.mkdir(exist_ok=True)
        files.write(name, pages[name])
