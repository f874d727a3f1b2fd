"""Finding every statement that could possibly affect a function, in a run from top to bottom.

`Program.needed_by` finds those that clearly do. Here a statement is left out only if it shares no
object, file, module or library setting with the function.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from bayesgrade.loader.program import Program, closure
from bayesgrade.loader.statements import READ_FILES, WRITE_FILES, Statement

# These stand for things that statements can share without having a name in common.
SETTINGS, FILES, HELPERS, ALL = "<settings>", "<files>", "<helpers>", "<all>"

REFLECTION = {"globals", "locals", "vars", "exec", "eval", "modules", "__main__", "builtins"}
SETS_UP = re.compile(r"set|filter|register|mkdir|makedirs")
DRAWING = {"matplotlib", "pylab", "seaborn", "corner", "IPython", "tqdm", "bayesgrade"}
FIXED = (ast.Constant, ast.Name, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop)


class Sharing:
    def __init__(self, program: Program) -> None:
        self._program = program
        drawing = {n for s in program.live if s.imports & DRAWING for n in s.binds}
        self._libraries = program.libraries - drawing
        self._providers: dict[str, list[Statement]] = defaultdict(list, {ALL: program.live})
        for statement in program.live:
            for shared in self._provided_by(statement):
                self._providers[shared].append(statement)

        # A function that reads something changeable is changeable too.
        pending = [n for s in program.live if self._makes_state(s) for n in s.binds]
        pending += [n for n in program.bound - program.libraries if program.is_changed(n)]
        pending += [n for s in program.live for n in s.declares]
        self._changeable = set(pending)
        while pending:
            new = {n for s in program.users[pending.pop()] for n in s.binds} - self._changeable
            self._changeable |= new
            pending += new

    def touching(self, names: set[str]) -> set[Statement]:
        program = self._program
        seen: set[Statement] = set()

        def lead(name: str) -> Iterator[Statement]:
            yield from self._providers[name]
            yield from program.sources(name, seen)
            yield from program.users[name] if name in self._changeable else ()

        return closure({*names, "*", SETTINGS}, lead, self._wanted_by)

    def _provided_by(self, statement: Statement) -> Iterator[str]:
        if statement.mentions & WRITE_FILES:
            yield FILES
        if statement.imports and not statement.is_from_library and not statement.is_definition:
            yield HELPERS
        libraries = self._libraries
        is_set_up = statement.changes & libraries or any(
            (call.receiver or call.name) in libraries and SETS_UP.match(call.name)
            for call in statement.calls
        )
        if is_set_up or statement.mentions & REFLECTION:
            yield SETTINGS

    def _wanted_by(self, statement: Statement) -> set[str]:
        wanted = statement.reads | statement.binds & self._changeable
        if statement.mentions & READ_FILES:
            wanted.add(FILES)
        if statement.mentions & REFLECTION:
            wanted.add(ALL)
        if statement.is_import and not statement.is_from_library:
            wanted.add(ALL if "*" in statement.binds else HELPERS)
        return wanted

    def _makes_state(self, statement: Statement) -> bool:
        """Whether what it binds may change, or may change something else when it is called."""
        match statement.node:
            case ast.FunctionDef(args=given, decorator_list=[]) | ast.Assign(
                [ast.Name()], ast.Lambda(given)
            ):
                defaults = [*given.defaults, *filter(None, given.kw_defaults)]
                return any(self._provided_by(statement)) or not all(map(_is_fixed, defaults))
            case ast.Assign(_, value) | ast.AnnAssign(value=ast.expr() as value):
                return not _is_fixed(value)
        return not statement.is_from_library


def _is_fixed(value: ast.expr) -> bool:
    return all(isinstance(part, (*FIXED, ast.expr_context)) for part in ast.walk(value))
