"""One run of `grade`: from a class's submissions to a folder of results.

A run grades into an archive that nobody reads, and then works out every mark and page in memory.
Only after that does it replace the pages. So a run that is refused, or stopped while it grades,
changes nothing that a person can see.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from bayesgrade.batch import assignments, comparing, export, lines, remarks, upgrade
from bayesgrade.batch.changes import list_changes
from bayesgrade.batch.decisions import Ledger
from bayesgrade.batch.details import add_details
from bayesgrade.batch.gradings import Archive
from bayesgrade.batch.group_marks import GroupMarks
from bayesgrade.batch.joining import join
from bayesgrade.batch.latest import Download
from bayesgrade.batch.manual import MANUAL, Row, blank_table, read_manual
from bayesgrade.batch.marking import ClassMarking
from bayesgrade.batch.options import AssignmentOptions, GivenOptions, Options
from bayesgrade.batch.owned import write_whole
from bayesgrade.batch.regrading import Graded, Grader
from bayesgrade.batch.results import GRADEBOOK, ResultsFolder, locked
from bayesgrade.batch.seeds import Seeds
from bayesgrade.batch.sources import students_for
from bayesgrade.batch.term import MarkChange, Term
from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import Report
from bayesgrade.integrations.systems import system
from bayesgrade.jobs.runner import WorkerSetup
from bayesgrade.jobs.versions import is_outdated
from bayesgrade.jobs.workers import Workers, open_workers
from bayesgrade.marks.final import Mark
from bayesgrade.marks.scheme import schemes
from bayesgrade.marks.student import Student
from bayesgrade.marks.tally import SEARCHING


@dataclass(frozen=True)
class HowToGrade:
    seed: int | None = None
    """If it is None, the results folder chooses its own seeds."""
    regrade: bool = False
    confined: bool = True
    jobs: int = 1
    scheduler: str | None = None
    with_lines: bool = True


@dataclass(frozen=True)
class ClassMarks:
    handed: list[tuple[Mark, Report]]
    """The marks for this download."""
    earlier: list[Mark]
    """The folder's other marks."""
    changes: list[MarkChange]
    remarks: list[str]
    alike: int
    """How many pairs of submissions are alike."""
    has_gradebook: bool
    needs_a_person: bool


def grade_class(
    source: Path,
    out: Path,
    given: GivenOptions,
    how: HowToGrade,
    tell: Callable[[ClassMarks], None],
) -> ClassMarks:
    """Grades whoever has no valid results, works out everyone's marks, and calls `tell`."""
    options = Options(out, given)
    students = students_for(source, out, options.known_ids(), options.course.exercises)
    keys = [student.key for student in students]
    with locked(options.course, out, keys):
        options = Options(out, given)  # another run may have finished while this one waited
        run = _Run(ResultsFolder(options.course, out, keys), options, how)
        download, assignment = run.add(run.grade(students, source))
        outcome, pages = run.prepare(download, assignment)
        run.show(assignment, outcome, pages, tell)
    return outcome


