"""Trying many edited versions of a student's code in one child, in the search for a repair.

All that comes out of here is how far each version is from the model's answers. Any version that
looks right is then graded in the usual way, in a new child.
"""

import __future__

import copy
import pickle
import signal
import sys
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from types import CodeType, FrameType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from bayesgrade.core.distance import PLAINLY_WRONG, RAISED, distance
from bayesgrade.core.values import invoke
from bayesgrade.loader import notebook_shims
from bayesgrade.loader.loading import Loader, gives_a_result
from bayesgrade.loader.shortcuts import Shortcuts, wrapped
from bayesgrade.loader.statements import Statement

EDITED = "<student: edited {}>"
FEW_STEPS, MOST_STEPS_TRACED = 2000, 20_000
"""A step is one line of the student's that is run. Counting them finds an endless loop quickly."""
LEAST_SECONDS_ALLOWED, LONGEST_BATCH = 0.05, 0.1
SEED = 1


class Probe(NamedTuple):
    """One call of a function, or one variable, with the model's answer."""

    name: str
    arguments: bytes | None
    """They are pickled. A variable has None."""
    wanted: Any = None
    after: Any = None
    """The arguments as the call should leave them, if that matters."""


class Run(NamedTuple):
    value: object
    """What it returned or raised."""
    arguments: object
    """As it left them."""
    steps: int
    reached: set[tuple[str, int]]
    seconds: float


class Endless(BaseException):
    pass


class Workbench:
    def __init__(
        self,
        loader: Loader,
        names: Collection[str],
        settled: Collection[str],
        shortcuts: Shortcuts | None,
        seconds: float,
    ) -> None:
        """The `settled` functions are right. If there are `shortcuts`, those are costly to call.

        `seconds` is for one call of the code as it was written.
        """
        self._main, self._seconds, self._modules = loader.modules[0], seconds, loader.modules
        self._statements = [(m, s) for m in self._modules[::-1] for s in m.statements]
        self._needed = self._behind(names, ())
        self._suspects = self._behind(names, settled)
        self._probes: list[Probe] = []
        self._usual: list[tuple[int, float]] = []
        """For each probe, the steps and seconds that it takes as the code was written."""
        self._steps, self._most_steps, self._reached = 0, sys.maxsize, set[tuple[str, int]]()
        self._first_runs: dict[object, Run] = {}
        self._is_costly = shortcuts is not None
        self._reruns = lru_cache(None)(self._to_rerun)
        for name in settled if shortcuts is not None else ():
            if callable(own := self._main.names.get(name)) and shortcuts is not None:
                quick = shortcuts[name](own) if name in shortcuts else own
                self._main.names[name] = wrapped(own, partial(_recalled, {}, quick))
        self._saved = [(module.names, {**module.names}) for module in self._modules]
        if sys.platform != "win32":
            signal.signal(signal.SIGPROF, _stop)

    def statements(self) -> tuple[list[list[object]], list[str], dict[str, str]]:
        """The place of each statement that was loaded, the global names, and the modules' names."""
        places: list[list[object]] = [
            [s.code.co_filename, *_lines_of(s), s in self._suspects and not s.is_import]
            for _, s in self._statements
        ]
        names = {name: value for m in self._modules for name, value in m.names.items()}
        modules = {n: v.__name__ for n, v in names.items() if type(v) is ModuleType}
        return places, [name for name in names if name[:2] != "__"][:500], modules

    def answers(self, probes: Sequence[Probe]) -> list[object]:
        """What the code gives as it was written. The probes need not have the model's answers."""
        return [self._first_run(probe).value for probe in probes]

    def add(self, probes: Sequence[Probe]) -> list[list[object]]:
        """For each probe, its distance as the code was written, and the lines that it reaches."""
        self._install({})
        found: list[list[object]] = []
        for probe in probes:
            far = _distance(probe, run := self._first_run(probe))
            self._probes.append(probe)
            self._usual.append((run.steps, run.seconds))
            is_known = far and run.steps <= MOST_STEPS_TRACED
            found.append([far, [[*place] for place in run.reached] if is_known else []])
        return found

    def attempt(
        self, versions: Sequence[Mapping[int, str]], probes: Sequence[int], gate: float
    ) -> list[list[float] | None]:
        """Each version has new text for some statements, by their numbers.

        It gets its distances on these probes, or None unless the first is less than the `gate`.
        This returns early if it has taken a while, so that one version that hangs is soon noticed.
        """
        found, end = [], time.process_time() + LONGEST_BATCH
        for version in versions:
            found.append(self._attempt(version, probes, gate))
            if time.process_time() > end:
                break
        return found

    def _attempt(
        self, version: Mapping[int, str], probes: Sequence[int], gate: float
    ) -> list[float] | None:
        try:
            with self._limited(0, self._seconds, is_traced=False):
                self._install(version)
        except BaseException:
            return None
        found, has_run = list[float](), self._has_ever_run()
        for number in probes:
            probe, (steps, seconds) = self._probes[number], self._usual[number]
            is_traced = steps < FEW_STEPS and not self._is_costly
            # Code that returns too soon takes far fewer steps than a right loop over its input.
            most = (
                max(FEW_STEPS, 10 * steps, len(probe.arguments or b"")) if has_run else sys.maxsize
            )
            seconds = max(LEAST_SECONDS_ALLOWED, 3 * seconds, 0 if has_run else self._seconds / 4)
            found.append(_distance(probe, self._run(probe, most, seconds, is_traced=is_traced)))
            if not found[0] < gate:
                return None
        return found

    def _has_ever_run(self) -> bool:
        """Code that always raises at once may take far longer when it is right."""
        is_small = not self._is_costly and all(
            len(p.arguments or b"") < 500 for p in self._probes[:3]
        )
        return is_small or any(
            not isinstance(r.value, Exception) for r in self._first_runs.values()
        )

    def _first_run(self, probe: Probe) -> Run:
        if probe[:2] not in self._first_runs:
            notebook_shims.reset(SEED)
            run = self._run(probe, self._most_steps, self._seconds, is_traced=True)
            if isinstance(run.value, Endless):  # the other probes need not wait so long
                self._most_steps = MOST_STEPS_TRACED // 2
                run = run._replace(value=TimeoutError("it does not end"), steps=0, seconds=0)
            self._first_runs[probe[:2]] = run
        return self._first_runs[probe[:2]]

    def _run(self, probe: Probe, steps: int, seconds: float, *, is_traced: bool) -> Run:
        arguments = pickle.loads(probe.arguments) if probe.arguments else ()
        if not is_traced:  # a quick function has no use for random numbers
            notebook_shims.reset(SEED)
        started = time.process_time()
        try:
            with self._limited(steps, seconds, is_traced=is_traced):
                value = self._main.names[probe.name]
                if probe.arguments or gives_a_result(value):
                    value = invoke(value, arguments)
        except BaseException as error:
            value = error.with_traceback(None)
        return Run(value, arguments, self._steps, self._reached, time.process_time() - started)

    @contextmanager
    def _limited(self, steps: int, seconds: float, *, is_traced: bool) -> Iterator[None]:
        self._steps, self._reached = 0, set()

        def on_a_line(frame: FrameType, event: str, argument: object) -> Any:
            self._steps += 1
            self._reached.add((frame.f_code.co_filename, frame.f_lineno or 0))
            if self._steps > steps:
                raise Endless
            if self._steps > MOST_STEPS_TRACED:  # from here on, only the timer watches it
                sys.settrace(None)
            return on_a_line

        def on_a_call(frame: FrameType, event: str, argument: object) -> Any:
            return on_a_line if frame.f_code.co_filename.startswith("<student") else None

        notebook_shims.fresh_output()
        _set_timer(seconds)
        sys.settrace(on_a_call if is_traced else None)
        try:
            yield
        finally:
            sys.settrace(None)
            _set_timer(0)

    def _install(self, version: Mapping[int, str]) -> None:
        for names, saved in self._saved:
            names.clear()
            names.update(saved)
        for number in self._reruns(frozenset(version)):
            module, statement = self._statements[number]
            text = version.get(number)
            exec(statement.code if text is None else _compiled(text, number), module.names)

    def _to_rerun(self, edited: frozenset[int]) -> list[int]:
        """The edited statements, those that depend on them, and those whose values they change."""
        numbered = [(n, s) for n, (_, s) in enumerate(self._statements) if s in self._needed]
        has_helper = any(self._statements[n][0] is not self._main for n in edited)
        found = {s for n, s in numbered if n in edited}
        found |= {s for _, s in numbered if has_helper and s.is_import and not s.is_from_library}
        while True:
            libraries = self._main.program.libraries
            changed = {n for s in found if s.runs_code for n in s.changes | s.operates_on}
            changed = (changed | {n for s in found for n in s.binds & s.reads}) - libraries
            stale = changed | {name for s in found for name in s.binds}
            more = {s for _, s in numbered if stale & (s.reads | s.binds) and not s.is_from_library}
            if more <= found:
                break
            found |= more
        # One line may hold several statements, and the edited text has them all.
        taken = {_place(self._statements[number][1]) for number in edited}
        return [n for n, s in numbered if s in found and (n in edited or _place(s) not in taken)]

    def _behind(self, names: Collection[str], without: Collection[str]) -> set[Statement]:
        """The statements that these names depend on, without looking inside some functions."""
        found, wanted = set[Statement](), {*names}
        for module in self._modules:
            left_out = {s for name in without for s in module.program.binders[name]}
            left_out |= set(module.program.live).difference(module.statements)
            found.update(module.program.needed_by(wanted & module.program.bound, left_out))
            wanted |= {name for statement in found for name in statement.mentions}
        return found


