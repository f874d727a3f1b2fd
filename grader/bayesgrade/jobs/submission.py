"""One student's files in, and a report for each exercise out."""

import re
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from bayesgrade.core import limits
from bayesgrade.core.flags import Flag
from bayesgrade.core.report import UNKNOWN_EXERCISE, Report, printable
from bayesgrade.core.settings import Settings
from bayesgrade.course import Course, Exercise
from bayesgrade.course.imported.exercise import ImportedExercise
from bayesgrade.course.starter import Starter
from bayesgrade.formats.cells import EMPTY
from bayesgrade.formats.documents import is_shown
from bayesgrade.jobs.answers import written_answers
from bayesgrade.jobs.imported.choosing import choose
from bayesgrade.jobs.imported.reports import assignment_report
from bayesgrade.jobs.one_exercise import report_on
from bayesgrade.jobs.outlines import Children, outlines
from bayesgrade.jobs.versions import versions
from bayesgrade.sandbox.launcher import Launcher
from bayesgrade.submission.choosing import Choice, Chooser
from bayesgrade.submission.data_files import is_named
from bayesgrade.submission.folder import Folder

BLANK = "{} is the starter, with nothing filled in. Was it saved?"


def grade_submission(
    course: Course,
    folder: Folder,
    launcher: Launcher,
    settings: Settings,
    *,
    exercise: Exercise | None = None,
    among: Collection[str] | None = None,
    starter: Starter | None = None,
    account: str = "",
) -> list[Report]:
    """There is always at least one report. `among` names the files that may be the answer.

    With a `starter`, the work is a reply to that, and work on another exercise is not graded.
    The id of an `account` takes the place of any that the work gives.
    """
    among = folder.code.keys() if among is None else among
    helpers_only = folder.code.keys() - among
    graded = (_imported if course.is_imported else _own)(
        course, folder, launcher, settings, exercise, among, starter, account
    )
    reports, unreadable, used, started = (
        graded.reports,
        graded.unreadable,
        graded.used,
        graded.started,
    )
    unused = [name for name in folder.code if name not in used and name not in unreadable]
    for name, reason in unreadable.items():
        message = f"{name} could not be read: {reason}."
        guess = exercise.name if exercise else _guess(course, name, folder.code.get(name, b""))
        may_be_work = reason != EMPTY and "-checkpoint." not in name and name not in helpers_only
        if may_be_work or not started:
            _account_for(message, guess, reports, started)
        for report in reports.values():
            if message not in report.notes:
                report.notes.append(message)

    if not reports:
        name = exercise.name if exercise else UNKNOWN_EXERCISE
        reports[name] = _unreadable(name, _nothing_found(course, unused, exercise, graded.stray))
    spare = [
        name for name in folder.data.keys() - folder.code.keys() if not is_named(name, graded.code)
    ]
    is_read = any(answer.whole for report in reports.values() for answer in report.answers)
    shown = {name for name in folder.documents if is_read and is_shown(name)}
    others = sorted({*unused, *spare, *folder.ignored} - shown - used)
    return [_finished(course, report, others, settings) for report in reports.values()]


@dataclass
class _Graded:
    reports: dict[str, Report]
    unreadable: dict[str, str]
    """Why each of these files could not be read."""
    used: set[str]
    started: set[str]
    """The exercises that have some work on them."""
    code: bytes = b""
    stray: Choice | None = None
    """What was handed in, if it is for another exercise than the one that was wanted."""


def _own(
    course: Course,
    folder: Folder,
    launcher: Launcher,
    settings: Settings,
    exercise: Exercise | None,
    among: Collection[str],
    starter: Starter | None,
    account: str,
) -> _Graded:
    with closing(Children(launcher, course, folder)) as children:
        readable, unreadable = outlines(course, folder, children, settings)
        chooser, exercises = Chooser(readable), list(course.exercises.values())
        stray = chooser.meant_for(exercises, among, exercise) if exercise and starter else None
        choices = [] if stray else chooser.choose(exercises, among, exercise)
        reports = {}
        for choice in choices:
            given, child = starter or choice.exercise.starter, children.fresh_child()
            answers = written_answers(course, given, choice, folder, choices, child, settings)
            written = [*zip(given.questions, answers, strict=False)]
            report = report_on(course, choice, folder, children, settings, account, written)
            reports[choice.exercise.name] = report
    used = {file.name for choice in choices for file in (choice.file, *choice.helpers)}
    started = {choice.exercise.name for choice in choices if choice.is_started}
    code = b"".join(file.cells for file in readable if file.name in used)
    return _Graded(reports, unreadable, used, started, code, stray)


