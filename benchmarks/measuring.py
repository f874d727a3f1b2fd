"""What commands cost, with all the processes that they start, on an otherwise idle machine."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

# As after an ordinary install, Python may keep its bytecode.
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"} | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float
    """The peak of all the processes together, with shared pages counted once."""
    sandboxed: float
    """The part of `cpu` that was spent in the sandbox's children."""

    def __add__(self, then):
        peak = max(self.megabytes, then.megabytes)
        sandboxed = self.sandboxed + then.sandboxed
        return Cost(self.wall + then.wall, self.cpu + then.cpu, peak, sandboxed)

    def __str__(self):
        return f"{self.wall:7.2f} s wall {self.cpu:7.1f} s CPU {self.megabytes:5.0f} MB"


def measure(*command, cwd=None, statuses=(0,)):
    before, started, peak, sandboxed = _cpu(), time.monotonic(), 0, {}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([*map(str, command)], cwd=cwd, env=ENVIRONMENT, **quiet)
    while (status := _waited(process)) is None:
        memory = 0
        with suppress(psutil.Error):
            for member in [process, *process.children(recursive=True)]:
                with suppress(psutil.Error):
                    memory += member.memory_full_info().pss
                    if "bayesgrade.sandbox.server" in member.cmdline():
                        sandboxed[member.pid] = sum(member.cpu_times()[2:4])
        peak = max(peak, memory)
    if status not in statuses:
        raise SystemExit(f"{' '.join(map(str, command))} ended with status {status}")
    return Cost(time.monotonic() - started, _cpu() - before, peak / 1e6, sum(sandboxed.values()))


def _waited(process):
    with suppress(psutil.TimeoutExpired):
        return process.wait(0.5)
    return None


def _cpu():
    """The whole machine's, since a process's own count misses children that nobody waited for."""
    times = psutil.cpu_times()
    return times.user + times.nice + times.system
