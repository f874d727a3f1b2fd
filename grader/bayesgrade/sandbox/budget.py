"""What one submission may take, however many children and retries it goes through."""

import time

from bayesgrade.core import limits
from bayesgrade.core.errors import Failure, TooSlow
from bayesgrade.core.flags import Flag
from bayesgrade.sandbox.process import OUT_OF_TIME, Child


class Budget:
    """It counts this thread's CPU time, and that of one child after another."""

    def __init__(self, seconds: float) -> None:
        self.excess = f"The submission has used all of its {seconds:g} s, and was stopped."
        self._end = time.thread_time() + seconds
        self._child: Child | None = None
        self._kept = 0

    def charge_for(self, child: Child) -> None:
        """From now on."""
        self._end += child.used() - self._used()
        self._child = child

    def left(self) -> float:
        return 0 if self._is_closing_time() else self._end - time.thread_time() - self._used()

    def allow(self, seconds: float, excess: str) -> None:
        """Let the child have this much more time, or else what is left."""
        if self._child:
            self._child.allow(*min((seconds, excess), (self.left(), self.excess)))

    def require(self) -> None:
        if self.left() <= 0:
            raise TooSlow(OUT_OF_TIME if self._is_closing_time() else self.excess)

    def keep(self, size: int, free: int = limits.LARGE_ANSWER) -> None:
        """Count an answer, since the checks keep it outside the child's limit on memory.

        Small ones are `free`, so that one task's flood cannot fail the others.
        """
        if size > free:
            self._kept += size
            if self._kept > limits.LARGE_ANSWERS:
                excess = f"large answers came to more than {limits.LARGE_ANSWERS // limits.MB} MB"
                message = f"This submission's {excess}, which is the limit."
                raise Failure(message, flag=Flag("too_slow", excess))

    def _is_closing_time(self) -> bool:
        return self._child is not None and time.monotonic() > self._child.closing_time

    def _used(self) -> float:
        return self._child.used() if self._child else 0


def too_slow(what: str, seconds: float) -> str:
    return f"{what} took more than {seconds:g} s, and was stopped. Is there a loop that never ends?"
