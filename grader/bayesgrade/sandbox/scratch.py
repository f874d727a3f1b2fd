"""The child's one writable folder, which it may have made as awkward as it can."""

import os
import shutil
import tempfile
import uuid
from pathlib import Path

from bayesgrade.core import limits
from bayesgrade.core.errors import DISK_ERRORS, MachineFault


def disk_fault(folder: Path) -> MachineFault | None:
    """Only a write shows it: the free space that the system reports knows nothing of quotas."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(bytes(2**15))
    except OSError as error:
        if error.errno in DISK_ERRORS:
            return MachineFault(f"its temporary folder cannot be written to ({error.strerror})")
    return None


def is_short_of_room() -> bool:
    """Whether a child could not write all that it is allowed to."""
    return shutil.disk_usage(tempfile.gettempdir()).free < limits.DISK


def is_overfull(folder: Path) -> bool:
    pending, entries, size = [str(folder)], 0, 0
    while pending:
        try:
            with os.scandir(pending.pop()) as listing:
                for entry in listing:
                    entries += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if entries > limits.DISK_FILES or size > limits.DISK:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # too deep or too private to measure
            return True
    return False


def empty(folder: Path) -> None:
    """Unlike `shutil.rmtree`, this copes with any depth and any permissions."""
    while entries := list(folder.iterdir()):
        for entry in entries:
            if not entry.is_dir():
                entry.unlink()
                continue
            entry.chmod(0o700)
            for inner in list(entry.iterdir()):
                inner.chmod(0o700)
                inner.rename(folder / uuid.uuid4().hex)
            entry.rmdir()
