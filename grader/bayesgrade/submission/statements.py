"""What one top-level statement needs and what it affects, worked out without running it."""

import __future__

import ast
import dis
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import PureWindowsPath
from types import CodeType
from typing import NamedTuple, TypeGuard

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
SCOPES = (*DEFINITIONS, ast.Lambda, ast.comprehension)
INERT = (ast.Name, ast.expr_context, ast.operator, ast.BinOp, ast.UnaryOp, ast.arg)
"""Most nodes are these, and by themselves they tell nothing."""

CHANGE_THEIR_OBJECT = {"append", "extend", "insert", "update", "add", "setdefault", "pop", "sort"}
CHANGE_THEIR_ARGUMENT = {"copyto", "put", "place", "putmask", "fill_diagonal", "shuffle", "setattr"}
WRITE_FILES = {"save", "savez", "savez_compressed", "savetxt", "to_csv", "dump", "write", "tofile"}
READ_FILES = {"open", "load", "loadtxt", "genfromtxt", "read_csv", "read_table", "read"}
TAKE_A_PATH = READ_FILES | WRITE_FILES - {"write"} | {"savefig"}
AT_HAND = "__at_hand__"


class Intent(IntEnum):
    """How surely a statement means to give a name its value. The surest win."""

    STUB = 0
    INCIDENTAL = 1
    """A loop's variable, an experiment under `__main__`, or `aic = aic(...)`."""
    SALVAGED = 2
    """From a cell that Jupyter could not have run."""
    DELIBERATE = 3


class Call(NamedTuple):
    name: str
    receiver: str | None
    arguments: set[str]
    """The variables that are passed whole or in part."""
    arity: int | None
    """The number of arguments, if it is plain to see."""


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    code: CodeType
    place: str
    binds: dict[str, Intent] = field(default_factory=dict)
    reads: set[str] = field(default_factory=set)
    """Global names, and files as "file:stem"."""
    changes: set[str] = field(default_factory=set)
    """What it alters. For a definition, that happens when it is called."""
    declares: set[str] = field(default_factory=set)
    """The names that its functions bind as `global`."""
    operates_on: set[str] = field(default_factory=set)
    """Names whose methods it calls for their effect. That alters an object, but not a library."""
    mentions: set[str] = field(default_factory=set)
    """Every name in it, with attributes."""
    calls: list[Call] = field(default_factory=list)
    aliases: list[tuple[str, str]] = field(default_factory=list)
    """A name, and the name whose value it may share."""
    changers: set[str] = field(default_factory=set)
    """The functions and methods defined here that alter what is passed to them."""
    imports: set[str] = field(default_factory=set)
    is_from_library: bool = False
    """Whether it imports something that is not the student's own."""

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, DEFINITIONS) or (
            isinstance(self.node, ast.Assign) and isinstance(self.node.value, ast.Lambda)
        )

    def is_copy_of(self, other: "Statement") -> bool:
        return ast.dump(self.node) == ast.dump(other.node)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)


def analyse(node: ast.stmt, filename: str, place: str, intent: Intent) -> Statement:
    """Raises SyntaxError for what only the compiler sees, such as `return` outside a function."""
    parts = [part for part in ast.walk(node) if not isinstance(part, INERT)]
    for part in parts:
        _adapt(part)
    # Annotations are never evaluated, so the names in them need not exist.
    flags = __future__.annotations.compiler_flag
    code = compile(ast.Module([node], []), filename, "exec", flags, dont_inherit=True)
    statement = Statement(node, code, place)
    _read_bytecode(statement, code, intent)
    for part in parts:
        _read_node(statement, part, parts)
    _read_strings(statement, parts)

    for name in _incidental(node) & statement.binds.keys():
        statement.binds[name] = min(intent, Intent.INCIDENTAL)
    if isinstance(node, ast.For):
        statement.reads -= _stored(node.target) - _names(node.iter)
        statement.changes -= _swept(node)
    if isinstance(node, ast.FunctionDef) and _is_stub(node):
        statement.binds[node.name] = Intent.STUB
    if statement.is_definition:
        statement.changes &= statement.reads
        statement.operates_on &= statement.reads
    statement.changes |= statement.declares
    return statement


