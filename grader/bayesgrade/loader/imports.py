"""Which packages a function uses, for a task that forbids some."""

import ast
import importlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from bayesgrade.loader.sharing import REFLECTION
from bayesgrade.loader.statements import Statement

INDIRECT = REFLECTION | {"__import__", "import_module", "importlib", "getattr"}


def forbidden_in(
    function: str, used: Iterable[Statement], run: Sequence[Statement], forbid: Sequence[str]
) -> list[str]:
    """The forbidden packages that a function uses. Importing one does not count as using it."""
    binders = {name: statement for statement in run for name in statement.binds}

    def origin(name: str) -> str | None:
        if binder := binders.get(name):
            return None if binder.is_definition else dict(_imported(binder.node)).get(name)
        stars = (path for s in run if "*" in s.binds for _, path in _imported(s.node, name))
        return next((path for path in stars if _exists(path, forbid)), None)

    paths = {f"{origin(function)}."}
    for statement in used:
        origins = {name: origin(name) for name in statement.reads} | dict(_imported(statement.node))
        for node in ast.walk(statement.node):
            if isinstance(node, ast.Attribute | ast.Name):
                root, dot, rest = ast.unparse(node).partition(".")
                paths.add(f"{origins.get(root)}{dot}{rest}.")
    return [name for name in forbid if any(path.startswith(f"{name}.") for path in paths)]


def _imported(tree: ast.AST, wanted: str = "*") -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with the dotted path that it stands for."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                for alias in aliases:
                    root = alias.name.partition(".")[0]
                    yield (alias.asname, alias.name) if alias.asname else (root, root)
            case ast.ImportFrom(module, aliases):
                for alias in aliases:
                    yield alias.asname or alias.name, f"{module}.{alias.name.replace('*', wanted)}"


def _exists(path: str, forbid: Sequence[str]) -> bool:
    module, _, name = path.rpartition(".")
    with suppress(Exception):
        if any(path.partition(".")[0] == package.partition(".")[0] for package in forbid):
            return hasattr(importlib.import_module(module), name)
    return False
