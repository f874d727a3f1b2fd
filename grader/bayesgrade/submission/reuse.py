"""Which of a name's values a function meant, when a notebook gives that name several.

The last one wins, as it does in Jupyter, unless it is plainly the name being used again for
something else: `c = "red"` after the speed of light, or `chi2 = chi2(...)`.
"""

import builtins
import inspect
import numbers
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import NamedTuple

import numpy as np

from bayesgrade.submission.statements import Statement


class Binding(NamedTuple):
    statement: Statement
    value: object
    has_own_use: bool
    """Whether code that no graded function needs goes on to use this value."""


def graded_binding(history: Sequence[Binding], count: int) -> Binding | None:
    """The definition of a graded function, which will be called with `count` arguments."""

    def merit(binding: Binding) -> tuple[bool, bool]:
        return _accepts(binding.value, count), not binding.statement.is_from_library

    return max(reversed([b for b in history if callable(b.value)]), key=merit, default=None)


def meant_binding(
    name: str, history: Sequence[Binding], reader: Statement, order: Mapping[Statement, int]
) -> Binding | None:
    """The value that the code in `reader` expects. None stands for Python's own, such as `sum`."""
    calls = [call for call in reader.calls if call.name == name and call.receiver is None]
    counts = {call.arity for call in calls if call.arity is not None}
    if calls:
        usable = [b for b in history if callable(b.value)]
        history = (
            [b for b in usable if all(_accepts(b.value, n) for n in counts)] or usable or history
        )
        if not usable and hasattr(builtins, name):
            return None

    meant, *later = history
    for binding in later:
        came_after = order[binding.statement] > order[reader]
        is_put_back = binding.value is history[0].value
        if is_put_back or not (came_after and _is_reuse(name, meant, binding)):
            meant = binding
    return meant


def _is_reuse(name: str, old: Binding, new: Binding) -> bool:
    if _is_placeholder(old.value) or name in new.statement.reads:
        return False
    if new.statement.is_from_library:
        # NumPy's functions do all that `math`'s do, so importing them late is a repair.
        return not (old.statement.is_import and isinstance(new.value, np.ufunc))
    if _kind(old.value) != _kind(new.value):
        return True
    if callable(old.value):
        return not any(_accepts(old.value, n) and _accepts(new.value, n) for n in range(12))
    # A bare `H0 = 70` is a correction. `m, c = np.polyfit(...)` and `N = len(names)` are not.
    is_computed = bool(new.statement.reads) and not old.statement.reads
    return new.has_own_use or (is_computed and _kind(old.value) == "number")


def _is_placeholder(value: object) -> bool:
    return value is None or value is ... or (isinstance(value, int | str) and not value)


def _kind(value: object) -> str:
    if isinstance(value, ModuleType):
        return "module"
    if callable(value):
        return "function"
    if isinstance(value, numbers.Number) or getattr(value, "shape", None) == ():
        return "number"
    return "text" if isinstance(value, str) else "collection"


def _accepts(function: object, count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))  # type: ignore[arg-type]
    except TypeError:
        return False
    except ValueError:  # it is compiled, and does not say
        pass
    return True
