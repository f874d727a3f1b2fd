"""Fits the limits to a machine that has less memory or time than they assume."""

import math
import time
from dataclasses import dataclass

from bayesgrade.core import limits


@dataclass(frozen=True)
class Allowance:
    """What a launcher lets its children have."""

    memory: int = limits.MEMORY
    """In bytes, for each child."""
    deadline: float = math.inf
    """The `time.monotonic()` at which all student code is stopped."""

    @staticmethod
    def within(megabytes: float, minutes: float) -> "Allowance":
        """For a machine that kills the whole run if it takes more than this, counted from now."""
        memory = min(limits.MEMORY, megabytes * limits.MB - limits.GRADER_MEMORY)
        return Allowance(int(memory), time.monotonic() + 60 * minutes * limits.SHARE_OF_THE_RUN)
