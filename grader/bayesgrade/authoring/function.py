"""Calling a student's function, wherever it runs."""

import io
import pickle
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field
from types import FrameType, MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from bayesgrade.authoring.result import Call, Result
from bayesgrade.core import codec, proxy, values
from bayesgrade.core.aliases import aliases_in
from bayesgrade.core.errors import CannotSend, Failure, Raised
from bayesgrade.loader.exceptions import describe
from bayesgrade.loader.printed import Printed

if TYPE_CHECKING:
    from bayesgrade.authoring.task import Task

Arguments = tuple[Any, ...]


class Reply(NamedTuple):
    """All that came of one call."""

    value: Any = None
    raised: Raised | None = None
    changes: values.Changes = MappingProxyType({})
    printed: str = ""
    aliases: Sequence[Any] = ()
    """Which parts of the value are one object, or are among the arguments."""
    effects: Sequence[Any] = ()
    """What became of the call's surroundings."""


Caller = Callable[["Task", Arguments], Reply]
"""Calls one student's function for a task, or reads their result. It never changes the arguments,
and raises a Failure only if there is no reply at all, as after a crash."""


def packed(arguments: Arguments) -> bytes:
    """A call's arguments, as they are sent to the sandbox."""
    # A NumPy scalar would give nan where the student's own numbers raise an error.
    plain = [float(a) if isinstance(a, float) else a for a in arguments]
    try:
        return proxy.pickled(plain)
    except (TypeError, pickle.PicklingError) as error:
        raise CannotSend(f"an argument cannot be sent to the student's code: {error}") from None


def call_here(
    function: Callable[..., object],
    arguments: Arguments,
    own_name: Callable[[FrameType], str] = lambda frame: "",
    *,
    with_output: bool = False,
) -> Reply:
    """Calls a function in this process. `own_name` names the files whose lines are to be shown."""
    copies, output = values.copied(arguments), Printed()
    used, value, raised, effects = values.containers(copies), None, None, list[Any]()
    try:
        if with_output:
            with redirect_stdout(output), redirect_stderr(output):
                value = values.invoke(function, copies, effects)
        else:
            value = values.invoke(function, copies, effects)
    except Failure:
        raise
    except (Exception, SystemExit) as error:
        raised = Raised(describe(error, own_name), error)
    changes = values.changes(values.containers(arguments), used)
    aliases = aliases_in(value, copies) if with_output else ()
    return Reply(value, raised, changes, output.text(), aliases, effects)


def call_as_if_sandboxed(
    function: Callable[..., object],
    arguments: Arguments,
    own_name: Callable[[FrameType], str] = lambda frame: "",
) -> Reply:
    """For a model answer in a student's place. Its value is copied, or put behind a proxy.

    So a test that cannot work through the sandbox fails for the model too, and costs no marks.
    """

    def ask(operation: str, *operands: object) -> object:
        reply = call_as_if_sandboxed(proxy.OPERATIONS[operation], operands, own_name)
        if reply.raised:
            raise reply.raised
        return reply.value

    def on_the_objects(*given: object, **named: object) -> object:
        return function(*map(_without_proxies, given), **named)

    reply = call_here(on_the_objects, arguments, own_name, with_output=True)
    with suppress(codec.CannotCopy):
        sent = io.BytesIO(codec.encode(reply.value, proxy.keep))
        reply = reply._replace(value=codec.receive(sent.read, ask))
    return reply


def _without_proxies(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_without_proxies, value))
    return pickle.loads(proxy.pickled(value)) if type(value) is proxy.Proxy else value


@dataclass
class Function:
    """A student's function. Calling it gives a `Result`, and it keeps a record of its calls."""

    task: "Task"
    caller: Caller
    data: Callable[[], Any] = lambda: None
    """Gives the student's own data."""
    calls: list[Call] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    """What each call returned, leaving out those that raised."""
    notes: list[str] = field(default_factory=list)
    """Remarks for the student that cost no marks."""
    inherited: set[str] = field(default_factory=set)
    """The other tasks whose faults a check has excused."""
    changed: set[str] = field(default_factory=set)
    """The parameters whose values it has changed in place."""

    def __call__(self, *arguments: object) -> Result:
        reply = self.reply(arguments)
        if reply.raised:
            raise reply.raised
        return self.results[-1]

    def reply(self, arguments: Arguments) -> Reply:
        task = self.task
        self.calls.append(call := Call(task.name, task.parameters, arguments, task.is_result))
        try:
            reply = self.caller(task, arguments)
        except Failure as failure:
            failure.call, failure.arguments = call, arguments
            raise
        if reply.changes:
            self.changed.update(_changed_parameters(call, reply.changes))
        if raised := reply.raised:
            raised.call, raised.arguments, raised.printed = call, arguments, reply.printed
        else:
            settings = task.rtol, task.atol, task.ignore_case
            self.results.append(Result(call, reply.value, "", reply.printed, None, *settings))
        return reply

    def other(self, task: "Task") -> "Function":
        """The same student's answer to another task."""
        return Function(task, self.caller, self.data)


def _changed_parameters(call: Call, changes: values.Changes) -> Iterable[str]:
    changed = {id(c) for n, c in enumerate(values.containers(call.arguments)) if n in changes}
    for name, argument in zip(call.parameters, call.arguments, strict=False):
        if not changed.isdisjoint(map(id, values.containers([argument]))):
            yield name
