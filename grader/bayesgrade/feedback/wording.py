"""What every format says of a report, and the order in which a student should take the tasks."""

import re

from bayesgrade.core.report import Points, Report, TaskResult, printable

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
    if report.mark:
        return report.mark.headline
    if report.status == "self_check":
        return "self-check"
    return "not graded" if report.score is None else f"{report.score} of {report.max_score}"


def points(report: Report, task: TaskResult) -> Points | None:
    """What the task earns. A marker may have replaced the checks' score."""
    return report.mark.tasks.get(task.name, task.score) if report.mark else task.score


def outcome(task: TaskResult, report: Report | None = None) -> str:
    """A graded report has no scores either, while its marks are held back."""
    is_graded = task.score is not None or (report and report.status == "graded")
    is_provisional = task.status == "passed" and not is_graded
    if is_provisional and not task.is_tested:
        return "not tested yet"
    return "passed so far" if is_provisional else LABELS[task.status]


def on_answers(report: Report) -> list[str]:
    """A line for each written question, where there is no room for its answer."""
    lines = []
    for answer in report.answers:
        worth = f" (worth {answer.points})" if answer.points else ""
        text = re.sub(r"!\[]\(picture:\w+\)", "[picture]", answer.whole)
        if answer.pictures:  # the code that drew them would take all the room
            text = re.sub(r"^(```+).*?^\1|\\\[.*?]", "", text, flags=re.M | re.S)
        words = " ".join(text.split())
        if answer.is_faint and not answer.text:
            found = "no answer was found" + (", apart from comments or output." if words else ".")
        else:
            unsure = "" if answer.text else "nothing is under it. The marker sees "
            found = f"{unsure}“{printable(words, 70)}”" if words else "no answer was found."
        lines.append(f"{answer.question}{worth}: {found}")
    return lines


def to_fix(report: Report) -> list[TaskResult]:
    """Later tasks build on earlier ones, so the first fault is the one to fix first."""
    return [*report.pasted, *(task for task in report.tasks if task.needs_work)]
