"""What every format says of a report, and the order in which a student should take the tasks."""

from bayesgrade.report import Report, TaskResult

LABELS = {
    "passed": "passed",
    "follow_through": "passed (follow-through)",
    "failed": "failed",
    "not_attempted": "not attempted",
    "too_slow": "too slow",
    "deferred": "deferred",
}


def headline(report: Report) -> str:
    return f"{report.exercise}: {score(report)}"


def score(report: Report) -> str:
    if report.status == "self_check":
        return "self-check"
    return "not graded" if report.score is None else f"{report.score} of {report.max_score}"


def outcome(task: TaskResult) -> str:
    is_provisional = task.status == "passed" and task.score is None
    return "passed so far" if is_provisional else LABELS[task.status]


def to_fix(report: Report) -> list[TaskResult]:
    """Later tasks build on earlier ones, so the first fault is the one to fix first."""
    return [*report.pasted, *(task for task in report.tasks if task.needs_work)]
