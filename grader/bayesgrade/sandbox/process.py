"""One child, as the trusted process sees it: a pipe, and a watch on what it uses."""

import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, NoReturn

import psutil

from bayesgrade import limits
from bayesgrade.failure import Failure, TooSlow
from bayesgrade.sandbox import scratch, wire

TICK = 0.05
# Time is CPU time, so that load changes no mark. The clock is only a last resort.
WALL_FACTOR = 20
ASLEEP = (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)


class Child:
    def __init__(
        self,
        pid: int,
        requests: IO[bytes],
        replies: IO[bytes],
        folder: Path,
        end: Callable[[], int],
    ) -> None:
        """`end` kills the process and gives its exit status."""
        self.status: int | None = None
        self._process = psutil.Process(pid)
        self._requests, self._replies, self._folder, self._end = requests, replies, folder, end
        self._waiting = False
        self._wall = self._cpu = self._asleep = self._charged = 0.0
        self._received = 0
        self._threads = self._process.num_threads()
        self._limit = (float("inf"), "")
        self._fault: Failure | None = None
        self._closing = threading.Event()
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        self._watchdog.start()

    def clock(self) -> float:
        """The seconds that the child has used, in computing or in sleeping while we waited.

        It moves in ticks. To ask the system at each call would cost more than most calls do.
        """
        return max(self._cpu + self._asleep + self._charged, self._wall / WALL_FACTOR)

    def allow(self, seconds: float, excess: str) -> None:
        """Stop the child, with `excess` as the message, once it has used this much more time."""
        self._limit = (self.clock() + TICK + seconds, excess)

    def charge(self, seconds: float) -> None:
        """Count work that the trusted process did for the child."""
        self._charged += seconds

    def send(self, *message: object) -> None:
        self._waiting = True
        # If the child has gone, the next `receive` says why.
        with suppress(OSError, ValueError):
            self._requests.write(pickle.dumps(message, protocol=5))
            self._requests.flush()
        self._waiting = False

    def receive(self) -> wire.Message:
        if self.status is not None:
            self._died()
        self._waiting = True
        try:
            message = wire.receive(self._read)
        except EOFError:
            self._died()
        except wire.Junk:
            self.reject()
        self._waiting = False
        return message

    def settle(self) -> None:
        """After a task: answer for what it used, and leave no files or threads to the next."""
        with suppress(psutil.Error):
            written, threads = self._written(), self._process.num_threads()
            fault = self._fault or self._excess(written, threads)
            if fault or written > limits.MB or threads > self._threads:
                self.close()
            if fault:
                raise fault

    def reject(self) -> NoReturn:
        self.close()
        raise Failure("Your code wrote to the grader's own connection, and was stopped.")

    def close(self) -> None:
        if self.status is None:
            self._closing.set()
            self._watchdog.join()
            self.status = self._end()
            for pipe in (self._requests, self._replies):
                with suppress(OSError):
                    pipe.close()

    def _read(self, size: int) -> bytes:
        self._received += size
        return self._replies.read(size)

    def _died(self) -> NoReturn:
        self.close()
        if self._fault:
            raise self._fault
        status = self.status or 0
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        raise Failure(f"Your code ended or crashed Python itself ({how}).")

    def _watch(self) -> None:
        with suppress(psutil.Error):
            while not self._closing.wait(TICK):
                self._wall += TICK  # by ticks, so that time spent suspended does not count
                before, self._cpu = self._cpu, sum(self._process.cpu_times()[:2])
                # With other threads at work, the main one sleeps, and CPU time counts them.
                if self._waiting and before == self._cpu and self._process.status() in ASLEEP:
                    self._asleep += TICK
                if fault := self._excess(self._written(), self._process.num_threads()):
                    self._fault = fault
                    self._process.kill()
                    return

    def _excess(self, written: int, threads: int) -> Failure | None:
        deadline, message = self._limit
        if self.clock() > deadline:
            return TooSlow(message)
        if written > limits.DISK or scratch.is_overfull(self._folder):
            return Failure(
                f"Your code wrote more to disk than the limit of {limits.DISK // limits.MB} MB "
                f"or {limits.DISK_FILES} files, and was stopped."
            )
        if threads > limits.THREADS:
            return Failure(f"Your code started more than {limits.THREADS} threads.")
        return None

    def _written(self) -> int:
        """Bytes written anywhere but to us. This sees files that were deleted while open."""
        if sys.platform == "linux":
            with suppress(psutil.AccessDenied, AttributeError):
                return self._process.io_counters().write_chars - self._received
        return 0
