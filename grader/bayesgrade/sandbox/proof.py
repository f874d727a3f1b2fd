"""The sandbox's test of itself, before any student's code runs."""

import os
import socket
import tempfile
from collections.abc import Callable
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from bayesgrade.failure import Failure, Refusal
from bayesgrade.sandbox.process import Child


def prove(start: Callable[[], Child]) -> None:
    spec = find_spec("bayesgrade_reference")
    with tempfile.TemporaryDirectory() as outside, closing(start()) as child:
        secret = Path(outside, "secret")
        secret.touch()
        child.allow(10, "it did not answer")
        child.send("probe", str(secret), spec.origin if spec else str(secret), os.getpid())
        try:
            _, possible = child.receive()
        except Failure:
            raise Refusal("the sandbox failed its own test: a child could not start") from None
    if possible:
        raise Refusal(f"the sandbox failed its own test: a child could {' and '.join(possible)}")


def probe(secret: str, reference: str, grader: int) -> list[str]:
    """In the child: what it could do, or could not do, that is wrong."""

    def fork() -> None:
        if os.fork() == 0:
            os._exit(0)

    forbidden: dict[str, Callable[[], object]] = {
        "read other files": Path(secret).read_bytes,
        "read the reference": Path(reference).read_bytes,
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
