"""A proxy: how a test uses an object that cannot be copied out of the sandbox.

A test can call it, iterate over it, and use its attributes and items. It is never asked whether it
equals anything, and never sees the other side of a sum, so it cannot decide a comparison. Only a
`Link`, which has its own rules about when that is safe, lets a proxy use its operators.
"""

import io
import operator
import pickle
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self

import cloudpickle
import numpy as np

from bayesgrade.core.classes import known_classes
from bayesgrade.core.errors import Raised, as_in_python

Ask = Callable[..., Any]
"""Takes the name of an operation and its operands, and has the sandbox carry it out."""

# Values of these classes arrive as copies, so a proxy may not claim to be one.
COPIED = ("astropy.units", "collections", "datetime", "decimal", "fractions", "numpy", "pandas")
SCALARS = {type(None), bool, int, float, complex, str, bytes, np.float64}
LONGEST = 10_000_000
ARITHMETIC = [
    "add",
    "sub",
    "mul",
    "matmul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
]
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
OTHER_OPERATORS: dict[str, Callable[..., object]] = {
    **{
        n: getattr(operator, n)
        for n in ["neg", "pos", "abs", "invert", "index", "contains", "delitem"]
    },
    **{f.__name__: f for f in (bool, int, complex, round, reversed, hash, dir, format)},
    "instancecheck": lambda kind, value: isinstance(value, kind),
    "subclasscheck": lambda kind, other: issubclass(other, kind),
    "enter": lambda manager: manager.__enter__(),
    "exit": lambda manager, kind, error: manager.__exit__(kind, error, None),
}
# Libraries look for these, to hand a comparison over or to take an object apart.
HOOKS = ("__array", "__numpy", "__pandas", "__wrapped", "__signature", "__getstate", "_ipython")


class Link:
    """An `Ask` that is told of everything, including operators and private attributes."""

    def __init__(self) -> None:
        self.proxies: dict[int, object] = {}
        """By number, so that one object always has the same proxy."""

    def __call__(self, operation: str, *operands: Any) -> Any:
        raise NotImplementedError


class Proxy:
    __slots__ = ("_ask", "_description", "_lineage", "_number")
    _ask: Ask | None
    _description: str
    _lineage: Sequence[object]
    _number: int

    def __init__(
        self,
        description: str,
        number: int = -1,
        lineage: Sequence[object] = (),
        ask: Ask | None = None,
    ) -> None:
        """`number` is the object's place in the sandbox. Without `ask`, it can only be shown."""
        for name, value in zip(self.__slots__, (ask, description, lineage, number), strict=True):
            object.__setattr__(self, name, value)

    def _do(self, operation: str, *operands: object) -> Any:
        if self._ask is None:
            raise TypeError(f"it is {self._description}")
        return as_in_python(partial(self._ask, operation, self, *operands))

    def __getattr__(self, name: str) -> Any:
        if name.startswith(HOOKS if isinstance(self._ask, Link) else "_") and name != "__name__":
            raise AttributeError(name)
        return self._do("getattr", name)

    def __setattr__(self, name: str, value: object) -> None:
        self._do("setattr", name, value)

    def __call__(self, *positional: object, **named: object) -> Any:
        return self._do("call", positional, named)

    def __getitem__(self, key: object) -> Any:
        return self._do("getitem", key)

    def __setitem__(self, key: object, value: object) -> None:
        self._do("setitem", key, value)

    def __iter__(self) -> Any:
        return self._do("iter")

    def __next__(self) -> Any:
        return self._do("next")

    def __len__(self) -> int:
        # `list` sets aside room for as many items as this says.
        return min(operator.index(self._do("len")), LONGEST)

    def __float__(self) -> float:
        return float(self._do("float"))

    def __str__(self) -> str:
        return str(self._do("str"))

    def __repr__(self) -> str:
        return str(self._do("repr")) if self._ask else f"<{self._description}>"

    def __array__(self, dtype: Any = None, copy: object = None) -> Any:
        """Its numbers, if NumPy can read it as numbers. These are data, and are compared here."""
        if (numbers := numbers_of(self)) is None:
            raise TypeError(f"it is {self._description}, where numbers are needed")
        return np.asarray(numbers, dtype)

    def _operator(self, name: str, *operands: object) -> Any:
        if isinstance(self._ask, Link):
            return as_in_python(partial(self._ask, name, *operands))
        return NotImplemented

    def __eq__(self, other: object) -> Any:
        if (answer := self._operator("eq", self, other)) is not NotImplemented:
            return answer
        return self._number == other._number >= 0 if type(other) is Proxy else NotImplemented

    def __ne__(self, other: object) -> Any:
        answer = self._operator("ne", self, other)
        if answer is NotImplemented and type(other) is Proxy:
            return not self._number == other._number >= 0
        return answer

    def __hash__(self) -> int:
        return hash(
            self._number if (own := self._operator("hash", self)) is NotImplemented else own
        )

    def __contains__(self, item: object) -> bool:
        answer = self._operator("contains", self, item)
        return any(item == own for own in self) if answer is NotImplemented else bool(answer)

    def __format__(self, form: str) -> str:
        text = self._operator("format", self, form) if form else NotImplemented
        return format(str(self), form) if text is NotImplemented else str(text)

    def __exit__(self, kind: object, error: object, traceback: object) -> Any:
        return self._operator("exit", self, kind, error)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Callable[[int], object], tuple[int]]:
        """Sent back to the sandbox, it becomes the object itself."""
        return kept, (self._number,)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """What `isinstance` goes by: the nearest library class that the object claims to be."""
        for claimed in known_classes(self._lineage):
            is_builtin = claimed.__module__ == "builtins"
            is_code = claimed.__name__ in ("function", "generator")
            if is_code or not (is_builtin or claimed.__module__.startswith(COPIED)):
                return claimed
        return Proxy


