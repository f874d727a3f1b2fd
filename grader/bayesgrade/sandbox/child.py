"""The process that student code runs in. It answers requests, and holds nothing secret."""

import importlib
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

from bayesgrade.failure import Unreadable
from bayesgrade.limits import MB
from bayesgrade.sandbox import wire
from bayesgrade.sandbox.patches import Patched
from bayesgrade.sandbox.proof import probe
from bayesgrade.sandbox.stand_ins import NoAnswer, stand_in
from bayesgrade.submission import surroundings
from bayesgrade.submission.errors import describe, is_about_surroundings
from bayesgrade.submission.loading import Loader
from bayesgrade.submission.module import Supervision
from bayesgrade.submission.outline import outline
from bayesgrade.values import Unsupported, copied, differs, plain


class Conversation:
    def __init__(self, requests: int, replies: int) -> None:
        self.requests, self.replies = os.fdopen(requests, "rb"), os.fdopen(replies, "wb")
        self.callbacks: list[Callable[..., object]] = []
        self.loader: Loader

    def send(self, *message: object) -> None:
        self.write(wire.encode(list(message)))

    def write(self, encoded: bytes) -> None:
        self.replies.write(encoded)
        self.replies.flush()

    def listen(self) -> Any:
        """Serve requests until an answer to our own question arrives."""
        while True:
            match pickle.load(self.requests):
                case ["call", request]:
                    self.write(self.call(request))
                case ["calls", requests, seconds]:
                    self.call_each(requests, seconds)
                case ["ping"]:
                    self.send("pong")
                case ["probe", *arguments]:
                    self.send("probed", probe(*arguments))
                case ["outline", *arguments]:
                    self.outline(*arguments)
                case ["load", request]:
                    self.load(request)
                case ["callback", number, points]:
                    self.send("returned", [self.callbacks[number](p) for p in points], [])
                case ["answer", value]:
                    return _with_tuples(value)
                case _:
                    raise NoAnswer

    def outline(self, *arguments: Any) -> None:
        try:
            self.send("outlined", *outline(*arguments))
        except Unreadable as reason:
            self.send("unreadable", str(reason))

    def load(self, request: dict[str, Any]) -> None:
        def announce(statement: str) -> None:
            surroundings.reset(request["seed"])
            self.send("running", statement)

        stand_ins = {spec[0]: stand_in(self.ask, *spec) for spec in request["stand_ins"]}
        supervision = Supervision(stand_ins, request["skipped"], announce)
        self.loader = Loader(request["code"], request["data"], supervision)
        self.send("loaded", *self.loader.load(request["main"], request["graded"]))

    def call_each(self, requests: list[bytes], seconds: float) -> None:
        replies, count, end = bytearray(), 0, time.monotonic() + seconds
        while count < len(requests) and len(replies) < MB and time.monotonic() < end:
            replies += self.call(requests[count])
            count += 1
        self.write(wire.encode(["answered", count]) + replies)

    def call(self, request: bytes) -> bytes:
        name, arguments, seed = pickle.loads(request)
        surroundings.reset(seed)
        function, originals = self.loader.function(name), copied(arguments)
        try:
            value = plain(function(*arguments))
        except BaseException as error:
            return wire.encode(["raised", describe(error), is_about_surroundings(error)])
        changed = [
            [i, now]
            for i, (now, before) in enumerate(zip(arguments, originals, strict=True))
            if differs(before, now)
        ]
        message = wire.encode(["returned", value, changed])
        if wire.fits(message):
            return message
        return wire.encode(["returned", Unsupported("far too many numbers"), []])

    def ask(self, name: str, arguments: list[object]) -> Any:
        """The reference's answer, which is worked out in the trusted process."""
        depth = len(self.callbacks)
        sent = [self.callback(a) if callable(a) else plain(a) for a in arguments]
        self.send("ask", name, sent)
        try:
            return self.listen()
        except NoAnswer:
            raise
        except BaseException as error:
            # A callback raised while the trusted process was waiting for its value.
            self.send("raised", describe(error), is_about_surroundings(error))
            raise
        finally:
            del self.callbacks[depth:]

    def callback(self, function: Callable[..., object]) -> wire.Callback:
        self.callbacks.append(Patched(lambda point: plain(function(point))))
        return wire.Callback(len(self.callbacks) - 1)


def _with_tuples(value: object) -> object:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value


def prepare() -> None:
    """All that can be done once, for every child."""
    surroundings.install()
    # Requests hold a Target, and a confined child could not read this package to find it.
    importlib.import_module("bayesgrade.target")


def detach() -> None:
    """Cut the standard streams off from the grader's."""
    null = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(null, stream)
    os.close(null)


def serve(requests: int, replies: int) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        Conversation(requests, replies).listen()


def _end_with_parent() -> None:
    with suppress(psutil.Error):
        psutil.Process(os.getppid()).wait()
    os._exit(1)


if __name__ == "__main__":
    pipes = os.dup(sys.stdin.fileno()), os.dup(sys.stdout.fileno())
    # A confined child is killed with its parent. This one has to see to that itself.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    prepare()
    detach()
    if "limited" in sys.argv:
        from bayesgrade.sandbox.rations import ration

        ration(threads_too=True)
    serve(*pipes)
