"""From a class's submissions to a folder of results."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout
from tqdm import tqdm

from bayesgrade.classroom import comparing, export, manual
from bayesgrade.classroom.decisions import Ledger
from bayesgrade.classroom.download import key_for
from bayesgrade.classroom.gradebook import Gradebook
from bayesgrade.classroom.groups import read_groups
from bayesgrade.classroom.manual import MANUAL
from bayesgrade.classroom.marking import Graded, Marker
from bayesgrade.classroom.owned import write_whole
from bayesgrade.classroom.regrading import Stored, stamp_of, stored
from bayesgrade.classroom.results import CLASS_FILES, GRADEBOOK, LOCK, Results
from bayesgrade.classroom.sources import find_students, read_gradebook
from bayesgrade.course import Course
from bayesgrade.engine.settings import Settings
from bayesgrade.errors import UsageError
from bayesgrade.formats.spreadsheet import plain, whole_number
from bayesgrade.grading.jobs import Job, WorkerSetup
from bayesgrade.grading.versions import is_outdated
from bayesgrade.grading.workers import Workers, open_workers, run_all
from bayesgrade.marks.final import Mark
from bayesgrade.marks.policy import Policy
from bayesgrade.marks.scheme import schemes, weighted
from bayesgrade.marks.student import Student
from bayesgrade.marks.wording import with_mark
from bayesgrade.report import Report, printable
from bayesgrade.submission.reading import read_submission

OWN_FILES = (*CLASS_FILES, MANUAL)


@dataclass(frozen=True)
class MarkingRules:
    """What turns reports into marks. A change here regrades nobody."""

    policy: Policy
    gradebook: Path | None = None
    exercises: Sequence[str] = ()
    column: str | None = None
    groups: Path | None = None


@dataclass(frozen=True)
class ClassMarks:
    handed: list[tuple[Mark, Report]]
    changes: list[export.Change]
    remarks: list[str]
    unmatched: list[str]
    """Students who handed in work, and are not in the gradebook."""
    alike: int = 0
    """How many pairs of submissions are alike."""


def grade_class(
    source: Path,
    out: Path,
    settings: Settings,
    rules: MarkingRules,
    *,
    seed: int | None,
    regrade: bool,
    jobs: int,
    scheduler: str | None,
) -> ClassMarks:
    """Grade whoever has no results that stand, and work out everyone's marks.

    With no `seed`, the results folder has its own.
    """
    policy, course, known = rules.policy, rules.policy.course, schemes(rules.policy)
    # Faults in these are better found before the grading than after it.
    listed = read_groups(rules.groups) if rules.groups else {}
    gradebook = read_gradebook(rules.gradebook, listed) if rules.gradebook else None
    if gradebook and gradebook.path.resolve() == (out / GRADEBOOK).resolve():
        raise UsageError("give --gradebook your own export, and not the copy that was filled in.")
    rows, students = manual.read_manual(out / MANUAL, known), _students(source, out, gradebook)
    if gradebook:  # a group's number must never be taken for a participant's
        students = [
            replace(s, id="") if s.lms == "moodle" and gradebook.members(s) else s for s in students
        ]

    with _locked(course, out, [student.key for student in students]) as results:
        # Marks that have been typed since the last run are for the work that it showed.
        loaded = {s.key: then for s in students if (then := results.load(s.key))}
        shown = {key: Graded(stamp.work, own) for key, (stamp, own) in loaded.items()}
        Marker(students, policy, rows, Ledger(results), lambda _: None).note(shown)
        digests = {student.key: read_submission(student.parts).digest() for student in students}
        seeds = results.seeds(digests.values(), seed)
        chosen = {key: replace(settings, seed=seeds[digest]) for key, digest in digests.items()}
        stamps = {key: stamp_of(course, digest, chosen[key]) for key, digest in digests.items()}
        found = {k: stored(course, loaded.get(k), s, regrade=regrade) for k, s in stamps.items()}
        reports = {k: weighted(known, s.reports) for k, s in found.items() if s.is_complete}
        if reports:
            _say(f"{len(reports)} of {len(students)} students are unchanged since the last run.")
        pending = [student for student in students if student.key not in reports]
        if pending:
            setup = WorkerSetup(course, settings.confined, (source.resolve(), out.resolve()))
            with closing(open_workers(setup, min(jobs, len(pending)), scheduler)) as workers:
                reports |= _grade(pending, results, chosen, found, policy, workers)
        groups = {s.key: group for s in students if (group := listed.get(s.id or s.key))}
        doubts = comparing.shared_ids(reports, groups)
        graded = {key: Graded(stamps[key].work, own, doubts[key]) for key, own in reports.items()}
        marks = _mark(students, graded, results, rules, gradebook)
        return replace(
            marks, alike=len(comparing.write_similar(results, students, reports, groups))
        )


@contextmanager
def _locked(course: Course, out: Path, students: list[str]) -> Iterator[Results]:
    if not (out / LOCK).exists():
        Results(course, out, students)  # so that a folder which is refused is left just as it was
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        _say(f"Waiting for another run to finish with {out}")
        lock.acquire()
    try:
        yield Results(course, out, students)
    finally:
        lock.release()


def _grade(
    students: list[Student],
    results: Results,
    settings: dict[str, Settings],
    found: dict[str, Stored],
    policy: Policy,
    workers: Workers,
) -> dict[str, list[Report]]:
    def pending() -> Iterator[tuple[tuple[str, Stored], Job]]:
        for student in students:
            folder, own = read_submission(student.parts), settings[student.key]
            now, earlier = stamp_of(policy.course, folder.digest(), own), found[student.key]
            yield (student.key, earlier if earlier.stamp == now else Stored(now)), Job(folder, own)

    reports, known = {}, schemes(policy)
    # In a log file, a line now and then is enough.
    interval = 0.1 if sys.stderr.isatty() else 10
    with tqdm(total=len(students), unit="student", mininterval=interval) as bar:
        for (key, earlier), graded in run_all(workers, pending()):
            reports[key] = weighted(known, earlier.merged(graded))
            results.store(key, earlier.stamp, reports[key])
            bar.update()
    return reports


def _mark(
    students: list[Student],
    graded: dict[str, Graded],
    results: Results,
    rules: MarkingRules,
    gradebook: Gradebook | None,
) -> ClassMarks:
    reports = {key: own.reports for key, own in graded.items()}
    if not (table := results.root / MANUAL).exists():
        write_whole(table, manual.blank_table(results.course, reports).encode())
    remarks: list[str] = []
    rows = manual.read_manual(table, schemes(rules.policy))
    if gradebook:  # a person may give a mark to someone who handed nothing in
        named = {whole_number(row.student.rpartition("_")[2]) for row in rows}
        absent = {n: name for n, name in gradebook.absent(students).items() if n in named}
        more = [
            Student(key_for(plain(name), n), name, gradebook.lms, n) for n, name in absent.items()
        ]
        students, graded = [*students, *more], graded | {s.key: Graded("", []) for s in more}
    marker = Marker(students, rules.policy, rows, Ledger(results), remarks.append)
    marks = marker.marks(graded, gradebook.times(students) if gradebook else {})
    scored = [report for own in reports.values() for report in own if report.tasks]
    if outdated := sum(is_outdated(results.course, report) for report in scored):
        remarks.append(
            f"The checks have changed since {outdated} submission(s) were graded. Their marks "
            "stand. To grade them again and list what changes, add --regrade."
        )

    results.files.remove(GRADEBOOK)  # it is out of date, even if no new one can be made
    choice = (rules.policy, rules.exercises, rules.column)
    filled = gradebook.fill(marks, *choice, remarks.append) if gradebook else None
    handed = [(mark, _report_for(mark, graded[mark.student.key].reports)) for mark in marks]
    changes = export.export(results, handed, gradebook.absent(students) if gradebook else {})
    if filled:
        results.files.write(GRADEBOOK, filled)
    if rescued := results.files.rescued:
        first = ", ".join(map(str, rescued[:3]))
        remarks.append(f"Kept {len(rescued)} file(s) that you may have edited, such as {first}.")
    unmatched = [s.key for s in students if gradebook and not gradebook.rows_of(s)]
    return ClassMarks(handed, changes, remarks, unmatched)


def _report_for(mark: Mark, reports: list[Report]) -> Report:
    """A person may give a mark or a comment for an exercise that was not found."""
    note = "No work on this exercise could be read." if reports else "Nothing was handed in."
    missing = Report(exercise=mark.exercise, status="unreadable", seed=None, notes=[note])
    found = next((report for report in reports if report.exercise == mark.exercise), missing)
    return with_mark(found, mark)


def _students(source: Path, out: Path, gradebook: Gradebook | None) -> list[Student]:
    source, out = source.resolve(), out.resolve()
    is_ours = out.is_dir() and ((out / LOCK).exists() or not any(out.iterdir()))
    students = find_students(
        source, out if is_ours else None, _say, gradebook.by_id if gradebook else ()
    )
    for student in students:
        if student.key in OWN_FILES or not student.key.strip("."):
            raise UsageError(f"a student's folder cannot be called {student.key}.")
        if any(out.is_relative_to(part.path.resolve()) for part in student.parts):
            raise UsageError(f"{out} is part of {student.key}'s submission. Choose another --out.")
        if out == source or source.is_relative_to(out / student.key):
            raise UsageError(
                f"results in {out} would mix with the submissions. Choose another --out."
            )
    return students


def _say(message: str) -> None:
    print(printable(message), file=sys.stderr)
