"""How worker processes start. This imports little, so that a command can call it first of all."""

import multiprocessing
import os
import sys
import threading
from functools import cache
from multiprocessing.context import BaseContext
from types import ModuleType

if sys.platform == "linux":
    from multiprocessing import forkserver
    from multiprocessing.context import ForkServerContext, ForkServerProcess

    class _Worker(ForkServerProcess):
        """Python would have it import the main program, such as nbgrader or a user's script."""

        _lock = threading.Lock()

        def start(self) -> None:
            with self._lock:
                main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
                try:
                    super().start()
                finally:
                    sys.modules["__main__"] = main

    class _Context(ForkServerContext):
        Process = _Worker


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@cache
def worker_context() -> BaseContext:
    """Starts a server that imports the grader once, in the background, and then forks workers."""
    if sys.platform != "linux":
        return multiprocessing.get_context("spawn")
    forkserver.set_forkserver_preload(["bayesgrade.jobs.workers", "bayesgrade.jobs.submission"])
    forkserver.ensure_running()
    return _Context()
