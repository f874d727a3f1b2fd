"""Running one reading of a student's files, inside the sandbox."""

import difflib
import inspect
import sys
from collections.abc import Collection, Mapping, Sequence
from importlib.abc import Loader as ImportLoader
from importlib.machinery import ModuleSpec
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

from bayesgrade.core.values import NOT_A_FUNCTION
from bayesgrade.loader import removed_names
from bayesgrade.loader.module import Module, Problem, Supervision, accepts
from bayesgrade.loader.plain_run import lay_out
from bayesgrade.loader.program import Program
from bayesgrade.loader.readings import Reading
from bayesgrade.loader.source import Source


class Loader(ImportLoader):
    def __init__(
        self,
        source: Source,
        reading: Reading,
        data: Mapping[str, bytes],
        folder: Mapping[str, bytes],
        supervision: Supervision,
    ) -> None:
        """`data` has the files that the code names. A plain run gets the whole `folder` too."""
        self._source, self._reading, self._supervision = source, reading, supervision
        self.modules: list[Module] = []
        self.functions: dict[str, Any] = {}
        if reading.is_plain_run:
            lay_out(folder)
        written = {n: t.encode() for n, t in source.program.written.items() if n[-3:] != ".py"}
        for name, content in {**data, **written}.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)

    def load(
        self, graded: Mapping[str, int]
    ) -> tuple[list[str], dict[str, Problem], dict[str, Problem]]:
        """Runs the code.

        Gives notes, the missing functions, and errors that may affect the rest.
        """
        source = self._source
        # In a plain run Python's own finders go first, and ours only finds imported notebooks.
        sys.meta_path.insert(len(sys.meta_path) if self._reading.is_plain_run else 0, self)
        sys.modules["__main__"] = namespace = ModuleType("__main__")
        sys.argv = [source.main]
        module = self._run(source.program, namespace, source.main, self._reading)

        notes, missing, troubles = [], {}, {}
        for name, count in graded.items():
            if binding := module.graded_binding(name, count):
                module.names[name] = binding.value
            self.functions[name] = value = module.names.get(name)
            if count == NOT_A_FUNCTION and not gives_a_result(value):
                self.functions[name] = lambda value=value: value
            if name in self._supervision.stand_ins:
                continue
            problem = self._problem(module, name)
            if not binding or module.lacks(name):
                missing[name] = problem or _not_written(module, name, count)
                continue
            if problem:
                troubles[name] = problem
            if note := module.passed_over(name, binding.statement):
                notes.append(note)
        notes += removed_names.notes({name for each in self.modules for name in each.mentions})
        return notes, missing, troubles

    def _run(self, program: Program, namespace: ModuleType, file: str, reading: Reading) -> Module:
        namespace.__file__ = str(Path.cwd() / PurePosixPath(file).name)
        namespace.__doc__ = program.docstring
        watched = [*self._source.graded, *self._supervision.stand_ins]
        module = Module(program, namespace, reading, [*dict.fromkeys(watched)])
        self.modules.append(module)
        module.run(self._supervision)
        return module

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        """Let `import` find the student's helpers, in whichever folder they were kept."""
        last, helpers = name.rpartition(".")[2], self._source.helpers
        folders = {part for file in self._source.cells for part in PurePosixPath(file).parts[:-1]}
        # Libraries that are loaded lazily must still get the real `random` or `numpy`.
        if path or name in sys.stdlib_module_names or last not in helpers.keys() | folders:
            return None
        return ModuleSpec(name, self, is_package=last not in helpers)

    def exec_module(self, namespace: ModuleType) -> None:
        source, last = self._source, namespace.__name__.rpartition(".")[2]
        inits = (name for name in source.cells if f"/{name}".endswith(f"/{last}/__init__.py"))
        if file := source.helpers.get(last) or next(inits, None):
            program = source.helper(file)
            wanted: Collection[str] = {n for module in self.modules for n in module.mentions}
            if self._reading.is_complete:  # a name may be put together from strings
                wanted = {*wanted, *(n for s in program.live if s.is_definition for n in s.binds)}
            reading = source.helper_reading(file, set(wanted), self._reading)
            self._run(program, namespace, file, reading)

    def _problem(self, main: Module, name: str) -> Problem | None:
        is_first = not (self._reading.is_to_the_end or self._reading.is_complete)
        mentions = {name, *(m for s in main.program.needed_by([name]) for m in s.mentions)}
        for module in [*self.modules[1:], main]:
            wanted = {name} if module is main else mentions & module.program.names()
            if problem := module.first_problem(wanted, with_rebinding=is_first):
                return problem
        causes = [cause for module in self.modules for cause in module.unfinished]
        if is_first or not causes:
            return None
        return Problem("", reason=f"it may be right when the whole file is run, but {causes[0]}")


def gives_a_result(value: object) -> bool:
    """Whether a result is written as a function that takes nothing, and returns it."""
    return inspect.isfunction(value) and accepts(value, 0)


def _not_written(module: Module, name: str, count: int) -> Problem:
    if module.history[name]:
        return Problem(f"`{name}` is not written yet.", "not_attempted")
    kind = "value" if count == NOT_A_FUNCTION else "function"
    message = f"There is no {kind} called `{name}` at the top level of the file."
    for similar in difflib.get_close_matches(name, module.program.names() - {name}, 1, 0.85):
        message += f" Is it `{similar}`? The name must match exactly."
    return Problem(message, "not_attempted")
