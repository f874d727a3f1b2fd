"""An exercise: its tasks, held against its starter."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

from bayesgrade.authoring.domains import Random
from bayesgrade.authoring.result_task import ResultTask
from bayesgrade.authoring.simple import Inputs
from bayesgrade.authoring.task import Task
from bayesgrade.core import limits
from bayesgrade.core.errors import NoReference
from bayesgrade.core.report import Points, round_points
from bayesgrade.course.config import TaskChanges
from bayesgrade.course.starter import Starter
from bayesgrade.formats import ids


@dataclass(eq=False)
class Exercise:
    name: str
    number: int
    """Its place in the course."""
    origin: str
    """How the names of its files start."""
    starter: Starter
    tasks: list[Task]
    pasted: Sequence[Task] = ()
    """Tasks of an earlier exercise that students copy into this one. They earn nothing here."""
    own_data: Callable[[Random], Any] | None = None
    """Makes one student's data."""

    @property
    def results(self) -> list[ResultTask]:
        return [task for task in self.tasks if isinstance(task, ResultTask)]

    def without_results(self) -> "Exercise":
        return replace(self, tasks=[t for t in self.tasks if not isinstance(t, ResultTask)])

    def data_for(self, student_id: object) -> Any:
        assert self.own_data
        return ids.data_for(self.own_data, self.name, student_id)

    @property
    def title(self) -> str:
        return self.starter.title or self.name

    def points(self) -> Points:
        return round_points(sum(task.points for task in self.tasks))

    def seconds(self) -> float:
        """The budget for one submission: its loading, checks, follow-through and diagnosis."""
        calls = limits.CALLS_PER_TASK * sum(task.seconds for task in self.tasks)
        # A course that allows very long calls needs more than the usual cap.
        longest = max(task.seconds for task in self.tasks)
        most = limits.SUBMISSION_SECONDS * max(1, longest // limits.LONG_CALL_SECONDS)
        return round_points(min(limits.LOADING_SECONDS + calls, most))

    def functions(self) -> list[Task]:
        """Every function that a submission may define, in order."""
        return [*self.pasted, *(t for t in self.tasks if not isinstance(t, ResultTask))]


def tasks_in(checks: ModuleType, name: str, starter: Starter) -> tuple[list[Task], list[Task]]:
    """An exercise's own tasks, and those that are pasted in. A slip raises ValueError."""
    found = dict.fromkeys(value for value in vars(checks).values() if isinstance(value, Task))
    tasks = [task for task in found if task.exercise == name]
    pasted = vars(checks).get("pasted", [])
    if not tasks:
        raise ValueError("it has no task, such as `upper_limit = Task(points=4)`")
    if not (isinstance(pasted, list | tuple) and all(isinstance(task, Task) for task in pasted)):
        raise ValueError("`pasted` must be a list of tasks, imported from another exercise")
    for task in [*pasted, *tasks]:
        if isinstance(task, ResultTask):
            _require_result(task, starter)
            continue
        if not (signature := starter.signature(task.name)):
            raise ValueError(f"{starter.file} has no `def {task.name}(...)`")
        if not task.checks:
            raise ValueError(f"{task.name} has no checks. Give it an example and its inputs")
        task.parameters = signature[0] if task in tasks else task.parameters or signature[0]
        for method, given in task.calls:
            with suppress(NoReference):  # then it was held against them as the handout was made
                _require_match(f"{task.name}.{method}", given, *signature)
    return tasks, [*pasted]


def change(tasks: list[Task], changes: Mapping[str, TaskChanges]) -> None:
    by_name = {task.name: task for task in tasks}
    for name, changed in changes.items():
        if not (task := by_name.get(name)):
            raise ValueError(f"there is no task {name}. Try {', '.join(by_name)}")
        for setting, value in changed.model_dump(exclude_none=True).items():
            # A check that an author wrote reads only the tolerances that its task declares.
            is_used = getattr(task, setting) or any(kind == "inputs" for kind, _ in task.calls)
            if setting in ("rtol", "atol") and not is_used:
                raise ValueError(f"the checks of {name} do not use {setting}")
            setattr(task, setting, value)


def _require_result(task: ResultTask, starter: Starter) -> None:
    if not starter.has_blank(task.name):
        raise ValueError(f"{starter.file} has no line `{task.name} = ...`")
    if not (task.rtol or task.atol or task.test or task.words or task.is_choice):
        raise ValueError(f"{task.name} needs an rtol or an atol, to say how close is right")


def _require_match(call: str, given: int | Inputs, parameters: tuple[str, ...], least: int) -> None:
    wanted = f"the starter has ({', '.join(parameters)})"
    if isinstance(given, int):
        if not least <= given <= len(parameters):
            raise ValueError(f"{call} has {given} argument(s), and {wanted}")
        return
    names = given.names()
    if given.sampled:
        log_posterior, count = given.sampled
        try:
            inspect.signature(log_posterior).bind(*range(count + len(names)))
        except TypeError:
            inputs = ", ".join(name for name in parameters if name in names)
            problem = f"has {count} range(s), so ln P must take that many numbers and ({inputs})"
            raise ValueError(f"{call} {problem}") from None
        names.append("seed")
    if unknown := [name for name in names if name not in parameters]:
        raise ValueError(f"{call} needs a parameter `{unknown[0]}`, and {wanted}")
    if missing := [name for name in parameters[: max(least, len(names))] if name not in names]:
        raise ValueError(f"{call} has nothing for `{missing[0]}`")
