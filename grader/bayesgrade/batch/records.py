"""The files in which a results folder remembers things from one run to the next."""

import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from bayesgrade.batch.owned import write_whole
from bayesgrade.core.errors import UsageError

T = TypeVar("T")
_READERS: dict[type, TypeAdapter[Any]] = {}


def read_record(path: Path, kind: type[T]) -> T:
    try:
        return _reader(kind).validate_python(json.loads(path.read_bytes()))
    except (ValueError, FileNotFoundError):
        raise UsageError(
            f"{path} is damaged or missing. Restore it, or choose another --out."
        ) from None


def write_record(path: Path, record: object) -> None:
    """`record` is made of dataclasses and plain values."""
    keep(path, json.dumps(record, default=vars).encode())


def keep(path: Path, content: bytes) -> None:
    """Write a file and read it back, since the caller may go on to delete the original."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content)
    if path.read_bytes() != content:
        raise UsageError(f"{path} does not hold what was just written to it. Check the disk.")


def _reader(kind: type[T]) -> TypeAdapter[T]:
    if kind not in _READERS:
        _READERS[kind] = TypeAdapter(kind)
    return _READERS[kind]
