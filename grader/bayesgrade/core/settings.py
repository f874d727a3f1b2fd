"""The choices that affect marks, and the seeds that keep inputs from being predicted."""

import hashlib
import secrets
from dataclasses import dataclass

SEED_BITS = 53  # any reader of JSON keeps so many exactly


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    time_factor: float = 1.0
    confined: bool = True
    self_check: bool = False


def new_seed() -> int:
    return secrets.randbits(SEED_BITS)


def derived(seed: int, *occasion: object) -> int:
    """Derives a seed for one occasion. It reveals nothing about the seeds for other occasions."""
    digest = hashlib.sha256(repr((seed, *occasion)).encode()).digest()
    return int.from_bytes(digest) % (1 << SEED_BITS)
