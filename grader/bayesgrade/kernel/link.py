"""The tester's link to the student's process: data are copied, and other objects have proxies.

A proxy's own methods could say anything, so a test may use them only as far as it had to for the
model answer. That run records its `needs`, and those are all that is `allowed` for a student.
"""

import importlib
import inspect
import io
import sys
import warnings
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, redirect_stdout, suppress
from functools import partial
from types import FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any, NamedTuple
from unittest.mock import NonCallableMock

from bayesgrade.core import codec, proxy
from bayesgrade.core.aliases import joined
from bayesgrade.core.classes import exception_class, known_classes
from bayesgrade.core.errors import Failure, Raised, as_in_python, raised_from
from bayesgrade.core.proxy import Proxy
from bayesgrade.core.surroundings import GENERATORS, Deleted, Surroundings, holders_in, patched
from bayesgrade.core.values import containers, copied, differs, is_mutable, overwrite
from bayesgrade.formats.assignment import SourceNotebook
from bayesgrade.kernel.mirror import Mirror
from bayesgrade.kernel.student import Request, borrowed, borrowed_function
from bayesgrade.loader.printed import Printed

DECIDING = {*proxy.ARITHMETIC, *proxy.COMPARISONS, "bool", "contains", "instancecheck", "hash"}
"""With these operations, a student's object would have a say in a test's verdict."""
SMALL = 100_000
"""In bytes. A larger variable is copied only once for each test, however many calls that makes."""
MOST_CALLS = 200


class Seen(NamedTuple):
    """A value that a test has had from the student."""

    name: str
    value: object
    arguments: tuple[Any, dict[str, Any]] | None = None
    """For a call, its positional and named arguments."""


class Copy(NamedTuple):
    """One of the student's containers, which a test may change."""

    value: Any
    as_it_came: Any
    is_small: bool


