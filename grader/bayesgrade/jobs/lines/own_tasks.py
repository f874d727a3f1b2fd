"""A failing task whose checks are pytest tests, as the search for its faulty line needs it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from bayesgrade.authoring.function import Arguments, call_here, packed
from bayesgrade.authoring.running import first_calls
from bayesgrade.authoring.task import Task
from bayesgrade.core import codec
from bayesgrade.core.errors import CannotSend, Failure
from bayesgrade.core.report import Report, TaskResult
from bayesgrade.core.settings import Settings, derived
from bayesgrade.core.values import containers, copied, overwrite
from bayesgrade.course import Course, Exercise
from bayesgrade.course.imported.exercise import ImportedExercise
from bayesgrade.engine.checker import Checker, Failed, Passed
from bayesgrade.jobs.outlines import Children
from bayesgrade.loader.workbench import Probe
from bayesgrade.repair.code import Code, Passage
from bayesgrade.sandbox.loads import Submitted
from bayesgrade.sandbox.session import Session
from bayesgrade.sandbox.workbench import RemoteWorkbench

MOST_PROBES, MOST_BYTES, MOST_COSTLY_PROBES = 150, 1_500_000, 1


def code_of(files: Submitted) -> Code:
    return {
        _name(files, file, number): Passage(file, number, text)
        for file, cells in files.code.items()
        for number, text in json.loads(cells)
    }


def _name(files: Submitted, file: str, cell: int | None) -> str:
    """As `Program` names it."""
    return file if not cell else f"cell {cell}" if file == files.main else f"{file}, cell {cell}"


def with_code(files: Submitted, code: Code) -> Submitted:
    cells = {
        file: [[number, code[_name(files, file, number)].text] for number, _ in json.loads(own)]
        for file, own in files.code.items()
    }
    return replace(files, code={file: json.dumps(own).encode() for file, own in cells.items()})


@dataclass
class OwnTask:
    course: Course
    exercise: Exercise
    task: Task
    result: TaskResult
    report: Report
    files: Submitted
    children: Children
    settings: Settings

    def __post_init__(self) -> None:
        self.main, self.function = self.files.main, "" if self.task.is_result else self.task.name
        self.is_cheap = self.task.is_cheap()
        faulty = {t.name for t in [*self.report.tasks, *self.report.pasted] if t.needs_work}
        self._settled = [t for t in self.exercise.functions() if t.name not in faulty]
        self._digests: dict[Task, str | None] = {}

    def probes(self) -> tuple[list[Probe], list[Probe]]:
        if not self.task.is_result:
            return _fixed_probes(self.task, self._fixed_seed), []
        model = self.exercise.with_model_answers(self.task, self.report.student_id or "")
        wanted = self.task.worked_out(model)
        return [Probe(self.task.name, None, wanted)] if codec.is_data(wanted) else [], []

    def right_answers(self) -> list[str]:
        name = f"/{self.task.exercise}.py"
        files = (f for f in self.course.files if f.endswith(name) and "right_answers/" in f)
        known = [self.course.files.get(file, b"") for file in (self._model_file, *sorted(files))]
        found = [content.decode("utf-8-sig") for content in known]
        if isinstance(imported := self.course.exercises[self.exercise.name], ImportedExercise):
            found += [cell.source for cell in imported.as_written().cells]
        return found

    def workbench(self, code: Code) -> RemoteWorkbench:
        shortcuts = {t.name: t.shortcut for t in self._settled if t.shortcut and not t.is_search}
        return RemoteWorkbench(
            lambda: self._session(code).child_with(self.task),
            [self.task.name],
            [task.name for task in self._settled],
            None if self.is_cheap else shortcuts,
            self.task.seconds * self.settings.time_factor / 10,
        )

    def judge(self, code: Code, *, is_thorough: bool) -> list[Probe] | None:
        with closing(self._session(code)) as session:
            session.takes_shortcuts = True
            checker = Checker(self.exercise, session, self.settings.seed, False)
            outcome = checker.best(self.task, quick=True)
            digests = {task: session.describe(task).digest or None for task in self._passed()}
            self._digests = self._digests if is_thorough else digests
            if is_thorough and isinstance(outcome, Passed) and not self.task.is_result:
                fresh = Checker(self.exercise, session, self._fixed_seed, False)
                outcome = fresh.best(self.task, quick=True)
            if isinstance(outcome, Failed):
                calls = [] if self.task.is_result else outcome.calls[::-1]
                return [*_probes(self.task, calls, keeps_arguments=True)]
            changed = (t for t, digest in digests.items() if digest != self._digests.get(t, ""))
            return [] if any(isinstance(checker.best(t), Failed) for t in changed) else None

    def _passed(self) -> list[Task]:
        """Results are costly to work out again, so only a result's repair is tried on those."""
        passed = {result.name for result in self.report.tasks if result.status == "passed"}
        tasks = (task for task in self.exercise.tasks if self.task.is_result or not task.is_result)
        return [task for task in tasks if task.name in passed]

    def _session(self, code: Code) -> Session:
        files = with_code(self.files, code)
        return Session(self.children.fresh_child, self.exercise, files, self.settings)

    @property
    def _model_file(self) -> str:
        owner = self.course.exercises.get(self.task.exercise, self.exercise)
        return f"{owner.origin}reference/{self.task.exercise}.py"

    @cached_property
    def _fixed_seed(self) -> int:
        """It is the same for every student, and nobody can know it without the model answers."""
        return derived(0, self.course.files.get(self._model_file, b""))


@cache
def _fixed_probes(task: Task, seed: int) -> list[Probe]:
    """The checks' smaller calls. A whole class shares these."""
    checks = [check for check in task.checks() if not check.is_self_check_only]
    calls: dict[bytes, Arguments] = {}
    with suppress(CannotSend):
        for check in checks:
            cases = check.cases(seed)[: MOST_PROBES if task.is_cheap() else 5]
            calls |= {packed(call): call for call in first_calls(check, task, cases).values()}
    chosen, room = list[Arguments](), MOST_BYTES
    for sent in sorted(calls, key=len)[
        : 4 * MOST_PROBES if task.is_cheap() else MOST_COSTLY_PROBES
    ]:
        if (room := room - len(sent)) >= 0 or not chosen:
            chosen.append(calls[sent])
    return [*_probes(task, chosen[:: len(chosen) // MOST_PROBES + 1])]


def _probes(
    task: Task, calls: Sequence[Arguments], *, keeps_arguments: bool = False
) -> Iterator[Probe]:
    """With `keeps_arguments`, a repair must leave alone whatever the model leaves alone."""
    for arguments in calls:
        with suppress(CannotSend, Failure), np.errstate(all="ignore"):
            reply, after = call_here(task.right_answer, arguments), copied(arguments)
            for place, container in enumerate(containers(after) if reply.changes else ()):
                if place in reply.changes:
                    overwrite(container, reply.changes[place])
            wanted: Any = reply.raised.exception if reply.raised else reply.value
            matters = (keeps_arguments or (reply.changes and wanted is None)) and codec.is_data(
                after
            )
            if codec.is_data(wanted):
                yield Probe(
                    task.name, packed(arguments), codec.copy_of(wanted), after if matters else None
                )
