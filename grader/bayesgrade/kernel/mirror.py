"""Keeping two processes' working folders alike, so that a test can read a student's files."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from bayesgrade.core import limits
from bayesgrade.core.surroundings import write_files


class Mirror:
    def __init__(self) -> None:
        self.folder = Path.cwd()
        self._stamps: dict[str, tuple[int, int]] = {}

    def write(self, files: Mapping[str, bytes | None]) -> None:
        """Takes on the other side's changes. None stands for a file that was deleted."""
        for name in (name for name in files if files[name] is None and name in self._stamps):
            (self.folder / name).unlink(missing_ok=True)
        write_files(self.folder, {name: data for name, data in files.items() if data is not None})
        now = dict(_stamps(self.folder))
        self._stamps = {n: s for n, s in self._stamps.items() if n not in files}
        self._stamps |= {name: now[name] for name in files if name in now}

    def changes(self) -> dict[str, bytes | None]:
        """The files that have changed here since this was last asked."""
        before, self._stamps = self._stamps, dict(_stamps(self.folder))
        changed: dict[str, bytes | None] = dict.fromkeys(before.keys() - self._stamps.keys())
        room = limits.VALUE_BYTES // 2
        for name, stamp in self._stamps.items():
            if stamp != before.get(name) and (room := room - stamp[0]) >= 0:
                with suppress(OSError):
                    changed[name] = (self.folder / name).read_bytes()
        return changed


def _stamps(folder: Path, start: str = "") -> Iterator[tuple[str, tuple[int, int]]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_file():
                yield start + entry.name, (entry.stat().st_size, entry.stat().st_mtime_ns)
            elif not entry.name.startswith((".", "__pycache__")):
                yield from _stamps(Path(entry.path), f"{start}{entry.name}/")
