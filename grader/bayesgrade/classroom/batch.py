"""From a folder of submissions to a folder of results."""

import sys
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from filelock import FileLock, Timeout
from tqdm import tqdm

from bayesgrade.classroom import results
from bayesgrade.classroom.workers import grade_all
from bayesgrade.failure import Refusal
from bayesgrade.report import Report, printable
from bayesgrade.settings import Settings
from bayesgrade.submission.files import OTHER_ARCHIVES, is_litter, is_named_as_code, read_submission


def grade_class(source: Path, out: Path, settings: Settings, jobs: int) -> dict[str, list[Report]]:
    """Grade whoever has no up-to-date results, and return everyone's."""
    students = _find_students(source, out)
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / results.LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        _say(f"Waiting for another run to finish with {out}")
        lock.acquire()

    try:
        reports = {}
        for student, paths in students.items():
            if (out / student / results.DONE).exists():
                fingerprint = settings.fingerprint(read_submission(paths).digest())
                if stored := results.load(out / student, fingerprint):
                    reports[student] = stored
        if reports:
            _say(f"{len(reports)} of {len(students)} students are unchanged since the last run.")

        pending = {student: paths for student, paths in students.items() if student not in reports}
        # In a log file, a line now and then is enough.
        interval = 0.1 if sys.stderr.isatty() else 10
        with (
            closing(grade_all(pending, settings, (source, out), jobs)) as finished,
            tqdm(
                total=len(pending), unit="student", mininterval=interval, disable=not pending
            ) as bar,
        ):
            for student, (fingerprint, graded) in finished:
                results.store(out / student, fingerprint, graded)
                reports[student] = graded
                bar.update()
        results.write_overview(out, reports)
    finally:
        lock.release()
    return reports


def _find_students(source: Path, out: Path) -> dict[str, list[Path]]:
    if not source.is_dir():
        raise Refusal(f"{source} is not a folder. It should hold one subfolder for each student.")
    source, out = source.resolve(), out.resolve()
    students = defaultdict(list)
    for entry in sorted(source.iterdir()):
        if entry.name.startswith(".") or is_litter(entry.name):
            continue
        if entry == out and ((out / results.LOCK).exists() or not any(out.iterdir())):
            continue
        if entry.is_dir():
            students[entry.name].append(entry)
        elif is_named_as_code(entry.name) or entry.suffix.lower() in {".zip", *OTHER_ARCHIVES}:
            students[entry.stem].append(entry)
        else:
            _say(f"Skipping {entry.name}: it is not a folder, notebook, script or zip.")
    if not students:
        raise Refusal(f"{source} holds no submissions. It needs one subfolder for each student.")

    for student, paths in students.items():
        if student in (results.GRADES, results.SUMMARY):
            raise Refusal(f"a student's folder cannot be called {student}.")
        for path in paths:
            if out.is_relative_to(path.resolve()):
                raise Refusal(f"{out} is part of {student}'s submission. Choose another --out.")
        if out == source or source.is_relative_to(out / student):
            raise Refusal(f"results in {out} would mix with the submissions. Choose another --out.")
    return students


def _say(message: str) -> None:
    print(printable(message), file=sys.stderr)
