"""The process that student code runs in. It answers requests, and holds nothing secret."""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

import psutil

from bayesgrade.core import codec, proxy
from bayesgrade.core.aliases import aliases_in
from bayesgrade.core.errors import DISK_ERRORS, Unreadable
from bayesgrade.core.values import changes, containers, invoke, overwrite
from bayesgrade.formats import ids
from bayesgrade.kernel.student import Kernel
from bayesgrade.kernel.tester import Tester
from bayesgrade.kernel.work import Notebooks
from bayesgrade.loader import notebook_shims, results
from bayesgrade.loader.answers import answers
from bayesgrade.loader.exceptions import describe, flag_code, watch_file_sizes
from bayesgrade.loader.loading import Loader
from bayesgrade.loader.module import Supervision
from bayesgrade.loader.outline import outline
from bayesgrade.loader.shortcuts import Shortcuts, shortcuts_for
from bayesgrade.loader.source import Source
from bayesgrade.loader.stand_ins import NoAnswer, stand_in
from bayesgrade.loader.workbench import Workbench
from bayesgrade.sandbox.probe import probe

LONGEST_BATCH = 0.05
"""In seconds. A batch ends after this long, so that the limit on one call suits the whole of it."""


class Conversation:
    def __init__(self, requests: int, replies: int) -> None:
        self.requests, self.replies = os.fdopen(requests, "rb"), os.fdopen(replies, "wb")
        self.source: Source
        self.loader: Loader
        self.notebooks: Notebooks
        self.kernel: Kernel
        self.tester: Tester
        self.workbench: Workbench

    def send(self, *message: object) -> None:
        self.write(codec.encode([*message], proxy.keep))

    def write(self, message: bytes) -> None:
        self.replies.write(message)
        self.replies.flush()

    def listen(self) -> Any:
        """Serve requests until an answer to our own question arrives."""
        while True:
            match pickle.load(self.requests):
                case ["calls", *arguments]:
                    self.calls(*arguments)
                case ["answer", *reply]:
                    return reply
                case ["operate", operation, operands]:
                    self.reply(partial(proxy.OPERATIONS[operation], *operands))
                case ["result", ids.VARIABLE]:
                    self.reply(results.student_id)
                case ["result", name]:
                    self.reply(self.loader.functions[name])
                case ["figures"]:
                    self.reply(results.figures)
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
                    self.source = results.ResultsSource(*arguments)
                case ["describe", forbid]:
                    self.send("described", self.source.describe(forbid))
                case ["load", request]:
                    self.load(request)
                case ["relayed", sent]:
                    self.kernel.serve(sent)
                case ["run", *arguments]:
                    self.kernel.run(*arguments)
                case ["test", *arguments]:
                    self.send("tested", self.tester.test(*arguments))
                case ["stand in", place]:
                    self.send("tested", self.tester.stand_in(place))
                case ["asked", question]:
                    self.send("tested", self.tester.link.answer(question))
                case ["be a kernel", given, own, seed]:
                    self.kernel = Kernel(given, own, seed, self.write, self.relayed)
                case ["be a tester", notebook, given, words, seed]:
                    self.tester = Tester(notebook, given, words, seed, self.relay)
                case ["be a workbench", *arguments]:
                    self.workbench = Workbench(self.loader, *arguments)
                case ["workbench", request, *arguments]:
                    self.reply(partial(getattr(self.workbench, request), *arguments))
                case ["recognise", files, known]:
                    self.notebooks = Notebooks(files)
                    self.send(
                        "recognised", self.notebooks.likenesses(known), self.notebooks.unreadable
                    )
                case ["read notebook", *arguments]:
                    self.send("read", self.notebooks.read(*arguments))
                case _:
                    raise NoAnswer

    def relay(self, request: bytes) -> bytes:
        """Has the trusted process pass this to the student's side, and gives what comes back."""
        self.send("relay", request)
        return self.relayed()

    def relayed(self) -> bytes:
        message: bytes = pickle.load(self.requests)[1]
        return message

    def outline(self, *arguments: Any) -> None:
        try:
            self.send("outlined", outline(*arguments))
        except Unreadable as reason:
            self.send("unreadable", str(reason))

    def load(self, request: dict[str, Any]) -> None:
        reading, cells = self.source.reading(*request["reading"]), [""]
        is_for_results = isinstance(self.source, results.ResultsSource)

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

    def calls(self, name: str, batch: list[tuple[bytes, int]], shortcuts: Shortcuts) -> None:
        """Each call in the batch has its pickled arguments, and a seed for random numbers."""
        function, end = self.loader.functions[name], time.monotonic() + LONGEST_BATCH
        for number, (sent, seed) in enumerate(batch, 1):
            printed, arguments = notebook_shims.reset(seed), pickle.loads(sent)
            used, effects = containers(arguments), list[Any]()
            with shortcuts_for(function, shortcuts) if shortcuts else nullcontext():
                kind, content = _outcome(partial(invoke, function, arguments, effects))
            changed, aliases = [], []
            with suppress(Exception):  # the student's code may have broken what these need
                if used:
                    changed = [*map(list, changes(containers(pickle.loads(sent)), used).items())]
                aliases = aliases_in(content, arguments)
            besides = [changed, aliases, effects] if changed or aliases or effects else None
            self.send_outcome(kind, content, besides, printed.text())
            if number < len(batch) and time.monotonic() > end:
                self.send("paused")
                return

    def reply(self, call: Callable[[], object]) -> None:
        self.send_outcome(*_outcome(call), None, "")

    def send_outcome(self, kind: str, content: object, besides: object, printed: str) -> None:
        try:
            self.send(kind, content, besides, printed)
        except Exception as error:  # too large, or an odd object has raised as it was taken apart
            is_ours = isinstance(error, codec.CannotCopy)
            description = str(error) if is_ours else "a value that could not be copied"
            kept = codec.Uncopied(content, description) if kind == "returned" else content
            self.send(kind, kept, None, printed)

    def ask(self, name: str, arguments: list[object]) -> Any:
        """The model's answer, which is worked out in the trusted process."""
        try:
            self.send("ask", name, arguments, [n for n, a in enumerate(arguments) if callable(a)])
        except codec.CannotCopy:
            self.send("ask", name, [], [])  # so that the stand-in still learns that it was wanted
        value, changed, printed = self.listen()
        for place, container in enumerate(containers(arguments) if changed else ()):
            if place in changed:
                overwrite(container, changed[place])
        print(end=printed)
        return value


def _outcome(call: Callable[[], object]) -> tuple[str, object]:
    try:
        return "returned", call()
    except BaseException as error:
        return "raised", [error, *describe(error), flag_code(error)]


def prepare() -> None:
    """All that can be done once, for every child."""
    notebook_shims.install()
    # As a KeyboardInterrupt, it would seem to be the student's own exception.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    watch_file_sizes()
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
    notebook_shims.preload(sys.argv[3:])
    if sys.argv[2] == "filter":
        from bayesgrade.sandbox.confine import call_filter, confine

        confine(None, call_filter(), grader)
    else:
        # A confined child is killed with its parent. This one has to see to that itself.
        threading.Thread(target=_end_with, args=[grader], daemon=True).start()
    serve(*pipes)
