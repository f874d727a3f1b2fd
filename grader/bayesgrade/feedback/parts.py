"""The pieces of a task's feedback, and the order in which a student should take the tasks."""

import re
from dataclasses import dataclass

from bayesgrade.report import Report, TaskResult

LABELS = {
    "passed": "passed",
    "follow_through": "passed (follow-through)",
    "failed": "failed",
    "not_attempted": "not attempted",
    "too_slow": "too slow",
    "deferred": "deferred",
}
LABELLED = re.compile(
    r"(Mistake|Pattern|Check|Inputs|Call|Returned|Expected|Raised|Hint|Printed|Untested): +(.*)"
)


@dataclass
class Part:
    label: str
    """Empty for a plain remark, and "Where" or "Output" for the student's own lines."""
    text: str

    @property
    def is_code(self) -> bool:
        return self.label in ("Call", "Returned", "Expected", "Raised", "Where", "Output")


def headline(report: Report) -> str:
    if report.status == "self_check":
        return f"{report.exercise}: self-check"
    score = "not graded" if report.score is None else f"{report.score} of {report.max_score}"
    return f"{report.exercise}: {score}"


def outcome(task: TaskResult) -> str:
    is_provisional = task.status == "passed" and task.score is None
    return "passed so far" if is_provisional else LABELS[task.status]


def parts(task: TaskResult) -> list[Part]:
    found: list[Part] = []
    for line in filter(None, task.feedback.split("\n")):
        if match := LABELLED.fullmatch(line):
            found.append(Part(match[1], match[2]))
        elif line.startswith(" ") and found and found[-1].label in ("Where", "Output"):
            found[-1].text += f"\n{line[2:]}"
        elif line.startswith(" ") and found and found[-1].label == "Printed":
            found.append(Part("Output", line[2:]))
        else:
            found.append(Part("Where" if line.startswith(" ") else "", line.strip()))
    return found


def explanation(task: TaskResult) -> str:
    """What the diagnosis says, if there is one."""
    first = parts(task)[:1]
    return first[0].text if first and first[0].label in ("Mistake", "Pattern") else ""


def to_fix(report: Report) -> list[TaskResult]:
    """Later tasks build on earlier ones, so the first fault is the one to fix first."""
    return [*report.pasted, *(task for task in report.tasks if task.needs_work)]
