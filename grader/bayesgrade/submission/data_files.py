"""The files that a student's code finds when it runs."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from bayesgrade.core import limits
from bayesgrade.submission.folder import Folder
from bayesgrade.submission.kinds import is_system_file, largest_kept

MAY_FIND_A_TABLE = re.compile(rb"csv|data/|glob\b|(list|iter|scan)dir|walk")


def named_files(
    folder: Folder, code: bytes, tables: Mapping[str, bytes]
) -> Iterator[tuple[str, bytes]]:
    """The course's tables, and those of the student's own files that their code names.

    In place of a file that is too large there is a note, which the child shows if it is wanted.
    """
    may_search = MAY_FIND_A_TABLE.search(code)
    for name, table in tables.items():
        if name != "README.md" and (may_search or is_named(name, code)):
            yield from [(PurePosixPath(name).name, table), (f"data/{name}", table)]
    room = limits.DISK // 2 - sum(map(len, tables.values()))
    for path, content in folder.data.items():
        if is_named(path, code) and len(content) <= room:
            room -= len(content)
            yield PurePosixPath(path).name, content
        elif is_named(path, code):
            most = _size(limits.DISK // 2)
            yield _left_out(path, f"with it, the data files come to more than the limit of {most}")
    for path in folder.ignored:
        file = PurePosixPath(path)
        largest = largest_kept(file.suffix.lower())
        if largest > 0 and is_named(path, code) and not is_system_file(file.name):
            limit = f"the limit of {_size(largest)} for a {file.suffix} file"
            yield _left_out(path, f"it is larger than {limit}")


def _left_out(path: str, cause: str) -> tuple[str, bytes]:
    name = PurePosixPath(path).name
    reason = f"{name} was not given to your code, because {cause}"
    return f"{limits.LEFT_OUT_FOLDER}/{name}", reason.encode(errors="replace")


def _size(size: int) -> str:
    return f"{size // limits.MB} MB" if size >= limits.MB else f"{size // 1000} kB"


def files_beside(folder: Folder, main: str) -> Iterator[tuple[str, bytes]]:
    """The files in the main one's folder, by their paths from there. The smallest have priority."""
    room, here = limits.DISK // 4, main.removesuffix(PurePosixPath(main).name)
    modules = {name: content for name, content in folder.code.items() if name.endswith(".py")}
    files = sorted((folder.data | modules).items(), key=lambda file: len(file[1]))
    for path, content in files[: limits.DISK_FILES // 10]:
        if path.startswith(here) and (room := room - len(content)) >= 0:
            yield path.removeprefix(here), content


def is_named(path: str, code: bytes) -> bool:
    name = PurePosixPath(path).name
    return "." in name[1:] and len(name) < 100 and json.dumps(name)[1:-1].encode() in code
