"""The codec that carries values out of the sandbox with their types.

A message is JSON, followed by the raw bytes of its arrays. A value that JSON has no type for is
taken apart into a tag and simpler parts, and is built again from those.

The sandbox may write anything at all. Nothing in a message is unpickled or evaluated, and its size
and depth are limited. Messages in the other direction can be trusted, and are simply pickled.
"""

import io
import json
import math
import struct
from collections.abc import Callable
from typing import Any

import numpy as np

from bayesgrade.core import limits
from bayesgrade.core.classes import lineage
from bayesgrade.core.codec import arrays, quantities, standard, tables
from bayesgrade.core.proxy import Ask, Proxy, proxy_for

HEADER = struct.Struct("<4sII")
MARK = b"\xb1\x0e\x5b\x9d"
# The most specific come first: a Quantity is an array, and a Timestamp is a datetime.
KINDS = (quantities, tables, arrays, standard)
COMMON = {np.ndarray: [arrays], np.float64: [arrays], tuple: [standard], dict: [standard]}
NATIVE = {type(None), bool, float, str}
# What each part of a value counts for, in numbers. It is roughly in proportion to its memory.
ITEM, LIBRARY_OBJECT = 8, 400

_as_json = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode

Keep = Callable[[object], int]


class Junk(Exception):
    """What arrived is not a message, or is beyond the limits."""


class CannotCopy(Exception):
    """A value is not data, or is beyond the limits. The message describes the value."""


def encode(value: object, keep: Keep | None = None) -> bytes:
    """Anything that is not data is given to `keep`, and arrives as a proxy."""
    encoder = _Encoder(keep)
    text = _as_json(encoder.tree(value, 0)).encode()
    size = sum(map(len, encoder.raw))
    if not _is_within_limits(len(text), size) or _has_too_many_items(text):
        raise CannotCopy(f"a value of more than {limits.VALUE_TEXT // limits.MB} MB")
    return b"".join([HEADER.pack(MARK, len(text), size), text, *encoder.raw])


def receive(read: Callable[[int], bytes], ask: Ask | None = None) -> Any:
    """Reads the next message. Its proxies use `ask`. Raises EOFError if the sender has gone."""
    _, text, raw = next_message(read)
    if _has_too_many_items(text):
        raise Junk
    try:
        return _Decoder(raw, ask).value(json.loads(text.decode()), 0)
    except (CannotCopy, ValueError, RecursionError):
        raise Junk from None


def next_message(read: Callable[[int], bytes]) -> tuple[bytes, bytes, bytes]:
    """Its header, its JSON and its raw bytes, with nothing decoded."""
    mark, text_size, raw_size = HEADER.unpack(header := _exactly(read, HEADER.size))
    if mark != MARK or not _is_within_limits(text_size, raw_size):
        raise Junk
    return header, _exactly(read, text_size), _exactly(read, raw_size)


def copy_of(value: object) -> Any:
    """The value as it would arrive. Raises CannotCopy if any part of it is not data."""
    return receive(io.BytesIO(encode(value)).read)


def is_data(value: object) -> bool:
    try:
        encode(value)
    except CannotCopy:
        return False
    return True


class Uncopied:
    """Wraps a value that is to arrive as a proxy, with this description."""

    def __init__(self, value: object, description: str) -> None:
        self.value, self.description = value, description


class _Allowance:
    """Counts a value's size as it is walked, and refuses one that is beyond the limits."""

    left = limits.VALUE_NUMBERS + 1000

    def count(self, value: object, depth: int) -> None:
        if type(value) is list or (type(value) is range and standard.is_short(value)):
            self.left -= ITEM * len(value)
        elif type(value) is np.ndarray:
            # An array with an empty axis has no numbers, but unfolds into many empty lists.
            elements = value.size or ITEM * math.prod(filter(None, value.shape))
            self.left -= elements * (ITEM if value.dtype.kind in "SU" else 1)
        if self.left < 0:
            raise CannotCopy(f"more than the limit of {limits.VALUE_NUMBERS:,} numbers")
        if depth > limits.VALUE_DEPTH:
            raise CannotCopy("a value that is nested too deeply, or that contains itself")

    def count_tag(self, tag: object) -> None:
        if isinstance(tag, str) and tag.startswith(("pandas ", "astropy ", "exception")):
            self.left -= LIBRARY_OBJECT


