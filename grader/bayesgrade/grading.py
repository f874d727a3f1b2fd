"""One student's files in, and a report for each exercise out."""

import re
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from bayesgrade import engine, limits
from bayesgrade.checks import exercises
from bayesgrade.failure import Failure, MachineFault, Refusal
from bayesgrade.report import UNKNOWN_EXERCISE, Report, ReportStatus, printable
from bayesgrade.sandbox import scratch
from bayesgrade.sandbox.budget import Budget
from bayesgrade.sandbox.launcher import Launcher
from bayesgrade.sandbox.process import Child
from bayesgrade.sandbox.session import Session, Submitted
from bayesgrade.self_check import self_check
from bayesgrade.settings import Settings
from bayesgrade.submission.at_hand import files_beside, is_named, named_files
from bayesgrade.submission.cells import EMPTY
from bayesgrade.submission.choosing import Choice, File, Files
from bayesgrade.submission.files import Folder, is_named_as_code
from bayesgrade.submission.written import LONGEST, written_answer
from bayesgrade.task import Exercise
from bayesgrade.versions import versions
from bayesgrade.work import Work


class _Children:
    """A child that has only parsed files has run none of them, and is as good as a new one."""

    def __init__(self, launcher: Launcher, folder: Folder) -> None:
        self._launcher = launcher
        self._samples = any(b"emcee" in code or b"stats" in code for code in folder.code.values())
        self._latest: Child | None = None

    def unspoilt(self) -> Child:
        """A session closes each child that it is given, before it asks for another."""
        if not self._latest or self._latest.status is not None:
            self._latest = self._launcher.start(with_samplers=self._samples)
        return self._latest

    def close(self) -> None:
        if self._latest:
            self._latest.close()


def grade_submission(
    folder: Folder,
    launcher: Launcher,
    settings: Settings,
    *,
    exercise: Exercise | None = None,
    among: Collection[str] | None = None,
) -> list[Report]:
    """There is always at least one report. `among` names the files that may be the answer."""
    among = folder.code.keys() if among is None else among
    helpers_only = folder.code.keys() - among
    with closing(_Children(launcher, folder)) as children:
        readable, unreadable = _outline(folder, children, settings)
        choices = Files(readable).choose(list(exercises().values()), among, exercise)
        reports = {
            c.exercise.name: _grade(c, readable, folder, children, settings) for c in choices
        }

    used = {file.name for choice in choices for file in (choice.file, *choice.helpers)}
    unused = [file.name for file in readable if file.name not in used]
    started = {choice.exercise.name for choice in choices if choice.is_started}

    for name, reason in unreadable.items():
        message = f"{name} could not be read: {reason}."
        guess = exercise.name if exercise else _guess_exercise(name, folder.code.get(name, b""))
        may_be_work = reason != EMPTY and "-checkpoint." not in name and name not in helpers_only
        if may_be_work or not started:
            _account_for(message, guess, reports, started, settings)
        for report in reports.values():
            if message not in report.notes:
                report.notes.append(message)

    if not reports:
        name = exercise.name if exercise else UNKNOWN_EXERCISE
        reports[name] = _ungraded(name, "unreadable", settings, _nothing_found(unused, exercise))
    code = b"".join(file.cells for file in readable if file.name in used)
    spare = [name for name in folder.data.keys() - folder.code.keys() if not is_named(name, code)]
    others = [*unused, *spare, *folder.ignored]
    return [_finished(report, sorted(others), settings) for report in reports.values()]


def with_retries(grade: Callable[[], list[Report]], settings: Settings) -> list[Report]:
    """For a caller with no queue of its own. Only a refusal is raised."""
    for _ in range(limits.TRIES):
        try:
            return grade()
        except Refusal:
            raise
        except Exception as error:
            report = grader_error(settings, error)
    return [report]


def grader_error(settings: Settings, cause: BaseException | str) -> Report:
    if not isinstance(cause, str | MachineFault):
        cause = f"{type(cause).__name__}: {cause}".rstrip(".")
    reason = printable(f"The grader failed, which is no fault of this work: {cause}.", 1000)
    return _ungraded(UNKNOWN_EXERCISE, "grader_error", settings, reason)


def argument_counts() -> dict[str, int]:
    return {t.name: len(t.parameters) for e in exercises().values() for t in e.tasks}


def _ungraded(name: str, status: ReportStatus, settings: Settings, reason: str) -> Report:
    exercise = exercises().get(name)
    return Report(
        exercise=name,
        status=status,
        max_score=exercise.points() if exercise else None,
        seed=settings.seed,
        notes=[reason],
        review=[reason],
        confined=settings.confined,
        time_factor=settings.time_factor,
        versions=versions(),
    )


def _account_for(
    message: str, guess: str, reports: dict[str, Report], started: set[str], settings: Settings
) -> None:
    """Make sure that a person hears of an unreadable file, which seems to be for `guess`."""
    affected = list(reports) if guess == UNKNOWN_EXERCISE else [guess]
    for name in affected or [guess]:
        if name in started or (name in reports and not reports[name].tasks):
            reports[name].review.append(message)
        else:
            # It may be the real work, so an untouched starter beside it must not score 0.
            reports[name] = _ungraded(name, "unreadable", settings, message)


