"""What a test shares with the function that it calls, besides the arguments' own values.

In plain Python, a function sees the test's random seed, files and patches, and the test sees what
the function does to a callback's list. Here the two are in different processes. So the state of
each such thing goes along with the call, and its new state comes back as data.
"""

import copy
import inspect
import io
import random
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from types import FunctionType, ModuleType
from typing import Any, Self

import numpy as np

from bayesgrade.core import codec
from bayesgrade.core.classes import lineage
from bayesgrade.core.proxy import SCALARS, Proxy

GENERATORS = (random, np.random)
"""The global random generators. Each module has the methods of its generator."""
STATEFUL = (random.Random, np.random.RandomState, np.random.Generator, io.StringIO, io.BytesIO)
CONTAINERS = (list, dict, set, deque)
FOLDER = "tmp_path"
"""What a path in the test's own folder starts with, while it is on its way."""
MOST_WARNINGS = 100


class Deleted:
    """In place of a value, for a name that a test has deleted."""


@dataclass
class Surroundings:
    holders: list[Any] = field(default_factory=list)
    """Objects that have a state, such as a random generator or a function with a closure."""
    files: dict[str, bytes] | None = None
    """Those in the test's own folder, if it has one."""
    patches: list[tuple[object, str, object]] = field(default_factory=list)
    """Each is an owner, the name of an attribute, and the value that the test has given it."""
    wants_warnings: bool = False
    states: list[Any] = field(init=False)

    def __post_init__(self) -> None:
        self.states = [*map(state_of, self.holders)]

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @contextmanager
    def entered(self, arguments: list[Any], effects: list[Any]) -> Iterator[None]:
        """Sets them up for one call, and then puts what has become of them into `effects`."""
        with ExitStack() as stack:
            for holder, state in zip(self.holders, self.states, strict=True):
                stack.callback(set_state, holder, state_of(holder))
                set_state(holder, copy.deepcopy(state))
            for owner, name, value in self.patches:
                stack.enter_context(patched(owner, name, value))
            folder = None if self.files is None else Path(stack.enter_context(TemporaryDirectory()))
            if folder:
                write_files(folder, self.files)
                arguments[:] = [moved(argument, FOLDER, str(folder)) for argument in arguments]
            caught = stack.enter_context(warnings.catch_warnings(record=True))
            warnings.simplefilter("always" if self.wants_warnings else "ignore")
            try:
                yield
            finally:
                issued = [warning.message for warning in caught[:MOST_WARNINGS]]
                effects += [[*map(state_of, self.holders)], folder and files_in(folder), issued]

    def take_on(self, effects: Any, folder: Path | None) -> None:
        """Makes the effects of a call happen here. The sandbox may have sent anything as those."""
        match effects:
            case [list(states), files, list(issued)]:
                for holder, state in zip(self.holders, states, strict=False):
                    with suppress(Exception):
                        set_state(holder, state)
                if folder:
                    write_files(folder, files)
                for warning in issued[:MOST_WARNINGS]:
                    if isinstance(warning, Warning):
                        warnings.warn(warning, stacklevel=1)


@contextmanager
def patched(owner: object, name: str, value: object) -> Iterator[None]:
    """With `Deleted` as the value, the attribute is removed for a while."""

    def give(new: object) -> None:
        if new is not Deleted:
            setattr(owner, name, new)
        elif hasattr(owner, name):
            delattr(owner, name)

    before = getattr(owner, name, Deleted)
    give(value)
    try:
        yield
    finally:
        give(before)


def holders_in(values: Iterable[Any], own_modules: str) -> list[Any]:
    """The objects with a state that these lead to. `own_modules` starts the test's modules."""
    found, seen = list[Any](), set()

    def visit(value: Any) -> None:
        if type(value) in SCALARS or type(value) is Proxy or id(value) in seen:
            return
        seen.add(id(value))
        inner: Iterable[Any] = ()
        if isinstance(value, (*CONTAINERS, tuple)):
            inner = value.values() if isinstance(value, dict) else value
        elif isinstance(value, STATEFUL):
            found.append(value)
        elif inspect.ismethod(value) or inspect.isbuiltin(value):  # such as `calls.append`
            found.extend([value.__self__] if isinstance(value.__self__, CONTAINERS) else [])
            inner = [value.__self__]
        elif not isinstance(value, type | ModuleType) and _module(value).startswith(own_modules):
            found.append(value)
            inner = _variables(value).values()
        for item in inner:
            visit(item)

    for value in values:
        visit(value)
    return found


