"""One run of an imported notebook, in two children that speak only through this process."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, get_args

from bayesgrade.core import limits
from bayesgrade.core.errors import Failure, TooSlow
from bayesgrade.core.flags import Flag
from bayesgrade.core.report import Detail, Label
from bayesgrade.core.settings import Settings
from bayesgrade.formats.assignment import SourceNotebook
from bayesgrade.kernel.work import Step
from bayesgrade.sandbox.budget import too_slow
from bayesgrade.sandbox.launcher import Launcher
from bayesgrade.sandbox.loads import child_seed
from bayesgrade.sandbox.process import Child

CaseKey = tuple[int, int]
"""The place of a test cell, and the number of one of its cases."""
SLOW_TO_IMPORT = """
    astropy.units emcee matplotlib.pyplot numpy.polynomial pandas scipy.integrate scipy.interpolate
    scipy.linalg scipy.optimize scipy.special scipy.stats sympy
"""
"""If a student's code names one of these, it is imported once for the rest of the class."""
# Drawing a figure needs its backend, which pyplot imports only then.
ALSO_IMPORTED = {
    "matplotlib.pyplot": "matplotlib.backends.backend_agg",
    "pylab": "matplotlib.pyplot",
}


@dataclass
class CaseResult:
    share: float = 0
    details: list[Detail] = field(default_factory=list)
    flag: Flag | None = None
    needs: Collection[str] = ()
    """What it had to ask of the student's objects."""
    missing: str = ""
    """The name that was not defined, if that is why it failed."""
    calls: Sequence[Any] = ()
    """Each has a name, positional arguments (None for a variable), a value and named arguments."""
    has_lent_a_class: bool = False


@dataclass
class CellError:
    step: Step
    summary: str
    where: Sequence[str] = ()
    flag: Flag | None = None
    lost: Collection[str] = ()
    """The names that the cell would have gone on to set."""


@dataclass
class Run:
    cases: dict[CaseKey, CaseResult] = field(default_factory=dict)
    errors: list[CellError] = field(default_factory=list)
    failed_stand_ins: list[int] = field(default_factory=list)
    ended: set[CaseKey] = field(default_factory=set)
    """The cases that crash or hang, and so are left out when the run starts again."""


