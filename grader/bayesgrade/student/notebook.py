"""`bayesgrade.check(function)`: checking a live function, in the student's own process."""

import dis
import inspect
import os
import random
import sys
import traceback
import warnings
from collections import ChainMap
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from types import CodeType, FrameType
from typing import Any

import numpy as np

from bayesgrade.authoring.function import Arguments, Caller, Reply
from bayesgrade.authoring.task import Task
from bayesgrade.core.errors import Failure
from bayesgrade.core.report import Detail, TaskResult
from bayesgrade.core.settings import Settings
from bayesgrade.course import Course, default_course
from bayesgrade.course.exercise import Exercise
from bayesgrade.engine import marking
from bayesgrade.feedback import html, text
from bayesgrade.formats import ids
from bayesgrade.loader import removed_names
from bayesgrade.loader.loading import gives_a_result
from bayesgrade.loader.stand_ins import NoAnswer, stand_in
from bayesgrade.submission.work import Description, ReadingSummary, Setup, Work

Namespace = dict[str, Any]


class Checked(TaskResult):
    """A result that has been shown already, so a notebook need not show it again."""

    def _ipython_display_(self) -> None:
        pass


class NotPassed(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows the feedback, in place of a traceback through the checker."""
        return str(self).splitlines()


def my_data(student_id: object, exercise: str | None = None) -> Any:
    """Your own data. `exercise` says for which, if several have some."""
    chosen = [e for e in default_course().chosen([exercise] if exercise else None) if e.own_data]
    if len(chosen) != 1:
        known = " or ".join(repr(e.name) for e in chosen)
        raise ValueError(f"Name the exercise too: {known}." if known else "It has no such data.")
    return chosen[0].data_for(student_id)


def check(function: object, exercise: str | None = None) -> Checked:
    """Check a function, or a result by its name, and show the feedback.

    `exercise` says whose it is, if several have one of that name.
    """
    course, namespace = default_course(), sys._getframe(1).f_globals
    with ExitStack() as restore:  # checks seed these generators, and here they are the student's
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state())
        result = _on_a_result(course, function, exercise, namespace)
        result = result or _on_a_function(course, function, exercise, namespace)
    show(text.render_task(result), lambda: html.render_task(result))
    # To `nbgrader validate`, any cell that does not raise has passed.
    if result.needs_work and os.environ.get("NBGRADER_VALIDATING"):
        raise NotPassed(text.render_task(result))
    return Checked(**vars(result))


def _on_a_result(
    course: Course, wanted: object, exercise: str | None, namespace: Namespace
) -> TaskResult | None:
    tasks = [
        (e, t.name) for e in course.chosen([exercise] if exercise else None) for t in e.results
    ]
    named = [(e, name) for e, name in tasks if isinstance(wanted, str) and wanted == name]
    matches = named or [(e, n) for e, n in tasks if n in namespace and namespace[n] is wanted]
    if not matches:
        return None
    own, name = matches[0]
    results = replace(own, pasted=(), tasks=[*own.results])
    work = Live(own, namespace, {})
    report = marking.grade(results, work, Settings.seed, self_check=course.config.is_handout)
    no_id = TaskResult(name, "failed", None, 0, details=[Detail("", ids.MISSING)])
    return next((task for task in report.tasks if task.name == name), no_id)


def _on_a_function(
    course: Course, function: object, exercise: str | None, namespace: Namespace
) -> TaskResult:
    own, task = _find_task(course, function, exercise, namespace)
    namespace = getattr(_plain_function(function), "__globals__", namespace)
    work = Live(own, namespace, {task.name: function})
    # Only the functions that it uses can be to blame.
    tasks = {task, *work.reached(task, own.functions())}

    def among(chosen: set[Task]) -> TaskResult:
        part = replace(
            own,
            pasted=[t for t in own.pasted if t in chosen],
            tasks=[t for t in own.tasks if t in chosen],
        )
        report = marking.grade(part, work, Settings.seed, self_check=course.config.is_handout)
        return next(result for result in report.tasks if result.name == task.name)

    mentions = _mentions(function, namespace, ())
    with warnings.catch_warnings(action="ignore"), removed_names.lent(mentions) as notes:
        result = among({task})
        if result.status == "failed" and len(tasks) > 1:
            result = among(tasks)
    return replace(result, details=[*result.details, *(Detail("", note) for note in notes)])


def _find_task(
    course: Course, function: object, exercise: str | None, namespace: Namespace
) -> tuple[Exercise, Task]:
    if not callable(function):
        raise TypeError(
            f"check needs a function, with no brackets, and was given {type(function).__name__}. "
            "If a result has taken the function's name, run its definition again."
        )
    name = getattr(function, "__name__", "")
    exercises = course.chosen([exercise] if exercise else None)
    owners = {task: e for e in course.exercises.values() for task in e.tasks}
    # A pasted function is checked as it was in its own exercise, which the handout may lack.
    own = [
        (owners.get(task) or replace(e, pasted=(), tasks=[task]), task)
        for e in exercises
        for task in e.functions()
    ]
    found = [(e, t) for e, t in own if t.name == name]
    if not (found := found or [(e, t) for e, t in own if namespace.get(t.name) is function]):
        raise ValueError(f"No exercise asks for `{name}`. Keep the name that the starter has.")

    def evidence(pair: tuple[Exercise, Task]) -> tuple[int, bool]:
        code = getattr(_plain_function(function), "__code__", None)
        parameters = code and code.co_varnames[: code.co_argcount]
        return sum(t.name in namespace for t in pair[0].tasks), parameters == pair[1].parameters

    return max(found, key=evidence)


class Live(Work):
    """The functions and results in a running notebook."""

    shows_output = True

    def __init__(self, exercise: Exercise, namespace: Namespace, given: Namespace) -> None:
        super().__init__(ChainMap(given, namespace), ids.as_id(namespace.get(ids.VARIABLE)))
        self._tasks, self._namespace = exercise.functions(), namespace
        self._descriptions: dict[Task, Description] = {}

    def describe(self, task: Task) -> Description:
        if task.is_result:
            return Description(is_typed=True)  # there is only its value, and nothing to run again
        if task not in self._descriptions:
            namespace, graded = self._namespace, {t.name for t in self._tasks}
            mentions = _mentions(self._answers.get(task.name), namespace, graded)
            own = {n for n in mentions & namespace.keys() if _is_own(namespace[n], namespace)}
            uses = (own | mentions & graded) - {task.name}
            reading = ReadingSummary(forbidden=self._forbidden(task, mentions))
            self._descriptions[task] = Description([reading], uses=uses)
        return self._descriptions[task]

    def _forbidden(self, task: Task, mentions: set[str]) -> list[str]:
        used = (self._namespace[name] for name in mentions & self._namespace.keys())
        values = [self._answers.get(task.name), *used]
        paths = {getattr(value, "__module__", None) for value in values}
        paths |= {f"{v.__name__}.{m}" for v in values if inspect.ismodule(v) for m in mentions}
        paths |= {name.removeprefix("import ") for name in mentions if name.startswith("import ")}
        return [n for n in task.forbid if any(f"{path}.".startswith(f"{n}.") for path in paths)]

    @contextmanager
    def open(self, task: Task, setup: Setup) -> Iterator[Caller]:
        def ask(name: str, arguments: list[object]) -> object:
            try:
                return next(s for t, s in setup.stand_ins.items() if t.name == name)(*arguments)
            except Exception:
                raise NoAnswer from None

        namespace = self._namespace
        with super().open(task, setup) as caller, ExitStack() as cleanup:
            for t in setup.stand_ins:
                if t.name in namespace:
                    cleanup.callback(namespace.update, {t.name: namespace[t.name]})
                    wrap = stand_in(ask, t.name, *setup.stand_in_options(t), cleanup)
                    namespace[t.name] = wrap(namespace[t.name])
            yield caller

    def answer(self, task: Task) -> Any:
        answer = super().answer(task)
        if getattr(answer, "__code__", None) and answer.__code__.co_names == (
            "NotImplementedError",
        ):
            raise _not_written(task)
        return answer() if task.is_result and gives_a_result(answer) else answer

    def _call(self, task: Task, arguments: Arguments) -> Reply:
        reply = super()._call(task, arguments)
        if reply.raised and isinstance(error := reply.raised.exception, NotImplementedError):
            *_, (frame, _) = traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_name == task.name:
                raise _not_written(task)
        return reply

    def _name_of(self, frame: FrameType) -> str:
        return "Your code" if frame.f_globals is self._namespace else ""


def _not_written(task: Task) -> Failure:
    return Failure(f"`{task.name}` is not written yet.", "not_attempted")


def _is_own(value: object, namespace: Namespace) -> bool:
    """Whether it is the student's function or constant, and not a library's."""
    if callable(value):
        return getattr(_plain_function(value), "__globals__", None) is namespace
    return not inspect.ismodule(value)


def _plain_function(function: Any) -> Any:
    """What lies under a decorator, `np.vectorize` or `partial`."""
    inner = getattr(function, "pyfunc", None) or getattr(function, "func", function)
    return inspect.unwrap(inner)


def _mentions(function: object, namespace: Namespace, opaque: Collection[str]) -> set[str]:
    """The names that a function mentions, directly or through the student's other functions."""
    used: set[str] = set()
    pending = [getattr(_plain_function(function), "__code__", None)]
    while pending:
        if isinstance(code := pending.pop(), CodeType):
            new = set(code.co_names) - used
            imports = (i.argval for i in dis.get_instructions(code) if i.opname == "IMPORT_NAME")
            used |= new | {f"import {module}" for module in imports}
            values = [namespace.get(name) for name in new.difference(opaque)]
            functions = [value for value in values if callable(value) and _is_own(value, namespace)]
            pending += code.co_consts
            pending += [getattr(_plain_function(f), "__code__", None) for f in functions]
    return used


def show(words: str, page: Callable[[], str]) -> None:
    if "ipykernel" not in sys.modules:
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"  # some have no χ
        print(words.encode(encoding, "backslashreplace").decode(encoding))
        return
    from IPython.display import display

    bundle = {"text/plain": words, "text/html": page()}
    display(bundle, raw=True)  # type: ignore[no-untyped-call]
