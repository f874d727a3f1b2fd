"""`last-run.json`: everyone's work in a results folder, and what its pages show of that."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

from bayesgrade.batch.records import read_record, write_record
from bayesgrade.batch.results import LAST_RUN
from bayesgrade.core.flags import Flag
from bayesgrade.core.report import UNKNOWN_EXERCISE, Points
from bayesgrade.formats.spreadsheet import as_text
from bayesgrade.integrations.gradebook import Arrival
from bayesgrade.integrations.systems import system
from bayesgrade.marks.student import Student
from bayesgrade.marks.work import Scores, Upload

UNKNOWN_FILES = "unknown files"
"""The key of work that 0.1.0 graded, since it kept no digest of the files alone."""
WAS_AN_ATTEMPT = (
    "A blank starter has taken the place of earlier work. Put that back, or accept this."
)


@dataclass(frozen=True)
class StoredWork:
    """One student's latest work on one exercise."""

    key: str
    """Decisions refer to the work by this key. It changes when the exercise's files do."""
    scores: Scores
    grading: str = ""
    """The name of its grading in the archive."""
    part: str = ""
    """The digest that its grading has for this exercise."""
    assignment: tuple[str, ...] = ()
    """The exercises that its download was for."""
    arrival: Arrival = field(default_factory=Arrival)
    group: str = ""
    replaces_an_attempt: bool = False
    shared_id: str = ""
    """The text of a flag if other students gave the same id. It names those students."""

    @property
    def upload(self) -> Upload:
        """The work as `marks` takes it, with every flag that staff are shown."""
        flags = [Flag("which_file", WAS_AN_ATTEMPT)] if self.replaces_an_attempt else []
        if flags or not self.scores.is_blank:
            found = Flag("arrival", self.arrival.doubt), Flag("whose_data", self.shared_id)
            flags += (flag for flag in found if flag.text)
        flags, is_blank = [*self.scores.flags, *flags], self.scores.is_blank and not flags
        return Upload(self.key, "this work", replace(self.scores, flags=flags, is_blank=is_blank))


class Figures(NamedTuple):
    """A mark, as `grades.csv` has it."""

    score: Points | None
    final: Points | None
    so_far: Points | None
    most: Points | None


@dataclass(frozen=True)
class Listed:
    """A mark as the last run gave it, so that the next can say what has changed and why."""

    figures: Figures | None
    """It is None if there was no mark."""
    grounds: dict[str, str]
    """A digest of each thing that it depended on."""


class MarkChange(NamedTuple):
    """A row of `changes.csv`."""

    when: str
    student: str
    exercise: str
    before: str
    after: str
    cause: str


@dataclass
class Person:
    student: Student
    ledger_key: str
    """The student's key in `decisions.json`, which stays the same if their name changes."""
    former_keys: list[str] = field(default_factory=list)
    exercises: list[str] = field(default_factory=list)
    """The exercises of their assignments. It is empty once the student has been removed."""
    work: dict[str, StoredWork] = field(default_factory=dict)
    shown: dict[str, list[Upload | None]] = field(default_factory=dict)
    """By exercise, the work that the pages show, which is what `manual.csv` is about.

    While a run is replacing the pages, or if it stopped then, they may show any of several.
    """
    marks: dict[str, Listed] = field(default_factory=dict)

    def take_part_in(self, exercises: Iterable[str]) -> None:
        self.exercises = sorted({*self.exercises, *exercises} or {UNKNOWN_EXERCISE})


@dataclass
class Term:
    people: dict[str, Person] = field(default_factory=dict)
    """Each student, by the name of their folder of results."""
    unlisted: list[MarkChange] = field(default_factory=list)
    """Changes to marks that staff have not yet been told about."""
    is_half_shown: bool = False
    """Whether a run began to replace the pages, and has not finished."""

    @classmethod
    def read(cls, out: Path) -> Self | None:
        return read_record(out / LAST_RUN, cls) if (out / LAST_RUN).exists() else None

    def save(self, out: Path) -> None:
        write_record(out / LAST_RUN, self)

    def add(self, student: Student) -> Person:
        lasting = student.id or student.key
        if not system(student.lms).has_lasting_ids:  # another assignment may have used the number
            number = student.key.rpartition("_")[2]
            is_taken = as_text(number) in (person.ledger_key for person in self.people.values())
            lasting = student.key if is_taken else number
        person = Person(replace(student, parts=[]), as_text(lasting))
        self.people[student.key] = person
        return person

    def all_work(self) -> Iterator[tuple[Person, str, StoredWork]]:
        for person in self.people.values():
            yield from ((person, exercise, work) for exercise, work in person.work.items())

    def assigned(self) -> set[str]:
        """The exercises of all the assignments so far."""
        return {name for _, _, work in self.all_work() for name in work.assignment}

    def start_showing(self) -> None:
        """Call this, and save, before any page is replaced."""
        self.is_half_shown = True
        for person in self.people.values():
            for exercise in person.shown.keys() | person.work.keys():
                now = person.work[exercise].upload if exercise in person.work else None
                if now not in (shown := person.shown.setdefault(exercise, [None])):
                    shown.append(now)

    def finish_showing(self) -> None:
        self.is_half_shown = False
        for person in self.people.values():
            person.shown = {exercise: [work.upload] for exercise, work in person.work.items()}
