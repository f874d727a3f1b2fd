"""Writing into a folder that the user also edits. Only files that we wrote are ever replaced."""

import hashlib
import itertools
import json
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from bayesgrade.core.errors import UsageError

MANIFEST = ".written"
"""A line for each file that we have written: its name, and a digest of what it held."""
PARTIAL = ".bayesgrade-partial"
SUPERSEDED = "superseded"


class OwnedFiles:
    """Writes each file atomically. Names are relative to `root`, which the caller has locked."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.rescued: list[Path] = []
        """The new paths of files that were moved aside because someone may have edited them."""
        self._digests: dict[str, set[str]] = defaultdict(set)
        self._unrecorded: list[tuple[str, str]] = []
        for line in (root / MANIFEST).read_bytes().splitlines() if self.has_manifest() else []:
            with suppress(ValueError):  # a full disk may have cut it short
                name, digest = json.loads(line)
                self._digests[name].add(digest)

    def has_manifest(self) -> bool:
        return (self.root / MANIFEST).exists()

    def adopt(self, name: str, *, is_intact: bool = False) -> None:
        """Records an existing file as ours. Unless it `is_intact`, it counts as edited."""
        if (path := self.root / name).is_file():
            self._note(name, path.read_bytes() if is_intact else b"")

    def names(self) -> list[str]:
        return list(self._digests)

    def is_ours(self, name: str) -> bool:
        return name in self._digests and os.path.lexists(self.root / name)

    def is_intact(self, name: str) -> bool:
        """Whether we wrote the file, and nobody has edited it since."""
        path = self.root / name
        return path.is_file() and _digest(path.read_bytes()) in self._digests.get(name, ())

    def require_free(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self._digests and os.path.lexists(self.root / name):
                raise UsageError(
                    f"{self.root / name} was not written by bayesgrade, and would be overwritten. "
                    "Move it, or choose another --out."
                )

    def write(self, name: str, content: str | bytes) -> None:
        path, content = self.root / name, content.encode() if isinstance(content, str) else content
        self.require_free([name])
        if self.is_ours(name) and not self.is_intact(name):
            self.rescued.append(self.set_aside(name))
        # The manifest is written first, so that after a crash the file is still known to be ours.
        self._note(name, content)
        with (self.root / MANIFEST).open("a", encoding="ascii") as manifest:
            manifest.writelines(f"\n{json.dumps(entry)}" for entry in self._unrecorded)
        self._unrecorded.clear()
        write_whole(path, content)

    def remove(self, name: str) -> None:
        if self.is_intact(name):
            (self.root / name).unlink()
        elif self.is_ours(name):
            self.rescued.append(self.set_aside(name))

    def set_aside(self, name: str) -> Path:
        path = self.root / name
        (folder := path.parent / SUPERSEDED).mkdir(exist_ok=True)
        others = (folder / f"{path.stem}-{n}{path.suffix}" for n in itertools.count(2))
        places = itertools.chain([folder / path.name], others)
        return path.rename(next(place for place in places if not os.path.lexists(place)))

    def _note(self, name: str, content: bytes) -> None:
        if (digest := _digest(content)) not in self._digests[name]:
            self._digests[name].add(digest)
            self._unrecorded.append((name, digest))


def write_whole(path: Path, content: bytes) -> None:
    # The folder is locked, so a fixed name is safe, and the next run clears up after a crash.
    partial = path.with_name(PARTIAL)
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]
