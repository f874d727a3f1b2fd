"""The result of grading one submission, and its one JSON format."""

import json
from dataclasses import asdict, dataclass, field
from typing import Literal, Self

FORMAT = 1
UNKNOWN_EXERCISE = "unknown"

ReportStatus = Literal["graded", "unreadable", "grader_error"]
TaskStatus = Literal["passed", "follow_through", "failed", "not_attempted", "too_slow"]


@dataclass(frozen=True)
class TaskResult:
    name: str
    status: TaskStatus
    score: int
    max_score: int
    mistake: str | None = None
    feedback: str = ""


@dataclass(frozen=True, kw_only=True)
class Report:
    format: int = FORMAT
    exercise: str
    status: ReportStatus
    score: int | None = None
    max_score: int | None = None
    seed: int
    notes: list[str] = field(default_factory=list)
    review: list[str] = field(default_factory=list)
    """Why a person should look at this submission, if there is any reason."""
    tasks: list[TaskResult] = field(default_factory=list)
    file: str | None = None
    confined: bool = False
    time_factor: float = 1.0
    versions: dict[str, str] = field(default_factory=dict)
    fingerprint: str | None = None
    """A digest of all that the marks depend on. While it stays the same, so do they."""

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2) + "\n"

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        return cls(**fields | {"tasks": [TaskResult(**task) for task in fields["tasks"]]})


def printable(text: str, limit: int = 3000) -> str:
    """A student's text, cut to length and unable to steer a terminal."""
    if len(text) > limit:
        text = text[: limit - 1] + "…"
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
