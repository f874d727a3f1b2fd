"""What a test is given: the student's functions and the reference, as pytest fixtures."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from bayesgrade.authoring.function import Function, call_here
from bayesgrade.authoring.result import Call, Mismatch, Result
from bayesgrade.core import values
from bayesgrade.core.errors import Failure, NoReference, Raised, as_in_python

if TYPE_CHECKING:
    from bayesgrade.authoring.task import Task

Model = Callable[..., Any]
"""A model answer, or a known mistake in its place."""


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
        before = tuple(values.copied(arguments))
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
        if reply.raised:
            raise reply.raised
        (value,) = values.copied([reply.value])
        self.seen.append(Seen(value, f.results[-1]))
        return value

    def call_model(self, task: "Task", *positional: object, **named: object) -> Any:
        arguments = task.arguments(positional, named)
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
