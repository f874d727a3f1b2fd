"""A file as a list of statements, and which of those a given name depends on."""

import ast
import builtins
import linecache
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Set
from functools import lru_cache

from bayesgrade.formats.cells import Cell
from bayesgrade.loader.statements import LOCAL_PATH, Statement, analyse
from bayesgrade.loader.syntax import BAD_SYNTAX, CUT_OFF, Broken, parse

DEFINED_IN_TEXT = re.compile(r"^[ \t]*(?:def|class)\s+(\w+)|^(\w+)\s*=", re.M)
# The starter's figures and self-checks are never run here, and are most of its code.
FIGURE_CELL = re.compile(r"@figure(?:\(.*\))?\ndef \w+\(\):(?:\n(?: .*+)?)*+")


class Program:
    def __init__(
        self,
        cells: Iterable[Cell],
        prefix: str,
        own_modules: Collection[str] = (),
        *,
        is_main: bool = True,
    ) -> None:
        """Messages name the file by `prefix`.

        It is empty for a notebook, whose cells have numbers.
        """
        self.statements: list[Statement] = []
        self.checked: dict[str, list[Statement]] = defaultdict(list)
        """For each function, the statements that `bayesgrade.check` comes straight after."""
        self.exercises: list[str] = []
        """The exercises that its calls of `bayesgrade.check` name."""
        self.broken: dict[str, str] = {}
        """The place and cause of the syntax error, for each name whose definition has one."""
        self.written: dict[str, str] = {}
        self.is_cut_off = False
        """Whether it is a script that stops in the middle of a definition."""
        self.docstring: str | None = None
        self.postpones_annotations = False
        self._prefix, self._is_main = prefix, is_main
        for cell in cells:
            if not FIGURE_CELL.fullmatch(cell.source):
                self._add(cell)
        self._import_written()
        self._index({*own_modules, *(name.removesuffix(".py") for name in self.written)})

    def _add(self, cell: Cell) -> None:
        number = f"cell {cell.number}" if cell.number else ""
        where = ", ".join(part for part in (self._prefix, number) if part)
        filename = f"<student: {where}>"
        linecache.cache[filename] = (0, None, cell.source.splitlines(keepends=True), filename)
        parsed = parse(cell.source)
        self.written |= parsed.written
        if not self.statements and self.docstring is None:
            self.docstring = ast.get_docstring(ast.Module(parsed.nodes, []), clean=False)
        self.postpones_annotations |= "__future__ import annotations" in cell.source
        would_run = not parsed.broken or cell.number is None
        for node, is_run in _flattened(parsed.nodes, would_run, self._is_main):
            match node:
                case ast.Expr(
                    ast.Call(ast.Attribute(ast.Name("bayesgrade"), "check"), [ast.Name(f), *more])
                ):
                    self.exercises += [str(a.value) for a in more if isinstance(a, ast.Constant)]
                    self.checked[f] += self.statements[-1:]
                    continue
                case ast.FunctionDef(
                    decorator_list=[ast.Name("figure") | ast.Call(ast.Name("figure"))]
                ):
                    continue
            try:
                statement = analyse(node, filename, f"{where}, line {node.lineno}")
            except BAD_SYNTAX as error:
                text = f"def {node.name}" if isinstance(node, ast.FunctionDef) else ""
                line = getattr(error, "lineno", None) or node.lineno
                parsed.broken.append(Broken(text, line, getattr(error, "msg", "too complex")))
            else:
                statement.is_salvaged = not is_run
                self.statements.append(statement)
        for broken in parsed.broken:
            for names in DEFINED_IN_TEXT.findall(broken.text):
                self.broken["".join(names)] = f"{where}, line {broken.line}: {broken.reason}"
                self.is_cut_off = cell.number is None and broken.reason.endswith(CUT_OFF)

    def _import_written(self) -> None:
        """Functions in a `%%writefile` cell count, even if the notebook never imports them."""
        for file, text in self.written.items():
            for name in re.findall(r"^def (\w+)", text, re.M) if file.endswith(".py") else ():
                node = ast.ImportFrom(file.removesuffix(".py"), [ast.alias(name)], 0)
                ast.fix_missing_locations(node)
                self.statements.append(analyse(node, f"<student: {file}>", file))
                self.statements[-1].is_salvaged = True

    def _index(self, own_modules: set[str]) -> None:
        self.order = {statement: i for i, statement in enumerate(self.statements)}
        self.live = list(_without_spares(self.statements))
        """The statements that may be run."""
        self.binders: dict[str, list[Statement]] = defaultdict(list)
        self.users: dict[str, list[Statement]] = defaultdict(list)
        self._changers: dict[str, list[Statement]] = defaultdict(list)
        self._aliases: dict[str, set[str]] = defaultdict(set)

        for statement in self.live:
            is_own = not statement.imports.isdisjoint(own_modules)
            statement.is_from_library = statement.is_import and not is_own
        self.bound = {name for statement in self.live for name in statement.binds}
        self.libraries = libraries = {n for s in self.live if s.is_from_library for n in s.binds}
        changers = {name for statement in self.live for name in statement.changers}

        for statement in self.live:
            for name in statement.binds:
                self.binders[name].append(statement)
            changes = statement.changes | statement.operates_on & self.bound
            # Changes to a library's settings, such as `plt.rcParams[...]`, are left out.
            # Assignments that patch a library are kept.
            if changes & libraries and not _is_patch(statement.node):
                changes -= libraries - statement.declares
            for call in statement.calls:
                if call.name in changers:
                    changes |= {*call.arguments, call.receiver or ""} & statement.reads - libraries
            for name in changes:
                self._changers[name].append(statement)
            for name in statement.reads:
                self.users[name].append(statement)
            if not statement.is_definition:
                for alias, source in statement.aliases:
                    if source not in libraries:
                        self._aliases[source].add(alias)

    def names(self) -> set[str]:
        return self.bound | self.broken.keys()

    def is_changed(self, name: str) -> bool:
        return bool(self._changers[name])

    def needed_by(
        self, names: Iterable[str], without: Set[Statement] = frozenset()
    ) -> list[Statement]:
        """The statements that clearly affect these names, in the order of the file."""
        names = set(names)
        # The wanted functions will make their own changes to globals when they are called.
        called = closure(names, lambda n: (s for s in self.binders[n] if s.is_definition))
        seen: set[Statement] = set(called)

        def affecting(name: str) -> Iterator[Statement]:
            if not self.binders[name] and not _is_given(name):
                yield from (s for opaque in ("exec", "globals") for s in self.users[opaque])
            yield from self.sources(name, seen)

        needed = closure({*names, "*"}, lambda n: (s for s in affecting(n) if s not in without))
        return sorted(needed, key=self.order.__getitem__)

    def sources(self, name: str, seen: set[Statement]) -> Iterator[Statement]:
        """The statements that set a name or change its value.

        A change may be direct, through an alias, or by a call of a function that is not yet `seen`.
        """
        yield from self.binders[name]
        shared, pending = {name}, [name]
        while pending:
            new = self._aliases[pending.pop()] - shared
            shared |= new
            pending += new
        statements = [s for alias in shared for s in self._changers[alias]]
        while statements:
            if (statement := statements.pop()).runs_code:
                yield statement
            if statement.is_definition and statement not in seen:
                seen.add(statement)
                statements += [user for defined in statement.binds for user in self.users[defined]]


