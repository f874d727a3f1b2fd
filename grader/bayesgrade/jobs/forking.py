"""How worker processes start. This imports little, so that a command can call it first of all."""

import multiprocessing
import sys
from functools import cache
from multiprocessing.context import BaseContext


@cache
def worker_context() -> BaseContext:
    """Starts a server that imports the grader once, in the background, and then forks workers."""
    if sys.platform != "linux":
        return multiprocessing.get_context("spawn")
    from multiprocessing import forkserver

    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["bayesgrade.jobs.workers", "bayesgrade.jobs.submission"])
    forkserver.ensure_running()
    return context
