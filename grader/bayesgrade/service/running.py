"""How grading goes."""

import math
import time
from dataclasses import dataclass


@dataclass
class Progress:
    """What the dispatcher tells the pages."""

    heartbeat: float = -math.inf
    """When it was last at work."""
    backlog: float = 0
    """How long the latest new upload waited for a worker, in seconds."""

    def is_grading(self) -> bool:
        return time.monotonic() - self.heartbeat < 30

    def pause(self, waited: float) -> int:
        """Seconds before it is worth asking again. In a rush, asking takes the workers' time."""
        return min(math.ceil(max(self.backlog / 2, waited / 5, 1)), 8)


progress = Progress()
