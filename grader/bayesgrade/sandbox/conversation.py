"""The process that student code runs in. It answers requests, and holds nothing secret."""

import importlib
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

from bayesgrade.core.errors import DISK_ERRORS, Unreadable
from bayesgrade.core.values import Unsupported, copied, differs, plain
from bayesgrade.loader import notebook_shims, results
from bayesgrade.loader.answers import answers
from bayesgrade.loader.exceptions import describe, may_work_elsewhere, watch_file_sizes
from bayesgrade.loader.loading import Loader
from bayesgrade.loader.module import Supervision
from bayesgrade.loader.outline import outline
from bayesgrade.loader.shortcuts import Shortcuts, shortcuts_for
from bayesgrade.loader.source import Source
from bayesgrade.loader.stand_ins import NoAnswer, stand_in
from bayesgrade.sandbox import wire
from bayesgrade.sandbox.probe import probe


class Conversation:
    def __init__(self, requests: int, replies: int) -> None:
        self.requests, self.replies = os.fdopen(requests, "rb"), os.fdopen(replies, "wb")
        self.callbacks: list[Callable[..., object]] = []
        self.source: Source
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
                case ["call", *arguments]:
                    self.call(*arguments)
                case ["ping"]:
                    self.send("pong", os.getpid())
                case ["probe", *arguments]:
                    self.send("probed", probe(*arguments))
                case ["outline", *arguments]:
                    self.outline(*arguments)
                case ["answers", *arguments]:
                    self.send("answered", answers(*arguments))
                case ["read", *arguments]:
                    self.source = Source(*arguments)
                case ["read results", *arguments]:
                    self.source = results.Results(*arguments)
                case ["student_id"]:
                    self.send("returned", results.student_id(), [], "")
                case ["figures"]:
                    self.send("returned", results.figures(), [], "")
                case ["describe", forbid]:
                    self.send("described", self.source.describe(forbid))
                case ["load", request]:
                    self.load(request)
                case ["callback", number, *columns]:
                    self.send("returned", [*map(self.callbacks[number], *columns)], [], "")
                case ["answer", value]:
                    return _with_tuples(value)
                case _:
                    raise NoAnswer

    def outline(self, *arguments: Any) -> None:
        try:
            self.send("outlined", outline(*arguments))
        except Unreadable as reason:
            self.send("unreadable", str(reason))

    def load(self, request: dict[str, Any]) -> None:
        reading, cells = self.source.reading(*request["reading"]), [""]
        is_for_results = isinstance(self.source, results.Results)

        def announce(place: str, is_unrelated: bool) -> None:
            cells.append(place.partition(" ")[2])
            if not is_for_results:
                notebook_shims.reset(request["seed"])
            elif cells[-1] != cells[-2]:  # as in a notebook, a figure ends with its cell
                notebook_shims.close_figures()
            self.send("running", place, is_unrelated)

        if is_for_results:  # seeded only once, so that a chain can span statements
            notebook_shims.reset(request["seed"])
            if reading.is_plain_run:
                results.keep_figures()
        if request["own_data"]:
            results.lend_data(request["own_data"], request["account"])
        notebook_shims.allow_only(request["packages"])
        stand_ins = {
            n: stand_in(self.ask, n, *options) for n, options in request["stand_ins"].items()
        }
        supervision = Supervision(stand_ins, request["skipped"], announce)
        try:
            files = request["data"], request["folder"]
            self.loader = Loader(self.source, reading, *files, supervision)
        except OSError as error:
            if error.errno not in DISK_ERRORS:
                raise
            self.send("no room", error.strerror)
        else:
            self.send("loaded", *self.loader.load(request["graded"]))

    def call(self, name: str, arguments: list[object], seed: int, shortcuts: Shortcuts) -> None:
        printed, originals = notebook_shims.reset(seed), copied(arguments)
        try:
            with shortcuts_for(function := self.loader.functions[name], shortcuts):
                value = plain(function(*arguments))
        except BaseException as error:
            self.send("raised", describe(error), may_work_elsewhere(error), printed.text())
            return
        changed = [
            [i, now]
            for i, (now, before) in enumerate(zip(arguments, originals, strict=True))
            if differs(before, now)
        ]
        message = wire.encode(["returned", value, changed, printed.text()])
        if not wire.fits(message):
            message = wire.encode(["returned", Unsupported("far too many numbers"), [], ""])
        self.write(message)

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
            self.send("raised", describe(error), may_work_elsewhere(error), "")
            raise
        finally:
            del self.callbacks[depth:]

    def callback(self, function: Callable[..., object]) -> wire.Callback:
        self.callbacks.append(function)
        return wire.Callback(len(self.callbacks) - 1)


def _with_tuples(value: object) -> object:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value


def prepare() -> None:
    """All that can be done once, for every child."""
    notebook_shims.install()
    # As a KeyboardInterrupt, it would seem to be the student's own exception.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    watch_file_sizes()
    importlib.import_module("cloudpickle")  # for a function that a check passes
    # This leaves the readers' libraries imported, and their patterns compiled.
    outline("work.py", sample := b"%time pass\ndef f(x):\n    return x  # a remark", {"f": 1})
    answers([], ["Question"], ["f"], {"work.py": sample}, {})


def detach() -> None:
    """Cut the standard streams off from the grader's."""
    null = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(null, stream)
    os.close(null)


def serve(requests: int, replies: int) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        Conversation(requests, replies).listen()


def _end_with(grader: int) -> None:
    with suppress(psutil.Error):
        psutil.Process(grader).wait()
    os._exit(1)


if __name__ == "__main__":
    pipes, grader = (os.dup(sys.stdin.fileno()), os.dup(sys.stdout.fileno())), int(sys.argv[1])
    prepare()
    detach()
    if sys.argv[2] == "filter":
        from bayesgrade.sandbox.confine import call_filter, confine

        for module in sys.argv[3:]:
            with suppress(ImportError):
                importlib.import_module(module)
        confine(None, call_filter(), grader)
    else:
        # A confined child is killed with its parent. This one has to see to that itself.
        threading.Thread(target=_end_with, args=[grader], daemon=True).start()
    serve(*pipes)
