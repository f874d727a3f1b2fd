"""Naming a class in the sandbox, and finding the same class in the grader's process."""

import sys
import types
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

# The grader acts on these modules' exceptions, so a student's code must not be able to raise them.
OURS = ("__main__", "_course_", "_pytest", "bayesgrade", "hypothesis", "pytest", "unittest")
UNEXPORTED = {"builtins.function": types.FunctionType, "builtins.generator": types.GeneratorType}
MOST_ANCESTORS = 30


def lineage(value: object) -> list[str]:
    """The full names of the value's class and of its ancestors, nearest first."""
    return ancestry(type(value))


def ancestry(kind: type) -> list[str]:
    return [f"{each.__module__}.{each.__name__}"[:200] for each in kind.__mro__[:MOST_ANCESTORS]]


def exception_class(names: Sequence[object]) -> type[BaseException]:
    """The class with this ancestry. An empty one stands for each class that is not known here."""
    return _exception_class(tuple(name for name in names[:MOST_ANCESTORS] if type(name) is str))


@lru_cache(maxsize=500)
def _exception_class(names: tuple[str, ...]) -> type[BaseException]:
    if not names:
        return BaseException
    for known in known_classes(names[:1]):
        is_safe = isinstance(known.__new__, types.BuiltinFunctionType)
        if is_safe and issubclass(known, Exception | SystemExit):
            return known
    base = _exception_class(names[1:])
    with suppress(Exception):
        if base is not BaseException:
            module, _, name = names[0].rpartition(".")
            return type(name, (base,), {"__module__": module})
    return base


def known_classes(names: Sequence[object]) -> Iterator[type]:
    """Those of the named classes that this process has already imported. It imports nothing."""
    for name in names[:MOST_ANCESTORS]:
        if isinstance(name, str) and not name.startswith(OURS):
            module, _, last = name.rpartition(".")
            members = getattr(sys.modules.get(module), "__dict__", {})
            if isinstance(found := UNEXPORTED.get(name) or members.get(last), type):
                is_ours = any(each.__module__.startswith(OURS) for each in found.__mro__)
                yield from () if is_ours else [found]