def _adapt(node: ast.AST) -> None:
    """Let paths and imports that suited the student's own machine work here."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name), [path, *_]) if (
            name in TAKE_A_PATH and not isinstance(path, ast.Starred)
        ):
            finder = ast.copy_location(ast.Name(AT_HAND, ast.Load()), path)
            node.args[0] = ast.copy_location(ast.Call(finder, [path], []), path)
        case ast.ImportFrom(str(), _, level) if level:
            node.level = 0


def _read_bytecode(statement: Statement, code: CodeType, intent: Intent) -> None:
    """The compiler has already worked out which names are global."""
    statement.mentions.update(code.co_names)
    for instruction in dis.get_instructions(code):
        operation, name = instruction.opname, instruction.argval
        if operation in ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FROM_DICT_OR_GLOBALS"):
            statement.reads.add(name)
        elif operation in ("STORE_NAME", "STORE_GLOBAL") and code is statement.code:
            statement.binds[name] = intent
        elif operation == "STORE_GLOBAL":
            statement.declares.add(name)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            _read_bytecode(statement, constant, intent)


def _read_node(statement: Statement, node: ast.AST, parts: list[ast.AST]) -> None:
    statement.changes |= _altered(node)
    statement.operates_on |= _operated_on(node)
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name) as callee, positional, named):
            values = [*positional, *(keyword.value for keyword in named)]
            is_plain = all(k.arg for k in named) and ast.Starred not in map(type, positional)
            receiver = _root(callee.value) or "" if isinstance(callee, ast.Attribute) else None
            count = len(values) if is_plain else None
            statement.calls.append(Call(name, receiver, _roots(*values), count))
        case ast.Assign([target, *_], value) | ast.For(target, value):
            sources = _roots(*value.args) if _is_pairing(value) else _roots(value)
            statement.aliases += [(n, source) for n in _stored(target) for source in sources]
        case ast.FunctionDef(name, arguments):
            parameters = {a.arg for a in [*arguments.posonlyargs, *arguments.args]}
            inside = parts if node is statement.node else ast.walk(node)
            if any((_altered(part) | _operated_on(part)) & parameters for part in inside):
                statement.changers.add(name)
        case ast.Import(names):
            statement.imports.update(part for n in names for part in n.name.split("."))
        case ast.ImportFrom(module, names):
            statement.imports.update((module or "").split("."), (n.name for n in names))
            if names[0].name == "*":
                statement.binds["*"] = Intent.DELIBERATE


def _altered(node: ast.AST) -> set[str]:
    """The variables whose contents this one node changes."""
    match node:
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
            return _roots(node)
        case ast.AugAssign(target) | ast.keyword("out", target):
            return _roots(target)
        case ast.Call(ast.Name(name) | ast.Attribute(_, name), [first, *_]) if (
            name in CHANGE_THEIR_ARGUMENT
        ):
            return _roots(first)
    return set()


def _operated_on(node: ast.AST) -> set[str]:
    match node:
        case ast.Call(ast.Attribute(receiver, name)) if name in CHANGE_THEIR_OBJECT:
            return _roots(receiver)
        case ast.Expr(ast.Call(ast.Attribute(receiver, name))) if name != "close":
            return _roots(receiver)
    return set()


def _read_strings(statement: Statement, parts: list[ast.AST]) -> None:
    strings = [p.value for p in parts if isinstance(p, ast.Constant) and isinstance(p.value, str)]
    if statement.reads & {"eval", "exec", "globals"}:
        statement.reads.update(word for text in strings for word in re.findall(r"\w+", text))
    paths = [PureWindowsPath(text) for text in strings if len(text) < 300 and "\n" not in text]
    if statement.mentions & WRITE_FILES:
        statement.changes.update(f"file:{path.stem}" for path in paths)
    statement.reads.update(f"file:{path.stem}" for path in paths if path.suffix)


def _incidental(node: ast.stmt) -> set[str]:
    """Names that the statement uses as scratch space, and does not set out to define."""
    names: set[str] = set()
    for part, in_loop in _same_scope(node, in_loop=False):
        match part:
            case ast.For(target) | ast.withitem(_, ast.expr() as target):
                names |= _stored(target)
            case ast.ExceptHandler(name=str(name)):
                names.add(name)
            case ast.Assign(targets, value):
                stored = _stored(*targets)
                called = _roots(*(n.func for n in ast.walk(value) if _is_plain_call(n)))
                names |= stored & called | (stored - _names(value) if in_loop else set())
    return names


def _swept(loop: ast.For) -> set[str]:
    """`settings` in `for h in (60, 73): settings["H0"] = h`, which tries values and keeps none."""
    swept = set()
    for node in loop.body:
        match node:
            case ast.Assign(
                [
                    ast.Subscript(ast.Name(name), ast.Constant(str()))
                    | ast.Attribute(ast.Name(name))
                ],
                ast.Name(),
            ):
                swept.add(name)
    return swept - _stored(loop.target)


def _same_scope(node: ast.AST, *, in_loop: bool) -> Iterator[tuple[ast.AST, bool]]:
    if not isinstance(node, (*SCOPES, ast.expr)):
        yield node, in_loop
        for part in ast.iter_child_nodes(node):
            yield from _same_scope(part, in_loop=in_loop or isinstance(node, ast.For | ast.While))


def _is_stub(function: ast.FunctionDef) -> bool:
    def is_filler(node: ast.stmt) -> bool:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
                return True
            case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
                return name == "NotImplementedError"
        return False

    return all(map(is_filler, function.body))


def _is_plain_call(node: ast.AST) -> TypeGuard[ast.Call]:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name)


def _is_pairing(node: ast.expr) -> TypeGuard[ast.Call]:
    return isinstance(node, ast.Call) and _root(node.func) in ("zip", "enumerate")


def _names(node: ast.expr) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _stored(*targets: ast.expr) -> set[str]:
    parts = [part for target in targets for part in ast.walk(target)]
    return {p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)}


def _roots(*nodes: ast.expr) -> set[str]:
    return {root for node in nodes if (root := _root(node))}


def _root(node: ast.expr) -> str | None:
    """`table` in `table[0].real`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None
