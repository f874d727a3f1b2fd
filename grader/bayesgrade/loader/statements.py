"""What one top-level statement needs and what it affects, worked out without running it."""

import __future__

import ast
import dis
import re
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from types import CodeType
from typing import NamedTuple, TypeGuard

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
INERT = (ast.Name, ast.expr_context, ast.operator, ast.BinOp, ast.UnaryOp, ast.arg)
"""Most nodes are these, and by themselves they tell nothing."""

CHANGE_THEIR_OBJECT = {"append", "extend", "insert", "update", "add", "setdefault", "pop", "sort"}
CHANGE_THEIR_ARGUMENT = {"copyto", "put", "place", "putmask", "fill_diagonal", "shuffle", "setattr"}
WRITE_FILES = {"save", "savez", "savez_compressed", "savetxt", "to_csv", "dump", "write", "tofile"}
READ_FILES = {"open", "load", "loadtxt", "genfromtxt", "read_csv", "read_table", "read"}
TAKE_A_PATH = READ_FILES | WRITE_FILES - {"write"} | {"savefig"}
SHAPES = {"len", "shape", "size", "zeros_like", "ones_like", "full_like", "empty_like"}
LOCAL_PATH = "__local_path__"
"""The name of a builtin that each path in the student's code is passed through."""


class CallSite(NamedTuple):
    name: str
    receiver: str | None
    arguments: set[str]
    """The variables that are passed whole or in part."""


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    code: CodeType
    place: str
    binds: set[str] = field(default_factory=set)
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
    calls: list[CallSite] = field(default_factory=list)
    aliases: list[tuple[str, str]] = field(default_factory=list)
    """A name, and the name whose value it may share."""
    changers: set[str] = field(default_factory=set)
    """The functions and methods defined here that alter what is passed to them."""
    imports: set[str] = field(default_factory=set)
    packages: set[str] = field(default_factory=set)
    """Of what it imports, the outermost names."""
    is_from_library: bool = False
    """Whether it imports something that is not the student's own."""
    is_salvaged: bool = False
    """Whether a plain run would leave it out, as it does a cell with a syntax error."""

    @property
    def is_definition(self) -> bool:
        match self.node:
            case ast.Assign([ast.Name()], ast.Lambda()):
                return True
        return isinstance(self.node, DEFINITIONS)

    @property
    def is_stub(self) -> bool:
        match node := self.node:
            case ast.Assign([ast.Name()], ast.Constant(value)):
                return value is Ellipsis
        is_plain = isinstance(node, ast.FunctionDef) and not node.decorator_list
        return is_plain and all(map(_is_filler, getattr(node, "body", [])))

    @property
    def runs_code(self) -> bool:
        """Whether it may call something at once, as a decorator, base class or default can."""
        match self.node:
            case ast.FunctionDef(args=given, decorator_list=[]) | ast.Assign(_, ast.Lambda(given)):
                calls = any(isinstance(part, ast.Call) for part in ast.walk(given))
                return calls or not self.is_definition
        return True

    def with_annotations(self) -> CodeType:
        """Its code as plain Python compiles it, unless the file postpones annotations."""
        module = ast.Module([self.node], [])
        return compile(module, self.code.co_filename, "exec", dont_inherit=True)

    def is_copy_of(self, other: "Statement") -> bool:
        return self is other or ast.dump(self.node) == ast.dump(other.node)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)


def analyse(node: ast.stmt, filename: str, place: str) -> Statement:
    """Raises SyntaxError for what only the compiler sees, such as `return` outside a function."""
    parts = [part for part in ast.walk(node) if not isinstance(part, INERT)]
    for part in parts:
        _adapt(part)
    # Annotations are not evaluated, so the names in them need not exist.
    flags = __future__.annotations.compiler_flag
    code = compile(ast.Module([node], []), filename, "exec", flags, dont_inherit=True)
    statement = Statement(node, code, place)
    _read_bytecode(statement, code)
    for part in parts:
        _read_node(statement, part, parts)
    _read_strings(statement, parts)

    if isinstance(node, ast.For):
        statement.reads -= _scratch(node)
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
            finder = ast.copy_location(ast.Name(LOCAL_PATH, ast.Load()), path)
            node.args[0] = ast.copy_location(ast.Call(finder, [path], []), path)
        case ast.ImportFrom(str(), _, level) if level:
            node.level = 0


