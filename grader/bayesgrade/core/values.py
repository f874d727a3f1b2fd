"""Reading a value as numbers, and following what a call does to its arguments."""

import copy
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesgrade.core import codec, limits
from bayesgrade.core.proxy import SCALARS, Proxy, numbers_of
from bayesgrade.core.surroundings import Surroundings

Array = NDArray[np.float64]
Changes = Mapping[int, object]
"""The new contents of what a call changed in place, by its place in `containers(arguments)`."""

NOT_A_FUNCTION = -1
"""In place of a number of arguments, for a result."""
NUMBERS = (int, float, np.integer, np.floating, np.bool_)


class Keywords(dict[str, Any]):
    """A call's keyword arguments, which travel as the last of its positional ones."""

    surroundings: Surroundings | None = None


def invoke(
    function: Callable[..., Any], arguments: Sequence[Any], effects: list[Any] | None = None
) -> Any:
    """If the call has surroundings, what it does to them is added to `effects`."""
    if not (arguments and type(named := arguments[-1]) is Keywords):
        return function(*arguments)
    if not named.surroundings:
        return function(*arguments[:-1], **named)
    positional = [*arguments[:-1]]
    with named.surroundings.entered(positional, [] if effects is None else effects):
        return function(*positional, **named)


def is_table(value: object) -> bool:
    """Whether it is a DataFrame or a Series. pandas is slow to import, and few courses use it."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def is_quantity(value: object) -> bool:
    units = sys.modules.get("astropy.units")
    return units is not None and isinstance(value, units.Quantity)


def as_array(value: Any, dtype: Any = np.float64) -> NDArray[Any] | None:
    """The numbers in any kind of container, with no axes of length 1. Otherwise it is None.

    Units and labels are dropped. With `dtype=object`, integers of any size stay exact.
    """
    try:
        array = _numbers(value, dtype)
    except (TypeError, ValueError, OverflowError):
        return None
    return None if array is None else np.squeeze(array)


def _numbers(value: Any, dtype: Any) -> NDArray[Any] | None:
    if type(value) is Proxy:
        value = numbers_of(value)
    if value is None or isinstance(value, str | bytes | Mapping | set | frozenset):
        return None
    if isinstance(value, list | tuple | deque):
        if _holds_only_numbers(value):
            with suppress(ValueError):  # its items may differ by axes of length 1
                return np.array(value, dtype)
        items = [item for each in value if (item := as_array(each, dtype)) is not None]
        return np.stack(items) if len(items) == len(value) else None
    if is_quantity(value) and value.unit.is_equivalent(""):  # such as km / m, or a percentage
        value = value.to_value("")
    if isinstance(value, np.ma.MaskedArray):
        value = np.ma.filled(value.astype(np.float64), np.nan)
    array = np.asarray(value)
    if array.dtype.kind == "O":  # such as a Fraction, or a very large integer
        if array.ndim or (value := array.item()) is None:
            return _numbers(array.tolist(), dtype)
        return np.array(value if isinstance(value, int) else float(value), dtype)
    if array.dtype.kind == "c" and dtype is not complex:
        return None if np.any(array.imag) else array.real.astype(dtype)
    return array.astype(dtype, copy=False) if array.dtype.kind in "biufc" else None


def _holds_only_numbers(items: Collection[Any]) -> bool:
    """NumPy reads such a list quickly. Among text, it would pad every number to the longest."""
    kinds = set(map(type, items))
    if kinds and kinds <= {list, tuple}:
        if sum(map(len, items)) > limits.VALUE_NUMBERS:
            raise ValueError("it is too large, or it contains itself")
        return _holds_only_numbers([*chain.from_iterable(items)])
    if kinds == {np.ndarray}:
        return all(dtype.kind in "biuf" for dtype in {item.dtype for item in items})
    return all(issubclass(kind, NUMBERS) for kind in kinds)


def numbers_in(value: Any) -> Array:
    """All the real numbers in a value, in one row."""
    if (array := as_array(value)) is not None:
        return np.ravel(array)
    if isinstance(value, Mapping):
        value = [value[key] for key in sorted(value, key=_order_of_keys)]
    elif is_table(value) and value.ndim == 2:
        value = [column for _, column in value.items()]
    parts = value if isinstance(value, list | tuple) else ()
    return np.concatenate([np.empty(0), *map(numbers_in, parts)])


def _order_of_keys(key: object) -> str:
    return str(key) if isinstance(key, str | int | float) else ""


def copied(values: Iterable[Any]) -> list[Any]:
    """Deep copies, so that code which changes its arguments cannot spoil a check's inputs."""
    values, memo = [*values], {}
    if values and type(values[-1]) is Keywords and values[-1].surroundings:
        memo = {id(holder): holder for holder in values[-1].surroundings.holders}
    return [_copy(value, memo) for value in values]


