"""`bayesgrade.check(function)`: checking a live function, in the student's own process."""

import dis
import inspect
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from functools import partial
from types import CodeType
from typing import Any

from bayesgrade.authoring.check import Functions
from bayesgrade.authoring.task import Task
from bayesgrade.core.errors import Failure, Raised
from bayesgrade.core.report import Detail, TaskResult
from bayesgrade.core.settings import Settings
from bayesgrade.core.values import plain
from bayesgrade.course import Course, default_course
from bayesgrade.course.exercise import Exercise
from bayesgrade.engine import marking, results
from bayesgrade.engine.self_check import self_check
from bayesgrade.feedback import html, text
from bayesgrade.formats import ids
from bayesgrade.loader import removed_names
from bayesgrade.loader.exceptions import describe
from bayesgrade.loader.printed import Printed
from bayesgrade.loader.stand_ins import NoAnswer, stand_in
from bayesgrade.submission.work import Setup, Work, reached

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
    def value(name: str) -> results.Value:
        if (found := namespace.get(name)) is None or found is Ellipsis:
            return Failure(f"`{name}` is not written yet.", "not_attempted")
        return plain(found() if callable(found) else found)

    tasks = [
        (e, t.name) for e in course.chosen([exercise] if exercise else None) for t in e.results
    ]
    named = [(e, name) for e, name in tasks if isinstance(wanted, str) and wanted == name]
    matches = named or [(e, n) for e, n in tasks if n in namespace and namespace[n] is wanted]
    if not matches:
        return None
    own, name = matches[0]
    values = {task.name: value(task.name) for task in own.results}
    run = results.Reported(values, ids.as_id(namespace.get(ids.VARIABLE)))
    report = results.grade(own, [run], self_check=course.config.is_handout)
    no_id = TaskResult(name, "failed", None, 0, details=[Detail("", ids.MISSING)])
    return next((task for task in report.tasks if task.name == name), no_id)


def _on_a_function(
    course: Course, function: object, exercise: str | None, namespace: Namespace
) -> TaskResult:
    own, task = _find_task(course, function, exercise, namespace)
    namespace = getattr(_plain_function(function), "__globals__", namespace)
    work = Live(own, namespace, {task.name: function})
    # Only the functions that it uses can be to blame.
    tasks = {task, *reached(work, task, {t.name: t for t in own.functions()})}

    def among(chosen: set[Task]) -> TaskResult:
        part = replace(
            own,
            pasted=[t for t in own.pasted if t in chosen],
            tasks=[t for t in own.tasks if t in chosen],
        )
        grade = self_check if course.config.is_handout else marking.grade
        report = grade(part, work, Settings.seed)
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
    """The functions in a running notebook."""

    def __init__(self, exercise: Exercise, namespace: Namespace, given: Namespace) -> None:
        self._tasks, self._namespace, self._given = exercise.functions(), namespace, given
        self._printed = Printed()

    def printed(self) -> str:
        return self._printed.text()

    def uses(self, task: Task) -> set[str]:
        namespace, graded = self._namespace, {t.name for t in self._tasks}
        mentions = _mentions(self._function(task.name), namespace, graded)
        own = {name for name in mentions & namespace.keys() if _is_own(namespace[name], namespace)}
        return (own | mentions & graded) - {task.name}

    def forbidden(self, task: Task, reading: int) -> list[str]:
        function = self._function(task.name)
        mentions = _mentions(function, self._namespace, {t.name for t in self._tasks})
        values = [function, *(self._namespace[n] for n in mentions & self._namespace.keys())]
        paths = {getattr(value, "__module__", None) for value in values}
        paths |= {f"{v.__name__}.{m}" for v in values if inspect.ismodule(v) for m in mentions}
        paths |= {name.removeprefix("import ") for name in mentions if name.startswith("import ")}
        return [n for n in task.forbid if any(f"{path}.".startswith(f"{n}.") for path in paths)]

    @contextmanager
    def open(self, task: Task, setup: Setup) -> Iterator[Functions]:
        def ask(name: str, arguments: list[object]) -> object:
            try:
                return setup.stand_ins[name](*arguments)
            except Exception:
                raise NoAnswer from None

        namespace, code = self._namespace, getattr(self._function(task.name), "__code__", None)
        if code and code.co_names == ("NotImplementedError",) and task.name not in setup.stand_ins:
            raise Failure(f"`{task.name}` is not written yet.", "not_attempted")
        with ExitStack() as cleanup:
            for t in self._tasks:
                if t.name in setup.stand_ins and t.name in namespace:
                    cleanup.callback(namespace.update, {t.name: namespace[t.name]})
                    wrap = stand_in(ask, t.name, *setup.stand_in_options(t), cleanup)
                    namespace[t.name] = wrap(namespace[t.name])
            yield {t.name: partial(self._call, t.name) for t in self._tasks}

    def _function(self, name: str) -> Any:
        return self._given.get(name) or self._namespace.get(name)

    def _call(self, name: str, *arguments: object) -> object:
        self._printed = printed = Printed()
        if (function := self._function(name)) is None:
            raise Failure(f"`{name}` is not defined.", "not_attempted")
        try:
            with redirect_stdout(printed), redirect_stderr(printed):
                return function(*arguments)
        except Exception as error:
            frames = list(traceback.walk_tb(error.__traceback__))
            if isinstance(error, NotImplementedError) and frames[-1][0].f_code.co_name == name:
                raise Failure(f"`{name}` is not written yet.", "not_attempted") from None
            own = {f.f_code.co_filename for f, _ in frames if f.f_globals is self._namespace}
            raise Raised(describe(error, lambda file: "Your code" if file in own else "")) from None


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
