"""Taking pandas's values apart, and building them again. It is imported only if they occur."""

import re
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

# pandas parses these names, so only plain ones are passed to it.
DTYPE = re.compile(r"str|string|boolean|U?Int\d+|Float\d+|(period|interval)\[[\w, -]{1,30}]")
ZONE = re.compile(r"[\w+:-]{1,30}(/[\w+-]{1,30}){0,2}")
FREQUENCY = re.compile(r"-?\d{0,6}[A-Za-z-]{1,10}")


def taken_apart(value: Any) -> Sequence[object] | None:
    if not (pd := sys.modules.get("pandas")):
        return None
    match value:
        case pd.DataFrame():
            columns = [_column(column) for _, column in value.items()]
            return "pandas frame", columns, value.index, value.columns
        case pd.Series():
            return "pandas series", _column(value), value.index, value.name
        case pd.RangeIndex():
            return "pandas range", range(value.start, value.stop, value.step), value.name
        case pd.MultiIndex():
            return "pandas levels", [value.get_level_values(n) for n in range(value.nlevels)]
        case pd.Index():
            frequency = value.freqstr if isinstance(value, pd.DatetimeIndex) else None
            return "pandas index", _column(value), value.name, frequency
        case pd.Categorical():
            return "pandas categorical", value.codes, value.categories, bool(value.ordered)
        case pd.arrays.DatetimeArray() if value.tz:
            return "pandas zoned", value.tz_convert(None).to_numpy(), str(value.tz)
        case pd.api.extensions.ExtensionArray():
            return "pandas column", value.tolist(), str(value.dtype)
        case pd.Timestamp():
            return "pandas timestamp", value.to_datetime64(), value.tz and str(value.tz)
        case pd.Timedelta():
            return "pandas timedelta", value.to_timedelta64()
        case pd.Interval():
            return "pandas interval", value.left, value.right, value.closed
        case pd.Period():
            return "pandas period", int(value.ordinal), value.freqstr
    return ("missing", str(value)) if value is pd.NA or value is pd.NaT else None


def _column(values: Any) -> object:
    return values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array


def built(parts: list[Any]) -> object:
    if not parts[0].startswith(("pandas ", "missing")):
        return None
    import pandas as pd

    def are_columns(*values: object) -> bool:
        return all(isinstance(v, np.ndarray | pd.api.extensions.ExtensionArray) for v in values)

    def series(column: Any, index: Any = None, name: object = None) -> Any:
        # Told nothing, pandas would turn a column of objects into one of text or of dates.
        return pd.Series(column, index, column.dtype, name)

    match parts:
        case ["pandas frame", list(columns), pd.Index() as index, pd.Index() as names]:
            if are_columns(*columns) and all(len(column) == len(index) for column in columns):
                frame = pd.DataFrame(dict(enumerate(map(series, columns))), range(len(index)))
                return frame.set_axis(index).set_axis(names, axis=1)
        case ["pandas series", column, pd.Index() as index, name] if are_columns(column):
            return series(column, index, name) if len(column) == len(index) else None
        case ["pandas range", range() as numbers, name]:
            return pd.RangeIndex.from_range(numbers, name)
        case ["pandas levels", list(levels)] if all(isinstance(i, pd.Index) for i in levels):
            return pd.MultiIndex.from_arrays(levels)
        case ["pandas index", column, name, str(step)] if are_columns(column):
            return pd.DatetimeIndex(column, _plain(FREQUENCY, step), name=name)
        case ["pandas index", column, name, None] if are_columns(column):
            return pd.Index(column, column.dtype, name=name, tupleize_cols=False)
        case ["pandas categorical", np.ndarray() as codes, pd.Index() as categories, bool(ordered)]:
            return pd.Categorical.from_codes(codes, categories, ordered)
        case ["pandas zoned", np.ndarray() as times, str(zone)]:
            return pd.DatetimeIndex(times, tz="UTC").tz_convert(_plain(ZONE, zone)).array
        case ["pandas column", list(items), str(dtype)]:
            objects = np.fromiter(items, object, len(items))
            return pd.array(objects, dtype) if DTYPE.fullmatch(dtype) else objects
        case ["pandas timestamp", np.datetime64() as time, None]:
            return pd.Timestamp(time)
        case ["pandas timestamp", np.datetime64() as time, str(zone)]:
            return pd.Timestamp(time, tz="UTC").tz_convert(_plain(ZONE, zone))
        case ["pandas timedelta", np.timedelta64() as length]:
            return pd.Timedelta(length)
        case ["pandas interval", left, right, str(closed)]:
            return pd.Interval(left, right, closed)
        case ["pandas period", int(ordinal), str(step)]:
            return pd.Period(ordinal=ordinal, freq=_plain(FREQUENCY, step))
        case ["missing", str(name)]:
            return pd.NaT if name == "NaT" else pd.NA
    return None


def _plain(pattern: re.Pattern[str], name: str) -> str:
    if not pattern.fullmatch(name):
        raise ValueError("pandas is given only plain names")
    return name
