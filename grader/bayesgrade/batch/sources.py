"""Finding who handed in what, in a folder for each student or in an LMS's download."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path, PurePosixPath

from bayesgrade.batch.attempts import last_attempts
from bayesgrade.batch.layout import students_items
from bayesgrade.batch.manual import MANUAL
from bayesgrade.batch.results import CLASS_FILES, LAST_RUN, LOCK, OPTIONS, RECORDS, say_now
from bayesgrade.core.errors import UsageError
from bayesgrade.integrations.download import DownloadItem, is_work, key_for
from bayesgrade.integrations.systems import claimed, read_gradebook
from bayesgrade.marks.student import Student

__all__ = ["find_students", "read_gradebook", "students_for"]

OWN_NAMES = (*CLASS_FILES, MANUAL, LAST_RUN, OPTIONS, RECORDS)


def students_for(
    source: Path, out: Path, ids: Collection[str], exercises: Collection[str]
) -> list[Student]:
    """The students in `source`. It refuses any whose results would mix with other files."""
    source, out = source.resolve(), out.resolve()
    is_ours = out.is_dir() and ((out / LOCK).exists() or not any(out.iterdir()))
    students = find_students(source, out if is_ours else None, say_now, ids, exercises)
    for student in students:
        if student.key in OWN_NAMES or not student.key.strip("."):
            raise UsageError(f"a student's folder cannot be called {student.key}.")
        if any(out.is_relative_to(part.path.resolve()) for part in student.parts):
            raise UsageError(f"{out} is part of {student.key}'s submission. Choose another --out.")
        if out == source or source.is_relative_to(out / student.key):
            raise UsageError(
                f"results in {out} would mix with the submissions. Choose another --out."
            )
    return students


def find_students(
    source: Path,
    skip: Path | None,
    say: Callable[[str], None],
    ids: Collection[str] = (),
    exercises: Collection[str] = (),
) -> list[Student]:
    """`skip` is a folder in the source that is no student's. `ids` come from the gradebook."""
    sections = students_items(source, skip, exercises, say)
    if not (students := [*last_attempts(_attempts(sections, ids, say))]):
        raise UsageError(f"{source} holds no submissions. It needs one subfolder for each student.")
    key, count = Counter(student.key for student in students).most_common(1)[0]
    if count > 1:
        raise UsageError(f"{key} has both a folder and work from the LMS in {source}. Keep one.")
    return students


def _attempts(
    sections: Mapping[DownloadItem, str], ids: Collection[str], say: Callable[[str], None]
) -> Iterator[Student]:
    others = dict(sections)
    for lms, items in claimed([*sections]):
        yield from lms.attempts(items, ids)
        for item in items:
            del others[item]
    places: dict[str, DownloadItem] = {}
    for item, section in others.items():
        if not (item.is_folder or is_work(item.name)):
            say(f"Skipping {item.name}: it is not a folder, notebook, script or zip.")
        elif places.setdefault(item.name, item) is not item:
            raise UsageError(
                f"{item.name} is in several folders. If those are assignments, grade each by "
                "itself. If these are different students, give them different names."
            )
        else:
            name = item.name if item.is_folder else PurePosixPath(item.name).stem
            yield Student(key_for(name), name, parts=item.named(item.name), section=section)
