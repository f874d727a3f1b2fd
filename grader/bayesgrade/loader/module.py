"""Running one of the student's files a statement at a time, and recording what goes wrong."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from types import CodeType, ModuleType
from typing import Any, NamedTuple
from unittest.mock import patch

from bayesgrade.core.values import NOT_A_FUNCTION
from bayesgrade.loader import exceptions
from bayesgrade.loader.notebook_shims import student_builtins
from bayesgrade.loader.plain_run import LiveBuiltins
from bayesgrade.loader.program import Program
from bayesgrade.loader.readings import Reading
from bayesgrade.loader.statements import Statement
from bayesgrade.loader.syntax import CUT_OFF

Key = tuple[str, bool]
"""A statement's place, and whether it seems unrelated to the task, so that it gets less time."""
Wrap = Callable[[Any], Callable[..., object]]


class Problem(NamedTuple):
    message: str
    status: str = "failed"
    reason: str = ""
    """Why a person should look, if there is a reason."""
    code: str = "not_loaded"


class Binding(NamedTuple):
    statement: Statement
    value: object


@dataclass
class Supervision:
    """What the trusted process has asked for in this load, and how to tell it of progress."""

    stand_ins: Mapping[str, Wrap]
    skipped: Mapping[Key, tuple[str, bool]]
    """Statements that ended an earlier child, each with the cause and whether that was slowness."""
    announce: Callable[[str, bool], None]
    running: list[Key] = field(default_factory=list)


