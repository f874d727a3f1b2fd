"""Running jobs on a Dask cluster. Dask queues them, and reruns any whose worker dies."""

import asyncio
import ipaddress
import sys
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from distributed import Client
from distributed.comm import get_address_host_port, parse_address

from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import printable
from bayesgrade.jobs import runner
from bayesgrade.jobs.runner import Job, SearchJob, WorkerSetup

CONNECT_SECONDS = 10
UNENCRYPTED = (
    "each job holds the solutions, and tcp:// does not encrypt them. Use tls://, or else keep "
    "the scheduler and its workers on 127.0.0.1"
)


class Cluster:
    """Sends jobs only to workers with a private connection, the same software and a sandbox."""

    def __init__(self, setup: WorkerSetup, address: str) -> None:
        self._setup, self._address = setup, address
        self._fit: dict[str, int] = {}
        self._refused: set[str] = set()
        self._had_workers = False
        self._sent: dict[Future[Any], set[str]] = {}
        if "://" in address and not address.startswith(("tcp://", "tls://")):
            raise UsageError("a scheduler's address starts with tcp:// or tls://.")
        if not _is_private(address):
            raise UsageError(f"refused the scheduler at {address}: {UNENCRYPTED}.")
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise UsageError(f"cannot reach the Dask scheduler at {address}: {error}") from None
        try:
            if not self.capacity():
                print(f"Waiting for a worker to join {address}", file=sys.stderr)
        except BaseException:
            self.close()
            raise

    def capacity(self) -> int:
        try:
            threads: dict[str, int] = self._client.nthreads()
            if new := threads.keys() - self._fit.keys() - self._refused:
                self._examine({worker: threads[worker] for worker in new})
        except (OSError, RuntimeError, AttributeError):
            raise UsageError(f"lost the Dask scheduler at {self._address}.") from None
        self._fit = {worker: count for worker, count in self._fit.items() if worker in threads}

        # Cancel a job whose workers have all gone, or it would wait for ever. It is sent again.
        self._sent = {future: chosen for future, chosen in self._sent.items() if not future.done()}
        for future, chosen in self._sent.items():
            if chosen.isdisjoint(self._fit):
                future.cancel()
        # A suitable worker that has died may be restarting, so give up only if there never was one.
        if threads and threads.keys() <= self._refused and not self._had_workers:
            raise UsageError(f"every worker at {self._address} was refused.")
        return sum(self._fit.values())

    def submit(self, job: Job | SearchJob) -> Future[Any]:
        # Unless told that they are not pure, Dask merges identical jobs.
        executor = self._client.get_executor(pure=False, workers=list(self._fit))
        future: Future[Any] = executor.submit(runner.carry_out, self._setup, job)
        self._sent[future] = set(self._fit)
        return future

    def stop(self, key: str) -> None:
        with suppress(OSError):
            self._client.run(runner.stop, key, workers=[*self._fit], on_error="ignore")

    def close(self) -> None:
        with suppress(OSError):
            self._client.close()

    def _examine(self, workers: dict[str, int]) -> None:
        # Testing a worker sends it the course, so its address is checked first.
        answers = {worker: UNENCRYPTED for worker in workers if not _is_private(worker)}
        if private := [worker for worker in workers if worker not in answers]:
            answers |= self._client.run(_get_ready, self._setup, workers=private, on_error="return")
        for worker, error in answers.items():
            if error is None:
                self._fit[worker], self._had_workers = workers[worker], True
            else:
                self._refused.add(worker)
                print(printable(f"Refused the worker at {worker}: {error}"), file=sys.stderr)


def _is_private(address: str) -> bool:
    """Whether all that is sent to this address is encrypted, or stays on the machine.

    No name but `localhost` counts as this machine, since a name can lead elsewhere tomorrow.
    """
    try:
        if parse_address(address)[0] == "tls":
            return True
        host, _ = get_address_host_port(address)
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


async def _get_ready(setup: WorkerSetup) -> None:
    await asyncio.to_thread(runner.get_ready, setup)  # or the worker would miss its heartbeats
