"""Naming a class in the sandbox, and finding the same class in the grader's process."""

import sys
import types
from collections.abc import Iterator, Sequence

# The grader acts on these modules' exceptions, so a student's code must not be able to raise them.
OURS = ("__main__", "_course_", "_pytest", "bayesgrade", "hypothesis", "pytest", "unittest")
UNEXPORTED = {"builtins.function": types.FunctionType, "builtins.generator": types.GeneratorType}
MOST_ANCESTORS = 30


def lineage(value: object) -> list[str]:
    """The full names of the value's class and of its ancestors, nearest first."""
    classes = type(value).__mro__[:MOST_ANCESTORS]
    return [f"{each.__module__}.{each.__name__}"[:200] for each in classes]


def known_classes(names: Sequence[object]) -> Iterator[type]:
    """Those of the named classes that this process has already imported. It imports nothing."""
    for name in names[:MOST_ANCESTORS]:
        if isinstance(name, str):
            module, _, last = name.rpartition(".")
            found = UNEXPORTED.get(name) or getattr(sys.modules.get(module), "__dict__", {}).get(
                last
            )
            if isinstance(found, type) and not any(
                c.__module__.startswith(OURS) for c in found.__mro__
            ):
                yield found
