"""`bayesgrade.check(function)`: checking a live function, in the student's own process."""

import inspect
import io
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from functools import partial
from types import CodeType
from typing import Any

from bayesgrade import engine
from bayesgrade.checks import exercises
from bayesgrade.course import has_reference
from bayesgrade.failure import Failure, Raised
from bayesgrade.feedback import html, text
from bayesgrade.report import Report, TaskResult
from bayesgrade.sandbox.stand_ins import NoAnswer, stand_in
from bayesgrade.self_check import self_check
from bayesgrade.settings import Settings
from bayesgrade.submission.errors import describe
from bayesgrade.task import Exercise, Functions, Task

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
    attempt = partial(_attempt, exercise, namespace, {task.name: function})

    def among(tasks: set[str]) -> Report:
        chosen = replace(
            exercise,
            pasted=tuple(t for t in exercise.pasted if t.name in tasks),
            tasks=[t for t in exercise.tasks if t.name in tasks],
        )
        return (engine.grade if has_reference() else self_check)(chosen, attempt, Settings.seed)

    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        (result,) = among({task.name}).tasks
        # The functions that it uses are checked only if one of them may be to blame.
        used = _names_used(function, namespace) & {t.name for t in exercise.functions()}
        if result.status == "failed" and used - {task.name}:
            result = next(r for r in among({task.name, *used}).tasks if r.name == task.name)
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


@contextmanager
def _attempt(
    exercise: Exercise, namespace: Namespace, given: Namespace, task: Task, stand_ins: Functions
) -> Iterator[Functions]:
    def ask(name: str, arguments: list[object]) -> object:
        try:
            return stand_ins[name](*arguments)
        except Exception:
            raise NoAnswer from None

    def call(name: str, *arguments: object) -> object:
        function = given.get(name) or namespace.get(name)
        if function is None:
            raise Failure(f"`{name}` is not defined.", "not_attempted")
        try:
            return function(*arguments)
        except Exception as error:
            frames = list(traceback.walk_tb(error.__traceback__))
            if isinstance(error, NotImplementedError) and frames[-1][0].f_code.co_name == name:
                raise Failure(f"`{name}` is not written yet.", "not_attempted") from None
            own = {f.f_code.co_filename for f, _ in frames if f.f_globals is namespace}
            raise Raised(describe(error, lambda file: "Your code" * (file in own))) from None

    replaced = [t for t in exercise.functions() if t.name in stand_ins and t.name in namespace]
    originals = {t.name: namespace[t.name] for t in replaced}
    try:
        for t in replaced:
            wrap = stand_in(ask, t.name, list(t.parameters), t.elementwise)
            namespace[t.name] = wrap(originals[t.name])
        yield {t.name: partial(call, t.name) for t in exercise.functions()}
    finally:
        namespace.update(originals)


def _plain_function(function: Any) -> Any:
    """What lies under a decorator, `np.vectorize` or `partial`."""
    inner = getattr(function, "pyfunc", None) or getattr(function, "func", function)
    return inspect.unwrap(inner)


def _names_used(function: object, namespace: Namespace) -> set[str]:
    """The global names that a function mentions, directly or through other functions."""
    used: set[str] = set()
    pending = [getattr(_plain_function(function), "__code__", None)]
    while pending:
        if isinstance(code := pending.pop(), CodeType):
            new = set(code.co_names) - used
            used |= new
            functions = [namespace[name] for name in new if callable(namespace.get(name))]
            pending += code.co_consts
            pending += [getattr(_plain_function(f), "__code__", None) for f in functions]
    return used


def show(plain: str, page: Callable[[], str]) -> None:
    if "ipykernel" not in sys.modules:
        print(plain)
        return
    from IPython.display import display

    bundle = {"text/plain": plain, "text/html": page()}
    display(bundle, raw=True)  # type: ignore[no-untyped-call]
