"""`last-options.json`: the options that a results folder goes on using until others are given."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bayesgrade.batch.groups import read_groups
from bayesgrade.batch.records import keep, read_record, write_record
from bayesgrade.batch.results import GRADEBOOK, OPTIONS, RECORDS, SEEDS
from bayesgrade.core.errors import UsageError
from bayesgrade.core.places import COURSE_VARIABLE
from bayesgrade.core.settings import Settings
from bayesgrade.course import default_course, read_course
from bayesgrade.course.course import digest_of
from bayesgrade.integrations.gradebook import Gradebook
from bayesgrade.integrations.systems import read_gradebook
from bayesgrade.marks.policy import Policy, read_policy


@dataclass(frozen=True)
class GivenOptions:
    """The command's options that can change a mark. One that was left out is None."""

    course: Path | None = None
    policy: Path | None = None
    time_factor: float | None = None
    gradebook: Path | None = None
    groups: Path | None = None
    exercises: Sequence[str] = ()
    column: str | None = None


@dataclass(frozen=True)
class Copy:
    """A copy of a file that an option named, since the original may be edited or deleted later."""

    original: str
    name: str
    """Its path within the results folder."""


@dataclass(frozen=True)
class AssignmentOptions:
    """The options that hold for one assignment only."""

    exercises: tuple[str, ...] = ()
    is_named: bool = False
    """Whether `--exercise` named them."""
    column: str | None = None
    gradebook: Copy | None = None
    groups: Copy | None = None


@dataclass
class Remembered:
    course: str | None = None
    policy: Copy | None = None
    time_factor: float | None = None
    assignments: list[AssignmentOptions] = field(default_factory=list)
    """The latest comes first."""


class Options:
    """This run's options: those given, or else those remembered. A faulty one raises UsageError."""

    def __init__(self, out: Path, given: GivenOptions) -> None:
        self._out, self.given = out, given
        exists = (out / OPTIONS).exists()
        self._then = then = read_record(out / OPTIONS, Remembered) if exists else Remembered()
        self._course = given.course or os.environ.get(COURSE_VARIABLE)
        if not self._course and then.course and not Path(then.course).is_dir():
            raise UsageError(
                f"{out} was graded with the course in {then.course}, which is not there now. "
                "Give its new place with --course."
            )
        folder = self._course or then.course
        self.course = read_course(Path(folder)) if folder else default_course()
        path = given.policy or self._path(then.policy)
        self.policy = read_policy(self.course, path) if path else Policy(course=self.course)
        self.has_policy, self.time_factor = bool(path), given.time_factor or then.time_factor
        chosen = self.course.chosen(given.exercises) if given.exercises else []
        self.named = tuple(sorted({exercise.name for exercise in chosen}))
        if given.gradebook and given.gradebook.resolve() == (out / GRADEBOOK).resolve():
            raise UsageError(
                "give --gradebook your own export, and not the copy that was filled in."
            )

    def settings(self, *, confined: bool) -> Settings:
        return Settings(time_factor=self.time_factor or Settings.time_factor, confined=confined)

    def latest_gradebook(self) -> Gradebook | None:
        """The one that was given, or else the last that was, for any assignment."""
        latest = next((a for a in self._then.assignments if a.gradebook), AssignmentOptions())
        return self.lms_files(latest)[0]

    def known_ids(self) -> set[str]:
        """The ids in the latest gradebook, which help to read the names in a download."""
        return {*gradebook.by_id} if (gradebook := self.latest_gradebook()) else set()

    def assignment(
        self, exercises: tuple[str, ...], formerly: tuple[str, ...] = ()
    ) -> AssignmentOptions:
        """The options for these exercises, whose download was `formerly` taken to be for others."""
        known = {a.exercises: a for a in self._then.assignments if a.exercises}
        files = known.get(formerly, AssignmentOptions())
        then = known.get(exercises) or AssignmentOptions(
            exercises, False, None, files.gradebook, files.groups
        )
        is_named = bool(self.named) or (then.is_named and {*exercises} <= {*self.course.exercises})
        return replace(then, is_named=is_named, column=self.given.column or then.column)

    def lms_files(self, assignment: AssignmentOptions) -> tuple[Gradebook | None, dict[str, str]]:
        """Reads the assignment's gradebook, and the group of each student."""
        path = self.given.groups or self._path(assignment.groups)
        groups = read_groups(path) if path else {}
        path = self.given.gradebook or self._path(assignment.gradebook)
        return read_gradebook(path, groups) if path else None, groups

    def remember(self, assignment: AssignmentOptions) -> None:
        """Call this only once the run can no longer be refused."""
        now = replace(self._then, time_factor=self.time_factor)
        if self._course:
            now.course = str(Path(self._course).expanduser().resolve())
        now.policy = self._copy(self.given.policy) or now.policy
        gradebook = self._copy(self.given.gradebook) or assignment.gradebook
        groups = self._copy(self.given.groups) or assignment.groups
        others = [a for a in now.assignments if a.exercises != assignment.exercises]
        now.assignments = [replace(assignment, gradebook=gradebook, groups=groups), *others]
        write_record(self._out / OPTIONS, now)

    def remarks(self, assignment: AssignmentOptions, *, has_earlier_seed: bool) -> Iterator[str]:
        """Lines that tell staff which options this run has taken from earlier ones."""
        given, then = self.given, self._then
        copies = {
            "--policy": None if given.policy else then.policy,
            "--gradebook": None if given.gradebook else assignment.gradebook,
            "--groups": None if given.groups else assignment.groups,
        }
        is_named = assignment.is_named and not given.exercises
        values = {
            "--course": None if self._course else then.course,
            "--time-factor": None
            if given.time_factor or self.time_factor == 1
            else self.time_factor,
            "--seed": f"as in {SEEDS}" if has_earlier_seed else None,  # it is secret
            **{option: copy and Path(copy.original).name for option, copy in copies.items()},
            "--column": None if given.column else assignment.column,
            "--exercise": ",".join(assignment.exercises) if is_named else None,
        }
        if used := [f"{option} {value}" for option, value in values.items() if value]:
            yield f"Remembered from an earlier run: {'; '.join(used)}."
        for option, copy in copies.items():
            if copy and self._has_changed(copy):
                yield f"{copy.original} has changed since then. To use it, give {option} again."

    def _has_changed(self, copy: Copy) -> bool:
        original = Path(copy.original)
        is_there = os.access(original, os.R_OK) and original.is_file()
        return is_there and original.read_bytes() != (self._out / copy.name).read_bytes()

    def _path(self, copy: Copy | None) -> Path | None:
        return self._out / copy.name if copy else None

    def _copy(self, path: Path | None) -> Copy | None:
        if not path:
            return None
        content = path.read_bytes()
        name = f"{RECORDS}/options/{digest_of([content])}/{path.name}"
        keep(self._out / name, content)
        return Copy(str(path.resolve()), name)
