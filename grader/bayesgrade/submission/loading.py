"""Running just those statements that the graded functions need. This happens in the child."""

import difflib
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib.abc import Loader as ImportLoader
from importlib.machinery import ModuleSpec
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

from bayesgrade.submission import old_names
from bayesgrade.submission.cells import Cell
from bayesgrade.submission.module import Module, Problem, Supervision
from bayesgrade.submission.program import Program, main_program
from bayesgrade.submission.reuse import Binding, graded_binding


class Loader(ImportLoader):
    def __init__(
        self, code: Mapping[str, bytes], data: Mapping[str, bytes], supervision: Supervision
    ) -> None:
        self._supervision = supervision
        self._cells = {name: [Cell(*c) for c in json.loads(raw)] for name, raw in code.items()}
        self._helpers: dict[str, str] = {}
        self._modules: list[Module] = []
        self._functions: dict[str, Any] = {}
        self._views: dict[str, dict[str, Binding | None]] = {}
        for name, content in data.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_bytes(content)

    def load(
        self, main: str, graded: Mapping[str, int]
    ) -> tuple[list[str], dict[str, Problem], dict[str, Problem]]:
        """Notes, the functions that cannot be had, and what may spoil each of the others."""
        module = self._run_main(main, graded)
        stand_ins = self._supervision.stand_ins
        notes, missing, troubles = [], {}, {}
        for name, count in graded.items():
            binding = graded_binding(module.history[name], count)
            self._functions[name] = binding.value if binding else module.names.get(name)
            if binding:
                view = module.view(binding.statement) | {name: binding}
                is_reused = module.program.is_reused
                self._views[name] = {n: b for n, b in view.items() if not b or is_reused(n)}
            if name in stand_ins:
                continue
            problem = self._problem(module, name)
            if not callable(self._functions[name]) or (binding and module.lacks(name)):
                missing[name] = problem or _not_written(module, name)
                continue
            if problem := problem or (binding and module.late_change(binding.statement)):
                troubles[name] = problem
            if binding and (note := module.passed_over(name, binding.statement)):
                notes.append(note)
        notes += old_names.notes({name for each in self._modules for name in each.mentions})
        return notes, missing, troubles

    def function(self, name: str) -> Any:
        """A graded function, with each reused name put back as that function knew it."""
        names = self._modules[0].names
        for used, binding in self._views.get(name, {}).items():
            if binding is None:
                names.pop(used, None)
            else:
                names[used] = binding.value
        return self._functions[name]

    def _run_main(self, main: str, graded: Iterable[str]) -> Module:
        self._helpers = {PurePosixPath(name).stem: name for name in self._cells if name != main}
        program = main_program(main, tuple(self._cells[main]), frozenset(self._helpers))
        for name, text in program.written.items():
            if name.endswith(".py"):
                self._cells[name], self._helpers[name[:-3]] = [Cell(None, text)], name
            else:
                Path(name).write_text(text, encoding="utf-8")

        sys.meta_path.insert(0, self)
        sys.modules["__main__"] = namespace = ModuleType("__main__")
        sys.argv = [main]
        return self._run(program, namespace, main, graded)

    def _run(
        self, program: Program, namespace: ModuleType, file: str, wanted: Iterable[str]
    ) -> Module:
        namespace.__file__ = str(Path.cwd() / PurePosixPath(file).name)
        self._modules.append(module := Module(program, namespace, wanted))
        module.run(self._supervision)
        return module

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        """Let `import` find the student's helpers, in whichever folder they were kept."""
        last = name.rpartition(".")[2]
        folders = {part for file in self._cells for part in PurePosixPath(file).parts[:-1]}
        # Libraries that are loaded lazily must still get the real `random` or `numpy`.
        if path or name in sys.stdlib_module_names or last not in self._helpers.keys() | folders:
            return None
        return ModuleSpec(name, self, is_package=last not in self._helpers)

    def exec_module(self, namespace: ModuleType) -> None:
        last = namespace.__name__.rpartition(".")[2]
        inits = (name for name in self._cells if f"/{name}".endswith(f"/{last}/__init__.py"))
        if file := self._helpers.get(last) or next(inits, None):
            wanted = {name for module in self._modules for name in module.mentions}
            self._run(Program(self._cells[file], file, self._helpers), namespace, file, wanted)

    def _problem(self, main: Module, name: str) -> Problem | None:
        mentions = {name, *(m for s in main.program.needed_by([name]) for m in s.mentions)}
        problems = (
            helper.first_problem(mentions & helper.program.names()) for helper in self._modules[1:]
        )
        return next(filter(None, problems), None) or main.first_problem({name})


def _not_written(module: Module, name: str) -> Problem:
    if module.history[name]:
        return Problem(f"`{name}` is not written yet.", "not_attempted")
    message = f"There is no function called `{name}` at the top level of the file."
    for similar in difflib.get_close_matches(name, module.program.names() - {name}, 1, 0.85):
        message += f" Is it `{similar}`? The name must match exactly."
    return Problem(message, "not_attempted")