@dataclass
class Runner:
    """Runs one student's notebook as often as is needed. It remembers which cells crash or hang."""

    launcher: Launcher
    notebook: SourceNotebook
    given: Mapping[str, bytes]
    """The assignment's files, for the tests."""
    shown: Mapping[str, bytes]
    """Those of them that the student's code gets."""
    own: Mapping[str, bytes]
    settings: Settings
    seconds: float
    allowed: Mapping[CaseKey, Collection[str]] | None = None
    """What each case needed for the model answer. It is None in the model's own run."""
    wants_calls: bool = False
    used: float = 0
    _stopped: dict[Step, tuple[int, CellError]] = field(default_factory=dict)
    _slow: int = 0

    def run(
        self,
        steps: Sequence[Step],
        until: Collection[int],
        stand_ins: Collection[int] = (),
        skipped: Collection[CaseKey] = (),
    ) -> Run:
        """Runs the steps as far as the last of the tests `until`.

        If a cell or a test ends the student's process, the run starts again and goes round it.
        """
        last = max((i for i, step in enumerate(steps) if step.slot in until), default=-1)
        found = Run(ended={*skipped})
        if stand_ins:  # a cell may have crashed or hung only because of a faulty one
            needed = {slot for place in until for slot in self.notebook.cells[place].needs}
            self._stopped = {s: how for s, how in self._stopped.items() if s.slot not in needed}
        while not self._attempt(steps[: last + 1], stand_ins, found):
            if self.is_out_of_time() or len(self._stopped) > limits.SKIPPED_STATEMENTS:
                break
        for place in until:
            for number in range(len(self.notebook.cells[place].cases)):
                said = Detail("", "The notebook was stopped before it reached this test.")
                found.cases.setdefault((place, number), CaseResult(0, [said], TooSlow.FLAG))
        return found

    def is_out_of_time(self) -> bool:
        return (
            self.used > max(limits.SUBMISSION_SECONDS, 6 * self.seconds) * self.settings.time_factor
        )

    def _attempt(self, steps: Sequence[Step], stand_ins: Collection[int], found: Run) -> bool:
        notebook, found.errors = self.notebook, []
        words = {word for step in steps for word in re.findall(r"\w+", step.source)}
        theirs = [module for module in SLOW_TO_IMPORT.split() if words >= {*module.split(".")}]
        given = {n: c for n, c in self.given.items() if notebook.shares_files or n.endswith(".py")}
        with (
            closing(self.launcher.start(preloads([*notebook.imports, *theirs]))) as student,
            closing(self.launcher.for_tests().start(preloads(notebook.imports))) as tester,
        ):
            student.send("be a kernel", self.shown, self.own, child_seed(self.settings, "cells"))
            tester.send("be a tester", notebook, given, words, child_seed(self.settings, "tests"))
            began = student.used() + tester.used()
            try:
                return all(
                    self._step(student, tester, step, stand_ins, steps[index + 1 :], found)
                    for index, step in enumerate(steps)
                )
            finally:
                self.used += student.used() + tester.used() - began

    def _step(
        self,
        student: Child,
        tester: Child,
        step: Step,
        stand_ins: Collection[int],
        later: Sequence[Step],
        found: Run,
    ) -> bool:
        """Gives False if a child has ended."""
        place, before = step.slot, Step(None, self.notebook.before_each, "the seed")
        if before.source and not self._cell(student, tester, before, False, found):
            return False
        if place is not None and self.notebook.cells[place].role == "test":
            keys = ((place, number) for number in range(len(self.notebook.cells[place].cases)))
            return all(
                key in found.ended or self._case(student, tester, key, found) for key in keys
            )
        if not self._cell(student, tester, step, place in stand_ins, found):
            return False
        if place in stand_ins and place not in (*found.failed_stand_ins, *(s.slot for s in later)):
            assert place is not None
            try:
                if not self._ask(student, tester, "stand in", place):
                    found.failed_stand_ins.append(place)
            except Failure:
                found.failed_stand_ins.append(place)
                return False
        return True

    def _cell(
        self, student: Child, tester: Child, step: Step, only_definitions: bool, found: Run
    ) -> bool:
        stop, error = self._stopped.get(step, (None, None))
        found.errors += [error] if error and not only_definitions else []
        for child in (student, tester):
            self._allow(child, "It")
        student.send("run", step.source, step.place, stop, only_definitions)
        running = 0
        try:
            while True:
                match student.receive():
                    case ["running", int(number)]:
                        running = number
                    case ["asked", bytes(question)]:
                        student.send("relayed", _relayed(student, tester, "asked", question))
                    case ["ran", list(errors)]:
                        found.errors += filter(None, (_error(step, e) for e in errors[:20]))
                        return True
                    case _:
                        student.reject()
        except Failure as failure:
            self._slow += isinstance(failure, TooSlow)
            lost = re.findall(r"\w+", step.source)
            error = CellError(step, failure.message, (), failure.flag, lost)
            # If it has ended before its own statements, an earlier cell has done the harm.
            self._stopped[step if stop != 0 else step._replace(place=str(len(self._stopped)))] = (
                max(0, running if stop is None else min(running, stop - 1)),
                error,
            )
            return False

    def _case(self, student: Child, tester: Child, key: CaseKey, found: Run) -> bool:
        allowed = None if self.allowed is None else self.allowed.get(key, ())
        try:
            fields = self._ask(student, tester, "test", *key, allowed, self.wants_calls)
        except Failure as failure:
            self._slow += isinstance(failure, TooSlow)
            found.cases.setdefault(key, CaseResult(0, failure.details(), failure.flag))
            found.ended.add(key)
            return False
        pairs = fields.pop("details", ())
        details = [Detail(label if label in get_args(Label) else "", text) for label, text in pairs]
        flag = Flag("environment", doubt) if (doubt := fields.pop("doubt", "")) else None
        found.cases.setdefault(key, CaseResult(details=details, flag=flag, **fields))
        return True

    def _ask(self, student: Child, tester: Child, *request: object) -> Any:
        for child in (student, tester):
            self._allow(child, "The test")
        return _relayed(student, tester, *request)

    def _allow(self, child: Child, what: str) -> None:
        """Code that has looped once will probably loop again. It is flagged whatever happens."""
        share = limits.SHARE_AFTER_SLOW_RUN if self._slow else 1
        seconds = self.seconds * self.settings.time_factor * share
        child.allow(seconds, too_slow(what, seconds))


def preloads(modules: Sequence[str]) -> list[str]:
    """SciPy is always among them, since a module of the student's own may use its old names."""
    return ["scipy", *modules, *filter(None, map(ALSO_IMPORTED.get, modules))]


def _relayed(student: Child, tester: Child, *request: object) -> Any:
    """The tester's answer to a request. Meanwhile, the two children's messages are passed on."""
    tester.send(*request)
    while (message := tester.receive())[0] == "relay":
        student.send("relayed", message[1])
        tester.send("relayed", student.receive_whole())
    return message[1]


def _error(step: Step, fields: object) -> CellError | None:
    match fields:
        case [str(summary), list(where), str(code), list(lost)]:
            flag = Flag("environment", summary.partition("\n")[0]) if code else None
            return CellError(step, summary, [*map(str, where)], flag, [*map(str, lost)])
    return None