def _distance(probe: Probe, run: Run) -> float:
    far = RAISED
    with suppress(Exception):
        far = distance(run.value, probe.wanted)
        if probe.after is not None and far < PLAINLY_WRONG:
            far = max(far, distance(run.arguments, probe.after))
    # Of two versions that raise, the one that gets further is nearer to being right.
    return far + (1 / (2 + len(run.reached)) if far >= RAISED else 0)


def _lines_of(statement: Statement) -> tuple[int, int]:
    node = statement.node
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
    return first, node.end_lineno or first


def _place(statement: Statement) -> object:
    return statement.code.co_filename, _lines_of(statement)


@lru_cache(8)
def _compiled(text: str, number: int) -> CodeType:
    flags = __future__.annotations.compiler_flag
    code: CodeType = compile(text, EDITED.format(number), "exec", flags, dont_inherit=True)
    return code


def _recalled(answers: dict[object, object], function: Callable[..., Any], *arguments: Any) -> Any:
    """Most edits leave alone the calls that a search makes to the student's earlier functions."""
    key = tuple(a.tobytes() if type(a) is np.ndarray else a for a in arguments)
    if not all(isinstance(part, bytes | float | int | str) for part in key):
        return function(*arguments)
    if key not in answers:
        if len(answers) > 50_000:
            answers.clear()
        answers[key] = function(*arguments)
    return copy.copy(answers[key])


def _set_timer(seconds: float) -> None:
    if sys.platform != "win32":  # it repeats, since the code may catch every exception
        signal.setitimer(signal.ITIMER_PROF, seconds, seconds and 0.01)


def _stop(number: int, frame: FrameType | None) -> None:
    while frame and not frame.f_code.co_filename.startswith("<student"):
        frame = frame.f_back
    if frame:
        raise Endless
