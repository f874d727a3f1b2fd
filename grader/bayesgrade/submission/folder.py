"""Everything that a student handed in, read into memory within limits. Zips are never extracted."""

import hashlib
import io
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from pathlib import Path, PurePosixPath

import ftfy

from bayesgrade.core import limits
from bayesgrade.core.errors import Unreadable
from bayesgrade.formats.documents import is_document
from bayesgrade.submission.kinds import (
    CHECKER_MARK,
    DEEPEST_CHECKER,
    MAYBE_CODE,
    OTHER_ARCHIVES,
    is_automatic,
    is_named_as_code,
    is_system_file,
    largest_kept,
)

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


@dataclass
class Folder:
    """Files by their paths within the submission."""

    code: dict[str, bytes] = field(default_factory=dict)
    data: dict[str, bytes] = field(default_factory=dict)
    documents: dict[str, bytes] = field(default_factory=dict)
    """Files that may hold a written answer. One that is too large to keep is empty."""
    ignored: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    """Files that may hold work, and why each could not be read."""
    room: int = field(default_factory=lambda: limits.FOLDER_SIZE)
    _count: int = 0
    _size: int = 0
    _entries: int = 0

    def files(self) -> dict[str, bytes]:
        return self.documents | self.data | self.code

    def digest(self, ignored: list[str] | None = None) -> str:
        """Of all that grading can read, and of the names of the `ignored` files.

        By default those leave out system files, which come and go as people look at a folder.
        """
        if ignored is None:
            ignored = [name for name in self.ignored if not is_automatic(name)]
        digest = hashlib.sha256(ascii((ignored, self.refused)).encode())
        for name, content in [*self.code.items(), *(self.data | self.documents).items()]:
            digest.update(ascii((name, len(content))).encode())
            digest.update(content)
        return digest.hexdigest()

    def without_automatic_files(self) -> "Folder":
        """What the student made, with no checkpoints and the like."""
        code, data, documents = (
            {name: content for name, content in files.items() if not is_automatic(name)}
            for files in (self.code, self.data, self.documents)
        )
        refused = {name: why for name, why in self.refused.items() if not is_automatic(name)}
        return Folder(code, data, documents, [*self.ignored], refused)

    def add_path(self, path: Path, name: str, root: Path) -> None:
        """Links are followed only to files within `root`."""
        try:
            if is_system_file(path.name) or (name and (path / CHECKER_MARK).is_file()):
                self.ignored.append(name)
            elif path.is_symlink() and not (path.is_file() and path.resolve().is_relative_to(root)):
                self.refused[name] = "it is a link to something outside the submission"
            elif path.is_dir():
                self._count_one()
                for entry in sorted(path.iterdir()):
                    self.add_path(entry, f"{name}/{entry.name}".lstrip("/"), root)
            elif path.is_file():
                self.add(name, path.stat().st_size, path.read_bytes, depth=0)
            else:
                self.ignored.append(name)
        except (OSError, RecursionError) as error:
            self.refused[name or "The folder"] = (
                f"it could not be opened ({getattr(error, 'strerror', 'too deep')})"
            )

    def add(self, name: str, size: int, read: Callable[[], bytes], depth: int) -> None:
        self._count_one()
        suffix = PurePosixPath(name).suffix.lower()
        if is_document(name) and not is_named_as_code(name) and size:
            self._add_document(name, size, read)
        if suffix in OTHER_ARCHIVES:
            self.refused[name] = "the only kind of archive that can be read is .zip"
        elif suffix == ".zip" or is_named_as_code(name):
            if size > limits.FILE_SIZE:
                self.refused[name] = f"it is larger than the limit of {_mb(limits.FILE_SIZE)}"
            elif zipfile.is_zipfile(archive := io.BytesIO(content := self._take(size, read))):
                self._add_zip(name, archive, depth + 1)
            elif suffix == ".zip":
                self.refused[name] = "the zip is cut off or damaged"
            else:
                self._add_code(name, content)
        elif size <= largest_kept(suffix):
            self.data[name] = content = self._take(size, read)
            if suffix in MAYBE_CODE and b"def " in content.replace(b"\0", b""):
                self._add_code(name, content)
        else:
            self.ignored.append(name)

    def _add_document(self, name: str, size: int, read: Callable[[], bytes]) -> None:
        """These have room of their own, so that a photograph never costs the marks for code."""
        if len(self.documents) < limits.DOCUMENTS:
            room = limits.DOCUMENTS_SIZE - sum(map(len, self.documents.values()))
            self.documents[name] = read() if size <= min(room, limits.DATA_FILE_SIZE) else b""

    def _add_zip(self, name: str, content: io.BytesIO, depth: int) -> None:
        if depth > limits.ZIP_DEPTH:
            self.refused[name] = f"zips are nested more than {limits.ZIP_DEPTH} deep"
            return
        # Each entry's record starts so. To count them is far quicker than to read them.
        self._entries += content.getvalue().count(b"PK\1\2")
        if self._entries > limits.ZIP_ENTRIES:
            self.refused[name] = f"the zip has more than the limit of {limits.ZIP_ENTRIES} entries"
            return
        try:
            with zipfile.ZipFile(content) as archive:
                entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
                named = [("/".join([name, *entry_parts(entry)]), entry) for entry in entries]
                self.add_entries(archive, named, depth)
        except ZIP_ERRORS as error:
            cause = "has a password" if "encrypted" in str(error) else f"cannot be read ({error})"
            self.refused[name] = f"the zip {cause}"

    def add_entries(
        self, archive: zipfile.ZipFile, entries: list[tuple[str, zipfile.ZipInfo]], depth: int
    ) -> None:
        marks = [name for name, _ in entries if name.endswith(f"/{CHECKER_MARK}")]
        checkers = {mark.removesuffix(f"/{CHECKER_MARK}") for mark in marks}
        for name, entry in entries:
            parts = name.split("/")
            folders = accumulate(parts[:DEEPEST_CHECKER], "{}/{}".format)
            is_spare = any(map(is_system_file, parts)) or not checkers.isdisjoint(folders)
            if not is_spare and not entry.is_dir() and entry_parts(entry):
                self.add(name, entry.file_size, partial(_unpack, archive, entry), depth)

    def _count_one(self) -> None:
        self._count += 1
        if self._count > limits.FOLDER_FILES:
            raise Unreadable(f"it holds more than the limit of {limits.FOLDER_FILES} files")

    def _add_code(self, name: str, content: bytes) -> None:
        self.code[name] = content
        if len(self.code) > limits.CODE_FILES:
            raise Unreadable(f"it holds more than the limit of {limits.CODE_FILES} files of code")

    def _take(self, size: int, read: Callable[[], bytes]) -> bytes:
        self._size += size
        if self._size > self.room:
            raise Unreadable(f"it unpacks to more than the limit of {_mb(self.room)}")
        return read()


def entry_parts(entry: zipfile.ZipInfo) -> list[str]:
    """Its path, with nothing that could lead out of a folder."""
    name = entry.filename
    if not (entry.flag_bits & 0x800 or name.isascii()):  # many tools write UTF-8 without saying so
        name = ftfy.fix_encoding(name)
    return [part for part in re.split(r"[/\\]", name) if part.strip(".")]


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # With these methods, zipfile unpacks no more than it is asked for, whatever the entry claims.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it uses an unusual kind of compression")
    with archive.open(entry) as file:
        return file.read(entry.file_size)


def _mb(size: int) -> str:
    return f"{size // limits.MB} MB"