class StudentLink(proxy.Link):
    def __init__(self, notebook: SourceNotebook, relay: Callable[[bytes], bytes]) -> None:
        super().__init__()
        self.notebook, self._relay, self.mirror = notebook, relay, Mirror()
        self.pending: dict[str, object] = {}
        """The names that a test has set, for the student's code to see at the next request."""
        self.patchable: dict[tuple[object, str], object] = {}
        """The attributes of modules that a test may patch, with their real values."""
        self.given: Collection[str] = ()
        self.received = set[str]()
        """The files that have come from the student."""
        self.hides_code = False
        """Whether a solution is standing in, so that no function may be sent as its code."""
        self.has_lent_a_class = False
        self._labels: dict[int, tuple[str, bool]] = {}
        """By a proxy's number, its name, and whether that is an attribute's."""
        self._lent: list[object] = []
        self.begin(None)

    def begin(self, allowed: Collection[str] | None) -> None:
        """Starts a test. With None, everything is allowed."""
        self.allowed, self.needs, self.doubt = allowed, set[str](), ""
        self.seen: list[Seen] = []
        self.calls: list[Seen] = []
        self._variables: dict[str, tuple[object, bool]] = {}
        self._copies: dict[int, Copy] = {}
        self._filters, self._is_small = _filters(), True

    def end(self, states: Sequence[object]) -> None:
        self._exchange("end", states)

    def may(self, need: str) -> bool:
        self.needs.add(need)
        return self.allowed is None or need in self.allowed

    def variable(self, name: str) -> object:
        """The student's global of this name, or `Deleted` if there is none."""
        if name in self.pending:
            return self.pending[name]
        if name not in self._variables:
            self._variables[name] = self._named(self("global", name), name), self._is_small
        self.seen[MOST_CALLS:] = []
        self.seen.insert(0, Seen(name, value := self._variables[name][0]))
        return value

    def assign(self, name: str, value: object) -> None:
        self.pending[name] = value
        self._variables.pop(name, None)

    def member(self, module: object, name: str) -> object:
        """One of a module's functions or values, which a test may use as it would a global."""
        return self._named(self._exchange("getattr", [module, name]), name)

    def has_module(self, name: str) -> bool:
        """Whether the student's side can import it, as it could for the model answer."""
        with suppress(Raised):
            return self._exchange("import", [name]) is not None and self.may(f"import {name}")
        return False

    def apply(self, function: object, positional: Sequence[Any], named: dict[str, Any]) -> Any:
        """Calls a library's function on the student's side."""
        return as_in_python(partial(self._exchange, "call", [function, positional, named]))

    def watch(self, owner: object, name: str) -> object:
        """Notes that a test is about to patch this attribute. It gives the `owner` back."""
        if type(owner) is ModuleType:
            self.patchable.setdefault((owner, name), getattr(owner, name, Deleted))
        return owner

    def __call__(self, operation: str, *operands: Any) -> Any:
        own: Any = next((operand for operand in operands if type(operand) is Proxy), None)
        label, is_attribute = (
            self._labels.get(own._number, ("", False)) if own is not None else ("", False)
        )
        if operation in DECIDING:
            return self._decided(operation, operands, own)
        if operation == "getattr":
            if not self.may("attributes"):
                self._refuse(own)
                raise AttributeError(f"it is {own._description}, which has no `{operands[1]}` here")
            value = self._exchange(operation, operands)
            return self._named(value, f"{label}.{operands[1]}".lstrip("."), is_attribute=True)
        if operation != "call":
            return self._exchange(operation, operands)

        method = label.rpartition(".")[2]
        if is_attribute and any(operands[1:]) and not self.may(f"call {method}"):
            self.doubt = f"the test calls `{method}`, which it does not for the model answer"
            raise TypeError(f"`{method}` cannot be used here")
        before = _shallow(operands[1:]) if own is not None else None
        self.seen.insert(0, Seen(label, Deleted, before))
        try:
            value = self._exchange(operation, operands)
        finally:
            self._variables = {n: v for n, v in self._variables.items() if not v[1]}
        self.seen[:1], self.seen[MOST_CALLS:] = [Seen(label, value, before)], []
        self.calls += self.seen[:1] if len(self.calls) < MOST_CALLS else []
        return value

    def _decided(self, operation: str, operands: Sequence[Any], own: Any) -> Any:
        are_proxies = all(type(operand) is Proxy for operand in operands)
        need = f"operator {operation}" + ("" if are_proxies else " with data")
        if self.allowed is not None and need not in self.allowed:
            self._refuse(own)
            return NotImplemented
        if operation in proxy.COMPARISONS and self.allowed is not None:
            with suppress(Raised):  # an object that agrees with anything is not believed
                if self._exchange(operation, [own, object()]) is (operation != "ne"):
                    return NotImplemented
        if (answer := self._exchange(operation, operands)) is not NotImplemented:
            self.needs.add(need)
        return answer

    def _refuse(self, own: Any) -> None:
        """A library's object, such as a SymPy number, may well be a right answer."""
        kind = str([*own._lineage, "builtins."][0])
        if not kind.startswith(("__main__.", "builtins.")):
            self.doubt = f"the answer is {own._description}, which cannot be compared here"

    def _named(self, value: Any, name: str, *, is_attribute: bool = False) -> object:
        if type(value) is Proxy:
            self._labels[value._number] = name, is_attribute
        return value

    def _exchange(self, operation: str, operands: Sequence[Any]) -> Any:
        arguments = operands[1:] if operation == "call" else ()
        patches = [
            (*key, now)
            for key, real in self.patchable.items()
            if (now := getattr(*key, Deleted)) is not real
        ]
        with ExitStack() as unpatched:  # the test may have deleted a builtin that is needed here
            for owner, name, _ in patches:
                unpatched.enter_context(patched(owner, name, self.patchable[owner, name]))
            shared = self._surroundings(operation, arguments, patches)
            files = self.mirror.changes() if self.notebook.shares_files else None
            names, self.pending = self.pending, {}
            message = self._sent(
                Request(operation, operands, names, self._changed(operation), files, shared)
            )
            while message[0] == "ask":
                message = self._sent(self._answer(*message[1:]))
            kind, content, besides = message
            besides = besides if type(besides) is dict else {}
            self._take_on(besides, arguments, shared)
        if type(printed := besides.get("printed")) is str:
            sys.stdout.write(FromTheStudent(printed))
        if kind == "returned":
            value = joined(content, arguments, besides.get("aliases"))
            return self._copy(besides.get("number"), value)
        return self._special(kind, content)

    def _special(self, kind: str, content: Any) -> object:
        match kind, content:
            case "missing", _:
                return Deleted
            case "identity", _:
                return NotImplemented
            case "module", [str(name), module]:
                is_known = name in self.notebook.imports or name in ("math", "numpy")
                with suppress(ImportError):
                    return importlib.import_module(name) if is_known else module
                return module
            case "class", [list(names), own]:
                if "builtins.BaseException" in names:
                    return exception_class(names)
                plain = (
                    c for c in known_classes(names[:1]) if c.__module__ in ("builtins", "numpy")
                )
                return next((c for c in plain if c not in (type, super)), own)
            case "raised", _ if raised := raised_from(content):
                raise raised
        raise Failure("Your code wrote to the grader's own connection.")

    def _surroundings(
        self, operation: str, arguments: Sequence[Any], patches: list[Any]
    ) -> Surroundings | None:
        if operation not in ("call", "next"):
            return None
        holders = [] if self.hides_code else holders_in(arguments, "__main__")
        holders += GENERATORS if self.notebook.shares_random else ()
        patches = [
            patch for patch in patches if patch[:2] not in [(sys, "stdout"), (sys, "stderr")]
        ]
        holders += holders_in([value for _, _, value in patches], "__main__")
        wants_warnings = _filters() != self._filters
        return (
            Surroundings(holders, None, patches, wants_warnings)
            if holders or patches or wants_warnings
            else None
        )

    def _changed(self, operation: str) -> dict[int, object]:
        """The student's containers that the test has changed its copies of."""
        changed = {}
        for number, copy in self._copies.items() if operation in ("call", "end", "global") else ():
            if (copy.is_small or operation == "end") and differs(copy.as_it_came, copy.value, id):
                changed[number] = copy.value
        for number, value in changed.items():
            self._copies[number] = self._copies[number]._replace(as_it_came=copied([value])[0])
        return changed

    def _copy(self, number: object, value: Any) -> object:
        """The same container of the student's is always the same one here."""
        if type(number) is not int or not is_mutable(value):
            return value
        if (known := self._copies.get(number)) and type(known.value) is type(value):
            overwrite(known.value, value)
            value = value if differs(known.value, value, id) else known.value
        if len(self._copies) < MOST_CALLS:
            self._copies[number] = Copy(value, copied([value])[0], self._is_small)
        return value

    def _take_on(
        self, besides: dict[Any, Any], arguments: Sequence[Any], shared: Surroundings | None
    ) -> None:
        if type(changes := besides.get("changes")) is dict:
            for place, container in enumerate(containers(arguments)):
                if place in changes:
                    overwrite(container, changes[place])
        if shared:
            shared.take_on(besides.get("effects"), None)
        if type(files := besides.get("files")) is dict:
            # Otherwise a student could replace the file that holds the expected values.
            files = {n: c for n, c in files.items() if self._may_write(n)}
            self.mirror.write(files)
            self.received |= files.keys()

    def _may_write(self, name: object) -> bool:
        is_plain = type(name) is str and {"", ".", ".."}.isdisjoint(name.split("/"))
        return is_plain and (name not in self.given or self.may(f"write {name}"))

    def answer(self, question: bytes) -> bytes:
        """For a stand-in that one of the student's cells has called."""
        return self._pickled(self._answer(*self._decoded(question)[1:]))

    def _sent(self, message: object) -> Any:
        reply = self._relay(self._pickled(message))
        self._is_small = len(reply) < SMALL
        return self._decoded(reply)

    def _pickled(self, message: object) -> bytes:
        _Lender(stream := io.BytesIO(), self).dump(message)
        return stream.getvalue()

    def _decoded(self, message: bytes) -> Any:
        with suppress(codec.Junk, EOFError):
            found = codec.receive(io.BytesIO(message).read, self)
            if type(found) is list and len(found) == 3 and type(found[0]) is str:
                return found
        return ["junk", None, None]

    def lend(self, value: object) -> int:
        number = next((n for n, known in enumerate(self._lent) if known is value), len(self._lent))
        self._lent[number:] = [value, *self._lent[number + 1 :]]
        self.proxies[-2 - number] = value
        return number

    def _answer(self, operation: object, operands: Any) -> list[object]:
        """Does what the student's code asks of an object that a test has lent."""
        value, error, changes = None, None, {}
        with redirect_stdout(printed := Printed()):
            try:
                if not _may_be_asked(operation, operands, self._lent):
                    raise (AttributeError if operation == "getattr" else TypeError)("not possible")
                before = [container.copy() for container in containers(operands)]
                value = proxy.OPERATIONS[str(operation)](*operands)
                pairs = enumerate(zip(before, containers(operands), strict=False))
                changes = {place: now for place, (then, now) in pairs if differs(then, now, id)}
            except Exception as raised:
                kind: Any = next(k for k in type(raised).__mro__ if k.__module__ == "builtins")
                error = kind.__new__(kind, *(a for a in raised.args if codec.is_data(a)))
        return [value, error, changes, printed.text()]


