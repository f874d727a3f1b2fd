"""`pytest checks`: each of a course's checks as a pytest item, run by the grader's own engine.

The items test the model answers, or with `--submission` a student's file in the sandbox.
"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from bayesgrade.authoring.check import Check
from bayesgrade.authoring.task import Task
from bayesgrade.core.errors import BrokenCheck, UsageError
from bayesgrade.core.settings import Settings
from bayesgrade.course import Course, Exercise, read_course
from bayesgrade.engine import marking
from bayesgrade.feedback.text import render_task
from bayesgrade.formats import ids
from bayesgrade.jobs.one_exercise import submitted
from bayesgrade.jobs.one_file import launcher_for
from bayesgrade.jobs.outlines import Children, outlines
from bayesgrade.sandbox.launcher import USUAL
from bayesgrade.sandbox.session import Session
from bayesgrade.submission.choosing import Chooser
from bayesgrade.submission.reading import read_with_neighbours
from bayesgrade.submission.work import ModelWork, Work


class ChecksFile(pytest.File):
    def __init__(self, *, course_folder: Path, **options: Any) -> None:
        super().__init__(**options)
        self._course_folder = course_folder
        self.work: Work

    def collect(self) -> Iterator[pytest.Item]:
        try:
            self._course = read_course(self._course_folder)
            if (name := self.path.stem) not in self._course.exercises:
                raise UsageError(f"{name} is not among the `exercises` in course.toml. Add it.")
            self.exercise = self._course.exercises[name]
            checks = [(task, check) for task in self.exercise.tasks for check in task.checks()]
        except (BrokenCheck, UsageError) as error:
            raise self.CollectError(error) from None
        for task, check in checks:
            name = f"{task.name}.{check.name}" if check.is_declared else check.name
            yield CheckItem.from_parent(self, name=name, file=self, task=task, check=check)

    def setup(self) -> None:
        if not (file := self.config.getoption("submission")):
            self.work = ModelWork(self.exercise, ids.EXAMPLE_ID, {})
            return
        try:
            self.work = self._submission(self._course, self.config.invocation_params.dir / file)
        except (OSError, UsageError) as error:
            raise pytest.exit.Exception(str(error), pytest.ExitCode.USAGE_ERROR) from None

    def _submission(self, course: Course, path: Path) -> Work:
        path.stat()
        (folder, own), settings = read_with_neighbours(path), Settings(self.seed)
        launcher = launcher_for(course, path, None, False, USUAL)
        self.addfinalizer(launcher.close)
        with closing(children := Children(launcher, course, folder)):
            readable, unreadable = outlines(course, folder, children, settings)
        files = {item.file for item in self.session.items if isinstance(item, CheckItem)}
        wanted = [file.exercise.name for file in files]
        choices = Chooser(readable).choose([*course.exercises.values()], own, None)
        if not (found := {c.exercise.name: c for c in choices if c.exercise.name in wanted}):
            why = (
                "; ".join(unreadable.values()) or f"it has no answer to {', '.join(sorted(wanted))}"
            )
            raise UsageError(f"{path} cannot be checked: {why}.")
        if not (choice := found.get(self.exercise.name)):
            pytest.skip(f"{path.name} is for another exercise")
        session = Session(
            children.fresh_child, self.exercise, submitted(course, choice, folder), settings
        )
        self.addfinalizer(session.close)
        return session

    @property
    def seed(self) -> int:
        return int(self.config.getoption("grading_seed"))


class CheckItem(pytest.Item):
    def __init__(self, *, file: ChecksFile, task: Task, check: Check, **options: Any) -> None:
        super().__init__(**options)
        self.file, self._task, self._check = file, task, check
        self.extra_keyword_matches.add(task.name)
        self.own_markers += check.item.iter_markers() if check.item else []

    def runtest(self) -> None:
        file = self.file
        alone: Exercise = replace(file.exercise, pasted=(), tasks=[self._task])
        report = marking.grade(alone, file.work, file.seed, only=self._check)
        if not report.tasks:
            pytest.fail("\n".join(report.notes), pytrace=False)
        if report.tasks[0].needs_work:
            pytest.fail(render_task(replace(report.tasks[0], score=None)), pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, BrokenCheck | UsageError):
            return "\n".join([str(excinfo.value), *getattr(excinfo.value, "details", ())])
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._check.place[1] - 1, self.name
