"""A student's functions, loaded in a child and offered to the engine as if they were here."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from bayesgrade.authoring.check import Functions
from bayesgrade.authoring.task import Task
from bayesgrade.core import limits
from bayesgrade.core.errors import Failure, TooSlow
from bayesgrade.core.settings import Settings
from bayesgrade.sandbox.budget import Budget, too_slow
from bayesgrade.sandbox.channel import Channel
from bayesgrade.sandbox.loads import Loads, Submitted, child_seed
from bayesgrade.sandbox.process import Child
from bayesgrade.submission.work import Setup, Work, reached


class Session(Work):
    def __init__(
        self,
        start: Callable[[], Child],
        tasks: Sequence[Task],
        seconds: float,
        files: Submitted,
        settings: Settings,
    ) -> None:
        self._start, self._tasks, self._settings = start, tasks, settings
        self._budget = Budget(seconds * settings.time_factor)
        self.loads = Loads(tasks, files, settings, self._budget)
        self._channel: Channel | None = None
        self._task, self._setup = tasks[0], Setup()
        """What the child is loaded for."""
        self._calls, self._seconds_used, self._printed = 0, 0.0, ""
        self._slow_runs: Counter[str] = Counter()

    def readings(self, task: Task) -> int:
        return len(self.loads.description(task).readings)

    def uses(self, task: Task) -> set[str]:
        return set(self.loads.description(task).uses)

    def shortcuts(self, task: Task) -> list[Task]:
        if not (self.takes_shortcuts and task.is_search):
            return []
        used = reached(self, task, {t.name: t for t in self._tasks})
        return [t for t in used if t.shortcut and not t.is_search]

    def forbidden(self, task: Task, reading: int) -> Sequence[str]:
        return self.loads.description(task).forbidden[reading]

    def is_last_resort(self, task: Task, reading: int) -> bool:
        return self.loads.description(task).readings[reading] == "plain run"

    def is_placeholder(self, task: Task) -> bool:
        return self.loads.description(task).is_placeholder

    def is_out_of_time(self) -> bool:
        return self._budget.left() <= 0

    def printed(self) -> str:
        return self._printed if self._settings.self_check else ""

    @contextmanager
    def open(self, task: Task, setup: Setup) -> Iterator[Functions]:
        if self._slow_runs[task.name] >= limits.SLOW_RUNS:
            raise TooSlow("It was too slow each time that it was tried.")
        old, new = (self.loads.description(t).first_reading for t in (self._task, task))
        if old != new or not setup == self._setup == Setup():
            self.close()
        self._task, self._setup, self._calls, self._seconds_used = task, setup, 0, 0.0
        self._loaded(task)
        try:
            yield {t.name: partial(self._call, task, t) for t in self._tasks}
            if self._channel and self._channel.child.status is None:
                self._channel.child.settle()
        except Failure as failure:
            # Whatever the failure left behind must not reach the next task.
            self.close()
            self._slow_runs[task.name] += failure.status == "too_slow"
            trouble = self.loads.troubles.get(task.name) or Failure("")
            failure.remarks += filter(None, [trouble.message, self.loads.description(task).remark])
            failure.review = failure.review or trouble.review
            if trouble.status == "too_slow":
                failure.status = "too_slow"
            raise

    def close(self) -> None:
        if self._channel:
            self._channel.child.close()
            self._channel = None

    def _call(self, graded: Task, task: Task, *arguments: object) -> object:
        self._calls, self._printed = self._calls + 1, ""
        child = (channel := self._loaded(task)).child
        # A task that has looped once will probably loop again. It is flagged whatever happens.
        share = limits.SHARE_AFTER_SLOW_RUN if self._slow_runs[graded.name] else 1
        one_call = task.seconds * self._settings.time_factor * share
        all_calls = limits.CALLS_PER_TASK * graded.seconds * self._settings.time_factor * share
        if one_call <= (left := all_calls - self._seconds_used):
            self._budget.allow(one_call, too_slow("The call", one_call))
        else:
            self._budget.allow(left, too_slow("This task's calls", all_calls))

        # A NumPy scalar would give nan where the student's own numbers raise an error.
        sent = [float(a) if isinstance(a, float) else a for a in arguments]
        started, channel.printed = child.clock(), ""
        seed, replaced = child_seed(self._settings, graded.name, self._calls), self._setup.stand_ins
        shortcuts = {t.name: t.shortcut for t in self.shortcuts(task) if t.name not in replaced}
        child.send("call", task.name, sent, seed, shortcuts)
        try:
            value = channel.returned(arguments)
        finally:
            self._seconds_used += max(child.clock() - started, 0)
            self._printed = channel.printed
        self._budget.keep(child.last_size)
        return value

    def _loaded(self, wanted: Task) -> Channel:
        channel = self._ready()
        if missing := self.loads.missing.get(wanted.name):
            raise Failure(missing.message, missing.status, missing.review)
        return channel

    def _ready(self) -> Channel:
        self._budget.require()
        while self._channel is None or self._channel.child.status is not None:
            self._budget.require()
            self.loads.require_loadable(self._task, self._setup)
            self._channel = Channel(self._start(), self._setup.stand_ins)
            self._budget.charge_for(self._channel.child)
            self.loads.load(self._channel, self._task, self._setup)
        return self._channel
