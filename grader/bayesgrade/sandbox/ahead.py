"""Making the planned calls of a check early, so that many of them share one trip to the child."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from bayesgrade.authoring.task import Task
from bayesgrade.core.errors import Failure

BATCH_CALLS, BATCH_BYTES = 100, 2**19

Sent = bytes | Failure
"""A reply as the child sent it, or else what stopped the child."""


class LookAhead:
    """For one run of one check, whose cases each begin with one of the planned calls."""

    def __init__(self) -> None:
        self._next: dict[tuple[Task, bytes], Sent] = {}
        self._made_later, self._has_strayed = 0, False

    def digests(
        self, task: Task, calls: Sequence[bytes], send: Callable[[Sequence[bytes], int], list[Sent]]
    ) -> Iterator[bytes]:
        """`send` takes some calls and the number of the first. It may make only the first few."""
        done = 0
        while batch := calls[done : done + BATCH_CALLS]:
            # The first goes alone, since its case shows whether the test makes other calls too.
            room = BATCH_BYTES if done else 0
            count = max(1, sum(size <= room for size in accumulate(map(len, batch))))
            self._made_later = len(replies := send(batch[:count], done))
            for call, reply in zip(batch, replies, strict=False):
                self._next, self._made_later = {(task, call): reply}, self._made_later - 1
                yield hashlib.sha256(reply).digest() if isinstance(reply, bytes) else b""
                self._next, done = {}, done + 1
                if self._has_strayed:
                    return

    def take(self, task: Task, call: bytes) -> Sent | None:
        return self._next.pop((task, call), None)

    def stray(self) -> bool:
        """Notes a request that was not planned. Says whether later calls have gone before it."""
        self._has_strayed = True
        return self._made_later > 0

    @property
    def is_followed(self) -> bool:
        return not (self._next or self._has_strayed)
