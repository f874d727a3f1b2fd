"""Finding who handed in what, in a folder for each student or in an LMS's download."""

import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from bayesgrade.batch.manual import MANUAL
from bayesgrade.batch.results import CLASS_FILES, LAST_RUN, LOCK, OPTIONS, RECORDS, say_now
from bayesgrade.core import limits
from bayesgrade.core.errors import UsageError
from bayesgrade.formats.spreadsheet import read_table
from bayesgrade.integrations import canvas, moodle
from bayesgrade.integrations.download import DownloadItem, is_work, key_for
from bayesgrade.integrations.gradebook import Gradebook
from bayesgrade.marks.student import Student
from bayesgrade.submission.folder import ZIP_ERRORS, entry_parts
from bayesgrade.submission.kinds import is_system_file
from bayesgrade.submission.reading import Part

OWN_NAMES = (*CLASS_FILES, MANUAL, LAST_RUN, OPTIONS, RECORDS)


def students_for(source: Path, out: Path, ids: Collection[str]) -> list[Student]:
    """The students in `source`. It refuses any whose results would mix with other files."""
    source, out = source.resolve(), out.resolve()
    is_ours = out.is_dir() and ((out / LOCK).exists() or not any(out.iterdir()))
    students = find_students(source, out if is_ours else None, say_now, ids)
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
    source: Path, skip: Path | None, say: Callable[[str], None], ids: Collection[str] = ()
) -> list[Student]:
    """`skip` is a folder in the source that is no student's. `ids` come from the gradebook."""
    entries = _top_level(source, skip)
    loose = [entry.name for entry in entries if not entry.is_folder]
    names = canvas.read_names(loose, ids) if canvas.is_download(loose) else {}
    students: dict[tuple[str, str], Student] = {}
    for entry in entries:
        found = moodle.student_of(entry) or (
            canvas.student_of(entry, names[entry.name])
            if entry.name in names
            else _from_name(entry)
        )
        if found is None:
            say(f"Skipping {entry.name}: it is not a folder, notebook, script or zip.")
            continue
        student = students.setdefault((found.lms, found.id or found.key), replace(found, parts=[]))
        student.is_flagged_late |= found.is_flagged_late
        student.parts += found.parts
        student.lms_files |= found.lms_files
    if not students:
        raise UsageError(f"{source} holds no submissions. It needs one subfolder for each student.")
    return [canvas.with_original_names(student) for student in students.values()]


def read_gradebook(path: Path, groups: Mapping[str, str] | None = None) -> Gradebook:
    # In some languages, Moodle's first column is called ID too.
    if table := read_table(path, canvas.CanvasGradebook.is_header):
        return canvas.CanvasGradebook(path, table, groups or {})
    if table := read_table(path, moodle.Worksheet.is_header):
        return moodle.Worksheet(path, table)
    raise UsageError(
        f"{path} is neither a Canvas gradebook, with a column ID, nor a Moodle grading worksheet, "
        "with a participant in the first column."
    )


def _top_level(source: Path, skip: Path | None) -> list[DownloadItem]:
    if source.is_dir():
        paths = [
            path for path in sorted(source.iterdir()) if _may_be_work(path.name) and path != skip
        ]
        entries = [
            DownloadItem(_normalised(path.name), path.is_dir(), [Part(path, "")]) for path in paths
        ]
        inner = _top_level(paths[0], skip) if len(paths) == 1 and paths[0].is_dir() else []
    else:
        listing = list(_listing(source))
        entries = _grouped(source, listing)
        inner = _grouped(source, [(parts[1:], n) for parts, n in listing if parts[1:]])
        if len(entries) == 1 and entries[0].is_folder and entries[0].name == source.stem:
            return inner
    # Unpacking or repacking a download often wraps it in one more folder.
    names = [entry.name for entry in inner]
    is_wrapped = any(map(moodle.NAME.fullmatch, names)) or canvas.is_download(names, least=2)
    return inner if len(entries) == 1 and is_wrapped else entries


def _listing(source: Path) -> Iterator[tuple[list[str], str]]:
    """Each file's place in the zip, and its entry's name."""
    try:
        with zipfile.ZipFile(source) as archive:
            entries = archive.infolist()
    except (FileNotFoundError, *ZIP_ERRORS):
        raise UsageError(f"{source} is not a folder or a sound zip of submissions.") from None
    if len(entries) > limits.DOWNLOAD_FILES:
        raise UsageError(f"{source} holds more than the limit of {limits.DOWNLOAD_FILES} files.")
    for entry in sorted(entries, key=lambda entry: entry.filename):
        if (parts := entry_parts(entry)) and _may_be_work(parts[0]) and not entry.is_dir():
            yield parts, entry.filename


def _grouped(source: Path, listing: list[tuple[list[str], str]]) -> list[DownloadItem]:
    entries: dict[str, DownloadItem] = {}
    for (top, *rest), name in listing:
        entry = entries.setdefault(top, DownloadItem(_normalised(top), bool(rest), []))
        entry.parts.append(Part(source, "/".join(rest), name))
    return list(entries.values())


def _from_name(entry: DownloadItem) -> Student | None:
    if not (entry.is_folder or is_work(entry.name)):
        return None
    name = entry.name if entry.is_folder else PurePosixPath(entry.name).stem
    return Student(key_for(name), name, parts=entry.named(entry.name))


def _normalised(name: str) -> str:
    """Joins accents to their letters, since macOS stores them as separate characters."""
    return unicodedata.normalize("NFC", name)


def _may_be_work(name: str) -> bool:
    return not (name.startswith(".") or is_system_file(name))
