"""A report as plain text."""

import textwrap
from collections.abc import Sequence

from bayesgrade.feedback.parts import headline, outcome
from bayesgrade.report import Report, TaskResult

WIDTH = 100


def render(report: Report, remarks: Sequence[str] = ()) -> str:
    lines = [headline(report) + (f"  ({report.file})" if report.file else "")]
    lines += [*(_wrapped(remark, "") for remark in remarks), ""]
    for task in [*report.pasted, *report.tasks]:
        lines += [render_task(task), *[""] * bool(task.feedback)]
    if report.notes:
        lines += [""] * bool(lines[-1])
    for note in report.notes:
        first, *rest = note.split("\n")
        lines += [_wrapped(f"Note: {first}", ""), *(_wrapped(line, "     ") for line in rest)]
    return "\n".join(lines).rstrip() + "\n"


def render_task(task: TaskResult) -> str:
    points = "" if task.score is None else f"{task.score}/{task.max_score}  "
    mistake = f" ({task.mistake})" if task.mistake else ""
    feedback = [_wrapped(line, "     ") for line in task.feedback.split("\n") if task.feedback]
    return "\n".join([f"{points}{task.name}: {outcome(task)}{mistake}", *feedback])


def _wrapped(line: str, indent: str) -> str:
    if line.startswith(" "):  # a line of the student's code
        return indent + line
    # Under "Expected: " and the like, a long line continues in the same column.
    label = line[:10]
    hang = " " * 10 * (label.rstrip().endswith(":") and label.endswith(" "))
    return textwrap.fill(
        line, WIDTH, initial_indent=indent, subsequent_indent=indent + hang, break_on_hyphens=False
    )