def closure(
    names: set[str],
    lead: Callable[[str], Iterable[Statement]],
    onward: Callable[[Statement], set[str]] = lambda statement: statement.reads,
) -> set[Statement]:
    """The statements that these names `lead` to, followed `onward` until there are no more."""
    found: set[Statement] = set()
    seen, pending = set(names), list(names)
    while pending:
        for statement in lead(pending.pop()):
            if statement not in found:
                found.add(statement)
                new = onward(statement) - seen
                pending += new
                seen |= new
    return found


def _without_spares(statements: list[Statement]) -> Iterator[Statement]:
    """Drops stubs of names that are written, and salvaged statements that are not needed."""
    sound = {n for s in statements if not (s.is_salvaged or s.is_stub) for n in s.binds}
    written: set[str] = set()
    for statement in statements:
        taken = written if statement.is_stub else sound if statement.is_salvaged else set()
        if taken.isdisjoint(statement.binds):
            yield statement
            if not statement.is_stub:
                written |= statement.binds


@lru_cache(maxsize=1)
def main_program(name: str, cells: tuple[Cell, ...], own_modules: frozenset[str]) -> Program:
    """This is cached because the child that outlines a file usually goes on to load it."""
    is_notebook = any(cell.number for cell in cells)
    return Program(cells, "" if is_notebook else name, own_modules)


def _is_given(name: str) -> bool:
    return hasattr(builtins, name) or name in ("*", LOCAL_PATH) or name.startswith("file:")


def _is_patch(node: ast.stmt) -> bool:
    """Whether it assigns to an attribute, as `np.trapz = np.trapezoid` does."""
    return any(
        isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store)
        for part in ast.walk(node)
    )


def _is_independent(targets: list[ast.expr], values: list[ast.expr]) -> bool:
    """Whether `a, b = x, y` does the same as `a = x` and then `b = y`."""
    parts = [part for value in values for part in ast.walk(value)]
    used = {part.id for part in parts if isinstance(part, ast.Name)}
    is_plain = all(isinstance(t, ast.Name) and t.id not in used for t in targets)
    return is_plain and len(targets) == len(values) and ast.Starred not in map(type, values)


def _flattened(
    nodes: list[ast.stmt], is_run: bool, is_main: bool
) -> Iterator[tuple[ast.stmt, bool]]:
    """Splits statements into the smallest parts, so that one part's failure spares the others.

    Each comes with whether a plain run would reach it.
    """
    for node in nodes:
        match node:
            case ast.If(
                ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant(guard)]), body, orelse
            ):
                is_met = is_main and guard == "__main__"
                yield from _flattened(body, is_run and is_met, is_main)
                yield from _flattened(orelse, is_run and not is_met, is_main)
            case ast.ImportFrom("__future__") | ast.Expr(ast.Constant()):
                pass
            case ast.Import(names) | ast.ImportFrom(None, names):
                for name in names:
                    yield ast.copy_location(ast.Import([name]), node), is_run
            case ast.ImportFrom(module, names):
                for name in names:
                    yield ast.copy_location(ast.ImportFrom(module, [name], 0), node), is_run
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if _is_independent(
                targets, values
            ):
                for target, value in zip(targets, values, strict=True):
                    yield ast.copy_location(ast.Assign([target], value), node), is_run
            case _:
                yield node, is_run
