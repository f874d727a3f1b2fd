"""A file as a list of statements, and the few of them that given names depend on."""

import ast
import builtins
import linecache
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache

from bayesgrade.submission.cells import Cell
from bayesgrade.submission.statements import AT_HAND, Intent, Statement, analyse
from bayesgrade.submission.syntax import BAD_SYNTAX, CUT_OFF, Broken, parse

DEFINED_IN_TEXT = re.compile(r"^\s*(?:def|class)\s+(\w+)|^(\w+)\s*=", re.M)
# The starter's figures and self-checks are never run here, and are most of its code.
INERT_CELL = re.compile(r"@figure\ndef \w+\(\):(?:\n(?: .*+)?)*+|bayesgrade\.check\(\w+\)\s*")


class Program:
    def __init__(
        self, cells: Iterable[Cell], prefix: str, own_modules: Collection[str] = ()
    ) -> None:
        """`prefix` is how messages name the file. A notebook's cells can do without."""
        self.statements: list[Statement] = []
        self.broken: dict[str, str] = {}
        """For a name whose definition does not parse: where, and why."""
        self.written: dict[str, str] = {}
        self.is_cut_off = False
        """Whether it is a script that stops in the middle of a definition."""
        self._prefix = prefix
        for cell in cells:
            if not INERT_CELL.fullmatch(cell.source):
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
        is_whole = not parsed.broken or cell.number is None
        intent = Intent.DELIBERATE if is_whole else Intent.SALVAGED
        for node, meant in _flattened(parsed.nodes, intent):
            try:
                statement = analyse(node, filename, f"{where}, line {node.lineno}", meant)
            except BAD_SYNTAX as error:
                text = f"def {node.name}" if isinstance(node, ast.FunctionDef) else ""
                line = getattr(error, "lineno", None) or node.lineno
                parsed.broken.append(Broken(text, line, getattr(error, "msg", "too complex")))
            else:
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
                self.statements.append(analyse(node, f"<student: {file}>", file, Intent.SALVAGED))

    def _index(self, own_modules: set[str]) -> None:
        self.binders: dict[str, list[Statement]] = defaultdict(list)
        """For each name, the statements that most surely mean to bind it."""
        self.order = {statement: i for i, statement in enumerate(self.statements)}
        self._changers: dict[str, list[Statement]] = defaultdict(list)
        self._users: dict[str, list[Statement]] = defaultdict(list)
        self._aliases: dict[str, set[str]] = defaultdict(set)

        self._surest: dict[str, Intent] = {}
        self._times_bound = Counter(name for s in self.statements for name in s.binds)
        surest = self._surest
        for statement in self.statements:
            for name, intent in statement.binds.items():
                surest[name] = max(intent, surest.get(name, intent))
            statement.is_from_library = statement.is_import and statement.imports.isdisjoint(
                own_modules
            )
        libraries = {name for s in self.statements if s.is_from_library for name in s.binds}
        changers = {name for statement in self.statements for name in statement.changers}

        for statement in self.statements:
            for name in statement.binds:
                if self.means_to_bind(statement, name):
                    self.binders[name].append(statement)
            changes = statement.changes | statement.operates_on & surest.keys()
            # Settings of libraries, such as `plt.rcParams[...]`, are ours. Patches are theirs.
            if changes & libraries and not _is_patch(statement.node):
                changes -= libraries - statement.declares
            for call in statement.calls:
                if call.name in changers:
                    changes |= {*call.arguments, call.receiver or ""} & statement.reads - libraries
            for name in changes:
                self._changers[name].append(statement)
            for name in statement.reads:
                self._users[name].append(statement)
            if not statement.is_definition:
                for alias, source in statement.aliases:
                    if source not in libraries:
                        self._aliases[source].add(alias)

    def names(self) -> set[str]:
        return self._surest.keys() | self.broken.keys()

    def means_to_bind(self, statement: Statement, name: str) -> bool:
        return statement.binds[name] == self._surest[name]

    def is_reused(self, name: str) -> bool:
        """Whether top-level code may bind the name twice, and no function looks after it."""
        is_managed = any(name in s.declares for s in self._changers[name])
        return self._times_bound[name] + self._times_bound["*"] > 1 and not is_managed

    def has_own_use(self, statement: Statement, name: str, needed: Collection[Statement]) -> bool:
        """Whether the value that `statement` binds is then used by code that is not needed."""
        start = self.order[statement]
        later = (self.order[s] for s in self.binders[name] if self.order[s] > start)
        stop = min(later, default=len(self.order))
        cell = statement.code.co_filename
        # `H0 = 73`, and then a plot of the distances in the same cell, is an experiment.
        indirect = [
            s for s in self._callers(self._users[name], set()) if s.code.co_filename == cell
        ]
        return any(
            start < self.order[user] < stop
            and not (user in needed or user.is_definition or _only_shows(user))
            for user in [*self._users[name], *indirect]
        )

    def changers(self, name: str) -> list[Statement]:
        return [statement for statement in self._changers[name] if not statement.is_definition]

    def needed_by(self, names: Iterable[str]) -> list[Statement]:
        """The statements that can affect these names, in the order of the file."""
        names = set(names)
        # What the wanted functions do to globals, they will do for themselves when called.
        called = self._closure(names, lambda n: (s for s in self.binders[n] if s.is_definition))
        seen: set[Statement] = set(called)

        def affecting(name: str) -> Iterator[Statement]:
            yield from self.binders[name]
            if not self.binders[name] and not _is_given(name):
                yield from (s for opaque in ("exec", "globals") for s in self._users[opaque])
            yield from self._changing(name, seen)

        needed = self._closure({*names, "*"}, affecting)
        return sorted(needed, key=self.order.__getitem__)

    def _changing(self, name: str, seen: set[Statement]) -> Iterator[Statement]:
        """Statements that alter the name's value: directly, by an alias, or by a function."""
        shared, pending = {name}, [name]
        while pending:
            new = self._aliases[pending.pop()] - shared
            shared |= new
            pending += new
        return self._callers([s for alias in shared for s in self._changers[alias]], seen)

    def _callers(self, statements: list[Statement], seen: set[Statement]) -> Iterator[Statement]:
        """The statements, with each definition replaced by the top-level code that calls it."""
        statements = list(statements)
        while statements:
            statement = statements.pop()
            if not statement.is_definition:
                yield statement
            elif statement not in seen:
                seen.add(statement)
                statements += [user for defined in statement.binds for user in self._users[defined]]

    def _closure(
        self, names: set[str], lead: Callable[[str], Iterable[Statement]]
    ) -> set[Statement]:
        found: set[Statement] = set()
        seen, pending = set(names), list(names)
        while pending:
            for statement in lead(pending.pop()):
                if statement not in found:
                    found.add(statement)
                    # Many loops use `x` for scratch, and none of them needs another's.
                    scratch = {n for n in statement.binds if self._surest[n] == Intent.INCIDENTAL}
                    new = statement.reads - seen - scratch
                    pending += new
                    seen |= new
        return found


