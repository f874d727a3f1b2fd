"""The time that one submission may take, however many children and retries it goes through."""

import time

from bayesgrade.failure import TooSlow
from bayesgrade.sandbox.process import Child


class Budget:
    """It counts this thread's CPU time, and that of one child after another."""

    def __init__(self, seconds: float) -> None:
        self.excess = f"The submission has used all of its {seconds:g} s, and was stopped."
        self._end = time.thread_time() + seconds
        self._child: Child | None = None

    def charge_for(self, child: Child) -> None:
        """From now on."""
        self._end += child.used() - self._used()
        self._child = child

    def left(self) -> float:
        return self._end - time.thread_time() - self._used()

    def require(self) -> None:
        if self.left() <= 0:
            raise TooSlow(self.excess)

    def _used(self) -> float:
        return self._child.used() if self._child else 0
