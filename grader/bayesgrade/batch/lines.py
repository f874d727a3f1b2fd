"""Searching a graded class's work for faulty lines, and the files that staff get from that."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from bayesgrade.batch.gradings import Archive, Files
from bayesgrade.batch.regrading import Graded
from bayesgrade.batch.results import REPAIRS, REPAIRS_PAGE, with_a_bar
from bayesgrade.batch.term import Term
from bayesgrade.core.findings import with_findings
from bayesgrade.course import Course
from bayesgrade.feedback import html
from bayesgrade.jobs.lines.classmates import right_functions
from bayesgrade.jobs.runner import SearchJob
from bayesgrade.jobs.workers import Workers, run_all
from bayesgrade.marks.failures import TaskFailure
from bayesgrade.submission.reading import read_submission


def with_lines(
    course: Course, graded: Sequence[Graded], archive: Archive, start: Callable[[int], Workers]
) -> list[Graded]:
    """Work is searched once. Its grading is then stored again, with what was found."""
    pending = [each for each in graded if any(r.needs_search for r in each.grading.reports)]
    done = {each.student.key: each for each in graded}
    results = run_all(start(len(pending)), _jobs(course, pending, graded)) if pending else ()
    for each, found in with_a_bar(results, len(pending), "Faulty lines") if pending else ():
        if found is not None:
            old = each.grading
            reports = [
                with_findings(r, found[r.exercise]) if r.exercise in found else r
                for r in old.reports
            ]
            new = replace(old, reports=reports, findings=old.findings | found)
            stored = archive.add(each.student.key, new)
            done[each.student.key] = replace(each, grading=stored, same=[*each.same, old.name])
    return [*done.values()]


def _jobs(
    course: Course, pending: Sequence[Graded], everyone: Sequence[Graded]
) -> Iterator[tuple[Graded, SearchJob]]:
    names = {r.exercise for each in pending for r in each.grading.reports if r.needs_search}
    gradings = [each.grading for each in sorted(everyone, key=lambda each: each.student.key)]
    right = {
        name: right_functions(
            course.exercises[name],
            (
                ({t.name for t in g.report(name).tasks if not t.needs_work}, g.code[name])
                for g in gradings
                if name in g.code
            ),
        )
        for name in names
    }
    for each in pending:
        # If the files have changed while the class was being graded, the next run sees to them.
        if each.grading.is_of(files := Files(read_submission(each.student.parts))):
            reports = [report for report in each.grading.reports if report.needs_search]
            classmates = {
                r.exercise: {t.name: right[r.exercise].get(t.name, []) for t in r.failures}
                for r in reports
            }
            yield each, SearchJob(files.folder, reports, classmates)


def failures_in(term: Term, archive: Archive) -> list[TaskFailure]:
    """Every failing task in the results folder that has been searched."""
    found = []
    for person, exercise, work in term.all_work():
        grading = archive.get(work.grading)
        results = {result.name: result for result in grading.report(exercise).failures}
        found += [
            TaskFailure(person.student.key, exercise, work.upload, results[own.task], own)
            for own in grading.findings.get(exercise, ())
        ]
    return sorted(found, key=lambda failure: (failure.student, failure.exercise))


def pages_on(failures: Sequence[TaskFailure]) -> dict[str, str]:
    repairs = [
        {"student": f.student, "exercise": f.exercise, "task": f.result.name}
        | {"edits": repair.edits, "source": repair.source}
        for f in failures
        if (repair := f.finding.repair)
    ]
    page = html.render_page(REPAIRS_PAGE, failures=failures)
    return {REPAIRS: json.dumps(repairs, indent=1) + "\n", REPAIRS_PAGE: page}