@lru_cache(maxsize=1)
def main_program(name: str, cells: tuple[Cell, ...], own_modules: frozenset[str]) -> Program:
    """The child that outlines a file usually goes on to load it."""
    is_notebook = any(cell.number for cell in cells)
    return Program(cells, "" if is_notebook else name, own_modules)


def _is_given(name: str) -> bool:
    return hasattr(builtins, name) or name in ("*", AT_HAND) or name.startswith("file:")


def _is_patch(node: ast.stmt) -> bool:
    """`np.trapz = np.trapezoid`, perhaps under an `if` or a `try`."""
    return any(
        isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store)
        for part in ast.walk(node)
    )


def _only_shows(statement: Statement) -> bool:
    is_expression = isinstance(statement.node, ast.Expr)
    return is_expression and all(call.name in ("print", "display") for call in statement.calls)


def _is_independent(targets: list[ast.expr], values: list[ast.expr]) -> bool:
    """Whether `a, b = x, y` does the same as `a = x` and then `b = y`."""
    parts = [part for value in values for part in ast.walk(value)]
    used = {part.id for part in parts if isinstance(part, ast.Name)}
    is_plain = all(isinstance(t, ast.Name) and t.id not in used for t in targets)
    return is_plain and len(targets) == len(values) and ast.Starred not in map(type, values)


def _flattened(nodes: list[ast.stmt], intent: Intent) -> Iterator[tuple[ast.stmt, Intent]]:
    """Statements as small as they can be made, so that one's failure spares the others."""
    for node in nodes:
        match node:
            case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()]), body, orelse):
                yield from _flattened(body, Intent.INCIDENTAL)
                yield from _flattened(orelse, Intent.INCIDENTAL)
            case ast.ImportFrom("__future__") | ast.Expr(ast.Constant()):
                pass
            case ast.Import(names) | ast.ImportFrom(None, names):
                for name in names:
                    yield ast.copy_location(ast.Import([name]), node), intent
            case ast.ImportFrom(module, names):
                for name in names:
                    yield ast.copy_location(ast.ImportFrom(module, [name], 0), node), intent
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if _is_independent(
                targets, values
            ):
                for target, value in zip(targets, values, strict=True):
                    yield ast.copy_location(ast.Assign([target], value), node), intent
            case _:
                yield node, intent