def _imported(
    course: Course,
    folder: Folder,
    launcher: Launcher,
    settings: Settings,
    exercise: Exercise | None,
    among: Collection[str],
    *unused: object,
) -> _Graded:
    exercises = [e for e in course.exercises.values() if isinstance(e, ImportedExercise)]
    chosen = choose(exercises, folder, among, launcher, settings)
    wanted = {e: copies for e, copies in chosen.copies.items() if exercise in (None, e)}
    reports = {
        e.name: assignment_report(course, e, copies, folder, launcher, settings)
        for e, copies in wanted.items()
    }
    copies = [copy for own in wanted.values() for copy in own.values()]
    # Whatever else is there is laid out beside the notebooks.
    used = {name for name in [*folder.files(), *folder.ignored] if ".ipynb" not in name and copies}
    started = {name for name, report in reports.items() if not report.is_blank}
    return _Graded(reports, chosen.unreadable, used | {copy.file for copy in copies}, started)


def _unreadable(exercise: str, reason: str) -> Report:
    flags = [Flag("unreadable", reason)]
    return Report(exercise=exercise, status="unreadable", seed=0, notes=[reason], flags=flags)


def _account_for(message: str, guess: str, reports: dict[str, Report], started: set[str]) -> None:
    """Flags an unreadable file on the report for `guess`, the exercise that it seems to be for."""
    affected = list(reports) if guess == UNKNOWN_EXERCISE else [guess]
    for name in affected or [guess]:
        if name in started or (name in reports and not reports[name].was_graded):
            flags = [*reports[name].flags, Flag("unreadable", message)]
            reports[name] = replace(reports[name], flags=flags)
        else:
            # It may be the real work, so an untouched starter beside it must not score 0.
            reports[name] = _unreadable(name, message)


def _guess(course: Course, name: str, content: bytes) -> str:
    """The exercise that an unreadable file seems to have been for."""
    defined = {word.decode() for word in re.findall(rb"def (\w{1,50})\(", content)}
    latest_first = list(course.exercises.values())[::-1]
    found = {e.name: defined & {task.name for task in e.tasks} for e in latest_first}
    guesses = [n for n in found if found[n] and not any(found[n] < more for more in found.values())]
    guesses += [n for n in found if n in PurePosixPath(name).parts[:-1]]
    guesses += [n for n in found if n.lower() in PurePosixPath(name).name.lower()]
    return guesses[0] if guesses else UNKNOWN_EXERCISE


def _nothing_found(
    course: Course, files: list[str], exercise: Exercise | None, stray: Choice | None
) -> str:
    if stray and exercise:
        return f"{stray.file.name} is for “{stray.exercise.title}”, and not “{exercise.title}”."
    if not files:
        return "There is no notebook or Python file."
    if course.is_imported:
        wanted = f"a notebook of {exercise.name}" if exercise else "any of the course's notebooks"
        refused = course.config.refused.items()
        why = [
            f" {name} cannot be graded: {why}." for name, why in refused if name in " ".join(files)
        ]
        return f"Nothing in {', '.join(files)} is a copy of {wanted}.{''.join(why)}"
    names = ", ".join(task.name for task in exercise.tasks) if exercise else ""
    listed = f"“{course.config.title}” ({', '.join(course.exercises)})"
    wanted = f"any of {names}" if names else f"a function of any exercise in {listed}"
    return f"Nothing in {', '.join(files)} defines {wanted}. The names must be the starter's."


def _finished(course: Course, report: Report, others: list[str], settings: Settings) -> Report:
    notes, exercise = list(report.notes), course.exercises.get(report.exercise)
    notes[:0] = [BLANK.format(report.file)] if report.is_blank else []
    if others and not settings.self_check:
        more = f" and {len(others) - 20} more" if others[20:] else ""
        notes.append(f"Not graded: {', '.join(others[:20])}{more}.")
    return replace(
        report,
        max_score=exercise.points() if exercise else None,
        title=exercise.title if exercise else "",
        seed=settings.seed,
        notes=[printable(note, 1000) for note in notes[: limits.NOTES]],
        flags=[f._replace(text=printable(f.text, 1000)) for f in report.flags[: limits.NOTES]],
        file=report.file and printable(report.file, 300),
        confined=settings.confined,
        time_factor=settings.time_factor,
        versions=versions(course, report.exercise),
    )
