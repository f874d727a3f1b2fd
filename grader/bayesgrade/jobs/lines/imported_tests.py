"""A failing test of an imported assignment, as the search for its faulty line needs it."""

import json
import pickle
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from typing import Any

from bayesgrade.authoring.function import packed
from bayesgrade.authoring.result_task import ResultTask
from bayesgrade.core import codec
from bayesgrade.core.distance import distance
from bayesgrade.core.errors import Failure
from bayesgrade.core.report import Report, TaskResult
from bayesgrade.core.settings import Settings
from bayesgrade.core.values import Keywords
from bayesgrade.course import Exercise
from bayesgrade.course.imported.exercise import ImportedExercise
from bayesgrade.jobs.imported.choosing import Copy
from bayesgrade.jobs.imported.notebook import Grader
from bayesgrade.kernel.work import Step
from bayesgrade.loader.workbench import Probe
from bayesgrade.repair.code import Code, Passage
from bayesgrade.repair.fresh_inputs import varied
from bayesgrade.sandbox.launcher import Launcher
from bayesgrade.sandbox.loads import Submitted
from bayesgrade.sandbox.notebook_run import preloads
from bayesgrade.sandbox.process import Child
from bayesgrade.sandbox.session import Session
from bayesgrade.sandbox.workbench import RemoteWorkbench

MOST_PROBES, MOST_FRESH, LARGEST_TO_VARY = 60, 150, 20_000


def code_of(copy: Copy, grader: Grader, script: str) -> Code:
    """`script` is the file's text, which is needed only if it is not a notebook."""
    found, cells = {}, grader.notebook.cells
    for step in (step for order in copy.orders for step in order if step.source):
        cell = re.search(r"cell (\d+)$", step.place)
        start = 0 if cell else script.find(step.source)
        is_given = step.slot is not None and cells[step.slot].role != "answer"
        is_theirs = start >= 0 and not (is_given and step.source == cells[step.slot or 0].source)
        offset = script.count("\n", 0, max(start, 0))
        found[step.place] = Passage(
            copy.file, cell and int(cell[1]), step.source, is_theirs, offset
        )
    return found


