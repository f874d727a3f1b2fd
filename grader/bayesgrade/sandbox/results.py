"""Running a student's file for the values that it reports, and for its figures."""

import copy
import json
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache

from bayesgrade.authoring.result_task import ResultTask
from bayesgrade.authoring.task import Task
from bayesgrade.core import limits
from bayesgrade.core.errors import Failure
from bayesgrade.core.settings import Settings
from bayesgrade.core.values import plain
from bayesgrade.course import Exercise
from bayesgrade.engine.results import Reported, Value
from bayesgrade.formats import ids
from bayesgrade.sandbox.budget import too_slow
from bayesgrade.sandbox.loads import Submitted
from bayesgrade.sandbox.process import Child
from bayesgrade.sandbox.session import Session
from bayesgrade.submission.work import Setup

WHOLE_FILE = Setup(reading=1)


class ResultSession(Session):
    """A chain may take minutes, so one child gives every value."""

    def __init__(
        self, start: Callable[[], Child], exercise: Exercise, files: Submitted, settings: Settings
    ) -> None:
        self._exercise, self._files = exercise, files
        seconds = max(task.seconds for task in exercise.results or [ResultTask(0)])
        # The id is read as a result is, and is there even if the exercise has only a figure.
        tasks = [ResultTask(0, name=ids.VARIABLE, seconds=seconds), *exercise.results]
        # A fixed seed gives the same work the same random numbers on every upload.
        super().__init__(
            start, tasks, limits.RUNS_FOR_RESULTS * seconds, files, replace(settings, seed=0)
        )

    def runs(self) -> Iterator[Reported]:
        """First what the values plainly depend on, and then the whole file."""
        earlier, results = cache(self._earlier), self._exercise.results
        for setup in (Setup(), WHOLE_FILE):
            self._use(setup)
            values = {task.name: self._value(task) for task in results}
            typed_id = ids.as_id(self._ask("student_id"))
            yield Reported(
                values,
                student_id=self._files.account or typed_id,
                id_in_file=typed_id,
                computed=[t.name for t in results if not self.loads.description(t).is_typed],
                has_working=bool(self.uses(self._task)),
                earlier=earlier,
                runs_on=self._runs_on,
            )

    def _earlier(self, task: ResultTask) -> list[Value]:
        """The values that a result had before later statements changed it."""
        values = []
        for reading in range(WHOLE_FILE.reading + 1, self.readings(task)):
            self._use(Setup(reading), task)
            values.append(self._value(task))
        return values

    def _runs_on(self, data: object) -> Iterator[Reported]:
        """Runs in which `my_data` gives these data. They have a time limit of their own."""
        files = replace(self._files, own_data=lambda student_id: copy.deepcopy(data))
        with closing(ResultSession(self._start, self._exercise, files, self._settings)) as session:
            yield from session.runs()

    def figures(self) -> dict[str, str]:
        if not self._exercise.results:
            self._ask("student_id")  # the first reading describes the others, and none has run yet
        self._use(WHOLE_FILE)
        drawn = self._ask("figures")
        with suppress(ValueError, RecursionError):
            if isinstance(drawn, bytes) and isinstance(pictures := json.loads(drawn), dict):
                most = 2 * limits.PICTURE_SIZE
                return {
                    n[:30]: str(uri)[:most] for n, uri in [*pictures.items()][: limits.PICTURES]
                }
        return {}

    def _use(self, setup: Setup, task: Task | None = None) -> None:
        """The first two readings are the same for every task, and so need not name one."""
        task = task or self._tasks[0]
        if (task, setup) != (self._task, self._setup):
            self.close()
            self._task, self._setup = task, setup

    def _value(self, task: ResultTask) -> Value:
        try:
            return plain(self._call(task, task))
        except Failure as failure:
            return failure

    def _ask(self, what: str) -> object:
        with suppress(Failure):
            channel, seconds = self._ready(), limits.READING_SECONDS * self._settings.time_factor
            self._budget.allow(seconds, too_slow("It", seconds))
            channel.child.send(what)
            return channel.returned()
        return None
