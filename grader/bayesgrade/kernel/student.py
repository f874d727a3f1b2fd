"""The student's side: it runs their cells, and does what the tester asks of their objects."""

import __future__

import ast
import builtins
import importlib
import inspect
import linecache
import pickle
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any
from unittest.mock import MagicMock

from bayesgrade.core import codec, proxy
from bayesgrade.core.aliases import aliases_in
from bayesgrade.core.classes import ancestry
from bayesgrade.core.errors import Error, Raised
from bayesgrade.core.surroundings import (
    GENERATORS,
    Deleted,
    Surroundings,
    set_state,
    state_of,
    write_files,
)
from bayesgrade.core.values import containers, differs, is_mutable, overwrite
from bayesgrade.kernel.mirror import Mirror
from bayesgrade.loader import notebook_shims
from bayesgrade.loader.exceptions import describe, flag_code
from bayesgrade.loader.syntax import parse

DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
CAPTURE = re.compile(r"\s*%%capture +(?:--\S+ +)*(\w+)")


@dataclass
class Request:
    """What the tester wants done, and all that it has changed since its last request."""

    operation: str
    operands: Sequence[Any]
    names: dict[str, Any] = field(default_factory=dict)
    contents: dict[int, Any] = field(default_factory=dict)
    """New contents for containers that the tester has copies of, by their numbers."""
    files: dict[str, bytes | None] | None = None
    """It is None unless the two sides share their files."""
    surroundings: Surroundings | None = None


