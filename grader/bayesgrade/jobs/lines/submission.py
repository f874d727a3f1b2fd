"""One student's files and reports in, and the findings on each failing task out."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing

from bayesgrade.core import limits
from bayesgrade.core.findings import Finding
from bayesgrade.core.report import Report
from bayesgrade.core.settings import Settings
from bayesgrade.course import Course, Exercise
from bayesgrade.course.imported.exercise import ImportedExercise
from bayesgrade.formats.cells import decoded
from bayesgrade.jobs.imported.choosing import choose
from bayesgrade.jobs.imported.notebook import Grader
from bayesgrade.jobs.imported.reports import files_beside
from bayesgrade.jobs.lines import imported_tests, own_tasks
from bayesgrade.jobs.lines.finding import Progress, Suspect, find
from bayesgrade.jobs.one_exercise import submitted
from bayesgrade.jobs.outlines import Children, outlines
from bayesgrade.sandbox.launcher import Launcher
from bayesgrade.submission.choosing import Chooser
from bayesgrade.submission.folder import Folder

Classmates = Mapping[str, Sequence[str]]
"""By task, the source of functions that passed it."""


def findings_on(
    course: Course,
    folder: Folder,
    report: Report,
    launcher: Launcher,
    classmates: Classmates,
    account: str = "",
) -> list[Finding]:
    exercise, found = course.exercises[report.exercise], list[Finding]()
    settings = Settings(report.seed or 0, report.time_factor, report.confined)
    with closing(Children(launcher, course, folder)) as children:
        groups = [_own_tasks(course, exercise, folder, report, children, settings, account)]
        if isinstance(exercise, ImportedExercise):
            groups[:0] = [_imported_tests(course, exercise, folder, report, launcher, settings)]
        for progress, suspect in (pair for group in groups for pair in group):
            if len(found) < limits.REPAIRED_TASKS:
                others = classmates.get(suspect.result.name, ())
                found.append(find(suspect, progress, others, settings.time_factor))
                progress.findings.append(found[-1])
    return found


def _own_tasks(
    course: Course,
    exercise: Exercise,
    folder: Folder,
    report: Report,
    children: Children,
    settings: Settings,
    account: str,
) -> Iterator[tuple[Progress, Suspect]]:
    exercise = exercise.added() if isinstance(exercise, ImportedExercise) else exercise
    tasks = {task.name: task for task in [*exercise.pasted, *exercise.tasks]}
    if not (failing := [result for result in report.failures if result.name in tasks]):
        return
    chooser = Chooser(outlines(course, folder, children, settings)[0])
    for choice in chooser.choose([exercise], [report.file or ""], exercise):
        files = submitted(course, choice, folder, account)
        progress = Progress(code := own_tasks.code_of(files), code)
        for result in failing:
            where = course, exercise, tasks[result.name], result, report
            yield progress, own_tasks.OwnTask(*where, files, children, settings)


def _imported_tests(
    course: Course,
    exercise: ImportedExercise,
    folder: Folder,
    report: Report,
    launcher: Launcher,
    settings: Settings,
) -> Iterator[tuple[Progress, Suspect]]:
    failing = {result.name: result for result in report.failures}
    graded = [name for name in [report.file, *report.other_files] if name and name in folder.code]
    copies = choose([exercise], folder, graded, launcher, settings).copies.get(exercise, {})
    for notebook in (n for n in exercise.assignment.notebooks if n.name in copies):
        copy, grader = copies[notebook.name], Grader(course, exercise, notebook, launcher, settings)
        script = "" if ".ipynb" in copy.file else decoded(folder.code[copy.file])
        progress = Progress(
            code := imported_tests.code_of(copy, grader, script.replace("\r", "")), code
        )
        files = dict(files_beside(folder, copy.file))
        for place, test in notebook.tests().items():
            if test.name in failing and not grader.why_not_runnable(place):
                where = exercise, grader, place, failing[test.name], report
                yield progress, imported_tests.FailingTest(*where, copy, files, launcher, settings)
