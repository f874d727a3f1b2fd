"""Starting the fork server. This imports little, so that a command can do it first of all."""

import os
import shutil
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bayesgrade.core.limits import MB, MEMORY_VARIABLE
from bayesgrade.sandbox.allowance import Allowance

CONFINE = "bayesgrade.sandbox.confine"
"""A handout's copy of this package lacks this module, and so has no sandbox."""
# What Python needs in order to find itself and its libraries. Nothing else is passed on.
INHERITED: tuple[str, ...] = ("LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONHOME", "SYSTEMROOT")
if sys.platform == "win32":
    INHERITED += ("PATH",)  # where conda keeps its libraries
THREAD_SETTINGS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA")


class Server:
    """The server's process. It imports its libraries, and then waits to be told what is private."""

    def __init__(self, allowance: Allowance) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="bayesgrade-")).resolve()
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                [*python_for("server"), str(theirs.fileno()), str(self.folder)],
                env=environment(self.folder, allowance),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    def close(self) -> None:
        self.control.close()
        self._process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)  # if the server was killed


_early: list[Server] = []


@contextmanager
def started_early(allowance: Allowance) -> Iterator[None]:
    """Starts a server for the next sandbox, so that its imports run beside the caller's."""
    if sys.platform == "linux":
        _early.append(Server(allowance))
    try:
        yield
    finally:
        while _early:
            _early.pop().close()


def new_server(allowance: Allowance) -> Server:
    return _early.pop() if _early else Server(allowance)


def python_for(module: str) -> list[str]:
    return [sys.executable, "-P", "-m", f"bayesgrade.sandbox.{module}"]


def environment(folder: Path, allowance: Allowance) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **{f"{library}_NUM_THREADS": "1" for library in THREAD_SETTINGS},
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(folder)),
        MEMORY_VARIABLE: str(allowance.memory),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "MALLOC_ARENA_MAX": "1",  # or each thread reserves 64 MB of the memory limit
        # Memory that an array has freed is kept for the next, which saves a fault for each page.
        "MALLOC_MMAP_THRESHOLD_": str(4 * MB),
        "MALLOC_TRIM_THRESHOLD_": str(16 * MB),
        "MPLBACKEND": "Agg",
    }
