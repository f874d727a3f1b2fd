"""Rules on points and lateness. None of them affects how the work is checked."""

import math
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    InstanceOf,
    model_validator,
)

from bayesgrade.course import Course
from bayesgrade.formats import toml
from bayesgrade.formats.spreadsheet import read_text

DAY = timedelta(days=1)


def _end_of_day(value: object) -> object:
    return datetime.combine(value, time(23, 59, 59)) if type(value) is date else value


def _in_range(moment: datetime) -> datetime:
    if not 1970 < moment.year < 9000:
        raise ValueError("that year is out of range. For never, leave it out")
    return moment


Amount = Annotated[float, Field(ge=0, le=10_000)]
Share = Annotated[float, Field(ge=0, le=1)]
Moment = Annotated[datetime, BeforeValidator(_end_of_day), AfterValidator(_in_range)]


class Late(toml.Section):
    per_day: Share = 0
    """The share of the full marks that each day, or part of a day, costs."""
    zero_after_days: Amount | None = None
    grace_minutes: Amount = 0
    flagged_days: Amount = 1
    """How late to take work to be, when the LMS says only that it is late."""
    free_days: Annotated[Amount, Field(repr=False)] = 0
    """Each student's budget of late days for the term, which cost nothing."""

    def has_rule(self) -> bool:
        return bool(self.per_day) or self.zero_after_days is not None


class Credit(toml.Section):
    named: Share = 0
    """Of a task's points, for any mistake that has a name, unless its author gives it none."""
    mistakes: dict[str, Share] = {}
    slip: Annotated[Share, Field(repr=False)] = 0
    """For a failure that one edit repairs."""


class Rules(toml.Section):
    due: Moment | None = None
    points: dict[str, Amount] = {}
    written: Amount = 0
    rubric: dict[str, Amount] = {}
    column: str | None = None
    lines: bool = True
    """Whether students are shown their faulty lines."""


class Extension(toml.Section):
    student: str | int
    exercise: str | None = None
    """None is for every exercise."""
    days: Amount | None = None
    until: Moment | None = None

    @model_validator(mode="after")
    def _has_one_length(self) -> Self:
        if self.exercise == "":
            raise ValueError("exercise is empty. Name one, or leave that line out to cover all")
        if (self.days is None) == (self.until is None):
            raise ValueError("give either days or until")
        return self


class Policy(toml.Section):
    course: InstanceOf[Course]
    timezone: ZoneInfo | None = None
    late: Late = Late()
    credit: Credit = Credit()
    exercises: dict[str, Rules] = {}
    extensions: list[Extension] = []

    @model_validator(mode="after")
    def _names_real_things(self) -> Self:
        for name in [*self.exercises, *filter(None, (e.exercise for e in self.extensions))]:
            if name not in (known := self.course.exercises):
                raise ValueError(f"no exercise is called {name}. Try {', '.join(known)}")
        for name, rules in self.exercises.items():
            tasks = {task.name: task.points for task in self.course.exercises[name].tasks}
            if unknown := rules.points.keys() - tasks.keys():
                raise ValueError(f"{name} has no task {min(unknown)}. Try {', '.join(tasks)}")
            if not sum((tasks | rules.points).values()) + self.rules(name).written:
                raise ValueError(f"{name} is worth no points at all")
            rubrics = self.course.rubrics(self.course.exercises[name]) if rules.rubric else []
            if unknown := rules.rubric.keys() - {item for r in rubrics for item in r.items}:
                raise ValueError(f"the rubric of {name} has no item {min(unknown)}")
        for name in self.credit.mistakes:
            if name not in self.course.mistakes():
                raise ValueError(f"credit.mistakes: no mistake is called {name}")
        return self

    def rules(self, exercise: str) -> Rules:
        rules, known = self.exercises.get(exercise, Rules()), self.course.exercises.get(exercise)
        if known and known.written_points and "written" not in rules.model_fields_set:
            return rules.model_copy(update={"written": known.written_points})
        return rules

    def in_order_of_due_date(self, exercises: Iterable[str]) -> list[str]:
        """The order in which late days are spent. Those with no due date come last."""

        def due(exercise: str) -> float:
            moment = self.rules(exercise).due
            return self.instant(moment) if moment else math.inf

        return sorted(exercises, key=due)

    def instant(self, moment: datetime) -> float:
        """A time with no offset is in the course's time zone, or else in this computer's."""
        return (moment if moment.tzinfo else moment.replace(tzinfo=self.timezone)).timestamp()

    def deadline(self, exercise: str, extensions: Iterable[Extension]) -> datetime | None:
        if not (due := self.rules(exercise).due):
            return None
        # Days are added on the clock, so that an extension keeps its hour when the clocks change.
        due = self._on_the_clock(due) if due.tzinfo else due
        ends = [due, *(e.until or due + timedelta(days=e.days or 0) for e in extensions)]
        return max(ends, key=self.instant)

    def days_late(self, submitted: datetime, deadline: datetime) -> int:
        """A day ends at the deadline's hour on the course's clock, so it may last 23 or 25."""
        if self.instant(submitted) - self.instant(deadline) <= 60 * self.late.grace_minutes:
            return 0
        # Python subtracts two times of one zone by their clocks.
        late = self._on_the_clock(submitted) - self._on_the_clock(deadline)
        return max(math.ceil(late / DAY), 1)

    def _on_the_clock(self, moment: datetime) -> datetime:
        return datetime.fromtimestamp(self.instant(moment), self.timezone)


def read_policy(course: Course, path: Path) -> Policy:
    return checked_policy(course, toml.parsed(read_text(path), path), path)


def checked_policy(course: Course, fields: dict[str, object], source: object = "") -> Policy:
    return toml.checked(Policy, {"course": course, **fields}, source)