class _Run:
    """The steps of a run, in their order. The results folder is locked throughout."""

    def __init__(self, results: ResultsFolder, options: Options, how: HowToGrade) -> None:
        self._how = how
        self._results, self._options, self._out = results, options, results.root
        self._archive, self._ledger = Archive(self._out), Ledger(results)
        self._remarks: list[str] = []
        self._term = Term.read(self._out) or upgrade.earlier_term(results, self._archive, options)
        self._read_manual()  # a fault in it is better found before the grading than after it
        self._group_marks = GroupMarks(results, schemes(options.policy))
        self._seeds = Seeds.read(results)
        self._seed = self._seeds.fixed if how.seed is None else how.seed
        self._was_empty, self._blank_manual = not self._term.people, self._blank_table()

    def grade(self, students: list[Student], source: Path) -> list[Graded]:
        how, opened = self._how, list[Workers]()

        def start(count: int) -> Workers:
            private = source.resolve(), self._out.resolve()
            setup = WorkerSetup(self._results.course, how.confined, private)
            opened[:] = opened or [open_workers(setup, min(how.jobs, count), how.scheduler)]
            return opened[0]

        settings = self._options.settings(confined=how.confined)
        in_use = {work.grading for _, _, work in self._term.all_work()}
        stores = self._results, self._archive, self._seeds
        grader = Grader(*stores, settings, in_use, seed=self._seed, regrade=how.regrade)
        try:
            graded = grader.grade(students, start)
            course, archive = self._results.course, self._archive
            return lines.with_lines(course, graded, archive, start) if how.with_lines else graded
        finally:
            for workers in opened:
                workers.close()

    def add(self, graded: list[Graded]) -> tuple[Download, AssignmentOptions]:
        """Adds the graded work to the term's, with its assignment's options."""
        options, reports = self._options, [r for each in graded for r in each.grading.reports]
        assignment, others = self._assignment(graded)
        gradebook, groups = options.lms_files(assignment)
        is_old = not options.given.gradebook
        download = Download(graded, assignment.exercises, others, gradebook, is_old, groups)
        download.roster = gradebook or options.latest_gradebook()
        if download.roster and not system(download.roster.lms).has_lasting_ids:
            download.roster = gradebook
        add_details(self._term, download)
        if gradebook and is_old and not any(gradebook.rows_of(each.student) for each in graded):
            download.gradebook = download.roster = None
            assignment = replace(assignment, gradebook=None)
        has_earlier_seed = self._how.seed is None and self._seed is not None
        self._remarks += options.remarks(assignment, has_earlier_seed=has_earlier_seed)
        join(self._term, download, self._results, self._remarks.append)
        comparing.flag_shared_ids(self._term, self._archive)
        refused = options.course.config.refused.items()
        self._remarks += (f"{name} is not graded: {reason}." for name, reason in refused)
        if outdated := sum(
            is_outdated(options.course, r.exercise, r.versions) for r in reports if r.was_graded
        ):
            self._remarks.append(
                f"The checks have changed since {outdated} submission(s) were graded. Those keep "
                "the results of the earlier checks, so any change in their marks has another "
                "cause. To grade them again and list what changes, add --regrade."
            )
        return download, assignment

    def prepare(
        self, download: Download, assignment: AssignmentOptions
    ) -> tuple[ClassMarks, export.Pages]:
        """Works out the marks and the pages in memory. This is the last step that may refuse."""
        term, course, gradebook = self._term, self._results.course, download.gradebook
        marker = self._note_decisions(download)
        failures = lines.failures_in(term, self._archive)
        marker.by_group = self._group_marks.decisions(term, failures)
        marks = marker.marks()
        handed = [
            (mark, export.report_for(mark, term.people[mark.student.key], self._archive))
            for mark in marks
        ]
        own = [(m, r) for m, r in handed if download.covers(m, term.people[m.student.key])]
        strays = dict(remarks.on_strays(marker, marks, gradebook))
        self._remarks += [*strays, *remarks.on_earlier_decisions(term, marker, marks)]
        self._remarks += remarks.on_missing_times(term, marker, [mark for mark, _ in own])
        self._remarks += remarks.on_drafts([each.student for each in download.graded], gradebook)
        self._remarks += remarks.on_other_questions(term, marker, marks)
        if any(flag.text == SEARCHING.text for mark in marks for flag in mark.flags):
            self._remarks.append(
                "The policy gives credit for slips, so some marks wait for the search for those. "
                "Grade their download again, without --no-lines."
            )

        to_send = [(mark, report) for mark, report in own if mark.student.key in download.held]
        pages = export.students_pages(self._results, handed, to_send, redraw=term.is_half_shown)
        absent, unmatched = {}, []
        if gradebook:
            chosen = assignment.exercises if assignment.is_named else ()
            choice = (self._options.policy, chosen, assignment.column, self._remarks.append)
            to_fill = [mark for mark, _ in own]
            to_fill += download.kept_marks(term, marks, to_fill)
            pages[GRADEBOOK] = gradebook.fill(to_fill, *choice)
            unmatched = [each for each in download.graded if not gradebook.rows_of(each.student)]
        if download.roster:
            people = (term.people[mark.student.key] for mark in marks)
            absent = download.roster.absent([p.student for p in people if download.may_list(p)])
        pairs = comparing.alike_pairs(course, term, self._archive)
        pages |= export.class_pages(course, handed, absent, self._group_marks.groups)
        pages |= comparing.pages_on(course, pairs) | lines.pages_on(failures)
        self._results.files.require_free(pages)

        list_changes(term, marker, marks, self._archive)
        current = {id(mark) for mark, _ in own}
        outcome = ClassMarks(
            handed=own,
            earlier=[mark for mark in marks if id(mark) not in current],
            changes=term.unlisted,
            remarks=self._remarks,
            alike=len(pairs),
            has_gradebook=bool(gradebook),
            needs_a_person=any([*(mark.flags for mark in marks), *strays.values(), unmatched]),
        )
        return outcome, pages

    def show(
        self,
        assignment: AssignmentOptions,
        outcome: ClassMarks,
        pages: export.Pages,
        tell: Callable[[ClassMarks], None],
    ) -> None:
        """Replaces the pages. Until that has finished, the term's record says that it has not."""
        term, files = self._term, self._results.files
        self._options.remember(assignment)
        self._seeds.fixed = self._seed
        self._seeds.save(self._results)
        term.start_showing()
        term.save(self._out)
        upgrade.remove_secrets(self._results)
        marks = [*(mark for mark, _ in outcome.handed), *outcome.earlier]
        export.write_pages(self._results, term, marks, pages)
        self._group_marks.show(term)
        self._seeds.by_student = {}
        for person, exercise, work in term.all_work():
            seed = self._archive.get(work.grading).report(exercise).seed
            self._seeds.by_student.setdefault(person.student.key, {})[exercise] = seed
        self._seeds.save(self._results)
        manual = self._out / MANUAL
        if not manual.exists() or manual.read_bytes() == self._blank_manual:
            write_whole(manual, self._blank_table())
        # Anything typed while the pages were being made is about the old pages.
        with suppress(UsageError):
            ClassMarking(term, self._options.policy, self._read_manual(), self._ledger).note()
        term.finish_showing()
        term.save(self._out)

        if files.rescued:
            first = ", ".join(map(str, files.rescued[:3]))
            outcome.remarks.append(
                f"Kept {len(files.rescued)} file(s) that you may have edited, such as {first}."
            )
        tell(outcome)
        if term.unlisted:
            replace(term, unlisted=[]).save(self._out)

    def _assignment(self, graded: list[Graded]) -> tuple[AssignmentOptions, set[str]]:
        """The download's assignment, and the exercises that belong to other assignments."""
        term, options, assigned = self._term, self._options, self._term.assigned()
        has_gradebook = bool(options.given.gradebook)
        exercises = options.named or assignments.work_out(term, graded, has_gradebook=has_gradebook)
        if exercises is None:  # only its new exercises are sure to be its own
            usual = assignments.exercises_of([r for each in graded for r in each.grading.reports])
            return options.assignment(tuple(n for n in usual if n not in assigned)), assigned
        # The same download may be named for just one of its exercises, to fill that one's column.
        before = assignments.graded_before(term, graded)
        formerly = next((names for names in before if {*names} & {*exercises}), ())
        return options.assignment(exercises, formerly), assigned - {*exercises, *formerly}

    def _note_decisions(self, download: Download) -> ClassMarking:
        term, policy, rows = self._term, self._options.policy, self._read_manual()
        if self._was_empty:  # no page has shown anything, so the marker read the work itself
            term.finish_showing()
        marker = ClassMarking(term, policy, rows, self._ledger)
        if download.add_absent(term, marker.stray_rows):
            marker = ClassMarking(term, policy, rows, self._ledger)
        marker.note()
        return marker

    def _read_manual(self) -> list[Row]:
        return read_manual(self._out / MANUAL, schemes(self._options.policy))

    def _blank_table(self) -> bytes:
        people = sorted(self._term.people.items())
        handed = [(key, exercise) for key, person in people for exercise in person.work]
        return blank_table(self._results.course, handed).encode()