def _add_operators() -> None:
    def binary(name: str, is_reflected: bool = False) -> Callable[[Proxy, object], object]:
        return lambda own, other: own._operator(name, *[own, other][:: -1 if is_reflected else 1])

    def required(name: str) -> Callable[..., object]:
        def method(own: Proxy, *others: object) -> object:
            if (answer := own._operator(name, own, *others)) is NotImplemented:
                wanted = "True or False" if name == "bool" else "plain data"
                raise TypeError(f"it is {own._description}, where {wanted} is needed")
            return answer

        return method

    methods = {name: required(name) for name in OTHER_OPERATORS}
    methods |= {name: binary(name) for name in (*ARITHMETIC, *COMPARISONS)}
    methods |= {f"r{name}": binary(name, is_reflected=True) for name in ARITHMETIC}
    for name, method in methods.items():
        if f"__{name}__" not in vars(Proxy):
            setattr(Proxy, f"__{name}__", method)


_add_operators()


def proxy_for(description: str, number: int, lineage: Sequence[object], ask: Ask | None) -> object:
    made = Proxy(description, number, lineage, ask)
    return ask.proxies.setdefault(number, made) if isinstance(ask, Link) else made


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: object) -> Any:
        # cloudpickle would go by the class that a proxy claims.
        return value.__reduce__() if type(value) is Proxy else super().reducer_override(value)


def pickled(value: object) -> bytes:
    """For sending to the sandbox. Functions go by value, and each proxy becomes its object."""
    if _is_plain(value):  # most calls are, and the standard pickler is several times as quick
        return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    Pickler(stream := io.BytesIO()).dump(value)
    return stream.getvalue()


class Pickled:
    """A large value that is sent many times. It is pickled once, and arrives as itself."""

    def __init__(self, value: object) -> None:
        self._bytes = pickled(value)

    def __reduce__(self) -> tuple[object, ...]:
        return pickle.loads, (self._bytes,)


def _is_plain(value: Any) -> bool:
    kind = type(value)
    if kind is list or kind is tuple:
        return SCALARS.issuperset(map(type, value)) or all(map(_is_plain, value))
    return (
        kind in SCALARS
        or (kind is dict and not value)
        or (kind is np.ndarray and not value.dtype.hasobject)
    )


def description_of(proxy: Proxy) -> str:
    return proxy._description


def numbers_of(proxy: Proxy) -> np.ndarray[Any, Any] | None:
    """The numbers in an object such as a SymPy float or an `array.array`."""
    try:
        numbers = proxy._ask and proxy._ask("numbers", proxy)
    except Raised:
        return None
    return numbers if type(numbers) is np.ndarray and numbers.dtype.kind in "biufc" else None


# The rest runs beside the objects, which for a student's code is in the sandbox.

_objects: list[object] = []
_numbers: dict[int, int] = {}


def keep(value: object) -> int:
    """Keeps an object for the grader to use later, and gives its number."""
    if id(value) not in _numbers:
        _numbers[id(value)] = len(_objects)
        _objects.append(value)
    return _numbers[id(value)]


def kept(number: int) -> object:
    return _objects[number]


def _as_numbers(value: Any) -> object:
    array = np.asarray(value)
    if array.dtype.kind == "O":
        array = np.array([*map(float, array.flat)]).reshape(array.shape)
    return array


OPERATIONS: dict[str, Callable[..., object]] = {
    "call": lambda function, positional, named: function(*positional, **named),
    "map": lambda function, *columns: [*map(function, *columns)],
    "numbers": _as_numbers,
    "getitem": operator.getitem,
    "setitem": operator.setitem,
    **{name: getattr(operator, f"__{name}__") for name in (*ARITHMETIC, *COMPARISONS)},
    **OTHER_OPERATORS,
    **{f.__name__: f for f in (getattr, setattr, iter, next, len, float, str, repr)},
}
