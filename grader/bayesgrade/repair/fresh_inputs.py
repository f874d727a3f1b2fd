"""More calls like those that an instructor's test makes, so that a repair cannot fit just those.

Nothing says which inputs a function must take. So each change keeps what the test's own inputs
are likely to promise: their types, the order of their items, and which sizes exceed which.
"""

import random
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

import numpy as np

Arguments = tuple[Any, ...]


def varied(calls: Sequence[Arguments], count: int) -> Iterator[Arguments]:
    """`calls` are of one function. The same calls always give the same variations."""
    chance = random.Random(0)
    for number in range(count if calls else 0):
        own = calls[number % len(calls)]
        others = [call for call in calls if len(call) == len(own)]
        own = _with_other_items(own, others, chance) if chance.random() < 0.75 else own
        places = [place for place, value in enumerate(own) if not _is_a_row(value)]
        if places and chance.random() < 0.75:
            place = chance.choice(places)
            own = (*own[:place], _other_value(own, place, others, chance), *own[place + 1 :])
        if set.intersection(*map(_orderings, others)) <= _orderings(own):
            yield own


def _orderings(call: Arguments) -> set[tuple[int, int, bool]]:
    """Such as that a window is no longer than a list, or that one limit is below another."""
    sizes = {
        place: len(value) if _is_a_row(value) else value
        for place, value in enumerate(call)
        if _is_a_row(value) or type(value) in (int, float)
    }
    pairs = [(a, b) for a, b in permutations(sizes, 2) if sizes[a] <= sizes[b]]
    below = [(a, b) for a, b in pairs if sizes[a] < sizes[b] and not _is_a_row(call[b])]
    return {(a, b, False) for a, b in pairs} | {(a, b, True) for a, b in below}


def _with_other_items(own: Arguments, calls: list[Arguments], chance: random.Random) -> Arguments:
    """Rows of one length may belong together, so the same items are taken from each."""
    rows = {place: value for place, value in enumerate(own) if _is_a_row(value)}
    if len(lengths := {*map(len, rows.values())}) != 1 or not (length := min(lengths)):
        return own
    is_exact = all(type(item) in (int, str, tuple, list) for row in rows.values() for item in row)
    seen = [call[place] for call in calls for place in rows if _is_a_row(call[place])]
    if len({*map(len, seen)}) == 1 and length <= 3:  # it may be a point, or a pair of limits
        return own
    fewest = 1 if is_exact else max(length - 2, min(length, 3))
    chosen = chance.sample(range(length), chance.randint(fewest, length))
    if is_exact and chance.random() < 0.4 and any(map(_may_repeat, seen)):
        chosen += chance.choices(chosen, k=chance.randint(1, 2))
    if not is_exact or all(map(_is_sorted, seen)) or chance.random() < 0.5:
        chosen.sort()
    return tuple(_items(v, chosen) if place in rows else v for place, v in enumerate(own))


def _other_value(own: Arguments, place: int, calls: list[Arguments], chance: random.Random) -> Any:
    """One from another call, one from a row, or one nearby."""
    value = own[place]
    if type(value) not in (int, float, str):
        return value
    if isinstance(value, str) and len(own) == 1:  # beside other arguments, it may be an option
        return _with_another_letter(value, chance)
    seen = [call[place] for call in calls if type(call[place]) is type(value)]
    found = [*seen]
    for column in (column for row in filter(_is_a_row, own) for column in _columns(row)):
        is_alike = any(each in column for each in seen)  # such as a value to look for in it
        found += [item for item in column if is_alike and type(item) is type(value)]
    value = chance.choice(found)
    if isinstance(value, float):
        return value * chance.choice([1, 0.9, 0.7])
    nearby = [value + step for step in (-1, 1)] if isinstance(value, int) else []
    return chance.choice([value, *(n for n in nearby if min(seen) <= n or n > 1)])


def _with_another_letter(text: str, chance: random.Random) -> str:
    """Its form stays the same, since only one small letter becomes another of its own."""
    places = [place for place, letter in enumerate(text) if letter.islower()]
    if not places:
        return text
    old, new = chance.choices(places, k=2)
    return text[:old] + text[new] + text[old + 1 :]


def _is_a_row(value: object) -> bool:
    return type(value) in (list, tuple) or (type(value) is np.ndarray and value.ndim == 1)


def _items(row: Any, places: list[int]) -> Any:
    return row[places] if isinstance(row, np.ndarray) else type(row)(row[n] for n in places)


def _columns(row: Any) -> Iterator[list[Any]]:
    are_records = all(type(item) in (list, tuple) for item in row)
    for column in zip(*row, strict=False) if are_records else [row]:
        yield [item for item in column if type(item) in (int, float, str)]


def _may_repeat(row: Any) -> bool:
    """Whole numbers often tie. Anything else is repeated only if a test repeats it."""
    return len({*map(repr, row)}) < len(row) or any(type(item) is int for item in row)


def _is_sorted(row: Any) -> bool:
    try:
        return [*row] == sorted(row)
    except (TypeError, ValueError):
        return False
