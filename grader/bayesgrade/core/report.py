"""The result of grading one submission, and its one JSON format."""

import hashlib
import json
import re
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal, Self

from bayesgrade.core.flags import Flag

FORMAT = 1
UNKNOWN_EXERCISE = "unknown"
HARMLESS = "\n\xa0\u200c\u200d\u202f\u3000"
"""Python calls these spaces and joiners unprintable, but people's names have them."""
MOST_POINTS = 400

Points = int | float
ReportStatus = Literal["graded", "unreadable", "grader_error", "self_check"]
TaskStatus = Literal["passed", "follow_through", "failed", "not_attempted", "too_slow", "deferred"]
Kind = Literal["line", "trace", "dots", "marks"]
Role = Literal["yours", "right", "context"]
Label = Literal[
    "", "Mistake", "Pattern", "Check", "Inputs", "Call", "Returned", "Expected", "Raised", "Where",
    "Hint", "Printed", "Output", "Untested",
]  # fmt: skip


@dataclass(frozen=True)
class Series:
    kind: Kind
    """How it is drawn. `marks` are one value or an interval's ends on the x axis, with no `y`."""
    role: Role
    label: str
    x: list[float]
    y: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Plot:
    """A plot in a student's feedback. It holds only data, which the report draws."""

    caption: str
    x_label: str
    y_label: str
    series: list[Series] = field(default_factory=list)

    def add(self, kind: Kind, role: Role, label: str, *columns: Any) -> Self:
        """Add a series, and return the plot.

        `kind` is `line`, `trace`, `dots` or `marks`, and `role` is `yours`, `right` or `context`.
        Give x and y, or x alone for `marks`. They are thinned and rounded to keep the report small.
        """
        rows = [row for row in zip(*columns, strict=True) if all(abs(n) < 1e100 for n in row)]
        rows = rows[:: 1 + (len(rows) - 1) // MOST_POINTS or 1]
        kept = ([float(f"{row[i]:.5g}") for row in rows] for i in range(len(columns)))
        self.series.append(Series(kind, role, label, *kept))
        return self


@dataclass(frozen=True)
class Detail:
    """One piece of a task's feedback. A plain remark has no label."""

    label: Label
    text: str

    @property
    def is_quoted(self) -> bool:
        """Whether it is the student's own lines."""
        return self.label in ("Where", "Output")

    @property
    def is_code(self) -> bool:
        return self.is_quoted or self.label in ("Call", "Returned", "Expected", "Raised")

    @property
    def is_diagnosis(self) -> bool:
        return self.label in ("Mistake", "Pattern")

    def __str__(self) -> str:
        # Indented, so that none of the student's lines can be taken for ours.
        start = "  " if self.is_quoted else f"{self.label}:".ljust(10) if self.label else ""
        return start + self.text.replace("\n", "\n  ")


@dataclass(frozen=True)
class Line:
    """A line of the student's that is probably at fault."""

    file: str
    cell: int | None
    """A script has none."""
    line: int
    text: str


@dataclass(frozen=True)
class Excerpt:
    """Faulty lines among their neighbours, with the kind of thing to look at."""

    advice: str
    title: str
    first: int
    """The number of its first line."""
    lines: list[str]
    marked: list[int]


@dataclass(frozen=True)
class TaskResult:
    name: str
    status: TaskStatus
    score: Points | None
    max_score: Points
    mistake: str | None = None
    feedback: str = ""
    """The details as plain text. A report from 0.1.0 has only this."""
    plots: list[Plot] = field(default_factory=list)
    details: list[Detail] = field(default_factory=list)
    code_digest: str = ""
    """It stays the same while the student's code for this task does. Older reports have none."""
    share: Points = 0
    """If it fails, the share of its points that it earns from tests with points of their own."""
    where: list[Line] = field(default_factory=list)
    excerpts: list[Excerpt] = field(default_factory=list)
    is_slip: bool = False
    """Whether it fails for want of one small edit."""
    is_tested: bool = True
    """It is False in a self-check of a task whose tests are all kept for final grading."""

    def __post_init__(self) -> None:
        if self.details:
            object.__setattr__(self, "feedback", "\n".join(map(str, self.details)))

    @property
    def needs_work(self) -> bool:
        return self.status in ("failed", "not_attempted", "too_slow")

    @property
    def diagnosis(self) -> str:
        return next((detail.text for detail in self.details if detail.is_diagnosis), "")


@dataclass(frozen=True)
class Answer:
    """A student's answer to a written question, for a person to mark."""

    question: str
    text: str
    """What is under the question, as Markdown."""
    elsewhere: str = ""
    """What else the student added, which may be the answer or part of it."""
    pictures: dict[str, str] = field(default_factory=dict)
    """Data URIs, by the names that the Markdown has for them."""
    is_faint: bool = False
    """Whether there is nothing but code, stray comments and output."""
    points: Points = 0
    """The points that the question is worth under a policy."""
    question_digest: str = ""
    """A digest of the question's text. Older reports have none."""

    @property
    def whole(self) -> str:
        return "\n\n".join(filter(None, [self.text, self.elsewhere]))

    @property
    def is_an_attempt(self) -> bool:
        """Whether it is a real answer, and not just a name at the top of a starter."""
        return not self.is_faint and bool(self.text or self.pictures or self.elsewhere[80:])

    @property
    def digest(self) -> str:
        return digest_of_words(self.whole)


@dataclass(frozen=True)
class MarkInForce:
    """The student's mark for the exercise, after the policy and people's decisions."""

    headline: str
    """Such as "8 of 10", "7 of 12 so far" or "held back"."""
    final: Points | None = None
    out_of: Points | None = None
    remarks: list[str] = field(default_factory=list)
    """How it came about, for the student."""
    tasks: dict[str, Points] = field(default_factory=dict)
    """The marks that a person gave to tasks, in place of the checks' scores."""


@dataclass(frozen=True, kw_only=True)
class Report:
    format: int = FORMAT
    exercise: str
    status: ReportStatus
    score: Points | None = None
    max_score: Points | None = None
    seed: int | None
    """It is None in a student's copy, since the seed is secret."""
    notes: list[str] = field(default_factory=list)
    review: list[str] = field(default_factory=list, init=False)
    """The flags as sentences."""
    flags: list[Flag] = field(default_factory=list)
    """Why a person should look at this submission, if there is any reason."""
    tasks: list[TaskResult] = field(default_factory=list)
    pasted: list[TaskResult] = field(default_factory=list)
    """Faulty functions from an earlier exercise. They carry no points here."""
    written: str = ""
    """All the answers as plain text. A report from 0.1.0 has only this."""
    answers: list[Answer] = field(default_factory=list)
    file: str | None = None
    other_files: list[str] = field(default_factory=list)
    """The rest of the graded notebooks, if the exercise has several."""
    student_id: str | None = None
    """The id whose data the results were marked against."""
    confined: bool = False
    time_factor: float = 1.0
    versions: dict[str, str] = field(default_factory=dict)
    fingerprint: str | None = None
    """A digest of everything that the marks depend on."""
    title: str = ""
    """The exercise's title, for the heading of a page."""
    mark: MarkInForce | None = None
    """`grade` and the service add this, and every format then shows it as the headline."""
    is_searched: bool = False
    """Whether the search for its faulty lines has ended."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "review", [*map(str, self.flags)])
        if self.answers:
            texts = [f"{a.question}\n{a.whole}" for a in self.answers if a.whole]
            written = "\n\n".join(texts) if self.answers[1:] else self.answers[0].whole
            object.__setattr__(self, "written", written)

    @property
    def task_names(self) -> list[str]:
        return [task.name for task in self.tasks]

    @property
    def failures(self) -> list[TaskResult]:
        """The tasks that were attempted, and are wrong."""
        return [t for t in [*self.pasted, *self.tasks] if t.status in ("failed", "too_slow")]

    @property
    def needs_search(self) -> bool:
        return self.status == "graded" and bool(self.failures) and not self.is_searched

    @property
    def remarks(self) -> list[str]:
        return self.mark.remarks if self.mark else []

    @property
    def was_graded(self) -> bool:
        """An exercise may have written questions and no task."""
        return bool(self.tasks) or (self.status == "graded" and bool(self.answers))

    @property
    def is_blank(self) -> bool:
        """Whether the work is a starter that has been left as it was."""
        is_untouched = {task.status for task in self.tasks} <= {"not_attempted"} and self.was_graded
        is_answered = any(answer.is_an_attempt for answer in self.answers)
        return is_untouched and not (is_answered or self.review or self.status == "self_check")

    def exit_status(self) -> int:
        if self.status not in ("graded", "self_check"):
            return 2
        return int(any(task.needs_work for task in self.tasks))

    def to_json(self) -> str:
        fields = vars(self) | {"flags": [flag._asdict() for flag in self.flags]}
        # A plot's numbers go on one line.
        return re.sub(r"\n +(?=[-\d])", " ", json.dumps(fields, default=vars, indent=2)) + "\n"


def read_report(text: str | bytes) -> Report:
    report: Report = _reader().validate_python(with_flags(json.loads(text)))
    if report.written and not report.answers:  # from 0.1.0
        return replace(report, answers=[Answer("Written question", report.written)])
    return report


def with_flags(fields: Any) -> Any:
    """A stored report's fields. An earlier version has its flags only as sentences."""
    match fields:
        case {"review": list(sentences), "tasks": list(tasks)} if "flags" not in fields:
            names = [str(task.get("name")) for task in tasks if isinstance(task, dict)]
            return fields | {"flags": [Flag.from_sentence(str(s), names) for s in sentences]}
    return fields


@cache
def _reader() -> Any:
    from pydantic import TypeAdapter  # the sandbox's child imports this module, and needs none

    return TypeAdapter(Report)


def digest_of_words(text: str) -> str:
    """A digest that ignores spacing. It is empty if there are no words."""
    words = " ".join(text.split())
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:20] if words else ""


def round_points(points: float) -> Points:
    """Rounds to two places, and gives an int for a whole number."""
    return int(rounded) if (rounded := round(points, 2)) == int(rounded) else rounded


def printable(text: str, limit: int = 3000) -> str:
    """Cuts a student's text to length, and escapes characters that could control a terminal."""
    if len(text) > limit:
        text = text[: limit - 1] + "…"
    return "".join(c if c.isprintable() or c in HARMLESS else ascii(c)[1:-1] for c in text)
