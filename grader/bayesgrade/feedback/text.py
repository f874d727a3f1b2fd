"""A report as plain text."""

import textwrap

from bayesgrade.feedback.parts import LABELS
from bayesgrade.report import Report

WIDTH = 100


def render(report: Report) -> str:
    outcome = "not graded" if report.score is None else f"{report.score} of {report.max_score}"
    lines = [f"{report.exercise}: {outcome}" + (f"  ({report.file})" if report.file else ""), ""]
    for task in [*report.pasted, *report.tasks]:
        mistake = f" ({task.mistake})" if task.mistake else ""
        lines.append(f"{task.score}/{task.max_score}  {task.name}: {LABELS[task.status]}{mistake}")
        if task.feedback:
            lines += [*(_wrapped(line, "     ") for line in task.feedback.split("\n")), ""]
    if report.notes:
        lines += [""] * bool(lines[-1])
    for note in report.notes:
        first, *rest = note.split("\n")
        lines += [_wrapped(f"Note: {first}", ""), *(_wrapped(line, "     ") for line in rest)]
    return "\n".join(lines).rstrip() + "\n"


def _wrapped(line: str, indent: str) -> str:
    if line.startswith(" "):  # a line of the student's code
        return indent + line
    # Under "Expected: " and the like, a long line continues in the same column.
    label = line[:10]
    hang = " " * 10 * (label.rstrip().endswith(":") and label.endswith(" "))
    return textwrap.fill(
        line, WIDTH, initial_indent=indent, subsequent_indent=indent + hang, break_on_hyphens=False
    )