class Kernel(proxy.Link):
    """As a `Link`, it serves the proxies for objects that the tester has lent."""

    running: "Kernel"

    def __init__(
        self,
        given: Mapping[str, bytes],
        own: Mapping[str, bytes],
        seed: int,
        send: Callable[[bytes], None],
        receive: Callable[[], bytes],
    ) -> None:
        """`given` are the assignment's files, and `own` are the student's."""
        super().__init__()
        Kernel.running, self._send, self._receive = self, send, receive
        self._mirror, self._flags, self._history = Mirror(), 0, [""]
        self._requests_open = 0
        self._mirror.write(given)
        write_files(self._mirror.folder, dict(own))
        sys.path.insert(0, str(Path.cwd()))
        sys.modules["otter"] = MagicMock()  # its checks are the tester's job
        sys.modules["__main__"] = main = ModuleType("__main__")
        self._names = vars(main)
        self._names.update(get_ipython=MagicMock(), In=self._history, _ih=self._history)
        vars(builtins).update(display=lambda *values, **options: print(*values))
        notebook_shims.reset(seed)

    def run(self, source: str, place: str, stop: int | None, only_definitions: bool) -> None:
        """Runs a cell up to its first error, or up to the statement numbered `stop`."""
        filename, parsed, errors = f"<student: {place}>", parse(source), []
        linecache.cache[filename] = (0, None, source.splitlines(keepends=True), filename)
        if "__future__ import annotations" in source:
            self._flags = __future__.annotations.compiler_flag
        for broken in parsed.broken[:1]:
            summary = f"SyntaxError: {broken.reason}, in line {broken.line}"
            errors.append([summary, [], "", _bound(parsed.nodes, source)])
        write_files(Path.cwd(), {name: text.encode() for name, text in parsed.written.items()})
        importlib.invalidate_caches()
        with self._as_a_cell(source):
            for number, node in enumerate([] if errors else parsed.nodes[:stop]):
                if only_definitions and not isinstance(node, DEFINITIONS):
                    continue
                self._send(codec.encode(["running", number]))
                # One package that is missing should not spoil the other imports in its cell.
                is_import = isinstance(node, ast.Import | ast.ImportFrom)
                if error := self._execute(node, filename):
                    lost = _bound([node] if is_import else parsed.nodes[number:])
                    described = describe(error)
                    errors.append([described.summary, [*described.where], flag_code(error), lost])
                    if not (is_import and isinstance(error, ImportError)):
                        break
        self._send(codec.encode(["ran", errors]))

    def _execute(self, node: ast.stmt, filename: str) -> BaseException | None:
        try:
            if isinstance(node, ast.Expr):
                code = compile(ast.Expression(node.value), filename, "eval", self._flags, True)
                if (value := eval(code, self._names)) is not None:
                    self._names["_"] = value
            else:
                code = compile(ast.Module([node], []), filename, "exec", self._flags, True)
                exec(code, self._names)
        except BaseException as error:
            return error
        return None

    @contextmanager
    def _as_a_cell(self, source: str) -> Iterator[None]:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            vars(pyplot)["show"] = lambda *_, **__: notebook_shims.close_figures()
        self._history.append(source)
        printed = notebook_shims.fresh_output()
        yield
        if capture := CAPTURE.match(source):
            self._names[capture[1]] = SimpleNamespace(stdout=printed.text(), stderr="", show=str)
        self._names.update(_i=source, _ii=self._history[-2])
        notebook_shims.close_figures()

    def serve(self, sent: bytes) -> Any:
        """Carries out one request. If the message is an answer to our own, it gives that."""
        if not isinstance(request := pickle.loads(sent), Request):
            return request
        self._requests_open += 1
        try:
            self._carry_out(request)
        finally:
            self._requests_open -= 1
        return None

    def _carry_out(self, request: Request) -> None:
        self._take_on(request)
        arguments = request.operands[1:] if request.operation == "call" else ()
        used = containers(arguments)
        before, effects, outer = [container.copy() for container in used], list[Any](), sys.stdout
        printed, shared = notebook_shims.fresh_output(), request.surroundings
        try:
            with shared.entered([], effects) if shared else nullcontext():
                kind, content = self._result(request.operation, request.operands)
        except BaseException as error:
            kind, content = "raised", [error, *describe(error), flag_code(error)]
        sys.stdout = outer
        besides: dict[str, object] = {"printed": printed.text(), "effects": effects}
        with suppress(Exception):  # the student's code may have broken what these need
            pairs = enumerate(zip(before, used, strict=True))
            besides["changes"] = {n: now for n, (then, now) in pairs if differs(then, now, id)}
            besides["aliases"] = aliases_in(content, arguments)
            if request.operation in ("global", "getattr", "getitem") and is_mutable(content):
                besides["number"] = proxy.keep(content)
            besides["files"] = None if request.files is None else self._mirror.changes()
        besides = {key: value for key, value in besides.items() if value or key == "number"}
        try:
            self._send(codec.encode([kind, content, besides or None], _keep))
        except Exception as error:  # too large, or an odd object has raised as it was taken apart
            whole = codec.Uncopied(content, str(error)[:200])
            self._send(codec.encode(["returned", whole, None], _keep))

    def _take_on(self, request: Request) -> None:
        for name, value in request.names.items():
            self._names[name] = value
            if value is Deleted:
                del self._names[name]
        for number, contents in request.contents.items():
            overwrite(proxy.kept(number), contents)
        if request.files:
            self._mirror.write(request.files)

    def _result(self, operation: str, operands: Sequence[Any]) -> tuple[str, object]:
        value: object = None
        match operation, operands:
            case "global", [name]:
                if name not in self._names:
                    return "missing", None
                value = self._names[name]
            case "names", _:
                value = [*self._names]
            case "import", [name]:
                return "returned", codec.Uncopied(importlib.import_module(name), "a module")
            case "generators", _:
                value = [*map(state_of, GENERATORS)]
            case "end", states:
                for generator, state in zip(GENERATORS, states, strict=False):
                    set_state(generator, state)
                notebook_shims.close_figures()
            case (("eq" | "ne" | "hash"), _) if all(map(_is_compared_by_identity, operands)):
                return "identity", None
            case _:
                value = proxy.OPERATIONS[operation](*operands)
        if isinstance(value, ModuleType):
            return "module", [value.__name__, value]
        return ("class", [ancestry(value), value]) if type(value) is type else ("returned", value)

    def __call__(self, operation: str, *operands: Any) -> Any:
        question = codec.encode(["ask", operation, [*operands]], _keep)
        # While a cell is running, it is the trusted process that listens, and not the tester.
        self._send(question if self._requests_open else codec.encode(["asked", question]))
        while not (answer := self.serve(self._receive())):
            pass
        value, error, changes, printed = answer
        for place, container in enumerate(containers(operands) if changes else ()):
            if place in changes:
                overwrite(container, changes[place])
        sys.stdout.write(printed)
        if error:
            raise Raised(Error("", ""), error)
        return value


def borrowed(number: int, description: str) -> object:
    """The student's side of an object that the tester has lent."""
    return proxy.proxy_for(description, number, (), Kernel.running)


def borrowed_function(number: int, name: str, signature: inspect.Signature) -> object:
    """A real function, since libraries such as SciPy look at a function's parameters."""
    lent: Any = borrowed(number, "a function")

    def function(*positional: object, **named: object) -> object:
        return lent(*positional, **named)

    vars(function)["__signature__"], function.__name__ = signature, name
    return function


def _keep(value: Any) -> int:
    """What the tester has lent goes back under a negative number."""
    return -2 - value._number if type(value) is proxy.Proxy else proxy.keep(value)


def _is_compared_by_identity(value: object) -> bool:
    return type(value).__eq__ is object.__eq__ or codec.is_data(value)


def _bound(nodes: Sequence[ast.stmt], text: str = "") -> list[str]:
    """The names that these statements, and the definitions in `text`, would have set."""
    names = {"".join(found) for found in re.findall(r"^(?:def|class) +(\w+)|^(\w+) *=", text, re.M)}
    for node in (node for statement in nodes for node in ast.walk(statement)):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.alias(name, other):
                names.add(other or name.partition(".")[0])
    return sorted(names)[:200]
