"""What the instructor's tests see: the student's globals, and modules that act on their side."""

import builtins
import copy
import dis
import inspect
import sys
import unittest
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial, wraps
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any
from unittest import mock

from bayesgrade.core.errors import as_in_python
from bayesgrade.core.proxy import Proxy
from bayesgrade.core.surroundings import Deleted
from bayesgrade.kernel import rewriting
from bayesgrade.kernel.link import StudentLink

BUILTINS = frozenset(vars(builtins)) - {"_"}
DRAWING = ("matplotlib.pyplot", "seaborn")
"""A test's figures must be the same ones that the student's code draws on."""


class Namespace(dict[str, Any]):
    """The tests' globals. A name that they have not set is a builtin, or else the student's."""

    def __init__(self, link: StudentLink, redefined: Collection[str]) -> None:
        """`redefined` are the names that the assignment itself gives a value to."""
        super().__init__(__name__="__main__", __builtins__=builtins, display=print)
        self.update(rewriting.HELPERS, get_ipython=mock.MagicMock())
        self.update(callable=_on_either_side(link, callable), vars=_vars)
        self.update(getattr=rewriting.attribute, hasattr=_has_attribute)
        self._link, self._builtins = link, BUILTINS.difference(redefined)
        self.shared: Collection[str] = ()
        """The names that the student's code is to see, if a test sets them."""
        self.owned: Collection[str] = ()
        """Those that the student's code may change too, so that only its value counts."""

    def __missing__(self, name: str) -> Any:
        if name in self._builtins or type(name) is not str:
            raise KeyError(name)
        if (value := as_in_python(partial(self._link.variable, name))) is Deleted:
            raise KeyError(name)
        return value

    def __setitem__(self, name: str, value: object) -> None:
        super().__setitem__(name, value)
        if name in self.shared:
            self._link.assign(name, value)
            if name in self.owned and not (callable(value) or isinstance(value, ModuleType)):
                super().__delitem__(name)

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        super().pop(name, None)
        if name in self.shared:
            self._link.assign(name, Deleted)

    def __contains__(self, name: Any) -> bool:
        return self.get(name, Deleted) is not Deleted

    def get(self, name: Any, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default

    def __iter__(self) -> Iterator[str]:
        theirs = as_in_python(partial(self._link, "names"))
        own = (name for name in super().__iter__() if name not in rewriting.HELPERS)
        return iter(dict.fromkeys([*own, *(name for name in theirs if type(name) is str)]))

    def copy(self) -> "Namespace":
        other = Namespace(self._link, BUILTINS - self._builtins)
        other.update(dict.items(self))
        return other

    def keys(self) -> Any:
        return [*self]

    def items(self) -> Any:
        return [(name, self.get(name)) for name in self]

    def values(self) -> Any:
        return [self.get(name) for name in self]


class _Main(ModuleType):
    """`__main__`, for `mock.patch("__main__.f")` and the like."""

    names: Namespace
    __dict__ = property(lambda self: self.names)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in self.names:
            raise AttributeError(name)
        return self.names[name]

    def __setattr__(self, name: str, value: object) -> None:
        self.names.shared = {*self.names.shared, name}
        self.names[name] = value

    def __delattr__(self, name: str) -> None:
        del self.names[name]


class _Theirs(ModuleType):
    """A module whose attributes are those of the student's copy."""

    def __init__(self, name: str, link: StudentLink) -> None:
        super().__init__(name)
        vars(self)["@link"] = link

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name != "__all__":
            raise AttributeError(name)
        link = vars(self)["@link"]
        module = as_in_python(partial(link, "import", self.__name__))
        if name == "__all__":
            return [n for n in as_in_python(partial(link, "dir", module)) if n[:1] != "_"]
        return as_in_python(partial(link.member, module, name))

    def __reduce__(self) -> Any:
        return __import__, (self.__name__, None, None, ["*"])


class Modules(Loader):
    """Finds the assignment's own modules, and after all else those that the student has made.

    The assignment's are run from memory, so no file of the student's can take their place.
    """

    def __init__(self, link: StudentLink, sources: Mapping[str, bytes]) -> None:
        self._link, self._sources = link, sources

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        for file in (f"{stem}.py", f"{stem}/__init__.py"):
            for found in sorted(
                (n for n in self._sources if f"/{n}".endswith(f"/{file}")), key=len
            ):
                return ModuleSpec(
                    name, self, origin=found, is_package=file.endswith("/__init__.py")
                )
        if any(file.startswith(f"{stem}/") for file in self._sources):
            return ModuleSpec(name, self, is_package=True)
        if name in ("nose", "nose.tools"):  # many assignments use it, but it no longer installs
            return ModuleSpec(name, self, is_package=True)
        is_wanted = name in self._link.notebook.imports
        return (
            ModuleSpec(name, self, origin="@student")
            if is_wanted and self._link.has_module(name)
            else None
        )

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return _Theirs(spec.name, self._link) if spec.origin == "@student" else None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        if (file := module.__spec__.origin or "") in self._sources:
            vars(module).update(rewriting.HELPERS, __file__=str(self._link.mirror.folder / file))
            exec(rewriting.compiled_file(self._sources[file], file), vars(module))
        elif module.__name__ == "nose.tools":
            vars(module).update(_nose_tools())
        elif module.__name__ == "nose":
            __import__("nose.tools")


def install(link: StudentLink, names: Namespace, sources: Mapping[str, bytes]) -> None:
    """Sets this process up as the tester."""
    _Main.names = names
    sys.modules["__main__"] = _Main("__main__")
    sys.meta_path.append(Modules(link, sources))
    for name in DRAWING:
        parent, _, last = name.rpartition(".")
        if name in sys.modules:
            sys.modules[name] = _Theirs(name, link)
            vars(sys.modules.get(parent, ModuleType("")))[last] = sys.modules[name]
    looking = [name for name in inspect.__all__ if name.startswith(("get", "is", "sig"))]
    for module, chosen in [
        (inspect, looking),
        (dis, ["dis", "get_instructions"]),
        (copy, ["copy"]),
    ]:
        for name in chosen:
            setattr(module, name, _on_either_side(link, getattr(module, name), module))

    enter = mock._patch.__enter__

    def note_and_enter(patch: Any) -> Any:
        link.watch(patch.getter(), patch.attribute)
        return enter(patch)

    mock._patch.__enter__ = note_and_enter  # type: ignore[method-assign]
    rewriting.watch, rewriting.apply = link.watch, link.apply


def _on_either_side(link: StudentLink, function: Any, module: object = None) -> Any:
    """Given a proxy by a test, the function is applied to the object itself."""

    @wraps(function)
    def either(*positional: Any, **named: Any) -> Any:
        is_from_a_test = bool(positional) and type(positional[0]) is Proxy
        is_from_a_test = is_from_a_test and rewriting.COMPARED in sys._getframe(1).f_globals
        return (
            link.apply(either if module else function, positional, named)
            if is_from_a_test
            else function(*positional, **named)
        )

    return either


def _has_attribute(owner: object, name: str) -> bool:
    return rewriting.attribute(owner, name, Deleted) is not Deleted


def _vars(*owner: object) -> object:
    if not owner:
        return sys._getframe(1).f_locals
    return rewriting.attribute(owner[0], "__dict__") if type(owner[0]) is Proxy else vars(*owner)


def _nose_tools() -> dict[str, Callable[..., object]]:
    """nose's assertions were those of `unittest`, under other names."""
    case = unittest.TestCase()
    tools = {
        "".join(f"_{c.lower()}" if c.isupper() else c for c in name): getattr(case, name)
        for name in dir(case)
        if name.startswith("assert") and "_" not in name
    }
    tools |= {f"{name}s": tools[name] for name in tools if name.endswith("equal")}
    return tools | {"eq_": case.assertEqual, "ok_": case.assertTrue}
