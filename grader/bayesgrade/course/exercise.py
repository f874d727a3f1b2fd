"""An exercise: its tasks, checked against its starter."""

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from types import ModuleType
from typing import Any

from bayesgrade.authoring.domains import Random
from bayesgrade.authoring.function import Arguments, Function, Reply, call_as_if_sandboxed
from bayesgrade.authoring.inputs import Inputs
from bayesgrade.authoring.result_task import ResultTask
from bayesgrade.authoring.task import Task
from bayesgrade.core import limits
from bayesgrade.core.errors import BrokenCheck, NoReference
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

    def data_for(self, student_id: object) -> Any:
        """The student's own data, or None if the exercise has none."""
        return self.own_data and copy.deepcopy(
            _data(self.own_data, self.name, ids.as_id(student_id))
        )

    def with_model_answers(self, task: Task, student_id: object) -> Function:
        """A task's function, for a student with this id whose answers are all the model's."""
        data = partial(self.data_for, student_id)
        return Function(task, partial(call_model, data=data), data)

    @property
    def title(self) -> str:
        return self.starter.title or self.name

    @property
    def written_points(self) -> float:
        """What its written questions are worth, unless a policy says otherwise."""
        return 0

    def points(self) -> Points:
        return round_points(sum(task.points for task in self.tasks))

    def seconds(self) -> float:
        """The time for one submission's functions: loading, checks, follow-through, diagnosis."""
        seconds = [task.seconds for task in self.tasks if not task.is_result]
        calls = limits.CALLS_PER_TASK * sum(seconds)
        # A course that allows very long calls needs more than the usual cap.
        longest = max(seconds, default=0)
        most = limits.SUBMISSION_SECONDS * max(1, longest // limits.LONG_CALL_SECONDS)
        return round_points(min(limits.LOADING_SECONDS + calls, most))

    def functions(self) -> list[Task]:
        """Every function that a submission may define, in order."""
        return [*self.pasted, *(t for t in self.tasks if not t.is_result)]


_data = lru_cache(maxsize=4)(ids.data_for)  # each of a student's results asks for them again


def call_model(task: Task, arguments: Arguments, data: Callable[[], Any]) -> Reply:
    """Answers a call as the model does. `data` gives the data that results are worked out from."""

    def unchosen(other: Task, arguments: Arguments) -> Reply:
        return Reply()  # so that a choice is the model's own

    if task.is_result:
        value = task.worked_out(Function(task, unchosen, data))
        return call_as_if_sandboxed(lambda: value, ())
    return call_as_if_sandboxed(task.reference(), arguments)


def tasks_in(checks: ModuleType, name: str, starter: Starter) -> tuple[list[Task], list[Task]]:
    """An exercise's own tasks, and those that are pasted in. An error raises ValueError."""
    found = dict.fromkeys(value for value in vars(checks).values() if isinstance(value, Task))
    tasks = [task for task in found if task.exercise == name]
    pasted = vars(checks).get("pasted", [])
    if not tasks:
        raise ValueError("it has no task, such as `upper_limit = Task(points=4)`")
    if not (isinstance(pasted, list | tuple) and all(isinstance(task, Task) for task in pasted)):
        raise ValueError("`pasted` must be a list of tasks, imported from another exercise")
    for task in [*pasted, *tasks]:
        if task.is_result:
            if not starter.has_blank(task.name):
                raise ValueError(f"{starter.file} has no line `{task.name} = ...`")
            continue
        if not (signature := starter.signature(task.name)):
            raise ValueError(f"{starter.file} has no `def {task.name}(...)`")
        task.parameters = signature[0] if task in tasks else task.parameters or signature[0]
        for method, (file, line), given in task.calls:
            try:
                with suppress(NoReference):  # then it was checked when the handout was made
                    _require_match(given, *signature)
            except ValueError as error:
                raise BrokenCheck(f"{file}, line {line}: {task.name}.{method} {error}.") from None
        if not (task.declared() or task.checks()):
            raise ValueError(f"{task.name} has no checks. Give it a test, or an example and inputs")
    return tasks, [*pasted]


def change(tasks: list[Task], changes: Mapping[str, TaskChanges]) -> None:
    by_name = {task.name: task for task in tasks}
    for name, changed in changes.items():
        if not (task := by_name.get(name)):
            raise ValueError(f"there is no task {name}. Try {', '.join(by_name)}")
        for setting, value in changed.model_dump(exclude_none=True).items():
            # A check that an author wrote reads only the tolerances that its task declares.
            is_used = getattr(task, setting) or any(call[0] == "inputs" for call in task.calls)
            if setting in ("rtol", "atol") and not is_used:
                raise ValueError(f"the checks of {name} do not use {setting}")
            setattr(task, setting, value)


def _require_match(given: int | Inputs, parameters: tuple[str, ...], least: int) -> None:
    wanted = f"the starter has ({', '.join(parameters)})"
    if isinstance(given, int):
        if not least <= given <= len(parameters):
            raise ValueError(f"has {given} argument(s), and {wanted}")
        return
    names = given.names()
    if given.sampled:
        log_posterior, count = given.sampled
        try:
            inspect.signature(log_posterior).bind(*range(count + len(names)))
        except TypeError:
            inputs = ", ".join(name for name in parameters if name in names)
            problem = f"has {count} range(s), so ln P must take that many numbers and ({inputs})"
            raise ValueError(problem) from None
        names.append("seed")
    if unknown := [name for name in names if name not in parameters]:
        raise ValueError(f"needs a parameter `{unknown[0]}`, and {wanted}")
    if missing := [name for name in parameters[: max(least, len(names))] if name not in names]:
        raise ValueError(f"has nothing for `{missing[0]}`")
