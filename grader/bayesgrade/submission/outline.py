"""What a file defines, found without running any of it."""

import ast
import hashlib
import json
import re

from bayesgrade.failure import Unreadable
from bayesgrade.submission.cells import decoded, read_cells
from bayesgrade.submission.program import Program, main_program
from bayesgrade.submission.sharing import REFLECTION
from bayesgrade.submission.statements import Statement
from bayesgrade.submission.written import from_the_question_on

# Images are most of a notebook's bytes.
IMAGE = re.compile(rb'"image/(?:png|jpeg)": ?"[A-Za-z0-9+/=]*+(?:\\n)?"')
WRAPPERS = {"vectorize", "partial", "jit", "njit", "lru_cache", "cache"}


def outline(
    name: str, content: bytes, graded: dict[str, int], has_rivals: bool = False
) -> tuple[bytes, dict[str, str], list[str], str, str]:
    """The file's cells, how it defines each graded function, its imports, a digest and its prose.

    `graded` gives each function's number of arguments. A function is "written", a "stub",
    "broken", a "misfit" that takes other arguments, or "from" a module; "*" lists the modules
    that are imported whole. Copies of the same work have one digest, which is only worked out if
    the file `has_rivals`.
    """
    text = decoded(IMAGE.sub(b'"": ""', content))
    cells = read_cells(text)
    program = main_program(name, tuple(cells), frozenset())
    inner = [Program(read_cells(t), n) for n, t in program.written.items() if t.strip()]
    defined = {f: how for f, count in graded.items() if (how := _how(program, f, count))}
    for module in inner:
        for f, count in graded.items():
            if (how := _how(module, f, count)) and defined.get(f) != "written":
                defined[f] = how
    # One such name may be a result, as in `aic = score(data)`. Several are the functions.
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
    code, prose = json.dumps(cells).encode(), from_the_question_on(text)
    return code, defined, imports[:1000], digest.hexdigest(), prose


def _how(program: Program, name: str, count: int) -> str | None:
    statements = program.binders[name]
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
