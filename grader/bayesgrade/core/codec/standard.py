"""Taking Python's own values apart, and building them again.

A subclass is taken as its base class, so none of the student's methods comes with it. `built` may
be given any parts at all, and checks the type of each one.
"""

import datetime
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

from bayesgrade.core.classes import exception_class, lineage

# Each of these is built from a list. Subclasses come before their base classes.
COLLECTIONS: dict[str, Any] = {k.__name__: k for k in (list, tuple, deque, set, frozenset)}
MAPPINGS: dict[str, Any] = {k.__name__: k for k in (Counter, OrderedDict, dict)}
FACTORIES: dict[str, Any] = {k.__name__: k for k in (int, float, str, list, set, dict)}
TIMES: dict[str, Any] = {k.__name__: k for k in (datetime.datetime, datetime.date, datetime.time)}
# Beyond these sizes, arithmetic or a look-up could keep the grader busy for minutes.
LONGEST_RANGE, MOST_DIGITS, MOST_COLLISIONS = 1_000_000, 10_000, 100
SIMPLE = (str, int, float, type(None))


class Record(tuple[Any, ...]):
    """A named tuple. `namedtuple` itself would have to evaluate the student's field names."""

    _fields: tuple[str, ...] = ()

    def __getattr__(self, name: str) -> Any:
        if name not in self._fields:
            raise AttributeError(name)
        return self[self._fields.index(name)]


class Bunch(dict[Any, Any]):
    """A dict whose keys are attributes too, as in the results of SciPy's optimisers."""

    def __getattr__(self, name: str) -> Any:
        if not (name in self and _is_free(name)):
            raise AttributeError(name)
        return self[name]


def _is_free(name: object) -> bool:
    """Whether an attribute may have this name, without hiding a method or a library's hook."""
    return isinstance(name, str) and not name.startswith("_") and not hasattr(tuple, name)


def taken_apart(value: Any) -> Sequence[object] | None:
    match value:
        case tuple() if isinstance(fields := getattr(value, "_fields", None), tuple):
            return "record", [*map(str, fields)], [*value], {**getattr(value, "__dict__", {})}
        case defaultdict() if value.default_factory in FACTORIES.values():
            return "defaultdict", value.default_factory.__name__, {**value}  # type: ignore[union-attr]
        case dict() if "__getattr__" in dir(type(value)):
            return "Bunch", [*value.keys()], [*value.values()]
        case int():
            return "int", hex(value)
        case float():
            return "same", float.__float__(value)
        case str():
            return "same", str.__str__(value)
        case bytes() | bytearray():
            return "same" if isinstance(value, bytes) else "bytearray", bytes(value)
        case complex():
            return "complex", float(value.real), float(value.imag)
        case range() if is_short(value):
            return "range", value.start, value.stop, value.step
        case Fraction() if _has_few_digits(value.numerator, value.denominator):
            return "fraction", value.numerator, value.denominator
        case Decimal() if abs(value.adjusted()) + len(str(value)) < MOST_DIGITS:
            return "decimal", str(value)
        case datetime.timedelta():
            return "timedelta", value.days, value.seconds, value.microseconds
        case BaseException():
            return "exception", lineage(value), *_arguments_and_text(value)
    for name, kind in COLLECTIONS.items():
        if isinstance(value, kind):
            return name, [*value]
    for name, kind in MAPPINGS.items():
        if isinstance(value, kind):
            return name, [*value.keys()], [*value.values()]
    for name, kind in TIMES.items():
        if isinstance(value, kind):
            return name, value.isoformat()
    return None


def built(parts: list[Any]) -> object:
    match parts:
        case ["list" | "tuple" | "deque" as name, list(items)]:
            return COLLECTIONS[name](items)
        case ["set" | "frozenset" as name, list(items)] if _hash_well(items):
            return COLLECTIONS[name](items)
        case [name, list(keys), list(values)] if name in MAPPINGS and _hash_well(keys):
            return MAPPINGS[name](dict(zip(keys, values, strict=True)))
        case ["defaultdict", str(factory), dict(items)]:
            return defaultdict(FACTORIES[factory], items)
        case ["Bunch", list(keys), list(values)] if _hash_well(keys):
            return Bunch(zip(keys, values, strict=True))
        case ["record", list(fields), list(items), dict(others)]:
            record = Record(items)
            vars(record).update({n: v for n, v in others.items() if _is_free(n)})
            record._fields = tuple(name for name in fields if isinstance(name, str))
            return record
        case ["int", str(digits)]:
            return int(digits, 16)
        case ["same", float() | str() | bytes() as value]:
            return value
        case ["bytearray", bytes(content)]:
            return bytearray(content)
        case ["complex", float(real), float(imaginary)]:
            return complex(real, imaginary)
        case ["range", int(start), int(stop), int(step)] if is_short(range(start, stop, step)):
            return range(start, stop, step)
        case ["fraction", int(above), int(below)] if _has_few_digits(above, below):
            return Fraction(above, below)
        case ["decimal", str(text)] if abs(Decimal(text).adjusted()) + len(text) < MOST_DIGITS:
            return Decimal(text)
        case ["timedelta", int(days), int(seconds), int(microseconds)]:
            return datetime.timedelta(days, seconds, microseconds)
        case [name, str(text)] if name in TIMES:
            return TIMES[name].fromisoformat(text)
        case ["exception", list(names), list(arguments), str(text)]:
            return _exception(names, [a for a in arguments if isinstance(a, SIMPLE)], text)
    return None


def is_short(numbers: range) -> bool:
    ends = numbers.start, numbers.stop, numbers.step
    return max(map(abs, ends)) < 2**63 and not numbers[LONGEST_RANGE:]


def _has_few_digits(*numbers: int) -> bool:
    return all(number.bit_length() < 3 * MOST_DIGITS for number in numbers)


def _hash_well(keys: list[object]) -> bool:
    """Filling a set with keys that share one hash takes a time that grows as their square."""
    return max(Counter(map(hash, keys)).values(), default=0) <= MOST_COLLISIONS


def _arguments_and_text(error: BaseException) -> tuple[list[object], str]:
    text = ""
    with suppress(Exception):
        text = str(error)[:10_000]
    is_simple = all(isinstance(argument, SIMPLE) for argument in error.args)
    return [*error.args] if is_simple else [text], text


def _exception(names: list[object], arguments: list[object], text: str) -> BaseException:
    """No `__init__` is run."""
    kind = exception_class(names)
    with suppress(Exception):
        error = kind.__new__(kind, *arguments)
        if str(error) == text:
            return error
    with suppress(Exception):  # its class words its own message
        worded: Any = type(kind.__name__, (kind,), {"__str__": lambda self: text})
        return worded.__new__(worded, *arguments)  # type: ignore[no-any-return]
    return BaseException(text)
