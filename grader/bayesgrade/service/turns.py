"""Which job starts next, and which gives way, so that quick work never waits behind slow work."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

QUICK_SECONDS = 3
"""A job that has run for longer than this is slow."""
HEAVY_LIMIT = 30
"""An exercise that allows a call this many seconds is expected to be slow."""


class QueuedAttempt(NamedTuple):
    """An attempt that is waiting, or running."""

    attempt: int
    student: int
    offering: int
    limit: float
    """The most seconds that its exercise allows one call."""
    received: datetime
    is_regrade: bool


@dataclass
class Turns:
    slow_jobs: int | None = None
    """How many slow jobs keep their workers, whoever is waiting. By default, three in four."""
    started: dict[QueuedAttempt, float] = field(default_factory=dict)
    _stopped: set[int] = field(default_factory=set)
    _last_served: dict[int, datetime] = field(default_factory=dict)
    _last_started: dict[int, float] = field(default_factory=dict)
    """By class."""

    def next(self, waiting: Sequence[QueuedAttempt], capacity: int) -> QueuedAttempt | None:
        """Light work comes first, classes and their students take turns, and regrades come last."""
        if len(self.started) >= capacity:
            return None
        has_room = sum(map(self._is_heavy, self.started)) < max(capacity - 1, 1)
        possible = (turn for turn in self._free(waiting) if has_room or not self._is_heavy(turn))
        return min(possible, key=self._order, default=None)

    def giving_way(self, waiting: Sequence[QueuedAttempt], capacity: int) -> QueuedAttempt | None:
        """The slow job that has least to lose, if more than their share keep quicker work out."""
        spare = self._slow()[self._most_slow(capacity) :]
        fresh = [t for t in self._free(waiting) if not (t.attempt in self._stopped or t.is_regrade)]
        for turn in reversed(spare):
            # One chain is no quicker than another, so to stop it for that would only waste it.
            if any(not self._is_heavy(t) or t.limit < turn.limit for t in fresh):
                self._stopped.add(turn.attempt)
                return turn
        return None

    def can_change(self, capacity: int) -> bool:
        """Whether it is worth asking who is waiting."""
        return len(self.started) < capacity or len(self._slow()) > self._most_slow(capacity)

    def start(self, turn: QueuedAttempt) -> None:
        self.started[turn] = self._last_started[turn.offering] = time.monotonic()

    def end(self, turn: QueuedAttempt, now: datetime, *, is_done: bool) -> None:
        del self.started[turn]
        if is_done:  # one that gave way keeps its place
            self._last_served[turn.student] = now
            self._stopped.discard(turn.attempt)

    def _free(self, waiting: Sequence[QueuedAttempt]) -> Collection[QueuedAttempt]:
        """A student has one light job in flight, and one heavy one."""
        busy = {(turn.student, self._is_heavy(turn)) for turn in self.started}
        running = {turn.attempt for turn in self.started}
        return [
            t
            for t in waiting
            if (t.student, self._is_heavy(t)) not in busy and t.attempt not in running
        ]

    def _order(self, turn: QueuedAttempt) -> tuple[object, ...]:
        since = max(turn.received, self._last_served.get(turn.student, turn.received))
        # Whatever a job gave way to has a lower limit, and so goes before it.
        weight, served = (
            self._is_heavy(turn) and turn.limit,
            self._last_started.get(turn.offering, 0),
        )
        return turn.is_regrade, weight, served, since, turn.attempt

    def _slow(self) -> list[QueuedAttempt]:
        """The oldest first."""
        return [turn for turn in self.started if self._is_slow(turn)]

    def _is_slow(self, turn: QueuedAttempt) -> bool:
        is_old = turn in self.started and time.monotonic() - self.started[turn] > QUICK_SECONDS
        return is_old or turn.attempt in self._stopped

    def _is_heavy(self, turn: QueuedAttempt) -> bool:
        return turn.limit >= HEAVY_LIMIT or self._is_slow(turn)

    def _most_slow(self, capacity: int) -> int:
        return self.slow_jobs or max(capacity * 3 // 4, 1)