class FromTheStudent(str):
    """Printed text that feedback leaves out, since it could repeat a hidden test's inputs."""


class _Lender(proxy.Pickler):
    """Whatever cannot or must not be copied to the student's side stays here, and is lent."""

    def __init__(self, stream: io.BytesIO, link: StudentLink) -> None:
        super().__init__(stream)
        self._link = link

    def reducer_override(self, value: Any) -> Any:
        link, kind = self._link, type(value)
        if kind is Proxy:
            return value.__reduce__()
        is_code = link.hides_code and _is_own(value)
        if is_code and kind is FunctionType:
            own = inspect.signature(value).parameters.values()
            bare = [
                p.replace(annotation=p.empty, default=p.default if p.default is p.empty else None)
                for p in own
            ]
            return borrowed_function, (link.lend(value), value.__name__, inspect.Signature(bare))
        is_a_stream = isinstance(value, io.IOBase) and kind not in (io.StringIO, io.BytesIO)
        if is_code or is_a_stream or isinstance(value, NonCallableMock | GeneratorType):
            link.has_lent_a_class |= is_code
            return borrowed, (link.lend(value), f"an object of type {kind.__name__}")
        return super().reducer_override(value)


def _is_own(value: Any) -> bool:
    """Whether it is a function, a class or an instance from the instructor's notebook."""
    owner = value if isinstance(value, type | FunctionType | MethodType) else type(value)
    return getattr(owner, "__module__", "") == "__main__"


def _may_be_asked(operation: object, operands: Any, lent: list[object]) -> bool:
    """Nothing may lead from a lent object to the rest of the tester, as `gi_frame` would."""
    if type(operation) is not str or type(operands) is not list or operation == "map":
        return False
    targets = operands[: 2 if operation in proxy.ARITHMETIC else 1]
    if not any(target is known for target in targets for known in lent):
        return False
    if operation not in ("getattr", "setattr"):
        return operation in proxy.OPERATIONS
    target, name = operands[:2]
    if isinstance(target, NonCallableMock):
        return operation == "getattr" and not (
            name.startswith(("_", "assert")) or hasattr(NonCallableMock, name)
        )
    is_open = isinstance(target, io.IOBase) or _is_own(target)
    return is_open and type(name) is str and not name.startswith("_")


def _shallow(arguments: Sequence[Any]) -> Any:
    positional, named = arguments
    return [a.copy() if type(a) is not Proxy and is_mutable(a) else a for a in positional], named


def _filters() -> object:
    return warnings.filters[:1]
