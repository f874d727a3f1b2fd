"""Grading a download, apart from the work whose stored reports are still valid."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from bayesgrade.batch.gradings import Archive, Files, Grading
from bayesgrade.batch.results import ResultsFolder, say_now, with_a_bar
from bayesgrade.batch.seeds import Seeds
from bayesgrade.batch.term import UNKNOWN_FILES, StoredWork
from bayesgrade.core.findings import Finding
from bayesgrade.core.report import Answer, Report
from bayesgrade.core.settings import Settings, new_seed
from bayesgrade.course import Course
from bayesgrade.course.course import digest_of
from bayesgrade.feedback import html
from bayesgrade.jobs.runner import Job
from bayesgrade.jobs.versions import installed, versions
from bayesgrade.jobs.workers import Workers, run_all
from bayesgrade.marks.breakdown import Breakdown
from bayesgrade.marks.similarity.writing import graded_code
from bayesgrade.marks.student import Student
from bayesgrade.marks.work import Scores
from bayesgrade.submission.reading import read_submission


@dataclass(frozen=True)
class Graded:
    """One student in a download, with their grading."""

    student: Student
    grading: Grading
    same: Collection[str] = ()
    """The names of earlier gradings of the same files."""

    def repeats(self, old: StoredWork | None, report: Report) -> bool:
        """Whether one of its reports is on work that the results folder has already."""
        if not old:
            return False
        if old.key == UNKNOWN_FILES and not old.part:
            # Compare what 0.1.0 showed a marker: the results, and the words under the question.
            first = report.answers[0] if report.answers else Answer("", "")
            readings = first.digest, Answer("", first.text).digest
            is_alike = old.scores.words(0).digest in readings
            return is_alike and old.scores.tasks == Scores.of(report).tasks
        return old.grading in self.same or old.part == self.grading.parts[report.exercise]


@dataclass(frozen=True)
class _Plan:
    """What is to be done for one student."""

    student: Student
    digest: str
    settings: Settings
    same: list[str]
    kept: list[Report] = field(default_factory=list)
    """The stored reports that are still valid."""
    findings: dict[str, list[Finding]] = field(default_factory=dict)
    """Those on the stored reports."""
    whole: Grading | None = None
    """The stored grading, if all of it is still valid."""


class Grader:
    def __init__(
        self,
        results: ResultsFolder,
        archive: Archive,
        seeds: Seeds,
        settings: Settings,
        in_use: Collection[str],
        *,
        seed: int | None,
        regrade: bool,
    ) -> None:
        """`in_use` names the gradings that the folder's marks now come from.

        `seed` is for all work, if staff have chosen one.
        """
        self._results, self._course, self._archive = results, results.course, archive
        self._seeds, self._fresh_seed, self._settings = seeds, new_seed(), settings
        self._in_use, self._seed, self._regrade = in_use, seed, regrade

    def grade(self, students: Sequence[Student], start: Callable[[int], Workers]) -> list[Graded]:
        """Grades whoever needs it. `start` gives workers for a given number of students."""
        plans = [self._plan(s, Files(read_submission(s.parts))) for s in students]
        self._seeds.save(self._results)
        done = {p.student.key: Graded(p.student, p.whole, p.same) for p in plans if p.whole}
        if done:
            say_now(f"{len(done)} of {len(students)} students are unchanged since the last run.")
        if pending := [plan for plan in plans if not plan.whole]:
            results = run_all(start(len(pending)), self._jobs(pending))
            for (plan, files), fresh in with_a_bar(results, len(pending)):
                reports = self._merged(plan, fresh)
                grading = self._store(plan.student, files, reports, plan.findings)
                done[plan.student.key] = Graded(plan.student, grading, plan.same)
                for report in grading.reports:  # while the workers are busy with others
                    html.draw_plots(report)
        return [done[student.key] for student in students]

    def _plan(self, student: Student, files: Files) -> _Plan:
        same = [grading for grading in self._archive.of(student.key) if grading.is_of(files)]
        # A run that was refused or stopped may have left gradings, made with other options.
        same.sort(key=lambda grading: grading.name not in self._in_use)
        earlier = next((g.reports[0].seed for g in same if g.name in self._in_use), None)
        if (seed := self._seed) is None:
            seed = self._seeds.choose(files.digest, earlier, self._fresh_seed)
        settings = replace(self._settings, seed=seed)
        plan = _Plan(student, files.digest, settings, [grading.name for grading in same])
        usable = [g for g in same if all(_was_graded_so(r, settings) for r in g.reports)]
        if self._regrade or not usable:
            return plan
        for then in usable:
            if then.tasks == _digests(self._course)[0] and self._standing(then) == then.reports:
                whole = then if then.own_work else self._store(student, files, then.reports, {})
                return replace(plan, whole=whole)
        return replace(plan, kept=self._standing(usable[0]), findings=usable[0].findings)

    def _standing(self, then: Grading) -> list[Report]:
        """The grading's reports that need not be made again."""
        kept = then.reports
        if (then.tasks, then.checks) != _digests(self._course):
            if then.name not in self._in_use:  # it has no mark that should stand
                return []
            # Regrade flagged work too, since the change may be just what it needed.
            kept = [report for report in kept if report.was_graded and not report.review]
        return [report for report in kept if _fits(self._course, report)]

    def _jobs(self, plans: Sequence[_Plan]) -> Iterator[tuple[tuple[_Plan, Files], Job]]:
        """The files are read again here, so that only a few students' are in memory at once."""
        for plan in plans:
            if (files := Files(read_submission(plan.student.parts))).digest != plan.digest:
                plan = self._plan(plan.student, files)
            yield (plan, files), Job(files.folder, plan.settings)

    def _merged(self, plan: _Plan, fresh: list[Report]) -> list[Report]:
        """Keeps the valid stored reports, so that a change to one exercise regrades no other."""
        kept = {(report.exercise, report.file): report for report in plan.kept}
        fingerprint = digest_of([plan.digest, repr(plan.settings), *_digests(self._course)])
        return [
            kept.get((r.exercise, r.file)) or replace(r, fingerprint=fingerprint) for r in fresh
        ]

    def _store(
        self,
        student: Student,
        files: Files,
        reports: list[Report],
        findings: dict[str, list[Finding]],
    ) -> Grading:
        parts = {report.exercise: files.part_for(report, reports) for report in reports}
        found = [r for r in reports if r.file and r.exercise in self._course.exercises]
        code = {r.exercise: graded_code(self._course, r, files.folder.code) for r in found}
        # In an LMS's download, a timestamp could only be the student's own.
        is_collected = self._course.is_imported and not student.lms
        times = {r.exercise: time for r in found if is_collected and (time := files.time_of(r))}
        tasks, checks = _digests(self._course)
        grading = Grading(reports, files.work, tasks, checks, files.own_work, parts, code, times)
        kept = {r.exercise: findings.get(r.exercise, []) for r in reports if r.is_searched}
        grading = replace(grading, findings=kept)
        return self._archive.add(student.key, grading)


def _was_graded_so(report: Report, settings: Settings) -> bool:
    then = Settings(report.seed or 0, report.time_factor, report.confined)
    return then == settings and report.status != "grader_error"


def _fits(course: Course, report: Report) -> bool:
    """Whether the report has the tasks and written questions that the course has now."""
    breakdown = _breakdowns(course).get(report.exercise)
    return breakdown.fits(Scores.of(report)) if breakdown else not report.was_graded


@cache
def _breakdowns(course: Course) -> dict[str, Breakdown]:
    return {n: Breakdown.of(course, e, with_credit=False) for n, e in course.exercises.items()}


@cache
def _digests(course: Course) -> tuple[str, str]:
    tasks = [(name, [task.name for task in e.tasks]) for name, e in course.exercises.items()]
    checks = [versions(course, name) for name in course.exercises]
    return digest_of([repr(tasks)]), digest_of([repr((checks, installed()))])
