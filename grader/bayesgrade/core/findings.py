"""What the search for faulty lines has found. Only the lines themselves are for the student."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bayesgrade.core.report import Excerpt, Line, Report

Behaviour = list[list[float] | str]
"""For each of some fixed inputs: how far off its numbers are, or else a digest of what it gave."""


@dataclass(frozen=True)
class Repair:
    edits: int
    source: str
    """The student's code with the repair, as a script."""
    diff: str
    change: str
    """Such as "`<` becomes `<=`". It is the same for students who have made the same slip."""


@dataclass(frozen=True)
class Finding:
    """About one failing task."""

    task: str
    where: list[Line] = field(default_factory=list)
    excerpts: list[Excerpt] = field(default_factory=list)
    repair: Repair | None = None
    is_slip: bool = False
    """Whether one edit repairs it, and that edit was found without any classmate's work."""
    behaviour: Behaviour = field(default_factory=list)
    inputs: str = ""
    """A digest of the inputs that `behaviour` is about."""
    draft: str = ""
    """The student's function, written as a `mistake_in` for the course's author to finish."""


def with_findings(report: Report, findings: Sequence[Finding]) -> Report:
    """The report, with those parts of the findings that its student may see."""
    found = {finding.task: finding for finding in findings}
    tasks, pasted = (
        [
            replace(task, where=own.where, excerpts=own.excerpts, is_slip=own.is_slip)
            if (own := found.get(task.name))
            else task
            for task in results
        ]
        for results in (report.tasks, report.pasted)
    )
    return replace(report, tasks=tasks, pasted=pasted, is_searched=True)


def without_lines(report: Report) -> Report:
    tasks, pasted = (
        [replace(task, where=[], excerpts=[]) for task in results]
        for results in (report.tasks, report.pasted)
    )
    return replace(report, tasks=tasks, pasted=pasted)
