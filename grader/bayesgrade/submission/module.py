"""One of the student's files as it runs, and what went wrong on the way."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, NamedTuple
from unittest.mock import patch

from bayesgrade.submission import errors
from bayesgrade.submission.program import Program
from bayesgrade.submission.reuse import Binding, meant_binding
from bayesgrade.submission.statements import Intent, Statement
from bayesgrade.submission.surroundings import student_builtins
from bayesgrade.submission.syntax import CUT_OFF

Wrap = Callable[[Any], Callable[..., object]]


class Problem(NamedTuple):
    message: str
    status: str = "failed"
    review: str = ""


@dataclass
class Supervision:
    """The trusted process's part in loading."""

    stand_ins: Mapping[str, Wrap]
    skipped: Mapping[str, tuple[str, bool]]
    """Statements that ended an earlier child: why, and whether it was by being slow."""
    announce: Callable[[str], None]
    running: list[str] = field(default_factory=list)


class Module:
    def __init__(self, program: Program, module: ModuleType, wanted: Iterable[str]) -> None:
        self.program, self.names = program, vars(module)
        self.names["__builtins__"] = student_builtins()
        self.statements = program.needed_by(wanted)
        self._needed = set(self.statements)
        self.mentions = {name for s in self.statements for name in s.mentions} | set(wanted)
        self.history: dict[str, list[Binding]] = defaultdict(list)
        self._mishaps: dict[Statement, Problem] = {}

    def run(self, supervision: Supervision) -> None:
        self.names.update({name: wrap(None) for name, wrap in supervision.stand_ins.items()})
        # Cells are often run out of order, so a missing name may be defined further down.
        pending = self.statements
        while len(unready := [s for s in pending if not self._run(s, supervision)]) < len(pending):
            pending = unready

    def _run(self, statement: Statement, supervision: Supervision) -> bool:
        """False if it failed for want of a name."""
        key = f"{self.program.order[statement]} {statement.code.co_filename}"[:300]
        if key in supervision.skipped:
            cause, was_slow = supervision.skipped[key]
            self._failed(statement, cause, "too_slow" if was_slow else "failed", is_doubtful=True)
            return True

        before = dict(self.names) if "*" in statement.binds else {}
        supervision.running.append(key)
        supervision.announce(key)
        try:
            _execute(statement, self.names)
        except BaseException as error:
            is_doubtful = errors.is_about_surroundings(error)
            self._failed(statement, errors.summary(error), "failed", is_doubtful=is_doubtful)
            return not isinstance(error, NameError)
        finally:
            supervision.running.pop()
            if supervision.running:  # an import goes on after its helper's statements
                supervision.announce(supervision.running[-1])
        self._mishaps.pop(statement, None)

        bound = [name for name in statement.binds if self.program.means_to_bind(statement, name)]
        if before:
            bound = [n for n in self.mentions if self.names.get(n) is not before.get(n)]
        for name in self.names.keys() & bound:
            if name in supervision.stand_ins and callable(self.names[name]):
                self._replace(name, supervision.stand_ins[name])
            # Only a second value can be a reuse of the name.
            has_own_use = bool(self.history[name]) and self.program.has_own_use(
                statement, name, self._needed
            )
            self.history[name].append(Binding(statement, self.names[name], has_own_use))
        return True

    def _replace(self, name: str, wrap: Wrap) -> None:
        """Put a stand-in in the function's place, under any other name that it has too."""
        own = self.names[name]
        self.names[name] = right = wrap(own)
        for alias, bindings in self.history.items():
            is_same = bindings and bindings[-1].value is getattr(own, "pyfunc", own)
            if is_same and alias != name:
                self.names[alias], bindings[-1] = right, bindings[-1]._replace(value=right)

    def _failed(self, statement: Statement, cause: str, status: str, *, is_doubtful: bool) -> None:
        message = f"It depends on {statement.place}, which failed. {cause}"
        self._mishaps[statement] = Problem(message, status, message if is_doubtful else "")

    def view(self, root: Statement) -> dict[str, Binding | None]:
        """What each name means to the code in `root`, and to the code that it uses."""
        meant: dict[str, Binding | None] = {}
        readers = deque([root])
        while readers:
            reader = readers.popleft()
            for name in sorted(reader.reads - meant.keys()):
                if history := self.history[name]:
                    meant[name] = binding = meant_binding(name, history, reader, self.program.order)
                    if binding:
                        readers.append(binding.statement)
        return meant

    def lacks(self, name: str) -> bool:
        return all(b.statement.binds.get(name) == Intent.STUB for b in self.history[name])

    def first_problem(self, wanted: set[str]) -> Problem | None:
        """The first thing that went wrong among the statements that these names depend on."""
        statements = self.program.needed_by(wanted)
        names = wanted | {name for statement in statements for name in statement.reads}
        for name, where in self.program.broken.items():
            if name in names and self.lacks(name):
                # Python 3.12 allows more in an f-string than 3.11 does.
                review = "it may need a newer Python" if "f-string" in where else ""
                if self.program.is_cut_off and where.endswith(CUT_OFF):
                    review = "the file may be cut off"
                return Problem(f"`{name}` has a syntax error at {where}.", review=review)

        known = self.names.keys() | self.names["__builtins__"].keys()
        unbound = {name for name in names - known if name.isidentifier()}
        for statement in statements:
            if problem := self._mishaps.get(statement):
                if "*" in statement.binds:
                    matters = bool(unbound)
                else:
                    matters = not statement.binds or any(
                        map(self.lacks, names & statement.binds.keys())
                    )
                if matters or statement.changes & names:
                    return problem
        return None

    def late_change(self, root: Statement) -> Problem | None:
        """A change after the function was written may be a correction, or an experiment."""
        order = self.program.order
        for name, meant in self.view(root).items():
            earlier = [b.statement for b in self.history[name] if order[b.statement] < order[root]]
            changes = [meant.statement, *self.program.changers(name)] if meant and earlier else []
            for change in changes:
                if order[change] > order[root] and not change.is_copy_of(earlier[-1]):
                    message = f"It uses `{name}`, which {change.place} changes."
                    return Problem(message, review=message)
        return None

    def passed_over(self, name: str, graded: Statement) -> str | None:
        """A note, if the file has another version of a graded function."""
        if where := self.program.broken.get(name):
            return f"`{name}` was taken from {graded.place}. Another has a syntax error at {where}."
        versions = [s for s in self.program.statements if s.binds.get(name) and s.is_definition]
        if graded.is_definition and not all(map(graded.is_copy_of, versions)):
            return f"`{name}` has more than one version. The one at {graded.place} was graded."
        return None


def _execute(statement: Statement, names: dict[str, Any]) -> None:
    try:
        exec(statement.code, names)
    except errors.NoKeyboard as unanswered:
        # `float(input() or 70)` has a default, for those who just press Enter.
        try:
            with patch.dict(names["__builtins__"], input=lambda *prompt: ""):
                exec(statement.code, names)
        except Exception:
            raise unanswered from None
