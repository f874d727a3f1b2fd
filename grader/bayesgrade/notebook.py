"""`bayesgrade.check(function)`: checking a live function, in the student's own process."""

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

from bayesgrade import engine
from bayesgrade.checks import exercises
from bayesgrade.course import has_reference
from bayesgrade.failure import Failure, Raised
from bayesgrade.feedback import html, text
from bayesgrade.printed import Printed
from bayesgrade.report import TaskResult
from bayesgrade.sandbox.stand_ins import NoAnswer, stand_in
from bayesgrade.self_check import self_check
from bayesgrade.settings import Settings
from bayesgrade.submission import old_names
from bayesgrade.submission.errors import describe
from bayesgrade.task import Exercise, Functions, Task
from bayesgrade.work import Setup, Work, reached

Namespace = dict[str, Any]


class Checked(TaskResult):
    """A result that has been shown already, so a notebook need not show it again."""

    def _ipython_display_(self) -> None:
        pass


class NotPassed(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows the feedback, in place of a traceback through the checker."""
        return str(self).splitlines()


def check(function: Callable[..., object]) -> Checked:
    """Check one of the exercises' functions, and show the feedback."""
    namespace = sys._getframe(1).f_globals
    exercise, task = _find_task(function, namespace)
    namespace = getattr(_plain_function(function), "__globals__", namespace)
    work = _Live(exercise, namespace, {task.name: function})
    # Only the functions that it uses can be to blame.
    tasks = {task, *reached(work, task, {t.name: t for t in exercise.functions()})}

    def among(chosen: set[Task]) -> TaskResult:
        part = replace(
            exercise,
            pasted=tuple(t for t in exercise.pasted if t in chosen),
            tasks=[t for t in exercise.tasks if t in chosen],
        )
        report = (engine.grade if has_reference() else self_check)(part, work, Settings.seed)
        return next(result for result in report.tasks if result.name == task.name)

    mentions = _mentions(function, namespace, ())
    with warnings.catch_warnings(action="ignore"), old_names.lent(mentions) as notes:
        result = among({task})
        if result.status == "failed" and len(tasks) > 1:
            result = among(tasks)
    result = replace(result, feedback="\n".join(filter(None, [result.feedback, *notes])))
    show(text.render_task(result), lambda: html.render_task(result))
    # To `nbgrader validate`, any cell that does not raise has passed.
    if result.needs_work and os.environ.get("NBGRADER_VALIDATING"):
        raise NotPassed(text.render_task(result))
    return Checked(**vars(result))


def _find_task(function: object, namespace: Namespace) -> tuple[Exercise, Task]:
    tasks = {task.name: (e, task) for e in exercises().values() for task in e.tasks}
    if not callable(function):
        raise TypeError(
            f"check needs a function, as in check(aic), and was given {type(function).__name__}. "
            "If a result has taken the function's name, run its definition again."
        )
    bound = [name for name in tasks if namespace.get(name) is function]
    name = getattr(function, "__name__", "")
    if name not in tasks and not bound:
        raise ValueError(f"No exercise asks for `{name}`. Keep the name that the starter has.")
    return tasks[name if name in tasks else bound[0]]


class _Live(Work):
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

    @contextmanager
    def open(self, task: Task, setup: Setup) -> Iterator[Functions]:
        def ask(name: str, arguments: list[object]) -> object:
            try:
                return setup.stand_ins[name](*arguments)
            except Exception:
                raise NoAnswer from None

        namespace = self._namespace
        with ExitStack() as cleanup:
            for t in self._tasks:
                if t.name in setup.stand_ins and t.name in namespace:
                    habits = list(t.parameters), t.elementwise, setup.own_where_undefined
                    cleanup.callback(namespace.update, {t.name: namespace[t.name]})
                    namespace[t.name] = stand_in(ask, t.name, *habits, cleanup)(namespace[t.name])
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
            raise Raised(describe(error, lambda file: "Your code" * (file in own))) from None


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
            used |= new
            values = [namespace.get(name) for name in new.difference(opaque)]
            functions = [value for value in values if callable(value) and _is_own(value, namespace)]
            pending += code.co_consts
            pending += [getattr(_plain_function(f), "__code__", None) for f in functions]
    return used


def show(plain: str, page: Callable[[], str]) -> None:
    if "ipykernel" not in sys.modules:
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"  # some have no χ
        print(plain.encode(encoding, "backslashreplace").decode(encoding))
        return
    from IPython.display import display

    bundle = {"text/plain": plain, "text/html": page()}
    display(bundle, raw=True)  # type: ignore[no-untyped-call]
