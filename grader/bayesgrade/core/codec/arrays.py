"""Taking NumPy's values apart, and building them again."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.polynomial._polybase import ABCPolyBase

from bayesgrade.core import limits

# These hold no pointers, so any bytes make a harmless array.
PLAIN_DTYPE = re.compile(r"[<>|][biufcmMSU][1-9]\d{0,6}(\[\w{1,8}])?")
POLYNOMIALS = ("Polynomial", "Chebyshev", "Legendre", "Laguerre", "Hermite", "HermiteE")
SHORTEST_PACKED, MOST_ROWS = 32, 1_000_000


def packed(items: list[Any]) -> Sequence[object] | None:
    """A long list of like numbers or arrays, such as a chain, travels as one array."""
    if len(items) < SHORTEST_PACKED or len(kinds := set(map(type, items))) > 1:
        return None
    (kind,) = kinds
    if kind is float or (kind is int and max(map(abs, items)) < 2**63):
        return "numbers", np.array(items)
    if kind is np.ndarray or issubclass(kind, np.number | np.bool_):
        ((shape, dtype), *others) = {(item.shape, item.dtype) for item in items}
        is_uniform = not others and bool(shape) == (kind is np.ndarray)
        if (
            is_uniform
            and dtype.kind in "biufc"
            and len(items) * items[0].size <= limits.VALUE_NUMBERS
        ):
            return "rows", np.array(items)
    return None


def taken_apart(value: Any) -> Sequence[object] | None:
    match value:
        case np.float64():
            return "float64", float(value)
        case np.ndarray() if type(value) is np.ndarray:
            return _array_taken_apart(value)
        case np.ma.MaskedArray():
            return "masked", np.asarray(value.data), np.ma.getmaskarray(value)
        case np.ndarray():
            return "array", np.asarray(value)
        case np.generic() if not isinstance(value, str | bytes):
            return "scalar", np.asarray(value)
        case np.dtype() if PLAIN_DTYPE.fullmatch(value.str) or value.str == "|O":
            return "dtype", value.str
        case np.poly1d():
            return "poly1d", value.coeffs
        case ABCPolyBase() if type(value).__name__ in POLYNOMIALS:
            return "polynomial", type(value).__name__, value.coef, value.domain, value.window
    return None


def _array_taken_apart(array: Any) -> Sequence[object]:
    if array.dtype.names:
        return "records", [*array.dtype.names], [array[name] for name in array.dtype.names]
    if PLAIN_DTYPE.fullmatch(array.dtype.str):
        return "raw", array.dtype.str, [*array.shape], array.tobytes()
    return "objects", [*array.shape], array.ravel().tolist()


def built(parts: list[Any]) -> object:
    match parts:
        case ["raw", str(dtype), list(shape), bytes(raw)] if PLAIN_DTYPE.fullmatch(dtype):
            array = np.frombuffer(raw, dtype).reshape(_lengths(shape)).copy()
            if array.dtype.kind == "U":
                raw.decode("utf-32-le" if dtype[0] == "<" else "utf-32-be", "surrogatepass")
            return array
        case ["dtype", str(name)] if PLAIN_DTYPE.fullmatch(name) or name == "|O":
            return np.dtype(name)
        case ["objects", list(shape), list(items)]:
            return np.fromiter(items, object, len(items)).reshape(_lengths(shape))
        case ["array", np.ndarray() as array]:
            return array
        case ["scalar", np.ndarray(ndim=0) as array]:
            return array[()]
        case ["numbers" | "rows" as tag, np.ndarray() as array] if len(array) <= MOST_ROWS:
            return array.tolist() if tag == "numbers" and array.ndim == 1 else [*array]
        case ["masked", np.ndarray() as data, np.ndarray() as mask] if data.shape == mask.shape:
            return np.ma.MaskedArray(data, mask)
        case ["records", list(names), list(columns)] if {*map(type, names)} == {str}:
            return _records(names, columns)
        case ["poly1d", np.ndarray() as coefficients] if coefficients.dtype.kind in "iufc":
            return np.poly1d(coefficients)
        case ["polynomial", name, *given] if name in POLYNOMIALS and _are_numbers(given):
            return getattr(np.polynomial, name)(*given)
    return None


def _lengths(shape: list[Any]) -> list[int]:
    is_sound = len(shape) <= 32 and all(type(n) is int and 0 <= n < 2**32 for n in shape)
    if not is_sound or math.prod(filter(None, shape)) > 2 * limits.VALUE_NUMBERS:
        raise ValueError("that is no shape")
    return shape


def _are_numbers(arrays: list[Any]) -> bool:
    return all(type(array) is np.ndarray and array.dtype.kind in "iufc" for array in arrays)


def _records(names: list[str], columns: list[Any]) -> object:
    if {*map(type, columns)} != {np.ndarray} or len({column.shape for column in columns}) > 1:
        return None
    fields = [(name, column.dtype) for name, column in zip(names, columns, strict=True)]
    records = np.empty(columns[0].shape, fields)
    for name, column in zip(names, columns, strict=True):
        records[name] = column
    return records
