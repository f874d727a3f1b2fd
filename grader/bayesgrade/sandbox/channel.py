"""Waiting for a child's reply, and meanwhile answering its questions to the stand-ins."""

import time
from dataclasses import dataclass

import numpy as np

from bayesgrade.authoring.check import Functions
from bayesgrade.core.errors import Error, Failure, MachineFault, Raised
from bayesgrade.core.values import Array, as_array, plain
from bayesgrade.sandbox.process import Child
from bayesgrade.sandbox.wire import Callback, Message


@dataclass
class Channel:
    child: Child
    stand_ins: Functions
    printed: str = ""
    """By the latest call."""

    def reply(self) -> Message:
        while True:
            match message := self.child.receive():
                case ["ask", str(name), list(arguments)] if name in self.stand_ins:
                    started = time.thread_time()
                    self.child.send(*self._answer(name, arguments))
                    self.child.charge(time.thread_time() - started)
                case _:
                    return message

    def returned(self, arguments: tuple[object, ...] = ()) -> object:
        """The value of a call. It changes its arguments just as it would in this process."""
        match self.reply():
            case ["returned", value, list(changes), str(printed)]:
                self.printed = printed
                for change in changes:
                    match change:
                        case [int(i), np.ndarray() as now] if 0 <= i < len(arguments):
                            before = arguments[i]
                            if isinstance(before, np.ndarray) and before.shape == now.shape:
                                before[...] = now
                return value
            case [
                "raised",
                [str(kind), str(summary), list(where), str(advice)],
                bool(may_work_elsewhere),
                str(printed),
            ]:
                self.printed = printed
                error = Error(kind, summary, [str(line) for line in where], advice)
                raise Raised(error, review=summary.partition("\n")[0] if may_work_elsewhere else "")
        return self.child.reject()

    def _answer(self, name: str, arguments: list[object]) -> Message:
        failures: list[Failure] = []
        try:
            numeric = [
                _Remote(self, a.number, failures) if isinstance(a, Callback) else _safe(a)
                for a in arguments
            ]
        except TypeError:
            numeric = []  # so that the stand-in still learns that it was wanted
        try:
            with np.errstate(all="ignore"):
                answer = ["answer", plain(self.stand_ins[name](*numeric))]
        except Exception:  # the student chose the arguments, so anything may be wrong with them
            answer = ["no answer"]
        if failures:
            raise failures[0]
        return answer


@dataclass
class _Remote:
    """A function that the student's code has passed to a stand-in. It stays in the child."""

    channel: Channel
    number: int
    failures: list[Failure]

    def __call__(self, *arguments: object) -> object:
        return self.at_each(*([argument] for argument in arguments))[0]

    def at_each(self, *columns: Array | list[object]) -> Array:
        """Its value for each row of arguments, in one trip."""
        # A sampler may print any exception that passes through it, but stops quietly at a nan.
        try:
            self.channel.child.send("callback", self.number, *columns)
            if not self.failures:
                return _rows(self.channel.returned(), len(columns[0]))
        except (TypeError, MachineFault):  # the child raises its fault again, when next used
            pass
        except Failure as failure:
            self.channel.child.close()
            self.failures.append(Failure(failure.message, failure.status, failure.review))
            self.failures[-1].error = failure.error
        return np.full(len(columns[0]), np.nan)


def _rows(values: object, count: int) -> Array:
    if isinstance(values, str):
        raise TypeError("not numbers")
    array = np.asarray(_safe(values), dtype=np.float64)
    return array[None] if count == 1 < array.size else array


class _InertString(str):
    __mul__ = __rmul__ = __mod__ = None  # type: ignore[assignment]


def _safe(value: object) -> object:
    """A string or list times a number could fill the memory, so the reference gets neither."""
    if isinstance(value := plain(value), str):
        return _InertString(value)
    if isinstance(value, int | float | np.ndarray):
        return value
    if (array := as_array(value)) is None:
        raise TypeError("not numbers")
    return np.atleast_1d(array)