class _Encoder(_Allowance):
    def __init__(self, keep: Keep | None) -> None:
        self._keep = keep
        self.raw: list[bytes] = []

    def tree(self, value: Any, depth: int) -> Any:
        """The value as JSON can hold it."""
        kind = type(value)
        if kind in NATIVE or (kind is int and value.bit_length() < 64):
            return value
        if kind is bytes:
            self.raw.append(value)
            return {"bytes": len(value)}
        self.count(value, depth)
        if kind is np.ndarray and value.ndim == 1 and value.dtype == np.float64:
            self.raw.append(value.tobytes())  # the commonest array, which needs no taking apart
            return {"floats": len(value)}
        parts = arrays.packed(value) if kind is list else self._taken_apart(value)
        if not parts:
            is_flat = NATIVE.issuperset(map(type, value))
            return value if is_flat else [self.tree(item, depth + 1) for item in value]
        tag, *rest = parts
        self.count_tag(tag)
        return {tag: [self.tree(part, depth + 1) for part in rest]}

    def _taken_apart(self, value: object) -> Any:
        if isinstance(value, Uncopied):
            description, value = value.description, value.value
        else:
            for kind in COMMON.get(type(value), KINDS):
                if parts := kind.taken_apart(value):
                    return parts
            name = type(value).__name__[:60]
            description = "a function" if name == "function" else f"an object of type {name}"
        if self._keep is None:
            raise CannotCopy(description)
        return "proxy", description, self._keep(value), lineage(value)


class _Decoder(_Allowance):
    left = 2 * _Allowance.left  # it counts a few kinds of value twice, as parts and when built

    def __init__(self, raw: bytes, ask: Ask | None) -> None:
        self._raw, self._ask = io.BytesIO(raw), ask

    def value(self, tree: Any, depth: int) -> Any:
        if type(tree) is list:
            self.count(tree, depth)
            if {list, dict}.isdisjoint(map(type, tree)):
                return tree
            return [self.value(item, depth + 1) for item in tree]
        if type(tree) is not dict:
            return tree
        match [*tree.items()]:
            case [("float64", [float(number)])]:  # the commonest answer of all
                return np.float64(number)
            case [("floats", int(length))] if 0 <= 8 * length <= limits.VALUE_BYTES:
                self.count(floats := np.frombuffer(self._raw.read(8 * length)).copy(), depth)
                return floats
            case [("bytes", int(size))] if 0 <= size <= limits.VALUE_BYTES:
                # Each byte is read once, so a small message cannot unfold into a huge value.
                return self._raw.read(size)
            case [(tag, list(parts))]:
                self.count_tag(tag)
                self.count(None, depth)
                value = self._built([tag, *(self.value(part, depth + 1) for part in parts)])
                self.count(value, depth)
                return value
        raise Junk

    def _built(self, parts: list[Any]) -> object:
        match parts:
            case ["proxy", str(description), int(number), list(names)]:
                return proxy_for(description[:200], number, names, self._ask)
        try:
            for kind in (arrays, standard, tables, quantities):
                if (value := kind.built(parts)) is not None:
                    return value
        except Exception:  # the libraries refuse senseless parts in many different ways
            pass
        return Proxy("a value that could not be copied")


def _is_within_limits(text_size: int, raw_size: int) -> bool:
    return text_size <= limits.VALUE_TEXT and raw_size <= limits.VALUE_BYTES


def _has_too_many_items(text: bytes) -> bool:
    """This is asked before the JSON is parsed, since a short text can make many empty lists."""
    most = 2 * limits.VALUE_NUMBERS // ITEM
    return len(text) > most and sum(map(text.count, (b",", b"[", b"{"))) > most


def _exactly(read: Callable[[int], bytes], size: int) -> bytes:
    data = read(size)
    if len(data) < size:
        raise EOFError
    return data