def _read_bytecode(statement: Statement, code: CodeType) -> None:
    """Reads which names are global from the bytecode, since the compiler has worked that out."""
    statement.mentions.update(code.co_names)
    for instruction in dis.get_instructions(code):
        operation, name = instruction.opname, instruction.argval
        if operation in ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FROM_DICT_OR_GLOBALS"):
            statement.reads.add(name)
        elif operation in ("STORE_NAME", "STORE_GLOBAL") and code is statement.code:
            statement.binds.add(name)
        elif operation == "STORE_GLOBAL":
            statement.declares.add(name)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            _read_bytecode(statement, constant)


def _read_node(statement: Statement, node: ast.AST, parts: list[ast.AST]) -> None:
    statement.changes |= _altered(node)
    statement.operates_on |= _operated_on(node)
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name) as callee, positional, named):
            values = [*positional, *(keyword.value for keyword in named)]
            receiver = _root(callee.value) or "" if isinstance(callee, ast.Attribute) else None
            statement.calls.append(CallSite(name, receiver, _roots(*values)))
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
            statement.packages.update(n.name.partition(".")[0] for n in names)
        case ast.ImportFrom(module, names):
            statement.imports.update((module or "").split("."), (n.name for n in names))
            statement.packages.add((module or "").partition(".")[0])
            if names[0].name == "*":
                statement.binds.add("*")


def _altered(node: ast.AST) -> set[str]:
    """The variables whose contents this one node changes."""
    match node:
        case ast.Attribute(ast.Call(callee), ctx=ast.Store()):  # getcontext().prec = 50
            return _roots(callee)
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


def _scratch(loop: ast.For) -> set[str]:
    """The names that a loop always sets before it reads them, so that no earlier value matters."""
    read = _loaded(loop.iter)
    scratch = _stored(loop.target) - read
    for node in loop.body:
        inner = _scratch(node) if isinstance(node, ast.For) else set()
        read |= _loaded(node) - inner
        scratch |= (_stored(*node.targets) if isinstance(node, ast.Assign) else inner) - read
    # A function that is made in the loop reads its globals later.
    later = (part for part in ast.walk(loop) if isinstance(part, (*DEFINITIONS, ast.Lambda)))
    return scratch.difference(*map(_loaded, later))


def _is_filler(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == "NotImplementedError"
    return False


def ignores_its_arguments(node: ast.stmt) -> bool:
    """Whether a function takes nothing from its arguments, except perhaps their shapes."""
    if not isinstance(node, ast.FunctionDef) or node.decorator_list:
        return False
    measured = set()
    for part in ast.walk(node):
        match part:
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), [first, *_]) if name in SHAPES:
                measured.add(first)
            case ast.Attribute(owner, name) if name in SHAPES:
                measured.add(owner)
    parameters = {part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)}
    used = (part for part in ast.walk(node) if isinstance(part, ast.Name) and part not in measured)
    return bool(parameters) and not any(part.id in {*parameters, "locals", "vars"} for part in used)


def _is_pairing(node: ast.expr) -> TypeGuard[ast.Call]:
    return isinstance(node, ast.Call) and _root(node.func) in ("zip", "enumerate")


def _loaded(node: ast.AST) -> set[str]:
    parts = list(ast.walk(node))
    updated = _roots(*(part.target for part in parts if isinstance(part, ast.AugAssign)))
    return updated | {
        p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Load)
    }


def _stored(*targets: ast.expr) -> set[str]:
    parts = [part for target in targets for part in ast.walk(target)]
    return {p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)}


def _roots(*nodes: ast.expr) -> set[str]:
    return {root for node in nodes if (root := _root(node))}


def _root(node: ast.expr) -> str | None:
    """The variable at the start of an expression: `table` in `table[0].real`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None
