"""A student's work, loaded in a child and offered to the engine as if it were here."""

import copy
import json
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import replace

from bayesgrade.authoring.function import Arguments, Caller, Reply, call_here, packed
from bayesgrade.authoring.result_task import ResultTask
from bayesgrade.authoring.task import Task
from bayesgrade.core import codec, limits
from bayesgrade.core.errors import Failure, TooSlow
from bayesgrade.core.flags import Flag
from bayesgrade.core.proxy import Ask
from bayesgrade.core.settings import Settings
from bayesgrade.course import Exercise
from bayesgrade.formats import ids
from bayesgrade.sandbox.ahead import LookAhead, Sent
from bayesgrade.sandbox.budget import too_slow
from bayesgrade.sandbox.channel import Channel
from bayesgrade.sandbox.loads import Loads, Submitted, child_seed
from bayesgrade.sandbox.process import Child
from bayesgrade.submission.work import Description, Setup, Work

PAUSED = codec.encode(["paused"])
FAILS_HERE = Flag("not_loaded", "the code that works it out fails here")


class Session(Work):
    def __init__(
        self, start: Callable[[], Child], exercise: Exercise, files: Submitted, settings: Settings
    ) -> None:
        self._start, self._exercise, self._files, self._settings = start, exercise, files, settings
        self.shows_output, functions = settings.self_check, exercise.functions()
        self._functions = Loads(functions, files, settings, exercise.seconds())
        seconds = max(task.seconds for task in exercise.results or [ResultTask(0)])
        # The id is read as a result is. With a fixed seed, the same work has the same results.
        self._id: Task = ResultTask(0, name=ids.VARIABLE, seconds=seconds)
        runs = limits.RUNS_FOR_RESULTS + bool(functions)
        self._results = Loads(
            [self._id, *exercise.results], files, replace(settings, seed=0), runs * seconds
        )
        self._values: dict[object, dict[str, Reply | Failure]] = {}
        """By how the file was loaded, its results. A chain may take minutes, so it is run once."""

        self._channel: Channel | None = None
        self._loaded_for: tuple[Task, Setup] | None = None
        self._slow_runs: Counter[Task] = Counter()
        self._reordered: set[Task] = set()
        # The rest is about the current run of one task's checks.
        self._task: Task = self._id
        self._setup = Setup()
        self._calls, self._seconds_used, self._began = 0, 0.0, 0.0
        self._ahead = LookAhead()

    @property
    def notes(self) -> list[str]:
        return [*dict.fromkeys([*self._functions.notes, *self._results.notes])]

    def describe(self, task: Task) -> Description:
        return self._loads(task).description(task)

    def ids(self) -> tuple[str, str]:
        reply = self._all_results(Setup()).get(ids.VARIABLE)
        typed = (
            ids.as_id(reply.value) if isinstance(reply, Reply) and type(reply.value) is str else ""
        )
        return self._files.account or typed, typed

    def with_data(self, data: object) -> AbstractContextManager[Work]:
        self.close()
        files = replace(self._files, own_data=lambda student_id: copy.deepcopy(data))
        return closing(Session(self._start, self._exercise, files, self._settings))

    def shortcuts(self, task: Task) -> list[Task]:
        if not (self.takes_shortcuts and task.is_search):
            return []
        return [
            t for t in self.reached(task, self._functions.tasks) if t.shortcut and not t.is_search
        ]

    def look_ahead(self, task: Task, calls: Iterable[bytes]) -> Iterator[bytes]:
        def send(batch: Sequence[bytes], first: int) -> list[Sent]:
            seeds = [self._seed("planned", first + number) for number in range(len(batch))]
            return self._send(task, batch, seeds)

        self._ahead = LookAhead()
        # Blame depends on which stand-ins were called, so then no call is made before its time.
        if self._setup.stand_ins or self._setup.from_models or task in self._reordered:
            return iter(())
        return self._ahead.digests(task, [*calls], send)

    def has_kept_to_plan(self) -> bool:
        return self._ahead.is_followed

    def has_reordered(self, task: Task) -> bool:
        return task in self._reordered

    def is_running_late(self) -> bool:
        used = self._seconds_used + time.thread_time() - self._began
        return used > self._for_all_calls() * limits.SHARE_FOR_DRAWN_INPUTS

    def is_out_of_time(self) -> bool:
        return self._functions.budget.left() <= 0 or self._results.budget.left() <= 0

    @contextmanager
    def open(self, task: Task, setup: Setup) -> Iterator[Caller]:
        if self._slow_runs[task] >= limits.SLOW_RUNS:
            raise TooSlow("It was too slow each time that it was tried.")
        self._task, self._setup, self._calls, self._seconds_used = task, setup, 0, 0.0
        self._began, self._ahead = time.thread_time(), LookAhead()
        if task.is_result:
            self._result(task)
            yield self._call
            return
        if setup != Setup():
            self.close()
        self._loaded(task)
        try:
            yield self._call
            if self._channel and self._channel.child.status is None:
                self._channel.child.settle()
        except Failure as failure:
            self.close()  # whatever the failure left behind must not reach the next task
            self._slow_runs[task] += failure.status == "too_slow"
            trouble = self._functions.troubles.get(task.name) or Failure("")
            failure.remarks += filter(None, [trouble.message, self.describe(task).remark])
            failure.flag = failure.flag or trouble.flag
            if trouble.status == "too_slow":
                failure.status = "too_slow"
            raise

    def child_with(self, task: Task) -> Child:
        """A child that has loaded the task's code. The caller must close it."""
        return self._ready(task, Setup()).child

    def figures(self) -> dict[str, str]:
        """The last few that a run of the whole file draws, as data URIs."""
        if not self._values:
            self._all_results(Setup())  # the first load describes the other readings
        with suppress(Failure, ValueError, RecursionError):
            channel = self._ready(self._id, Setup(len(self.describe(self._id).readings) - 1))
            drawn = self._request(channel, self._id, None, "figures").value
            if type(drawn) is bytes and isinstance(pictures := json.loads(drawn), dict):
                kept = [*pictures.items()][: limits.PICTURES]
                return {name[:30]: str(uri)[: 2 * limits.PICTURE_SIZE] for name, uri in kept}
        return {}

    def close(self) -> None:
        if self._channel:
            self._channel.child.close()
            self._channel = self._loaded_for = None

    def _call(self, task: Task, arguments: Arguments) -> Reply:
        if task.is_result:
            self._stray()
            return self._result(task)
        if (reply := self._ahead.take(task, call := packed(arguments))) is None:
            self._stray()
            self._calls += 1
            (reply,) = self._send(task, [call], [self._seed(self._calls)])
        if isinstance(reply, Failure):
            raise reply
        assert self._channel
        return self._channel.opened(reply, self._asker(self._channel, task, arguments))

    def _stray(self) -> None:
        if self._ahead.stray():
            self._reordered.add(self._task)

    def _seed(self, *occasion: object) -> int:
        return child_seed(self._settings, self._task.name, *occasion)

    def _send(self, task: Task, calls: Sequence[bytes], seeds: list[int]) -> list[Sent]:
        """Makes these calls of one function. The child may stop after any of them.

        Each reply is left as it was sent, since many never need to be decoded.
        """
        child, replies = (channel := self._loaded(task)).child, list[Sent]()
        shortcuts = {
            t.name: t.shortcut for t in self.shortcuts(task) if t not in self._setup.stand_ins
        }
        self._allow(task)
        started, ask = child.clock(), self._asker(channel, task, ())
        child.send("calls", task.name, [*zip(calls, seeds, strict=True)], shortcuts)
        try:
            while len(replies) < len(calls):
                if (reply := channel.whole_message(ask)) == PAUSED:
                    if replies:
                        break
                    child.reject()
                self._functions.budget.keep(len(reply))
                replies.append(reply)
        except Failure as failure:
            child.close()
            replies.append(failure)
        self._seconds_used += max(child.clock() - started, 0)
        return replies

    def _allow(self, task: Task) -> None:
        """Sets the time that the next call may take."""
        one_call, all_calls = task.seconds * self._patience(), self._for_all_calls()
        if one_call <= (left := all_calls - self._seconds_used):
            self._loads(task).budget.allow(one_call, too_slow("The call", one_call))
        else:
            self._loads(task).budget.allow(left, too_slow("This task's calls", all_calls))

    def _for_all_calls(self) -> float:
        return limits.CALLS_PER_TASK * self._task.seconds * self._patience()

    def _patience(self) -> float:
        """A task that has looped once will probably loop again. It is flagged whatever happens."""
        share = limits.SHARE_AFTER_SLOW_RUN if self._slow_runs[self._task] else 1
        return self._settings.time_factor * share

    def _asker(self, channel: Channel, task: Task, arguments: Arguments) -> Ask:
        """How the proxies that come from one call reach their objects."""

        def ask(operation: str, *operands: object) -> object:
            if channel.child.status is not None:
                raise TypeError("the object belongs to a run of your code that has ended")
            # Otherwise `answer.equals(expected)` would be the student's own object to decide.
            if operation == "call" and any(operands[1:]) and self._should_be_data(task, arguments):
                raise TypeError("it is an object of your own, where plain data are expected")
            reply = self._request(channel, task, ask, "operate", operation, operands)
            if reply.raised:
                raise reply.raised
            return reply.value

        return ask

    def _should_be_data(self, task: Task, arguments: Arguments) -> bool:
        """Whether the model's answer to this call has no proxies in it."""
        if not task.secret_file:
            return False
        if task.is_result:
            model = self._exercise.with_model_answers(task, self.ids()[0])
            return codec.is_data(task.worked_out(model))
        reply = call_here(task.right_answer, arguments)
        return not reply.raised and codec.is_data(reply.value)

    def _request(self, channel: Channel, task: Task, ask: Ask | None, *message: object) -> Reply:
        self._allow(task)
        self._stray()
        started = channel.child.clock()
        channel.child.send(*message)
        try:
            reply = channel.reply(ask)
        finally:
            self._seconds_used += max(channel.child.clock() - started, 0)
        self._loads(task).budget.keep(channel.child.last_size, free=0)
        return reply

    def _result(self, task: Task) -> Reply:
        setup = self._setup if self._task.is_result else replace(self._setup, reading=0)
        readings = self.describe(self._id).readings
        if earlier := readings[setup.reading].earlier:
            # One result's earlier reading must not give another task a value that was replaced.
            is_loaded = task is not self._task and any(r.earlier == task.name for r in readings)
            setup = setup if earlier == task.name or is_loaded else replace(setup, reading=0)
        reply = self._all_results(setup)[task.name]
        if isinstance(reply, Reply) and not (
            self._is_loaded_for(task, setup) or codec.is_data(reply.value)
        ):
            reply = self._all_results(setup, again=True)[task.name]  # its proxy's child has gone
        if isinstance(failure := reply if isinstance(reply, Failure) else reply.raised, Failure):
            # It may well have had a value in the student's own session.
            failure = (
                copy.copy(failure)
                if failure.error
                else Failure(failure.message, failure.status, failure.flag)
            )
            failure.flag = failure.flag or (
                FAILS_HERE if failure.status != "not_attempted" else None
            )
            raise failure
        return reply  # type: ignore[return-value]

    def _all_results(self, setup: Setup, *, again: bool = False) -> dict[str, Reply | Failure]:
        key = setup.reading, *setup.stand_ins.items(), setup.own_where_undefined
        if again or key not in self._values:
            found: dict[str, Reply | Failure] = {}
            for task in self._results.tasks:
                try:
                    channel = self._ready(task, setup)
                    if task is not self._id and (missing := self._results.missing.get(task.name)):
                        raise missing
                    ask = self._asker(channel, task, ())
                    found[task.name] = self._request(channel, task, ask, "result", task.name)
                except Failure as failure:
                    found[task.name] = failure
            self._values[key] = found
        return self._values[key]

    def _loaded(self, wanted: Task) -> Channel:
        """A child that has this function, as the current run needs it."""
        if self._task.is_result:
            channel = self._ready(wanted, replace(self._setup, reading=0))
        else:
            channel = self._ready(self._task, self._setup)
        if missing := self._functions.missing.get(wanted.name):
            raise Failure(missing.message, missing.status, missing.flag)
        return channel

    def _ready(self, task: Task, setup: Setup) -> Channel:
        loads = self._loads(task)
        loads.budget.require()
        if not self._is_loaded_for(task, setup):
            self.close()
        while self._channel is None or self._channel.child.status is not None:
            loads.budget.require()
            loads.require_loadable(task, setup)
            stand_ins = {other.name: answer for other, answer in setup.stand_ins.items()}
            self._channel, self._loaded_for = Channel(self._start(), stand_ins), (task, setup)
            loads.budget.charge_for(self._channel.child)
            loads.load(self._channel, task, setup)
        return self._channel

    def _is_loaded_for(self, task: Task, setup: Setup) -> bool:
        if not (self._loaded_for and self._channel and self._channel.child.status is None):
            return False
        loaded, how = self._loaded_for
        if (how is not setup and how != setup) or loaded.is_result != task.is_result:
            return False
        if task.is_result or task is loaded:
            return True
        is_alike = self.describe(loaded).first_reading == self.describe(task).first_reading
        return is_alike and setup == Setup()

    def _loads(self, task: Task) -> Loads:
        return self._results if task.is_result else self._functions
