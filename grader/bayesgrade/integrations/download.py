"""What downloads of a class's work have in common, whether they are zipped or unpacked."""

import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from bayesgrade.core import limits
from bayesgrade.core.errors import UsageError
from bayesgrade.submission.folder import ZIP_ERRORS, entry_parts
from bayesgrade.submission.kinds import OTHER_ARCHIVES, is_named_as_code, is_system_file
from bayesgrade.submission.reading import Part


@dataclass(frozen=True, eq=False)
class DownloadItem:
    """A file or folder in a download."""

    name: str
    is_folder: bool
    parts: list[Part]
    """Its contents, named as they are within it."""
    skip: Path | None = None
    """A folder that is no part of the download, wherever it lies."""

    def named(self, file: str) -> list[Part]:
        return self.parts if self.is_folder else [replace(part, name=file) for part in self.parts]

    @property
    def is_zip(self) -> bool:
        return not self.is_folder and self.name.lower().endswith(".zip")

    @cached_property
    def children(self) -> list["DownloadItem"]:
        """What a folder or a zip holds. It is empty for a zip within a zip."""
        if not self.parts or not (self.is_folder or self.is_zip):
            return []
        if self.parts[0].entry:
            return _grouped(self.parts) if self.is_folder else []
        try:
            items = items_in(self.parts[0].path, self.skip)
        except (OSError, UsageError):
            return []  # if it is a student's, grading says what is wrong with it
        # A student may have made a link, so it is never followed.
        return [replace(i, parts=[]) if self._is_link(i) else i for i in items]

    def _is_link(self, child: "DownloadItem") -> bool:
        return self.is_folder and child.parts[0].path.is_symlink()


def items_in(source: Path, skip: Path | None) -> list[DownloadItem]:
    """The top level of a folder or zip."""
    if source.is_dir():
        paths = (p for p in sorted(source.iterdir()) if _may_be_work(p.name) and p != skip)
        return [DownloadItem(_normalised(p.name), p.is_dir(), [Part(p, "")], skip) for p in paths]
    try:
        with zipfile.ZipFile(source) as archive:
            entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
    except (FileNotFoundError, *ZIP_ERRORS):
        raise UsageError(f"{source} is not a folder or a sound zip of submissions.") from None
    if len(entries) > limits.DOWNLOAD_FILES:
        raise UsageError(f"{source} holds more than the limit of {limits.DOWNLOAD_FILES} files.")
    files = (entry for entry in entries if not entry.is_dir())
    return _grouped(Part(source, "/".join(entry_parts(e)), e.filename) for e in files)


def _grouped(entries: Iterable[Part]) -> list[DownloadItem]:
    """A zip's entries, by the first step of their paths."""
    items: dict[str, DownloadItem] = {}
    for entry in entries:
        top, _, rest = entry.name.partition("/")
        if top and _may_be_work(top):
            item = items.setdefault(top, DownloadItem(_normalised(top), bool(rest), []))
            item.parts.append(replace(entry, name=rest))
    return [*items.values()]


def _normalised(name: str) -> str:
    """Joins accents to their letters, since macOS stores them as separate characters."""
    return unicodedata.normalize("NFC", name)


def _may_be_work(name: str) -> bool:
    return not (name.startswith(".") or is_system_file(name))


def key_for(name: str, number: str = "") -> str:
    # A zip's names may be longer than a folder's can be.
    name = name.encode(errors="surrogateescape")[:200].decode(errors="surrogateescape")
    return f"{name}_{number[:30]}" if number else name


def some_of(names: Iterable[str]) -> str:
    """The first few names, for a message."""
    found = sorted({*names})
    return ", ".join(map(repr, found[:4])) + (f" and {len(found) - 4} more" if found[4:] else "")


def most_usual(exercises: Iterable[str]) -> list[str]:
    """The exercises that a download seems to be for, given the exercise of each submission."""
    counts = Counter(exercises)
    return sorted(name for name, count in counts.items() if 2 * count > max(counts.values()))


def is_work(name: str) -> bool:
    return is_named_as_code(name) or PurePosixPath(name).suffix.lower() in {".zip", *OTHER_ARCHIVES}
