"""Where jobs run: an executor of processes on this machine, or else a Dask cluster's."""

import os
import signal
import sys
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from itertools import islice
from multiprocessing.connection import Connection
from queue import SimpleQueue
from time import sleep
from typing import Any, Protocol, TypeVar

from bayesgrade.core import limits
from bayesgrade.core.errors import UsageError
from bayesgrade.jobs import runner
from bayesgrade.jobs.forking import worker_context
from bayesgrade.jobs.retries import findings_of, reports_of, should_retry
from bayesgrade.jobs.runner import Job, SearchJob, WorkerSetup
from bayesgrade.loader.printed import Printed

Key = TypeVar("Key")


class Workers(Protocol):
    def capacity(self) -> int:
        """How many jobs can run at once, just now."""

    def submit(self, job: Job | SearchJob) -> Future[Any]: ...
    def stop(self, key: str) -> None: ...
    def close(self) -> None: ...


def open_workers(setup: WorkerSetup, count: int, scheduler: str | None) -> Workers:
    if not scheduler:
        return LocalWorkers(setup, count)
    if not find_spec("distributed"):
        raise UsageError("--scheduler needs the dask extra: pip install '.[dask]'")
    from bayesgrade.jobs.cluster import Cluster

    return Cluster(setup, scheduler)


def run_all(
    workers: Workers, pending: Iterable[tuple[Key, Job | SearchJob]]
) -> Iterator[tuple[Key, Any]]:
    """Yields each job's result as it finishes. Only a few jobs are in memory at a time.

    That is a `Job`'s reports, or a `SearchJob`'s findings. A search that keeps failing gives None.
    """
    fresh = ((key, job, 1) for key, job in pending)
    waiting = [*islice(fresh, 1)]
    running: dict[Future[Any], tuple[Key, Job | SearchJob, int]] = {}
    while waiting or running:
        # Twice the capacity, so that no worker waits while results are being written.
        room = 2 * workers.capacity()
        while waiting and len(running) < room:
            entry = waiting.pop()
            running[workers.submit(entry[1])] = entry
            waiting = waiting or [*islice(fresh, 1)]
        if not running:
            sleep(1)
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            key, job, tries = running.pop(future)
            if isinstance(job, Job):
                result: Any = reports_of(future, job.settings)
                has_failed = should_retry(result, tries)
            else:
                result = findings_of(future)
                has_failed = result is None and tries < limits.SEARCH_TRIES
            if has_failed:
                waiting.append((key, job, tries + 1))
            else:
                yield key, result


class LocalWorkers:
    """Each process has a pool of its own, since one process's death fails every job in a pool."""

    def __init__(self, setup: WorkerSetup, count: int) -> None:
        self._setup, self._count = setup, count
        self._context = worker_context()
        self._pipes: dict[ProcessPoolExecutor, tuple[Connection, Connection]] = {}
        self._sent: dict[ProcessPoolExecutor, set[str]] = defaultdict(set)
        """The keys of the other courses that each worker has been sent."""
        self._threads = ThreadPoolExecutor(count)
        self._idle: SimpleQueue[ProcessPoolExecutor] = SimpleQueue()
        for _ in range(count):
            self._idle.put(self._pool())
        try:
            for ready in [self._threads.submit(self._run, None) for _ in range(count)]:
                with suppress(BrokenProcessPool):  # its place is taken by a new one
                    ready.result()
        except BaseException:
            self.close()
            raise

    def capacity(self) -> int:
        return self._count

    def submit(self, job: Job | SearchJob) -> Future[Any]:
        return self._threads.submit(self._run, job)

    def stop(self, key: str) -> None:
        for _, ours in [*self._pipes.values()]:
            with suppress(OSError):  # its worker has just died
                ours.send(key)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for _, ours in [*self._pipes.values()]:
            ours.close()
        self._threads.shutdown()
        while not self._idle.empty():
            self._idle.get().shutdown()
        for pool in [*self._pipes]:
            self._drop(pool)

    def _pool(self) -> ProcessPoolExecutor:
        theirs, ours = self._context.Pipe(duplex=False)
        pool = ProcessPoolExecutor(1, self._context, _start_worker, (theirs, self._setup))
        self._pipes[pool] = theirs, ours
        return pool

    def _drop(self, pool: ProcessPoolExecutor) -> None:
        self._sent.pop(pool, None)
        for end in self._pipes.pop(pool):
            end.close()

    def _run(self, job: Job | SearchJob | None) -> Any:
        """With no job, the worker just gets ready."""
        pool, key = self._idle.get(), job.setup.course.key if job and job.setup else ""
        try:
            if job and job.setup and key not in self._sent[pool]:
                pool.submit(_keep, key, job.setup).result()
                self._sent[pool].add(key)
            return pool.submit(_work, key, job and replace(job, setup=None)).result()
        except BrokenProcessPool:
            self._drop(pool)
            pool = self._pool()
            raise
        finally:
            self._idle.put(pool)


_setups: dict[str, WorkerSetup] = {}
"""A course may be large, so each worker is sent it only once."""


def _keep(key: str, setup: WorkerSetup) -> None:
    _setups[key] = setup


def _work(key: str, job: Job | SearchJob | None) -> Any:
    return runner.carry_out(_setups[key], job) if job else runner.get_ready(_setups[key])


def _start_worker(pipe: Connection, setup: WorkerSetup) -> None:
    _keep("", setup)

    def end_with_parent() -> None:
        """The pipe brings the keys of jobs to stop. It closes even if the parent is killed."""
        with suppress(EOFError):
            while True:
                runner.stop(pipe.recv())
        runner.close_launchers()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = Printed()  # a model answer may print or warn
    warnings.simplefilter("ignore")
    threading.Thread(target=end_with_parent, daemon=True).start()
