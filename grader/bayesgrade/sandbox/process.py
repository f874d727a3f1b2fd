"""One child, as the trusted process sees it: a pipe, and a watch on what it uses."""

import io
import math
import os
import select
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NoReturn

import psutil

from bayesgrade.core import codec, limits
from bayesgrade.core.errors import Failure, MachineFault, TooSlow
from bayesgrade.core.proxy import Ask, pickled
from bayesgrade.sandbox import scratch

TICK = 0.05
# Time is CPU time, so that load changes no mark. A smaller share is the machine's fault.
LEAST_SHARE = 1 / 20
# No accident in Python raises these, and a confined child may not send them to itself.
FROM_OUTSIDE = {"SIGKILL", "SIGTERM", "SIGINT", "SIGQUIT", "SIGHUP", "SIGXCPU"}
OUT_OF_TIME = (
    "The time that this machine allows for a whole submission ran out, and it was stopped."
)
KILL = getattr(signal, "SIGKILL", signal.SIGTERM)  # Windows has only the second


class Child:
    def __init__(
        self,
        pid: int,
        requests: IO[bytes],
        replies: IO[bytes],
        folder: Path,
        end: Callable[[], int],
        closing_time: float = math.inf,
    ) -> None:
        """`end` kills the process and gives its exit status.

        At `closing_time`, on the monotonic clock, it is stopped however little it has used.
        """
        self.closing_time = closing_time
        self.status: int | None = None
        self.last_size = 0
        """The bytes in the latest message."""
        self._requests, self._replies, self._folder, self._end = requests, replies, folder, end
        self._waiting = self._has_hung_up = False
        self._waited = self._asleep = self._charged = 0.0
        self._received = 0
        self._deadline, self._too_slow, self._most_waited = math.inf, "", math.inf
        self._fault: Failure | MachineFault | None = None
        self._closing = threading.Event()
        self._process = psutil.Process(pid)
        self._cpu, self._threads = sum(self._process.cpu_times()[:2]), self._process.num_threads()
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        self._watchdog.start()

    def used(self) -> float:
        """The seconds that the child has used, in computing or in sleeping while we waited.

        It moves in ticks. To ask the system at each call would cost more than most calls do.
        """
        return self._cpu + self._asleep

    def clock(self) -> float:
        """The same, with the work that the trusted process has done for it."""
        return self.used() + self._charged

    def allow(self, seconds: float, excess: str) -> None:
        """Stop the child, with `excess` as the message, once it has used this much more time."""
        self._too_slow, self._deadline = excess, self.clock() + TICK + seconds
        self._most_waited = self._waited + max(seconds, 1) / LEAST_SHARE

    def charge(self, seconds: float) -> None:
        self._charged += seconds

    def send(self, *message: object) -> None:
        self._waiting = True
        # If the child has gone, the next `receive` says why.
        with suppress(OSError, ValueError):
            self._requests.write(pickled(message))
            self._requests.flush()
        self._waiting = False

    def receive(self, ask: Ask | None = None) -> list[Any]:
        """The next message: the name of its kind, and then its contents. Its proxies use `ask`."""
        return self.decoded(self.receive_whole(), ask)

    def decoded(self, sent: bytes, ask: Ask | None = None) -> list[Any]:
        try:
            message: list[Any] = codec.receive(io.BytesIO(sent).read, ask)
        except codec.Junk:
            self.reject()
        is_a_message = type(message) is list and bool(message) and type(message[0]) is str
        return message if is_a_message else self.reject()

    def receive_whole(self) -> bytes:
        """The next message as it was sent."""
        if self.status is not None:
            self._died()
        self.last_size = 0
        try:
            return b"".join(codec.next_message(self._read))
        except EOFError:
            # It may only have closed the pipe. If we killed it now, we could not tell who had.
            self._waiting = self._has_hung_up = True
            while self._watchdog.is_alive() and self._is_alive():
                time.sleep(0.002)
            self._died()
        except codec.Junk:
            self.reject()

    def settle(self) -> None:
        """After a task: answer for what it used, and leave no files or threads to the next."""
        with suppress(psutil.NoSuchProcess):
            written, threads = self._written(), self._process.num_threads()
            fault = self._fault or self._excess(written, threads)
            if fault or written > limits.MB or threads > self._threads:
                self.close()
            if fault:
                raise fault

    def interrupt(self) -> None:
        """From any thread. To whoever is using it, it has been killed from outside."""
        with suppress(psutil.Error):
            self._process.kill()

    def reject(self) -> NoReturn:
        self.close()
        raise Failure("Your code wrote to the grader's own connection, and was stopped.")

    def close(self) -> None:
        """Raises a MachineFault if whatever the child did cannot be trusted to be its own doing."""
        if self.status is None:
            self._closing.set()
            self._watchdog.join()
            # Ending the child empties its folder, which would make room.
            self._fault = scratch.disk_fault(self._folder) or self._fault
            try:
                self.status = self._end()
            except OSError:
                self.status, self._fault = -KILL, MachineFault("the sandbox was stopped")
            for pipe in (self._requests, self._replies):
                with suppress(OSError):
                    pipe.close()
        if isinstance(self._fault, MachineFault):
            raise self._fault

    def _read(self, size: int) -> bytes:
        self._received += size
        self.last_size += size
        self._waiting = True
        data = self._replies.read(size)
        self._waiting = False
        return data

    def _keeps_us_waiting(self) -> bool:
        """On a busy machine it may have answered long ago, and be waiting for us."""
        if not self._waiting or self._process.status() != psutil.STATUS_SLEEPING:
            return False
        if self._has_hung_up or sys.platform == "win32":  # which cannot poll a pipe
            return True
        (poll := select.poll()).register(self._replies, select.POLLIN)
        return not poll.poll(0) and self._waiting

    def _is_alive(self) -> bool:
        try:
            return self._process.status() not in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
        except psutil.NoSuchProcess:
            return False

    def _died(self) -> NoReturn:
        self.close()
        status = self.status or 0
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        if not self._fault and any(-status == getattr(signal, n, None) for n in FROM_OUTSIDE):
            self._fault = MachineFault(f"the code was stopped from outside ({how})")
        raise self._fault or Failure(f"Your code ended or crashed Python itself ({how}).")

    def _watch(self) -> None:
        try:
            while not self._fault and not self._closing.wait(TICK):
                # By ticks, so that time spent suspended does not count.
                self._waited += TICK * self._waiting
                before, self._cpu = self._cpu, sum(self._process.cpu_times()[:2])
                # With other threads at work, the main one sleeps, and CPU time counts them.
                if before == self._cpu and self._keeps_us_waiting():
                    self._asleep += TICK
                self._fault = self._excess(self._written(), self._process.num_threads())
        except psutil.NoSuchProcess:
            return
        except Exception as error:  # with no watch, there would be no limits
            self._fault = MachineFault(f"the code could not be watched ({error!r})")
        if self._fault:
            with suppress(OSError):
                os.kill(self._process.pid, KILL)

    def _excess(self, written: int, threads: int) -> Failure | MachineFault | None:
        if time.monotonic() > self.closing_time:
            return TooSlow(OUT_OF_TIME)
        if self.clock() > self._deadline:
            return TooSlow(self._too_slow)
        if self._waited > self._most_waited:
            return MachineFault("the machine gave the code almost no time to run")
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
            # Not every kernel keeps this count, and gVisor words it in its own way.
            with suppress(psutil.AccessDenied, AttributeError, OSError, RuntimeError, ValueError):
                return self._process.io_counters().write_chars - self._received
        return 0
