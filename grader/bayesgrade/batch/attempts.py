"""Putting each student's files together, and choosing the attempt that counts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from bayesgrade.core.errors import UsageError
from bayesgrade.formats.times import read_time
from bayesgrade.integrations.download import some_of
from bayesgrade.integrations.systems import system
from bayesgrade.marks.student import Student
from bayesgrade.submission.reading import read_submission


def last_attempts(found: Iterable[Student]) -> Iterator[Student]:
    """One student for each person, given one for each item in a download."""
    people: dict[tuple[str, str], dict[str, list[Student]]] = defaultdict(lambda: defaultdict(list))
    for student in found:
        people[student.lms, student.id or student.key][student.submitted].append(student)
    for by_time in people.values():
        student = _last([_together(pieces) for pieces in by_time.values()])
        yield system(student.lms).as_handed_in(student)


def _together(pieces: Sequence[Student]) -> Student:
    """One attempt, from its files and folders."""
    parts = [part for piece in pieces for part in piece.parts]
    zips = {str(part.path) if part.entry else "a folder" for part in parts}
    sections = {piece.section for piece in pieces}
    if places := next((found for found in (sections, zips) if len(found) > 1), None):
        raise UsageError(
            f"{pieces[0].key} is in several places: {some_of(places)}. If that is one student, "
            "keep one. If not, give them different names."
        )
    return replace(
        pieces[0],
        parts=parts,
        is_flagged_late=any(piece.is_flagged_late for piece in pieces),
        lms_files={name: piece.lms_files[name] for piece in pieces for name in piece.lms_files},
    )


def _last(attempts: Sequence[Student]) -> Student:
    """The last attempt. If that has no code, the last that has some waits for a person."""
    if len(attempts) == 1:
        return attempts[0]
    last, *earlier = sorted(attempts, key=_moment, reverse=True)
    if _has_code(last) or not (other := next(filter(_has_code, earlier), None)):
        return last
    doubt = (
        f"The last attempt, at {last.submitted}, has no notebook or script, so this is the one "
        f"from {other.submitted}. Accept it if it should count."
    )
    return replace(other, key=last.key, name=last.name, doubt=doubt)


def _moment(attempt: Student) -> datetime:
    if not (moment := read_time(attempt.submitted)):
        raise UsageError(
            f"{attempt.key} has several attempts, and the time {attempt.submitted!r} cannot be "
            "read. Download them again in English, or keep only the last."
        )
    return moment


def _has_code(attempt: Student) -> bool:
    """A file that cannot be read counts too, since it may be the work."""
    folder = read_submission(attempt.parts)
    return bool(folder.code or folder.refused)
