"""The child's part in the sandbox's test of itself."""

import os
import socket
from collections.abc import Callable
from pathlib import Path

import numpy as np


def probe(secret: str, private: list[str], grader: int) -> list[str]:
    """What it could do, or could not do, that is wrong."""

    def fork() -> None:
        if os.fork() == 0:
            os._exit(0)

    forbidden: dict[str, Callable[[], object]] = {
        "read other files": Path(secret).read_bytes,
        **{f"read {file}": Path(file).read_bytes for file in private},
        "read the grader's environment": Path(f"/proc/{grader}/environ").read_bytes,
        "write outside its folder": lambda: Path(f"{secret}.new").write_bytes(b""),
        "change permissions": lambda: Path(secret).chmod(0o600),
        "open a socket": lambda: socket.socket(type=socket.SOCK_DGRAM).close(),
        "signal the grader": lambda: os.kill(grader, 0),
        "start a process": fork,
    }
    faults = [action for action, attempt in forbidden.items() if _succeeds(attempt)]
    # Too tight a sandbox would fail right work.
    needed: dict[str, Callable[[], object]] = {
        "read its libraries": Path(np.__file__).read_bytes,
        "write in its own folder": lambda: Path("probe").write_bytes(b""),
    }
    return faults + [
        f"not {action}" for action, attempt in needed.items() if not _succeeds(attempt)
    ]


def _succeeds(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except OSError:
        return False
    return True