def _copy(value: Any, memo: dict[int, Any]) -> Any:
    kind = type(value)
    if kind in SCALARS or callable(value) or kind.__module__.startswith("hypothesis"):
        return value
    if kind is np.ndarray and not value.dtype.hasobject:
        return memo.setdefault(id(value), value.copy(order="K"))
    if kind is list and SCALARS.issuperset(map(type, value)):  # deepcopy is slow for these
        return memo.setdefault(id(value), value.copy())
    try:
        return copy.deepcopy(value, memo)
    except TypeError:  # such as a generator or an open file
        return value


def is_mutable(value: object) -> bool:
    return isinstance(value, list | deque | dict | set | bytearray | np.ndarray) or is_table(value)


def containers(arguments: Iterable[Any]) -> list[Any]:
    """Everything in these arguments that can be changed in place, with the inner ones first."""
    return [*_containers(arguments, set())]


def _containers(items: Iterable[Any], seen: set[int]) -> Iterator[Any]:
    for value in items:
        if type(value) not in SCALARS and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, list | tuple | deque | dict):
                yield from _containers(value.values() if isinstance(value, dict) else value, seen)
            if is_mutable(value):
                yield value


def changes(before: Sequence[Any], after: Sequence[Any]) -> Changes:
    """Both are lists from `containers`: of a copy of the arguments, and of those that were used."""
    pairs = enumerate(zip(before, after, strict=False))
    return {place: now for place, (then, now) in pairs if differs(then, now)}


def differs(before: Any, after: Any, identify: codec.Keep = lambda other: 0) -> bool:
    """`identify` tells apart the objects in them that are not data."""
    if type(before) is type(after) is np.ndarray and before.dtype.kind != "O":
        if before.dtype == after.dtype == np.float64:  # the usual case, with no copies
            is_alike = before.shape == after.shape
            return not (is_alike and (before.view(np.int64) == after.view(np.int64)).all())
        return before.shape != after.shape or before.tobytes() != after.tobytes()
    if type(before) is type(after) is list and SCALARS.issuperset(map(type, before + after)):
        return (
            repr(before) != repr(after)
            if before != after
            else [*map(type, before)] != [*map(type, after)]
        )
    return _contents(before, identify) != _contents(after, identify)


def _contents(value: object, identify: codec.Keep) -> bytes | None:
    with suppress(codec.CannotCopy):
        return codec.encode(value, identify)
    return None


def overwrite(container: Any, contents: Any) -> None:
    """Gives a container new contents, in place. The sandbox may have sent anything as those."""
    if isinstance(container, np.ndarray) and isinstance(contents, np.ndarray):
        if container.size == contents.size and container.dtype == contents.dtype:
            if container.shape != contents.shape:
                container.resize(contents.shape, refcheck=False)
            np.asarray(container)[...] = np.asarray(contents)
            if is_quantity(container) and is_quantity(contents):
                vars(container)["_unit"] = contents.unit  # type: ignore[attr-defined]
    elif is_table(container):
        if isinstance(container, type(contents)):
            container._update_inplace(contents)
    elif isinstance(container, dict | set) and isinstance(container, type(contents)):
        container.clear()
        container.update(contents)
    elif isinstance(container, list | deque | bytearray) and isinstance(container, type(contents)):
        container.clear()
        container.extend(contents)
