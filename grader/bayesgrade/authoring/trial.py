"""What a test is given: the student's functions and the reference, as pytest fixtures."""

import random
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bayesgrade.authoring.function import Function, call_here
from bayesgrade.authoring.result import Call, Mismatch, Result
from bayesgrade.core import values
from bayesgrade.core.aliases import joined
from bayesgrade.core.errors import Failure, NoReference, Raised, as_in_python
from bayesgrade.core.surroundings import (
    FOLDER,
    GENERATORS,
    Surroundings,
    files_in,
    holders_in,
    moved,
    set_state,
    state_of,
)
from bayesgrade.loader.printed import Printed

if TYPE_CHECKING:
    from bayesgrade.authoring.task import Task

Model = Callable[..., Any]
"""A model answer, or a known mistake in its place."""
SEED = 1_701_176_117
"""No test is likely to choose this seed, so it can be told whether a test has chosen one."""


class Seen(NamedTuple):
    """One call that a test made, and that returned."""

    given: object
    """The very object that the test was given back."""
    result: Result


class Output(NamedTuple):
    out: str
    err: str = ""


class Trial:
    """One run of one check on one student's answers. It records what the test did."""

    def __init__(self, f: Function, model: Model | None = None) -> None:
        """With a `model`, that takes the place of the task's model answer."""
        self.f, self._model = f, model
        self.seen: list[Seen] = []
        self.raised: Raised | None = None
        """What the latest call raised, if it did."""
        self.expected: list[tuple[Call, object]] = []
        """What the model answer gave, each time that the test asked it."""
        self.mismatch: Mismatch | None = None
        """Why the latest comparison with an `Approx` failed."""
        self.has_secret = False
        """Whether the test has read the right value of a result, which feedback must not show."""
        self.unread_output = ""
        self.hides_changes = False
        self.is_written = False
        """Whether the author wrote the test, so that it may share its surroundings with a call."""
        self.folder: Path | None = None
        self.patches: Callable[[], list[tuple[object, str, object]]] = list
        self._filters = warnings.filters[:1]
        self._states: list[tuple[Any, Any]] = []
        """The test's objects that a call has shared, each with its state before that call."""
        self.results_before = len(f.results)
        """How many of the function's results are from earlier cases."""
        self._originals: list[tuple[Any, Any]] = []
        """The test's values that the student's code has changed, each with an earlier copy."""

    def __reduce__(self) -> Any:
        raise TypeError("a model answer cannot be passed to a student's function")

    def reference(self, *arguments: object) -> Any:
        """The model's answer for the task that is being graded."""
        task = self.f.task
        if task.is_result:
            self.has_secret = True
            return task.worked_out(self.f, self._model)
        return self._model(*arguments) if self._model else task.right_answer(*arguments)

    def fixture(self, task: "Task") -> Any:
        function = StudentFunction(self, self.f if task is self.f.task else self.f.other(task))
        return function() if task.is_result else function

    def call(self, f: Function, arguments: tuple[Any, ...]) -> Any:
        """Calls the student's function so that it behaves as if it ran in this process."""
        shared, sent = self._surroundings(arguments), arguments
        if shared:
            has_keywords = bool(arguments) and type(arguments[-1]) is values.Keywords
            *positional, named = arguments if has_keywords else (*arguments, values.Keywords())
            named.surroundings, folder = shared, str(self.folder)
            sent = (*(moved(a, folder, FOLDER) if self.folder else a for a in positional), named)
        before = tuple(values.copied(sent))
        try:
            reply = f.reply(before)
        except Failure as failure:
            if f is not self.f and failure.status == "not_attempted":
                failure.status = "failed"  # the task that is being graded has been attempted
            raise
        self.unread_output += reply.printed
        if reply.changes and not self.hides_changes:
            for place, container in enumerate(values.containers(arguments)):
                if place in reply.changes:
                    self._originals.append((container, container.copy()))
                    values.overwrite(container, *values.copied([reply.changes[place]]))
        self.raised = reply.raised
        (value,) = values.copied([reply.value])
        if not reply.raised:
            value = joined(value, sent, reply.aliases) if self.is_written else value
            self.seen.append(Seen(value, f.results[-1]))
        if shared:
            self._states += zip(shared.holders, shared.states, strict=True)
            shared.take_on(reply.effects, self.folder)
        if reply.raised:
            raise reply.raised
        return value

    def _surroundings(self, arguments: tuple[Any, ...]) -> Surroundings | None:
        """Most calls have none."""
        if not self.is_written:
            return None
        holders = [*holders_in(arguments, "_course_"), *(() if _are_unused() else GENERATORS)]
        patches, wants_warnings = self.patches(), warnings.filters[:1] != self._filters
        if not (holders or self.folder or patches or wants_warnings):
            return None
        files = files_in(self.folder) if self.folder else None
        return Surroundings(holders, files, patches, wants_warnings)

    def call_model(self, task: "Task", *positional: object, **named: object) -> Any:
        with redirect_stdout(printed := Printed()):
            value = self._model_value(task, task.arguments(positional, named))
        self.unread_output += printed.text() if printed.size else ""
        return value

    def _model_value(self, task: "Task", arguments: tuple[Any, ...]) -> Any:
        if task is not self.f.task:
            return values.copied([task.right_answer(*arguments)])[0]
        # In `f(x) == reference.f(x)`, the model must get `x` as it was before the student had it.
        first = {id(container): original for container, original in reversed(self._originals)}
        arguments = tuple(first.get(id(argument), argument) for argument in arguments)
        call = Call(task.name, task.parameters, tuple(values.copied(arguments)))
        self.expected.append((call, value := self.reference(*arguments)))
        return values.copied([value])[0]

    def result_for(self, value: object) -> Result | None:
        """The call that gave the test this very object."""
        return next((seen.result for seen in reversed(self.seen) if seen.given is value), None)

    def last_result(self) -> Result | None:
        """The latest call of the task that is being graded, or else of any other."""
        own = self.f.results[self.results_before :]
        return next(reversed(own or [seen.result for seen in self.seen]), None)

    def read_output(self) -> "Output":
        """For `capsys`: what the student's code has printed since this was last asked."""
        text, self.unread_output = self.unread_output, ""
        return Output(text)

    def undo_changes(self, keep: int = 0) -> None:
        """Puts the test's values back as they were, since they may be used for other students."""
        while len(self._originals) > keep:
            values.overwrite(*self._originals.pop())
        while self._states:
            set_state(*self._states.pop())

    @property
    def change_count(self) -> int:
        return len(self._originals)

    def has_needless_changes(self) -> bool:
        """Whether the student's function changed arguments that the model answer leaves alone."""
        task = self.f.task
        results = [seen.result for seen in self.seen]
        calls = [r.call for r in results if r.call.name == task.name and r.value is not None]
        if not (self._originals and calls and task.secret_file):
            return False
        return not any(call_here(task.reference(), call.arguments).changes for call in calls)


