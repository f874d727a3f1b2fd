"""From a class's submissions to a folder of results."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout
from tqdm import tqdm

from bayesgrade.classroom import export, manual, results
from bayesgrade.classroom.gradebook import read_gradebook
from bayesgrade.classroom.jobs import Job, Setup
from bayesgrade.classroom.marks import Mark, final_marks
from bayesgrade.classroom.policy import Policy
from bayesgrade.classroom.sources import Student, find_students
from bayesgrade.classroom.workers import Workers, open_workers, run_all
from bayesgrade.failure import Refusal
from bayesgrade.report import Report, printable
from bayesgrade.settings import Settings
from bayesgrade.submission.files import read_submission

OWN_FILES = (*export.FILES, manual.MANUAL)


@dataclass(frozen=True)
class Course:
    """What turns reports into marks. A change here regrades nobody."""

    policy: Policy = field(default_factory=Policy)
    gradebook: Path | None = None
    exercises: Sequence[str] = ()
    column: str | None = None


@dataclass(frozen=True)
class Outcome:
    marks: list[Mark]
    changes: list[export.Change]
    remarks: list[str]
    unmatched: list[str]
    """Students who handed in work, and are not in the gradebook."""


def grade_class(
    source: Path, out: Path, settings: Settings, course: Course, jobs: int, scheduler: str | None
) -> Outcome:
    """Grade whoever has no up-to-date results, and work out everyone's marks."""
    students = _students(source, out)
    # Faults in these are better found before the grading than after it.
    gradebook = read_gradebook(course.gradebook) if course.gradebook else None
    if gradebook and gradebook.path.resolve() == (out / export.GRADEBOOK).resolve():
        raise Refusal("give --gradebook your own export, and not the copy that was filled in.")
    manual.read_manual(out / manual.MANUAL, course.policy)

    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / results.LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        _say(f"Waiting for another run to finish with {out}")
        lock.acquire()

    try:
        reports = _stored(students, out, settings, course.policy)
        pending = [student for student in students if student.key not in reports]
        stale = {student.key for student in pending if (out / student.key).exists()}
        if pending:
            setup = Setup(settings.confined, (source.resolve(), out.resolve()))
            with closing(open_workers(setup, min(jobs, len(pending)), scheduler)) as workers:
                reports |= _grade(pending, out, settings, course.policy, workers)
        if not (out / manual.MANUAL).exists():
            results.write(out / manual.MANUAL, manual.blank_table(reports))
        decided = manual.read_manual(out / manual.MANUAL, course.policy)
        times = gradebook.times(students) if gradebook else {}
        remarks: list[str] = []
        marks = final_marks(students, reports, course.policy, decided, times, remarks.append)
        if regraded := [m for m in marks if m.student.key in stale and m.is_by_hand]:
            names = "; ".join(f"{m.student.key}, {m.report.exercise}" for m in regraded)
            remarks.append(f"These were regraded, and keep their marks in {manual.MANUAL}: {names}")
        choice = (course.policy, course.exercises, course.column)
        filled = gradebook.fill(marks, *choice, remarks.append) if gradebook else None

        changes = export.export(out, marks)
        if filled:
            results.write(out / export.GRADEBOOK, filled)
        else:
            (out / export.GRADEBOOK).unlink(missing_ok=True)  # it would be out of date
    finally:
        lock.release()
    unmatched = [s.key for s in students if gradebook and not gradebook.row_of(s)]
    return Outcome(marks, changes, remarks, unmatched)


def _stored(
    students: list[Student], out: Path, settings: Settings, policy: Policy
) -> dict[str, list[Report]]:
    reports = {}
    for student in students:
        if (out / student.key / results.DONE).exists():
            fingerprint = settings.fingerprint(read_submission(student.parts).digest())
            if stored := results.load(out / student.key, fingerprint):
                reports[student.key] = [policy.weighted(report) for report in stored]
    if reports:
        _say(f"{len(reports)} of {len(students)} students are unchanged since the last run.")
    return reports


def _grade(
    students: list[Student], out: Path, settings: Settings, policy: Policy, workers: Workers
) -> dict[str, list[Report]]:
    def pending() -> Iterator[tuple[tuple[str, str], Job]]:
        for student in students:
            folder = read_submission(student.parts)
            yield (student.key, settings.fingerprint(folder.digest())), Job(folder, settings)

    reports = {}
    # In a log file, a line now and then is enough.
    interval = 0.1 if sys.stderr.isatty() else 10
    with tqdm(total=len(students), unit="student", mininterval=interval) as bar:
        for (key, fingerprint), graded in run_all(workers, pending()):
            reports[key] = [policy.weighted(replace(r, fingerprint=fingerprint)) for r in graded]
            results.store(out / key, fingerprint, reports[key])
            bar.update()
    return reports


def _students(source: Path, out: Path) -> list[Student]:
    source, out = source.resolve(), out.resolve()
    is_ours = out.is_dir() and ((out / results.LOCK).exists() or not any(out.iterdir()))
    students = find_students(source, out if is_ours else None, _say)
    for student in students:
        if student.key in OWN_FILES or not student.key.strip("."):
            raise Refusal(f"a student's folder cannot be called {student.key}.")
        if any(out.is_relative_to(part.path.resolve()) for part in student.parts):
            raise Refusal(f"{out} is part of {student.key}'s submission. Choose another --out.")
        if out == source or source.is_relative_to(out / student.key):
            raise Refusal(f"results in {out} would mix with the submissions. Choose another --out.")
    return students


def _say(message: str) -> None:
    print(printable(message), file=sys.stderr)
