"""The choices that affect marks."""

import hashlib
from dataclasses import dataclass

from bayesgrade.versions import installed, versions


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    time_factor: float = 1.0
    confined: bool = True
    self_check: bool = False

    def fingerprint(self, work_digest: str) -> str:
        """While this stays the same, so do the marks."""
        parts = (work_digest, self, versions(), installed())
        return hashlib.sha256(repr(parts).encode()).hexdigest()
