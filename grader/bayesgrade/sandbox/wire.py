"""The child's messages: JSON, followed by the raw bytes of any arrays in it.

The child may write anything at all. Decoding builds only plain values, within fixed sizes.
Requests to the child can be trusted, and are simply pickled.
"""

import json
import math
import struct
from collections.abc import Callable
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from bayesgrade.core.limits import MB
from bayesgrade.core.values import MAX_NUMBERS, Unsupported

FRAME = struct.Struct("<4sII")
MARK = b"\xb1\x0e\x5b\x9d"
MAX_TEXT = 1 * MB
MAX_PAYLOAD = 8 * MAX_NUMBERS

Message = list[Any]
"""The name of its kind, then its contents."""


class Junk(Exception):
    """What arrived was not a message."""


@dataclass(frozen=True)
class Callback:
    """Stands for a function that stays in the child."""

    number: int


def encode(message: Message) -> bytes:
    pieces: list[bytes | memoryview] = []
    size = 0

    def append(piece: bytes | memoryview) -> int:
        nonlocal size
        pieces.append(piece)
        size += len(piece)
        return size - len(piece)

    def tagged(value: object) -> dict[str, object]:
        match value:
            case np.ndarray():
                raw = np.ascontiguousarray(value, "<f8").reshape(-1).view(np.uint8).data
                return {"$array": [append(raw), *value.shape]}
            case bytes():
                return {"$bytes": [append(value), size]}
            case Unsupported() | Callback():
                return {f"${type(value).__name__}": astuple(value)}
        raise TypeError(f"cannot send {type(value).__name__}")

    text = json.dumps(message, default=tagged).encode()
    return b"".join([FRAME.pack(MARK, len(text), size), text, *pieces])


def fits(encoded: bytes) -> bool:
    """Whether the trusted process will take a message with this beginning."""
    mark, text_size, payload_size = FRAME.unpack_from(encoded)
    return bool(mark == MARK and text_size <= MAX_TEXT and payload_size <= MAX_PAYLOAD)


def receive(read: Callable[[int], bytes]) -> Message:
    """The next message. Raises EOFError if the sender has gone, and Junk for all else."""
    frame = _exactly(read, FRAME.size)
    if not fits(frame):
        raise Junk
    _, text_size, payload_size = FRAME.unpack(frame)
    text, payload = _exactly(read, text_size), _exactly(read, payload_size)
    unclaimed = 0

    def claim(start: int, stop: int) -> memoryview:
        # Each byte is used once, so a small message cannot unfold into a huge value.
        nonlocal unclaimed
        if not start == unclaimed <= stop <= len(payload):
            raise Junk
        unclaimed = stop
        return memoryview(payload)[start:stop]

    def untagged(fields: dict[str, Any]) -> object:
        match fields:
            case {"$array": [int(start), *shape]} if len(shape) <= 32 and all(
                type(n) is int and 0 <= n <= MAX_NUMBERS for n in shape
            ):
                raw = claim(start, start + 8 * math.prod(shape))
                return np.frombuffer(raw, "<f8").reshape(shape).copy()
            case {"$bytes": [int(start), int(stop)]}:
                return bytes(claim(start, stop))
            case {"$Unsupported": [str(description)]}:
                return Unsupported(description[:200])
            case {"$Callback": [int(number)]}:
                return Callback(number)
        return fields

    try:
        message = json.loads(text, object_hook=untagged)
    except (ValueError, RecursionError):
        raise Junk from None
    if not isinstance(message, list):
        raise Junk
    return message


def _exactly(read: Callable[[int], bytes], size: int) -> bytes:
    data = read(size)
    if len(data) < size:
        raise EOFError
    return data