@dataclass
class FailingTest:
    exercise: ImportedExercise
    grader: Grader
    place: int
    result: TaskResult
    report: Report
    copy: Copy
    own_files: Mapping[str, bytes]
    launcher: Launcher
    settings: Settings

    def __post_init__(self) -> None:
        self.main, self.is_cheap, cells = self.copy.file, True, self.grader.notebook.cells
        self._test, tests = cells[self.place], self.grader.notebook.tests()
        results = {result.name: result for result in self.report.tasks}
        self._passed = [p for p, test in tests.items() if results[test.name].status == "passed"]
        doubted = {
            s for test in tests.values() if results[test.name].needs_work for s in test.tests
        }
        right = {slot for test in tests.values() for slot in test.tests} - doubted
        own = [name for slot in self._test.tests for name in cells[slot].binds]
        self._settled = [name for slot in right for name in cells[slot].binds if name not in own]
        usual = self.probes()[0]
        self._names = sorted({probe.name for probe in usual} or own)
        called = {probe.name for probe in usual if probe.arguments and probe.name in own}
        self.function = min(called) if len(called) == 1 else ""

    def probes(self) -> tuple[list[Probe], list[Probe]]:
        key = self.grader.key, self.place
        if key not in _probes:
            _probes[key] = [], []
            with suppress(Failure):
                _probes[key] = self._from_the_model()
        return _probes[key]

    def right_answers(self) -> list[str]:
        cells = self.grader.notebook.cells
        return [re.sub(r"^ *[%!].*", "", cells[s].source, flags=re.M) for s in self._test.needs]

    def workbench(self, code: Code) -> RemoteWorkbench:
        return self._workbench(self._steps(code), self._names, self.own_files, self._settled)

    def judge(self, code: Code, *, is_thorough: bool) -> list[Probe] | None:
        steps = self._steps(code)
        places = [self.place, *(self._passed if is_thorough else ())]
        run = self.grader.runner(self.own_files, self.grader.model_run()).run(steps, places)
        return None if all(self.grader.share(place, run) == 1 for place in places) else []

    def _steps(self, code: Code) -> list[Step]:
        """Only the cells that were deleted share a place, and those are never edited."""
        return [
            step._replace(source=code[step.place].text)
            if step.source and code[step.place].is_editable
            else step
            for step in self.copy.orders[-1]
        ]

    def _from_the_model(self) -> tuple[list[Probe], list[Probe]]:
        """What the test asks of the instructor's own solution, and more calls like those."""
        runner = replace(self.grader.runner({}, None), wants_calls=True)
        run = runner.run(steps := self.grader.model_steps(), [self.place])
        seen = [
            call for (p, _), case in run.cases.items() if p == self.place for call in case.calls
        ]
        answers = {n for slot in self._test.needs for n in self.grader.notebook.cells[slot].binds}
        usual = {
            (name, None if given is None else packed(_arguments(given, named))): value
            for name, given, value, named in seen
            if name in answers
        }
        probes = [Probe(*key, value) for key, value in usual.items()][:MOST_PROBES]
        fresh = [Probe(*key) for key in _varied(probes) if key not in usual]
        with closing(self._workbench(steps, sorted({p.name for p in probes}), {}, [])) as model:
            found = model.answers([*probes, *fresh]) if probes else []
        # A call may depend on what the test has set up, which a workbench lacks.
        probes = [
            p for p, own in zip(probes, found, strict=False) if distance(own, p.wanted) < 1e-9
        ]
        return probes, [
            probe._replace(wanted=own)
            for probe, own in zip(fresh, found[len(found) - len(fresh) :], strict=True)
            if codec.is_data(own) and not isinstance(own, BaseException)
            if any(probe.name == sound.name for sound in probes)
        ]

    def _workbench(
        self, steps: Sequence[Step], names: list[str], own: Mapping[str, bytes], settled: list[str]
    ) -> RemoteWorkbench:
        """The loader is given the cells before the test, numbered in the order that they run."""
        before = [step for step in steps[: [*steps].index(Step(self.place))] if step.source]
        data = {**own, **self.exercise.support}
        data = {n: c for n, c in data.items() if n not in self.exercise.assignment.secret}
        code: dict[str, list[list[object]]] = {
            n: [[None, c.decode(errors="replace")]] for n, c in data.items() if n.endswith(".py")
        }
        code[self.main] = [[number, step.source] for number, step in enumerate(before, 1)]
        cells = {name: json.dumps(own_cells).encode() for name, own_cells in code.items()}
        files, seconds = Submitted(self.main, cells, data, {}), self.exercise.assignment.seconds
        tasks = [ResultTask(0, name=name, seconds=seconds) for name in names or ["_"]]
        exercise = Exercise(self.exercise.name, 0, "", self.exercise.starter, [*tasks])
        imports = preloads(self.grader.notebook.imports)
        start = partial(self.launcher.start, imports)

        def load() -> Child:
            return Session(start, exercise, files, self.settings).child_with(tasks[0])

        workbench = RemoteWorkbench(load, names, settled, None, self.settings.time_factor / 2)
        workbench.places = {f"cell {n}": step.place for n, step in enumerate(before, 1)}
        return workbench


_probes: dict[object, tuple[list[Probe], list[Probe]]] = {}


def _arguments(given: list[Any], named: dict[str, Any]) -> tuple[Any, ...]:
    return (*given, Keywords(named)) if named else tuple(given)


def _varied(probes: Sequence[Probe]) -> list[tuple[str, bytes]]:
    calls = defaultdict(list)
    for name, arguments, *_ in probes:
        if arguments and len(arguments) < LARGEST_TO_VARY:
            calls[name].append(tuple(pickle.loads(arguments)))
    each = [
        [(name, packed(new)) for new in varied(own, 2 * MOST_FRESH)] for name, own in calls.items()
    ]
    in_turn = (call for row in zip_longest(*each) for call in row if call)
    return [*dict.fromkeys(in_turn)][:MOST_FRESH]
