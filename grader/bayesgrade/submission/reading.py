"""Reading a submission: from a class's download, from an upload, or from one file's folder."""

import os
import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath

from bayesgrade.core import limits
from bayesgrade.core.errors import Unreadable
from bayesgrade.formats.cells import decoded
from bayesgrade.formats.documents import PICTURES, is_document
from bayesgrade.submission.folder import ZIP_ERRORS, Folder
from bayesgrade.submission.kinds import CHECKER_MARK, CODE, NEVER_CODE, OTHER_ARCHIVES

LINKED = re.compile(r"""(?:\]\(|src=\\?["'])(?:\./)?((?:\w{1,50}/)?[\w -]{1,100}\.\w{2,4})""")
"""A file that Markdown shows or links to."""


@dataclass(frozen=True)
class Part:
    """A file or folder of a student's, or one entry in a zip of the whole class."""

    path: Path
    name: str
    """What to call it within the submission. A folder needs no name."""
    entry: str | None = None


def read_submission(given: Iterable[Path | Part]) -> Folder:
    """A student's folders and files. Past a limit on the whole, none of it is kept."""
    parts = [p if isinstance(p, Part) else Part(p, "" if p.is_dir() else p.name) for p in given]
    folder = Folder()
    try:
        for part in parts:
            if part.entry is None:
                folder.add_path(part.path.resolve(), part.name, root=part.path.resolve())
        if zipped := [(part.name, part.entry) for part in parts if part.entry]:
            status = parts[0].path.stat()
            archive = _download(parts[0].path, status.st_mtime_ns, status.st_size)
            folder.add_entries(archive, [(n, archive.getinfo(e)) for n, e in zipped], depth=0)
    except ZIP_ERRORS as error:
        return Folder(refused={"The submission": f"the download is damaged here ({error})"})
    except Unreadable as reason:
        return Folder(refused={"The submission": str(reason)})
    return folder


@lru_cache(maxsize=1)
def _download(path: Path, *version: int) -> zipfile.ZipFile:
    """Kept open, since to read the whole class's index for each student would take minutes."""
    return zipfile.ZipFile(path)


def read_upload(name: str, content: bytes) -> Folder:
    """One file that was sent to the service."""
    folder = Folder(room=limits.UNPACKED_UPLOAD_SIZE)
    try:
        folder.add(name, len(content), lambda: content, depth=0)
    except Unreadable as reason:
        return Folder(refused={name: str(reason)})
    return folder


def read_with_neighbours(path: Path) -> tuple[Folder, list[str]]:
    """One file, with what it uses from beside it, and the names of its own parts."""
    folder = read_submission([path])
    if path.is_file() and not (folder.code or folder.refused):
        too_large = path.stat().st_size > limits.FILE_SIZE
        if not too_large and path.suffix.lower() not in NEVER_CODE:
            folder = Folder(code={path.name: path.read_bytes()})
    own = list(folder.code)
    if own == [path.name]:
        try:
            _add_neighbours(folder, path)
        except Unreadable as reason:
            return Folder(refused={path.name: str(reason)}), []
    return folder, own


def _add_neighbours(folder: Folder, path: Path) -> None:
    """Only those that the code names, since other people's files may be beside it."""
    beside = path.resolve().parent
    pending = [folder.code[path.name]]
    while pending:
        text = decoded(pending.pop())
        lines = re.findall(r"(?:import|from|%run) [\w ,./]{1,200}", text)
        modules = set(re.findall(r"\w+", " ".join(lines)))
        names = [f"{module}{end}" for module in sorted(modules) for end in sorted(CODE)]
        names += [
            f"{a}/{b}.py"
            for a in sorted(modules)
            if (beside / a).is_dir() and not (beside / a / CHECKER_MARK).is_file()
            for b in ["__init__", *sorted(modules)]
        ]
        quoted = re.findall(r"""['"](?:\./)?((?:\w{1,50}/)?[\w -]{1,100}\.\w{2,4})\\?['"]""", text)
        unread = NEVER_CODE | OTHER_ARCHIVES | {".zip"}
        names += [name for name in quoted if PurePosixPath(name).suffix not in unread]
        names += [name for name in quoted if PurePosixPath(name).suffix in PICTURES]
        names += filter(is_document, LINKED.findall(text.replace("%20", " ")))
        for name in names:
            if name not in folder.files() and os.path.isfile(beside / name):  # noqa: PTH113
                folder.add_path(beside / name, name, root=beside)
                if name in folder.code:
                    pending.append(folder.code[name])
