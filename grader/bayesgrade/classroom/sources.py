"""Who handed in what: a folder for each student, or a Canvas or Moodle download, zipped or not."""

import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Literal

from bayesgrade import limits
from bayesgrade.failure import Refusal
from bayesgrade.submission.files import (
    OTHER_ARCHIVES,
    ZIP_ERRORS,
    Part,
    entry_parts,
    is_litter,
    is_named_as_code,
)

# The default group has no number.
MOODLE = re.compile(r"((.*?)(?:_(\d+))?_assignsubmission_)(?:file|onlinetext)_?(.*)", re.S)
# Names may hold digits too, but an id of three digits or more is the likelier reading.
CANVAS = [
    re.compile(rf"((.*?)_(?:LATE_)?({n})_({n})_|(.*?)_(?:LATE_)?({n})_(?=text|link))(.+)", re.S)
    for n in (r"\d{3,}", r"\d+")
]
RESUBMITTED = re.compile(r"-\d+(?=\.py$)")


@dataclass
class Student:
    key: str
    """Unique in the class. It names the student's folder of results."""
    name: str
    lms: Literal["canvas", "moodle", ""] = ""
    id: str = ""
    is_flagged_late: bool = False
    upload_prefix: str = ""
    """How the name of a feedback file must start, for the LMS to take it."""
    parts: list[Part] = field(default_factory=list)


@dataclass(frozen=True)
class _Entry:
    """A file or folder at the top of the source."""

    name: str
    is_folder: bool
    parts: list[Part]
    """Its contents, named as they are within it."""


def find_students(source: Path, skip: Path | None, say: Callable[[str], None]) -> list[Student]:
    """`skip` is a folder in the source that belongs to nobody."""
    entries = _top_level(source, skip)
    loose = [entry for entry in entries if not entry.is_folder]
    is_canvas = _is_canvas([entry.name for entry in loose])
    students: dict[tuple[str, str], Student] = {}
    for entry in entries:
        found = _from_moodle(entry) or (is_canvas and _from_canvas(entry)) or _from_name(entry)
        if found is None:
            say(f"Skipping {entry.name}: it is not a folder, notebook, script or zip.")
            continue
        student = students.setdefault((found.lms, found.id or found.key), replace(found, parts=[]))
        student.is_flagged_late |= found.is_flagged_late
        student.parts += found.parts
    if not students:
        raise Refusal(f"{source} holds no submissions. It needs one subfolder for each student.")
    return [_with_original_names(student) for student in students.values()]


def _top_level(source: Path, skip: Path | None) -> list[_Entry]:
    if source.is_dir():
        paths = [path for path in sorted(source.iterdir()) if _counts(path.name) and path != skip]
        entries = [_Entry(_tidy(path.name), path.is_dir(), [Part(path, "")]) for path in paths]
        inner = _top_level(paths[0], skip) if len(paths) == 1 and paths[0].is_dir() else []
    else:
        listing = list(_listing(source))
        entries = _grouped(source, listing)
        inner = _grouped(source, [(parts[1:], n) for parts, n in listing if parts[1:]])
        if len(entries) == 1 and entries[0].is_folder and entries[0].name == source.stem:
            return inner
    # Unpacking or repacking a download often wraps it in one more folder.
    names = [entry.name for entry in inner]
    is_wrapped = any(map(MOODLE.fullmatch, names)) or _is_canvas(names, least=2)
    return inner if len(entries) == 1 and is_wrapped else entries


def _listing(source: Path) -> Iterator[tuple[list[str], str]]:
    """Each file's place in the zip, and its entry's name."""
    try:
        with zipfile.ZipFile(source) as archive:
            entries = archive.infolist()
    except (FileNotFoundError, *ZIP_ERRORS):
        raise Refusal(f"{source} is not a folder or a sound zip of submissions.") from None
    if len(entries) > limits.DOWNLOAD_FILES:
        raise Refusal(f"{source} holds more than the limit of {limits.DOWNLOAD_FILES} files.")
    for entry in sorted(entries, key=lambda entry: entry.filename):
        if (parts := entry_parts(entry)) and _counts(parts[0]) and not entry.is_dir():
            yield parts, entry.filename


def _grouped(source: Path, listing: list[tuple[list[str], str]]) -> list[_Entry]:
    entries: dict[str, _Entry] = {}
    for (top, *rest), name in listing:
        entry = entries.setdefault(top, _Entry(_tidy(top), bool(rest), []))
        entry.parts.append(Part(source, "/".join(rest), name))
    return list(entries.values())


def _is_canvas(names: list[str], least: int = 1) -> bool:
    """Files such as `ann_2026_01_work.py` have the right form, but numbers that are not ids."""
    work = [name for name in names if _is_work(name)]
    found = [fields for name in work if (fields := _canvas_fields(name))]
    owners = {(attachment, user) for _, _, user, attachment, _ in found if attachment}
    names_by_id = {(user, name) for _, name, user, _, _ in found}
    # Each attachment has one owner. A student may change their name, but few do.
    is_consistent = len(dict(owners)) == len(owners) and len(dict(names_by_id)) > 0.75 * len(
        names_by_id
    )
    return is_consistent and len(found) >= max(least, len(work) / 2)


def _canvas_fields(file: str) -> tuple[str, str, str, str, str] | None:
    """The prefix, the student's name and id, the attachment's id, and the file's own name."""
    for pattern in CANVAS:
        if match := pattern.fullmatch(file):
            name = (match[2] or match[5] or "").removeprefix("LATE_")
            return match[1], name, match[3] or match[6], match[4], match[7]
    return None


def _from_canvas(entry: _Entry) -> Student | None:
    if entry.is_folder or not (fields := _canvas_fields(entry.name)):
        return None
    prefix, name, user, _, file = fields
    is_late = "LATE" in prefix.split("_")
    return Student(_key(name, user), name, "canvas", user, is_late, prefix, _named(entry, file))


def _from_moodle(entry: _Entry) -> Student | None:
    if not (match := MOODLE.fullmatch(entry.name)):
        return None
    prefix, name, participant, file = match.groups("")
    parts = _named(entry, file)
    return Student(
        _key(name, participant), name, "moodle", participant, False, f"{prefix}file_", parts
    )


def _from_name(entry: _Entry) -> Student | None:
    if not (entry.is_folder or _is_work(entry.name)):
        return None
    name = entry.name if entry.is_folder else PurePosixPath(entry.name).stem
    return Student(_key(name), name, parts=_named(entry, entry.name))


def _named(entry: _Entry, file: str) -> list[Part]:
    return entry.parts if entry.is_folder else [replace(part, name=file) for part in entry.parts]


def _with_original_names(student: Student) -> Student:
    """Canvas turns a `tools.py` that is sent again into `tools-1.py`, which cannot be imported."""
    names = [RESUBMITTED.sub("", part.name) for part in student.parts]
    if student.lms == "canvas" and len(set(names)) == len(names):
        student.parts = [replace(p, name=n) for p, n in zip(student.parts, names, strict=True)]
    return student


def _key(name: str, number: str = "") -> str:
    # A zip's names may be longer than a folder's can be.
    name = name.encode(errors="surrogateescape")[:200].decode(errors="surrogateescape")
    return f"{name}_{number[:30]}" if number else name


def _tidy(name: str) -> str:
    """macOS spells an accented letter as two characters."""
    return unicodedata.normalize("NFC", name)


def _counts(name: str) -> bool:
    return not (name.startswith(".") or is_litter(name))


def _is_work(name: str) -> bool:
    return is_named_as_code(name) or PurePosixPath(name).suffix.lower() in {".zip", *OTHER_ARCHIVES}