def state_of(holder: Any) -> Any:
    if holder is random or isinstance(holder, random.Random):
        return holder.getstate()
    if holder is np.random or isinstance(holder, np.random.RandomState):
        return holder.get_state(legacy=False)
    match holder:
        case np.random.Generator():
            return holder.bit_generator.state
        case io.StringIO() | io.BytesIO():
            return None if holder.closed else [holder.getvalue(), holder.tell()]
        case list() | dict() | set() | deque():
            return copy.deepcopy(holder) if codec.is_data(holder) else None
    data = {name: value for name, value in _variables(holder).items() if codec.is_data(value)}
    return copy.deepcopy(data)


def set_state(holder: Any, state: Any) -> None:
    if state is None:
        return
    if holder is random or isinstance(holder, random.Random):
        holder.setstate(state)
    elif holder is np.random or isinstance(holder, np.random.RandomState):
        holder.set_state(_within_bounds(state))
    elif isinstance(holder, np.random.Generator):
        holder.bit_generator.state = _within_bounds(state)
    elif isinstance(holder, io.StringIO | io.BytesIO):
        holder.__init__()  # type: ignore[misc]
        holder.write(state[0])
        holder.seek(min(state[1], len(state[0])))
    elif isinstance(holder, CONTAINERS):
        _refill(holder, state)
    else:
        _set_variables(holder, state)


def files_in(folder: Path) -> dict[str, bytes]:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def write_files(folder: Path, files: Any) -> None:
    """A name that could lead out of the folder is left out."""
    for name, content in files.items() if type(files) is dict else ():
        with suppress(OSError, TypeError, ValueError):
            if (path := (folder / PurePosixPath(name)).resolve()).is_relative_to(folder.resolve()):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)


def moved(value: Any, old: str, new: str) -> Any:
    """A path in the folder `old` becomes one in `new`. Any other value is left alone."""
    if type(value) is str or isinstance(value, Path):
        with suppress(ValueError):
            return type(value)(Path(new, Path(value).relative_to(old)))
    return value


def _module(value: object) -> str:
    return value.__module__ or "" if isinstance(value, FunctionType) else lineage(value)[0]


def _variables(holder: Any) -> dict[str, Any]:
    """An object's attributes, or the variables that a function uses from outside itself."""
    if not isinstance(holder, FunctionType):
        return {**getattr(holder, "__dict__", {})}
    found = {n: holder.__globals__[n] for n in holder.__code__.co_names if n in holder.__globals__}
    for name, cell in zip(holder.__code__.co_freevars, holder.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            found[name] = cell.cell_contents
    return found


def _set_variables(holder: Any, state: dict[str, Any]) -> None:
    """Only data are replaced, and only by data. A function gains no new variables."""
    now, is_function = _variables(holder), isinstance(holder, FunctionType)
    cells = (
        zip(holder.__code__.co_freevars, holder.__closure__ or (), strict=True)
        if is_function
        else ()
    )
    closure = dict(cells)
    for name, value in state.items():
        is_allowed = (
            codec.is_data(now[name]) if name in now else not (is_function or hasattr(holder, name))
        )
        if not (is_allowed and codec.is_data(value)):
            continue
        if isinstance(now.get(name), CONTAINERS) and isinstance(now[name], type(value)):
            _refill(now[name], value)
        elif name in closure:
            closure[name].cell_contents = value
        elif not is_function:
            vars(holder)[name] = value


def _refill(container: Any, contents: Any) -> None:
    contents = type(container)(contents) if type(container) in CONTAINERS else contents
    container.clear()
    (container.update if isinstance(container, dict | set) else container.extend)(contents)


def _within_bounds(state: dict[str, Any]) -> dict[str, Any]:
    """NumPy would use these places in its buffers without looking at them."""
    if not (0 <= state["state"].get("pos", 0) <= 624 and 0 <= state.get("buffer_pos", 0) <= 4):
        raise ValueError("that is no state of a generator")
    return state