def seed_generators() -> None:
    """As Hypothesis does, so that a test which uses `np.random` gives the same mark each time."""
    for generator, state in zip(GENERATORS, _seeded(), strict=True):
        set_state(generator, state)


@cache
def _seeded() -> tuple[Any, Any]:
    return state_of(random.Random(SEED)), state_of(np.random.RandomState(SEED))


def _are_unused() -> bool:
    """Whether the test has neither seeded the global generators nor drawn from them."""
    now, then = state_of(np.random)["state"], _seeded()[1]["state"]
    is_same = now["pos"] == then["pos"] and now["key"][1] == then["key"][1]
    return bool(is_same) and random.getstate() == _seeded()[0]


class StudentFunction:
    """The fixture that has a task's name. A call returns a copy of the student's real value."""

    def __init__(self, trial: Trial, judged: Function) -> None:
        self._trial, self.task, self.__name__ = trial, judged.task, judged.task.name
        self.judged = judged
        """The same function, but each call gives a `Result`."""

    def __call__(self, *positional: object, **named: object) -> Any:
        arguments = self.task.arguments(positional, named)
        return as_in_python(partial(self._trial.call, self.judged, arguments))

    def approx(self, expected: object, *, rtol: float | None = None, atol: Any = None) -> "Approx":
        """Like `pytest.approx`, but it compares as `example` does, with the task's tolerances."""
        return Approx(self._trial, lambda result: result.expect(expected, rtol=rtol, atol=atol))

    def __reduce__(self) -> Any:
        raise TypeError(f"`{self.__name__}` cannot be passed to another of the student's functions")


class Approx:
    # These make NumPy and pandas leave the comparison to this class.
    __array_ufunc__, __pandas_priority__ = None, 5000

    def __init__(self, trial: Trial, expect: Callable[[Result], None]) -> None:
        self._trial, self._expect = trial, expect

    def __eq__(self, value: object) -> bool:
        result = self._trial.result_for(value) or self._trial.last_result()
        if result is None:
            raise TypeError("`approx` compares a value that the student's function has returned")
        try:
            self._expect(replace(result, value=value))
        except Mismatch as mismatch:
            self._trial.mismatch = mismatch
            return False
        return True


class Reference:
    """The `reference` fixture. It has each model answer, and the right value of each result."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial

    def __getattr__(self, name: str) -> Any:
        trial, own = self._trial, self._trial.f.task
        if not own.secret_file:
            raise NoReference(f"students have no model answer for {name}, and this needs it")
        if not (task := own.neighbours.get(name)):
            return getattr(own.secrets(""), name)
        if not task.is_result:
            return partial(trial.call_model, task)
        trial.has_secret = True
        return trial.reference() if task is own else task.worked_out(trial.f.other(task))

    def __reduce__(self) -> Any:
        raise TypeError("the reference cannot be passed to a student's function")
