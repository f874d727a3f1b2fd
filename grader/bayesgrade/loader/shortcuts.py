"""Speeding up a chain or a grid, which spends its time in the student's own earlier functions."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from typing import Any

Function = Callable[..., Any]
Shortcuts = Mapping[str, Callable[[Function], Function]]


@contextmanager
def shortcuts_for(search: Function, shortcuts: Shortcuts) -> Iterator[None]:
    """Wrap each of these functions wherever the search's module looks it up by name."""
    module = getattr(search, "__globals__", {})
    originals = {name: module[name] for name in shortcuts if callable(module.get(name))}
    module.update({name: wrapped(own, shortcuts[name](own)) for name, own in originals.items()})
    try:
        yield
    finally:
        module.update(originals)


def wrapped(own: Function, quick: Function) -> Function:
    @wraps(own)
    def call(*positional: Any, **named: Any) -> Any:
        return own(*positional, **named) if named else quick(*positional)

    return call