class Module:
    def __init__(
        self,
        program: Program,
        module: ModuleType,
        reading: Reading,
        graded: Collection[str],
    ) -> None:
        self.program, self.names, self.statements = program, vars(module), reading.statements
        self._is_plain, self._unrelated = reading.is_plain_run, reading.unrelated or ()
        self.names["__builtins__"] = (LiveBuiltins if self._is_plain else dict)(student_builtins())
        self.mentions = {name for s in self.statements for name in s.mentions} | set(graded)
        self.history: dict[str, list[Binding]] = defaultdict(list)
        """The values that each graded name has had."""
        self.unfinished: list[str] = []
        """The statements that hung or crashed, each with its cause."""
        self._graded = graded
        self._problems: dict[Statement, Problem] = {}
        self._waits_for: dict[Statement, str | None] = {}

    def run(self, supervision: Supervision) -> None:
        self.names.update({name: wrap(None) for name, wrap in supervision.stand_ins.items()})
        # Cells are often run out of order, so a missing name may be defined further down.
        pending = list(self.statements)
        while len(unready := [s for s in pending if not self._run(s, supervision)]) < len(pending):
            pending = [s for s in unready if not s.binds or any(map(self.lacks, s.binds))]

    def _run(self, statement: Statement, supervision: Supervision) -> bool:
        """Runs one statement. Gives False if it needs a name that is not defined yet."""
        wanted = self._waits_for.get(statement)
        if wanted in self.program.bound and wanted not in self.names:
            return False
        place = f"{self.program.order[statement]} {statement.code.co_filename}"[:290]
        key = place, statement in self._unrelated and (place, False) not in supervision.skipped
        if key in supervision.skipped:
            cause, was_slow = supervision.skipped[key]
            self._failed(statement, cause, "too_slow" if was_slow else "failed", "not_loaded")
            self.unfinished.append(f"{statement.place} could not be run. {cause}")
            return True

        before = {name: self.names.get(name) for name in self._graded}
        supervision.running.append(key)
        supervision.announce(*key)
        try:
            is_eager = self._is_plain and not self.program.postpones_annotations
            _execute(statement.with_annotations() if is_eager else statement.code, self.names)
        except BaseException as error:
            self._failed(
                statement, exceptions.summary(error), "failed", exceptions.flag_code(error)
            )
            if isinstance(error, NameError):
                self._waits_for[statement] = error.name
            return not isinstance(error, NameError)
        else:
            self._problems.pop(statement, None)
            return True
        finally:
            supervision.running.pop()
            if supervision.running:  # an import goes on after its helper's statements
                supervision.announce(*supervision.running[-1])
            for name, old in before.items():
                if (value := self.names.get(name)) is not old:
                    if name in supervision.stand_ins and callable(value):
                        self.names[name] = supervision.stand_ins[name](value)
                    self.history[name].append(Binding(statement, self.names.get(name)))

    def _failed(self, statement: Statement, cause: str, status: str, code: str) -> None:
        message = f"It depends on {statement.place}, which failed. {cause}"
        self._problems[statement] = Problem(message, status, message if code else "", code)

    def graded_binding(self, name: str, count: int) -> Binding | None:
        """Chooses the definition to grade: the last that is no stub and takes `count` arguments."""

        def merit(binding: Binding) -> tuple[bool, bool, bool]:
            statement = binding.statement
            return (
                not statement.is_from_library,
                not statement.is_stub,
                accepts(binding.value, count),
            )

        if count == NOT_A_FUNCTION:
            given = (b for b in reversed(self.history[name]) if b.value is not None)
            return next((binding for binding in given if binding.value is not Ellipsis), None)
        functions = [binding for binding in self.history[name] if callable(binding.value)]
        return max(reversed(functions), key=merit, default=None)

    def lacks(self, name: str) -> bool:
        if name not in self._graded:
            return name not in self.names
        return all(binding.statement.is_stub for binding in self.history[name])

    def first_problem(self, wanted: set[str], *, with_rebinding: bool) -> Problem | None:
        """The first thing that went wrong among the statements that these names depend on."""
        # If a function is written, a failed statement that reuses its name does not matter.
        written = {name for name in self._graded if not self.lacks(name)}
        spare = {s for s in self._problems if s.binds & written and not s.is_definition}
        left_out = set(self.program.live).difference(self.statements)
        statements = self.program.needed_by(wanted, left_out | spare)
        names = wanted | {name for statement in statements for name in statement.reads}
        for name, where in self.program.broken.items():
            if name in names and self.lacks(name):
                # Python 3.12 allows more in an f-string than 3.11 does.
                reason = "it may need a newer Python" if "f-string" in where else ""
                if self.program.is_cut_off and where.endswith(CUT_OFF):
                    reason = "the file may be cut off"
                return Problem(f"`{name}` has a syntax error at {where}.", reason=reason)

        known = self.names.keys() | self.names["__builtins__"].keys()
        unbound = {name for name in names - known if name.isidentifier()}
        for statement in statements:
            if problem := self._problems.get(statement):
                bound = names & statement.binds
                if "*" in statement.binds:
                    matters = bool(unbound)
                elif bound and with_rebinding and not statement.is_import:
                    matters = True
                else:
                    matters = not statement.binds or any(map(self.lacks, bound))
                if matters or statement.changes & names:
                    return problem
        return None

    def passed_over(self, name: str, graded: Statement) -> str | None:
        """Gives a note for the student if the file has another version of a graded function."""
        if where := self.program.broken.get(name):
            return f"`{name}` was taken from {graded.place}. Another has a syntax error at {where}."
        versions = [
            s
            for s in self.program.statements
            if name in s.binds and s.is_definition and not s.is_stub
        ]
        if graded.is_definition and not all(map(graded.is_copy_of, versions)):
            return f"`{name}` has more than one version. The one at {graded.place} was graded."
        return None


def accepts(function: object, count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))  # type: ignore[arg-type]
    except TypeError:
        return False
    except ValueError:  # it is compiled, and does not say
        pass
    return True


def _execute(code: CodeType, names: dict[str, Any]) -> None:
    try:
        exec(code, names)
    except exceptions.NoKeyboard as unanswered:
        # `float(input() or 70)` has a default, for those who just press Enter.
        try:
            with patch.dict(names["__builtins__"], input=lambda *prompt: ""):
                exec(code, names)
        except Exception:
            raise unanswered from None
