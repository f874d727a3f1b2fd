"""Keeping `is` true across the sandbox's edge: which parts of a returned value are one object.

The codec copies each part separately, so `[row] * 2` would arrive as two rows. The sandbox also
sends a list of aliases, by which they are joined again.
"""

from collections import deque
from collections.abc import Sequence
from typing import Any

from bayesgrade.core.proxy import SCALARS
from bayesgrade.core.values import containers, differs, is_mutable

MOST_PARTS = 2000


def aliases_in(value: object, arguments: Sequence[Any]) -> list[list[int]]:
    """Pairs of places: a part of the value, and an earlier container that is the same object.

    The `arguments`' containers are numbered first, and then the value's, in the order of a walk.
    """
    if type(value) in SCALARS:
        return []
    places = {id(container): place for place, container in enumerate(containers(arguments))}
    pairs, pending, place = [], [value], len(places)
    for _ in range(MOST_PARTS):
        if not pending:
            break
        if is_mutable(part := pending.pop()):
            first, place = places.setdefault(id(part), place), place + 1
            if first != place - 1:
                pairs.append([place - 1, first])
                continue
        pending += reversed([item for _, item in _inner(part)])
    return pairs


def joined(value: object, arguments: Sequence[Any], pairs: Any) -> Any:
    """The value with its aliases restored. Only equal parts are joined, so its size is the same."""
    if not pairs:
        return value
    firsts = {p[0]: p[1] for p in pairs if type(p) is list and [*map(type, p)] == [int, int]}
    known = containers(arguments)

    def visit(part: Any) -> Any:
        if is_mutable(part):
            first = firsts.get(len(known), -1)
            known.append(part)
            if 0 <= first < len(known) - 1 and not differs(known[first], part):
                return known[first]
        new = {key: found for key, item in _inner(part) if (found := visit(item)) is not item}
        if new and type(part) is tuple:
            return tuple(new.get(place, item) for place, item in enumerate(part))
        for key, item in new.items() if is_mutable(part) else ():
            part[key] = item
        return part

    return visit(value)


def _inner(value: object) -> list[tuple[Any, Any]]:
    if not isinstance(value, list | deque | dict | tuple):
        return []
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return [(key, item) for key, item in items if type(item) not in SCALARS]
