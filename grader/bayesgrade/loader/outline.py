"""Finding what a file defines, without running any of it."""

import ast
import hashlib
import json
import re
from typing import Any

from bayesgrade.core.errors import Unreadable
from bayesgrade.core.values import NOT_A_FUNCTION
from bayesgrade.formats.cells import Cell, code_in, decoded, read_cells
from bayesgrade.loader.program import Program, main_program
from bayesgrade.loader.sharing import REFLECTION
from bayesgrade.loader.statements import Statement

# Images are most of a notebook's bytes.
IMAGE = re.compile(rb'"image/(?:png|jpeg)": ?"[A-Za-z0-9+/=]*+(?:\\n)?"')
WRAPPERS = {"vectorize", "partial", "jit", "njit", "lru_cache", "cache"}


def outline(
    name: str, content: bytes, graded: dict[str, int], has_rivals: bool = False
) -> dict[str, Any]:
    """Gives the fields of a `File`. `graded` has each function's number of arguments.

    The digest is needed only if the file `has_rivals`, which are other files that may be the work.
    """
    text = decoded(IMAGE.sub(b'"": ""', content))
    code = code_in(text, read_cells(text))
    program = main_program(name, tuple(code), frozenset())
    inner = [Program([Cell(None, t)], n) for n, t in program.written.items() if t.strip()]
    defined = {f: how for f, count in graded.items() if (how := _how(program, f, count))}
    for module in inner:
        for f, count in graded.items():
            if (how := _how(module, f, count)) and defined.get(f) != "written":
                defined[f] = how
    # A graded name that is assigned as the file runs may be a result, as in `mean = score(data)`.
    # If several are, they are probably the functions themselves.
    is_reflective = any(statement.mentions & REFLECTION for statement in program.live)
    possible = _made_as_it_runs(program, is_reflective) & graded.keys()
    made = {f for f in possible if defined.get(f) in (None, "stub")}
    if len(made) > max(list(defined.values()).count("written"), 1):
        defined |= dict.fromkeys(made, "written")
    if program.is_cut_off and "written" not in defined.values():
        raise Unreadable("it stops in the middle of a function, so it may be cut off")
    imports = sorted({module for statement in program.statements for module in statement.imports})
    # A file that writes to its own namespace can take anything from any module that it imports.
    defined["*"] = " ".join(imports[:1000] if is_reflective else map(_module, program.binders["*"]))

    digest = hashlib.sha256()
    for statement in program.needed_by(graded) if has_rivals else []:
        digest.update(ast.dump(statement.node).encode())
    functions = [s.node for s in program.live if isinstance(s.node, ast.FunctionDef)][:1000]
    return {
        "cells": json.dumps([cell[:2] for cell in code]).encode(),
        "defines": defined,
        "parameters": {f.name[:100]: [a.arg[:100] for a in f.args.args[:20]] for f in functions},
        "exercises": [name[:100] for name in program.exercises[:100]],
        "imports": imports[:1000],
        "digest": digest.hexdigest(),
    }


def _how(program: Program, name: str, count: int) -> str | None:
    statements = program.binders[name]
    if count == NOT_A_FUNCTION and any(not (s.is_stub or s.is_import) for s in statements):
        return "written"
    if written := [s for s in statements if not s.is_stub and _makes_a_function(s)]:
        return "misfit" if all(_takes_fewer(s.node, count) for s in written) else "written"
    if imports := [s for s in statements if s.is_import]:
        return f"from {_module(imports[-1])}"
    if name in program.broken:
        return "broken"
    return "stub" if any(s.is_stub for s in statements) else None


def _made_as_it_runs(program: Program, is_reflective: bool) -> set[str]:
    """The names that may get a function as the file runs: from a factory or a registry, say."""
    own = program.bound - program.libraries
    makers = [s for s in program.live if (s.reads & own or s.calls) and not s.is_definition]
    names = {name for statement in makers for name in statement.binds}
    names.update(*(statement.declares for statement in program.live))
    if is_reflective:
        words = (re.findall(r"\w+", ast.unparse(s.node)) for s in program.live if not s.is_stub)
        names.update(program.checked, *words)
    return names


def _takes_fewer(node: ast.stmt, count: int) -> bool:
    match node:
        case ast.FunctionDef(args=ast.arguments(positional_only, others, None)):
            return len(positional_only) + len(others) < count
    return False


def _makes_a_function(statement: Statement) -> bool:
    match statement.node:
        case ast.Assign(_, ast.Name() | ast.Attribute()):
            return True
        case ast.Assign(_, ast.Call()):
            return not WRAPPERS.isdisjoint(statement.mentions)
    return any(isinstance(part, ast.FunctionDef | ast.Lambda) for part in ast.walk(statement.node))


def _module(statement: Statement) -> str:
    return (getattr(statement.node, "module", None) or "").rpartition(".")[2]
