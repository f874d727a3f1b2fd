"""Waiting for a child's reply, and meanwhile answering its questions to the stand-ins."""

import time
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesgrade.authoring.function import Reply
from bayesgrade.core import codec
from bayesgrade.core.errors import Failure, MachineFault, Stopped, raised_from
from bayesgrade.core.proxy import Ask, Proxy
from bayesgrade.core.values import Array, as_array, changes, containers, copied
from bayesgrade.loader.printed import Printed
from bayesgrade.sandbox.process import Child

QUESTION = b'["ask",'
"""How the JSON of a question to a stand-in begins."""


@dataclass
class Channel:
    child: Child
    stand_ins: Mapping[str, Callable[..., object]]

    def message(self, ask: Ask | None = None) -> Any:
        """The child's next message that is not a question. Any proxies in it use `ask`."""
        return self.child.decoded(self.whole_message(ask), ask)

    def whole_message(self, ask: Ask | None = None) -> bytes:
        """The same, as it was sent."""
        while True:
            message = self.child.receive_whole()
            if not (self.stand_ins and message.startswith(QUESTION, codec.HEADER.size)):
                return message
            match self.child.decoded(message, ask):
                case ["ask", str(name), list(arguments), list(functions)] if name in self.stand_ins:
                    started = time.thread_time()
                    self.child.send(*self._answer(name, arguments, functions))
                    self.child.charge(time.thread_time() - started)
                case _:
                    return message

    def reply(self, ask: Ask | None = None) -> Reply:
        """Waits for what comes of a call."""
        return self.opened(self.whole_message(ask), ask)

    def opened(self, message: bytes, ask: Ask | None) -> Reply:
        match self.child.decoded(message, ask):
            case [kind, content, besides, str(printed)]:
                reply = Reply(content, printed=printed)
                match besides:
                    case [list(pairs), list(aliases), list(effects)]:
                        reply = Reply(content, None, _changes(pairs), printed, aliases, effects)
                if kind == "returned":
                    return reply
                if kind == "raised" and (raised := raised_from(content)):
                    return reply._replace(value=None, raised=raised)
        return self.child.reject()

    def _answer(self, name: str, arguments: list[object], functions: list[object]) -> list[object]:
        """`functions` are the places of the arguments that can be called."""
        failures: list[Failure] = []
        places = {place for place in functions if type(place) is int}
        given = [
            _Callback(self, a, failures) if place in places and type(a) is Proxy else a
            for place, a in enumerate(arguments)
        ]
        try:
            before = containers(copied(given)) if (used := containers(given)) else []
            with np.errstate(all="ignore"), redirect_stdout(printed := Printed()):
                value = self.stand_ins[name](*given)
            changed = changes(before, used)
            answer = ["answer", value, changed and codec.copy_of(changed), printed.text()]
        except Stopped as stopped:
            raise stopped.reason from None
        except Exception:  # the student chose the arguments, so anything may be wrong with them
            answer = ["no answer"]
        if failures:
            raise failures[0]
        return answer


def _changes(pairs: list[Any]) -> dict[int, object]:
    return {
        pair[0]: pair[1]
        for pair in pairs
        if type(pair) is list and pair[1:] and type(pair[0]) is int
    }


@dataclass
class _Callback:
    """A function that the student's code has passed to a stand-in. It stays in the child."""

    channel: Channel
    function: Proxy
    failures: list[Failure]

    def __call__(self, *arguments: object) -> object:
        return self.at_each(*([argument] for argument in arguments))[0]

    def at_each(self, *columns: Array | list[object]) -> Array:
        """Its value for each row of arguments, in one trip."""
        # A sampler may print any exception that passes through it, but stops quietly at a nan.
        count = len(columns[0])
        try:
            if not self.failures:
                self.channel.child.send("operate", "map", [self.function, *columns])
                if raised := (reply := self.channel.reply()).raised:
                    raise raised
                if (values := as_array(reply.value)) is not None:
                    return values[None] if count == 1 else values
        except MachineFault:  # the child raises its fault again, when it is next used
            pass
        except Failure as failure:
            self.channel.child.close()
            self.failures.append(Failure(failure.message, failure.status, failure.flag))
            self.failures[-1].error = failure.error
        return np.full(count, np.nan)
