"""A student's main file and helpers, and what can be told of each task without running them."""

import ast
import builtins
import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import islice
from pathlib import PurePosixPath

from bayesgrade.core import limits
from bayesgrade.formats.cells import Cell
from bayesgrade.loader.imports import INDIRECT, forbidden_in
from bayesgrade.loader.program import Program, main_program
from bayesgrade.loader.readings import Reading, Readings
from bayesgrade.loader.sharing import REFLECTION
from bayesgrade.loader.statements import Statement, ignores_its_arguments


class Source:
    def __init__(self, main: str, code: Mapping[str, bytes], graded: Collection[str]) -> None:
        self.main, self.graded = main, graded
        self.cells = {name: [Cell(*c) for c in json.loads(raw)] for name, raw in code.items()}
        self.helpers = {PurePosixPath(name).stem: name for name in self.cells if name != main}
        self.program = main_program(main, tuple(self.cells[main]), frozenset(self.helpers))
        for name, text in self.program.written.items():
            if name.endswith(".py"):
                self.cells[name], self.helpers[name[:-3]] = [Cell(None, text)], name
        self._readings = Readings(self.program, graded)
        self.helper = cache(self._helper)

    def _helper(self, file: str) -> Program:
        return Program(self.cells[file], file, self.helpers, is_main=False)

    def reading(self, name: str, number: int) -> Reading:
        return self.readings(name)[number] if number else self._first(name)

    def readings(self, name: str) -> list[Reading]:
        """The distinct readings for one graded function."""
        different: dict[object, Reading] = {}
        for reading in self._readings.of([name]):
            different.setdefault(reading if self.helpers else reading.statements, reading)
        last = self._readings.plain_run(name, has_helpers=bool(self.helpers))
        return [*islice(different.values(), limits.READINGS), *filter(None, [last])]

    def helper_reading(self, file: str, wanted: set[str], like: Reading) -> Reading:
        program = self.helper(file)
        wanted = {name for name in wanted if name in program.bound or name in self.graded}
        readings = list(islice(Readings(program, wanted).of(wanted), 4))
        kind = like.is_to_the_end, like.is_complete
        return next(r for r in readings if (r.is_to_the_end, r.is_complete) == kind)

    def describe(self, forbid: Mapping[str, Sequence[str]]) -> dict[str, dict[str, object]]:
        """For each graded function, the fields of a `Description`."""
        firsts, described = [self._first(name) for name in self.graded], {}
        for name, first in zip(self.graded, firsts, strict=True):
            uses, statements = self._uses(name, first)
            watched, readings = statements if forbid[name] else (), self.readings(name)
            described[name] = {
                "readings": [
                    [r.is_plain_run, self._forbidden(name, r, forbid[name])] for r in readings
                ],
                "first_reading": firsts.index(first),
                "uses": uses[:1000],
                "is_placeholder": self._is_placeholder(name),
                "remark": self._remark(name),
                "may_hide_imports": any(statement.mentions & INDIRECT for statement in watched),
                "digest": self.digest(name),
            }
        return described

    def digest(self, name: str) -> str:
        """A digest of the code that the name depends on, without its comments and layout.

        It is empty if that code cannot be told from the rest, as for a function that is missing.
        """
        programs = self._programs()
        helpers = [statement for program in programs[1:] for statement in program.statements]
        needed = [*self.program.needed_by([name]), *helpers]
        is_written = any(name in s.binds and not s.is_stub for s in needed)
        is_reflective = any(statement.mentions & REFLECTION for statement in needed)
        if not is_written or is_reflective or any(program.broken for program in programs):
            return ""
        try:
            code = "\n".join(ast.dump(statement.node) for statement in needed)
        except (RecursionError, ValueError):  # a very deep expression, or a very long integer
            return ""
        return hashlib.sha256(code.encode(errors="backslashreplace")).hexdigest()

    def _forbidden(self, name: str, reading: Reading, forbid: Sequence[str]) -> list[str]:
        if not forbid:
            return []
        run = [*(s for helper in self._programs()[1:] for s in helper.live), *reading.statements]
        return forbidden_in(name, self._uses(name, reading)[1], run, forbid)

    def _first(self, name: str) -> Reading:
        return next(self._readings.of([name]))

    def _programs(self) -> list[Program]:
        return [self.program, *(self.helper(file) for file in self.cells if file != self.main)]

    def _uses(self, name: str, reading: Reading) -> tuple[list[str], set[Statement]]:
        """The student's names and statements that it uses, apart from inside other tasks."""
        programs = self._programs()
        own = {n for p in programs for s in p.live if not s.is_import for n in s.binds | s.declares}
        imported = {n for p in programs for s in p.live if not s.is_from_library for n in s.binds}
        left_out = set(self.program.live).difference(reading.statements)
        # What one graded function does to a global is no part of another that reads it.
        seen = {s for p in programs for graded in self.graded for s in p.binders[graded]}
        found = {name: None}
        pending, statements = [name], set()
        while pending:
            current = pending.pop()
            for statement in {s for p in programs for s in p.sources(current, seen)} - left_out:
                if current == name or statement.binds.isdisjoint(self.graded):
                    statements.add(statement)
                    words = statement.reads | (statement.mentions if self.helpers else set())
                    new = sorted(words & {*own, *imported, *self.graded} - found.keys())
                    found |= dict.fromkeys(new)
                    pending += [word for word in new if word not in self.graded]
        return sorted((own | set(self.graded)) & found.keys() - {name}), statements

    def _is_placeholder(self, name: str) -> bool:
        def is_empty(statement: Statement, program: Program) -> bool:
            reads = statement.reads - program.libraries - vars(builtins).keys()
            return not reads and ignores_its_arguments(statement.node)

        made = [(s, p) for p in self._programs() for s in p.binders[name][-1:] if not s.is_import]
        return bool(made) and name not in self.program.broken and is_empty(*made[0])

    def _remark(self, name: str) -> str:
        if change := self._readings.first_change(name):
            return f"Later, {change.place} changes a value that it uses. It was tried both ways."
        return ""
