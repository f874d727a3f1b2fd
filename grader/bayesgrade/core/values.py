"""Plain values: all that is kept of whatever a student's function returns."""

import copy
import inspect
import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

MAX_NUMBERS = 8_000_000
MAX_ITEMS = 100
MAX_DEPTH = 3
MAX_SHOWN = 24
NOT_A_FUNCTION = -1
"""In place of a number of arguments, for a result."""


@dataclass(frozen=True)
class Unsupported:
    """Stands for a value that is not made of numbers or text."""

    description: str


Plain: TypeAlias = "int | float | str | Array | Unsupported | list[Plain] | None"


def plain(value: object, depth: int = 0) -> Plain:
    """The numbers and text in `value`, whatever kind of container held them."""
    if value is None or isinstance(value, Unsupported):
        return value
    if isinstance(value, str):
        return value[:200]
    if isinstance(value, float):
        return float(value)
    if isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, list | tuple) and len(value) <= MAX_ITEMS and depth < MAX_DEPTH:
        # A short sequence may mix shapes and kinds, as (aic, aic, "flat") does.
        return [plain(item, depth + 1) for item in value]
    try:
        return _numbers(value, depth)
    except (TypeError, ValueError, OverflowError):
        return Unsupported(f"an object of type {type(value).__name__[:60]}")


def _numbers(value: object, depth: int) -> Plain:
    if isinstance(value, np.ma.MaskedArray):
        value = np.ma.filled(value.astype(np.float64), np.nan)
    array = np.asarray(value)
    if array.size > MAX_NUMBERS:
        return Unsupported(f"{array.size:,} numbers, more than the limit of {MAX_NUMBERS:,}")
    is_mixed = array.dtype.kind == "U" or (array.dtype.kind == "O" and array.ndim > 0)
    if is_mixed and array.size <= MAX_ITEMS and depth < MAX_DEPTH:
        return plain(array.tolist(), depth + 1)
    if array.dtype.kind == "c":
        if np.any(array.imag):
            return Unsupported("complex numbers (is there a root of something negative?)")
        array = array.real
    if array.dtype.kind not in "biufO":
        raise TypeError
    array = array.astype(np.float64, copy=False)
    return array if array.ndim else float(array)


def copied(arguments: Iterable[Any]) -> list[Any]:
    """So that a function that changes its arguments cannot spoil a check's inputs."""
    return [_copy(argument) for argument in arguments]


def _copy(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy()
    if type(value) is list:  # deepcopy is slow for long ones
        return [item if isinstance(item, int | float) else _copy(item) for item in value]
    return copy.deepcopy(value) if isinstance(value, list | tuple | dict | set) else value


def differs(before: object, after: Any) -> bool:
    """Whether an array was changed in place."""
    return isinstance(before, np.ndarray) and (
        before.shape != after.shape or before.tobytes() != after.tobytes()
    )


def as_array(value: Plain) -> Array | None:
    """`value` as one array with no axes of length 1, or None if it is not just numbers."""
    if isinstance(value, int | float | np.ndarray):
        return np.squeeze(np.asarray(value, dtype=np.float64))
    if not isinstance(value, list):
        return None
    items = [item for item in map(as_array, value) if item is not None]
    if len(items) < len(value) or len({item.shape for item in items}) > 1:
        return None
    return np.squeeze(np.array(items, dtype=np.float64))


def numbers_in(value: Plain) -> Array:
    """All the numbers in a value, in one row."""
    if isinstance(value, list):
        return np.concatenate([np.empty(0), *map(numbers_in, value)])
    is_numeric = isinstance(value, int | float | np.ndarray)
    return np.ravel(np.asarray(value if is_numeric else [], dtype=np.float64))


def show(value: object) -> str:
    """A value as a student would type it, or in outline if it is long."""
    if isinstance(value, Unsupported):
        return value.description
    if isinstance(value, float):
        return f"{value:.8g}"
    if isinstance(value, np.generic):
        return show(value.item())
    if inspect.isroutine(value):
        return "<a function>"
    if isinstance(value, np.ndarray) and value.size > MAX_SHOWN:
        return _outline(value)
    if isinstance(value, np.ndarray) and value.size:
        return show(value.tolist())
    if isinstance(value, list | tuple) and len(value) > MAX_SHOWN:
        return f"<a list of {len(value)} items>"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(show, value)) + "]"
    return repr(value)


def _outline(array: Array) -> str:
    first, last = float(array.flat[0]), float(array.flat[-1])
    if array.ndim == 1 and np.all(np.isfinite(array)):
        if np.all(array == first):
            return f"np.full({array.size}, {first:.6g})"
        even = np.linspace(first, last, array.size)
        if np.allclose(array, even, rtol=0, atol=1e-9 * abs(last - first)):
            return f"np.linspace({first:.6g}, {last:.6g}, {array.size})"
    size = " × ".join(map(str, array.shape))
    return f"<{size} values, {np.min(array):.6g} to {np.max(array):.6g}>"
