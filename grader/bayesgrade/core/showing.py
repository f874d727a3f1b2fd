"""A value in feedback: as a student would type it, or in outline if it is long."""

import inspect
import math
from collections import deque
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from bayesgrade.core.proxy import Proxy, description_of
from bayesgrade.core.values import is_quantity, is_table

MOST_ITEMS, MOST_CHARACTERS, MOST_DIGITS, MOST_LEVELS = 24, 120, 60, 4
BRACKETS = {list: "[]", deque: "[]", tuple: "()", set: "{}", frozenset: "{}"}
COMPARISON_WORDS = {
    "Eq": "", "Is": "", "NotEq": "anything but ", "IsNot": "anything but ", "Lt": "less than ",
    "LtE": "at most ", "Gt": "more than ", "GtE": "at least ", "In": "one of ", "NotIn": "none of ",
}  # fmt: skip
"""By the name of an operator's node, what goes before the expected value."""


def show(value: Any, level: int = 0) -> str:
    if type(value) is Proxy:
        return description_of(value)
    if is_approx(value):
        is_a_number = isinstance(value.expected, int | float)
        return repr(value) if is_a_number else f"about {show(value.expected)}"
    if is_quantity(value):
        return f"{show(value.value)} {value.unit}".strip()
    if is_table(value):
        return _table(value, level)
    match value:
        case float():
            return f"{value:.8g}"
        case complex():
            return f"({value:.8g})"
        case int() if value.bit_length() > 3.3 * MOST_DIGITS:
            digits = int(value.bit_length() * math.log10(2)) + 1
            return f"<an integer of about {digits} digits, ending {abs(value) % 10**12:012}>"
        case str() | bytes() if len(value) > MOST_CHARACTERS:
            return f"{value[:60]!r} … {value[-20:]!r} ({len(value)} characters)"
        case np.datetime64() | np.timedelta64():
            return str(value)
        case np.generic():
            return show(value.item()) if value.itemsize <= 8 else str(value)
        case np.ndarray() if value.size > MOST_ITEMS:
            return _outline(value)
        case np.ndarray() if value.size:
            return show(value.tolist(), level)
        case np.ndarray():
            return f"<an empty array of shape {value.shape}>"
        case Mapping():
            pairs = (f"{show(k, level + 1)}: {show(v, level + 1)}" for k, v in value.items())
            return _listed("{}", pairs, len(value), level)
        case list() | tuple() | deque() | set() | frozenset():
            return _collection(value, level)
        case np.poly1d():
            return f"poly1d({show(value.coeffs)})"
    if inspect.isroutine(value):
        return "<a function>"
    if type(value).__name__ == "Timestamp":
        return repr(str(value).removesuffix(" 00:00:00"))
    text = repr(value) if isinstance(value, str | bytes) else " ".join(repr(value).split())
    return text if len(text) <= 3 * MOST_CHARACTERS else text[: 3 * MOST_CHARACTERS] + "…"


def is_approx(value: object) -> bool:
    return type(value).__module__.startswith("_pytest") and hasattr(value, "expected")


def quoted(names: Iterable[str]) -> str:
    return " and ".join(f"`{name}`" for name in sorted(names))


def kind_of(value: Any) -> str:
    """Such as "a tuple" or "an array"."""
    if type(value) is Proxy:
        return description_of(value)
    if isinstance(value, int | float | np.number) and not isinstance(value, bool):
        return "a number"
    names = {"ndarray": "array", "str": "string", "Record": "tuple", "Bunch": "dict"}
    name = names.get(type(value).__name__, type(value).__name__)
    return "None" if value is None else f"{'an' if name[0].lower() in 'aeiou' else 'a'} {name}"


def _collection(items: Any, level: int) -> str:
    brackets = next(pair for kind, pair in BRACKETS.items() if isinstance(items, kind))
    shown: Iterable[str] = (show(item, level + 1) for item in items)
    if brackets == "{}":
        if not items:
            return "set()"
        # The order of a set differs from one run to the next.
        shown = sorted(islice(shown, 1000), key=lambda text: (len(text), text))
    text = _listed(brackets, shown, len(items), level)
    return text[:-1] + ",)" if brackets == "()" and len(items) == 1 else text


def _listed(brackets: str, items: Iterable[str], count: int, level: int) -> str:
    room = 0 if level >= MOST_LEVELS else MOST_ITEMS if count <= MOST_ITEMS else 6
    more = [f"… ({count} items)"] if count > room else []
    return brackets[0] + ", ".join([*islice(items, room), *more]) + brackets[1]


def _table(table: Any, level: int) -> str:
    if table.ndim == 1:
        contents = show(table.tolist(), level + 1)
    else:
        pairs = (f"{show(n)}: {show(column.tolist(), level + 1)}" for n, column in table.items())
        contents = _listed("{}", pairs, table.shape[1], level)
    labels = table.index.tolist()
    index = "" if labels == [*range(len(table))] else f", index={show(labels, level + 1)}"
    return f"{'Series' if table.ndim == 1 else 'DataFrame'}({contents}{index})"


def _outline(array: Any) -> str:
    size = " × ".join(map(str, array.shape))
    if array.dtype.kind not in "iuf" or isinstance(array, np.ma.MaskedArray):
        return f"<{size} values, starting {show(array.flat[:3].tolist())}>"
    first, last = float(array.flat[0]), float(array.flat[-1])
    if array.ndim == 1 and np.all(np.isfinite(array)):
        if np.all(array == first):
            return f"np.full({array.size}, {first:.6g})"
        even = np.linspace(first, last, array.size)
        if np.allclose(array, even, rtol=0, atol=1e-9 * abs(last - first)):
            return f"np.linspace({first:.6g}, {last:.6g}, {array.size})"
    return f"<{size} values, {np.min(array):.6g} to {np.max(array):.6g}>"
