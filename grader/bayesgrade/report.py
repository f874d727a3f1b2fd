"""The result of grading one submission, and its one JSON format."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

FORMAT = 1
UNKNOWN_EXERCISE = "unknown"
HARMLESS = "\n\xa0\u200c\u200d\u202f\u3000"
"""Python calls these spaces and joiners unprintable, but people's names have them."""

ReportStatus = Literal["graded", "unreadable", "grader_error", "self_check"]
TaskStatus = Literal["passed", "follow_through", "failed", "not_attempted", "too_slow", "deferred"]
Kind = Literal["line", "trace", "dots", "marks"]
Role = Literal["yours", "right", "context"]


@dataclass(frozen=True)
class Series:
    kind: Kind
    """`marks` are one value or the two ends of an interval on the x axis, and have no `y`."""
    role: Role
    label: str
    x: list[float]
    y: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Plot:
    caption: str
    x_label: str
    y_label: str
    series: list[Series]

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Self:
        return replace(cls(**fields), series=[Series(**series) for series in fields["series"]])


@dataclass(frozen=True)
class TaskResult:
    name: str
    status: TaskStatus
    score: float | None
    max_score: float
    mistake: str | None = None
    feedback: str = ""
    plots: list[Plot] = field(default_factory=list)

    @property
    def needs_work(self) -> bool:
        return self.status in ("failed", "not_attempted", "too_slow")

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Self:
        return replace(cls(**fields), plots=[Plot.from_fields(plot) for plot in fields["plots"]])


@dataclass(frozen=True, kw_only=True)
class Report:
    format: int = FORMAT
    exercise: str
    status: ReportStatus
    score: float | None = None
    max_score: float | None = None
    seed: int
    notes: list[str] = field(default_factory=list)
    review: list[str] = field(default_factory=list)
    """Why a person should look at this submission, if there is any reason."""
    tasks: list[TaskResult] = field(default_factory=list)
    pasted: list[TaskResult] = field(default_factory=list)
    """Faulty functions from an earlier exercise. They carry no points here."""
    written: str = ""
    """The answer to the written question, for a person to mark."""
    file: str | None = None
    confined: bool = False
    time_factor: float = 1.0
    versions: dict[str, str] = field(default_factory=dict)
    fingerprint: str | None = None
    """A digest of all that the marks depend on. While it stays the same, so do they."""

    def exit_status(self) -> int:
        if self.status not in ("graded", "self_check"):
            return 2
        return int(any(task.needs_work for task in self.tasks))

    def to_json(self) -> str:
        # A plot's numbers go on one line.
        return re.sub(r"\n +(?=[-\d])", " ", json.dumps(self, default=vars, indent=2)) + "\n"

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        for key in ("tasks", "pasted"):
            fields[key] = [TaskResult.from_fields(task) for task in fields[key]]
        return cls(**fields)


def printable(text: str, limit: int = 3000) -> str:
    """A student's text, cut to length and unable to steer a terminal."""
    if len(text) > limit:
        text = text[: limit - 1] + "…"
    return "".join(c if c.isprintable() or c in HARMLESS else ascii(c)[1:-1] for c in text)
