"""What downloads of a class's work have in common."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from bayesgrade.submission.kinds import OTHER_ARCHIVES, is_named_as_code
from bayesgrade.submission.reading import Part


@dataclass(frozen=True)
class DownloadItem:
    """A file or folder at the top level of a download."""

    name: str
    is_folder: bool
    parts: list[Part]
    """Its contents, named as they are within it."""

    def named(self, file: str) -> list[Part]:
        return self.parts if self.is_folder else [replace(part, name=file) for part in self.parts]


def key_for(name: str, number: str = "") -> str:
    # A zip's names may be longer than a folder's can be.
    name = name.encode(errors="surrogateescape")[:200].decode(errors="surrogateescape")
    return f"{name}_{number[:30]}" if number else name


def most_usual(exercises: Iterable[str]) -> list[str]:
    """The exercises that a download seems to be for, given the exercise of each submission."""
    counts = Counter(exercises)
    return sorted(name for name, count in counts.items() if 2 * count > max(counts.values()))


def is_work(name: str) -> bool:
    return is_named_as_code(name) or PurePosixPath(name).suffix.lower() in {".zip", *OTHER_ARCHIVES}