def _outline(
    folder: Folder, children: _Children, settings: Settings
) -> tuple[list[File], dict[str, str]]:
    """The files that can be read, and why the others cannot. Parsing is left to a child."""
    readable, unreadable = {}, dict(folder.refused)
    seconds = limits.READING_SECONDS * settings.time_factor
    budget, too_slow = Budget(seconds), f"reading the submission took more than {seconds:g} s"
    # The smallest first, so that one monstrous file leaves time for the rest.
    for name in sorted(folder.code, key=lambda name: len(folder.code[name])):
        kind = ""
        details: list[Any] = [too_slow]
        if budget.left() > 0:
            budget.charge_for(child := children.unspoilt())
            child.allow(budget.left(), too_slow)
            child.send("outline", name, folder.code[name], argument_counts(), len(folder.code) > 1)
            try:
                kind, *details = child.receive()
            except Failure as failure:
                details = [too_slow if failure.status == "too_slow" else "Python cannot parse it"]
        if kind == "outlined":
            readable[name] = File(name, *details)
        elif is_named_as_code(name) or name not in folder.data:
            unreadable[name] = details[0]
    return [readable[name] for name in folder.code if name in readable], unreadable


def _grade(
    choice: Choice, files: list[File], folder: Folder, children: _Children, settings: Settings
) -> Report:
    code = {file.name: file.cells for file in (choice.file, *choice.helpers)}
    named = dict(named_files(folder, b"".join(code.values())))
    work = Submitted(choice.file.name, code, named, dict(files_beside(folder, choice.file.name)))
    session = Session(children.unspoilt, choice.exercise, work, settings)
    with closing(session):
        grade = self_check if settings.self_check else engine.grade
        report = grade(choice.exercise, session, settings.seed)
    # A file that did not fit may be gone by now, and have left a little room.
    if any("OSError" in reason for reason in report.review) and scratch.is_short_of_room():
        raise MachineFault("its temporary folder has too little room")

    review = []
    if choice.rivals:
        names = ", ".join(file.name for file in choice.rivals)
        review.append(f"{choice.file.name} was graded, but there is different work in {names}.")
    elif choice.file.is_checkpoint and len(folder.code) > 1:
        review.append(f"{choice.file.name} was graded, although it is only an automatic copy.")
    if report.score == 0 and _may_be_for_another_course(choice, session, report):
        review.append(
            f"{choice.file.name} uses a name from {choice.exercise.name}, but may be for "
            "something else."
        )
    notes = [*review, *report.notes, *session.notes]
    prose = written_answer(choice.exercise.name, choice.file.written, (f.written for f in files))
    written = printable(prose, LONGEST)
    review += report.review
    return replace(report, file=choice.file.name, notes=notes, review=review, written=written)


def _may_be_for_another_course(choice: Choice, work: Work, report: Report) -> bool:
    """Other work may happen to define `update` or `run_chain`. It takes two signs of that."""
    exercise, code = choice.exercise, choice.file.cells.decode()
    has_its_name = PurePosixPath(choice.file.name).stem == exercise.name
    found = [task for task in exercise.tasks if task.name in code]
    if choice.helpers or has_its_name or 2 * len(found) > len(exercise.tasks):
        return False
    signatures = (rf"def {t.name}\(" + ".{1,40}?".join(t.parameters) for t in found)
    ours = argument_counts().keys() | {name for task in found for name in work.uses(task)}
    has_other_parameters = not any(re.search(signature, code) for signature in signatures)
    has_other_functions = not ours.issuperset(re.findall(r'(?:\\n|")def (\w+)', code))
    has_unknown_faults = not any(task.mistake for task in report.tasks)
    return has_other_parameters + has_other_functions + has_unknown_faults >= 2


def _guess_exercise(name: str, content: bytes) -> str:
    """The exercise that an unreadable file seems to have been for."""
    defined = {word.decode() for word in re.findall(rb"def (\w{1,50})\(", content)}
    latest_first = list(exercises().values())[::-1]
    guesses = [e.name for e in latest_first if any(task.name in defined for task in e.tasks)]
    guesses += [e.name for e in latest_first if e.name in PurePosixPath(name).name.lower()]
    return guesses[0] if guesses else UNKNOWN_EXERCISE


def _nothing_found(files: list[str], exercise: Exercise | None) -> str:
    if not files:
        return "There is no notebook or Python file."
    names = ", ".join(task.name for task in exercise.tasks) if exercise else ""
    wanted = f"any of {names}" if names else "a function of any exercise"
    return f"Nothing in {', '.join(files)} defines {wanted}. The names must be the starter's."


def _finished(report: Report, others: list[str], settings: Settings) -> Report:
    notes = list(report.notes)
    if others and not settings.self_check:
        more = f" and {len(others) - 20} more" * (len(others) > 20)
        notes.append(f"Not graded: {', '.join(others[:20])}{more}.")
    return replace(
        report,
        notes=[printable(note, 1000) for note in notes[: limits.NOTES]],
        review=[printable(reason, 1000) for reason in report.review[: limits.NOTES]],
        file=report.file and printable(report.file, 300),
        confined=settings.confined,
        time_factor=settings.time_factor,
        versions=versions(),
    )
