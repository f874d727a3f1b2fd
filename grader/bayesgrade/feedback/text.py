"""A report as plain text."""

import textwrap
from collections.abc import Sequence

from bayesgrade.feedback.wording import headline, on_answers, outcome
from bayesgrade.report import Detail, Report, TaskResult

WIDTH, INDENT = 100, " " * 5


def render(report: Report, remarks: Sequence[str] = ()) -> str:
    lines = [headline(report) + (f"  ({report.file})" if report.file else "")]
    lines += [*map(_wrapped, remarks), ""]
    for task in [*report.pasted, *report.tasks]:
        lines.append(render_task(task) + ("\n" if task.feedback else ""))
    notes = [_wrapped(f"Note: {note}").replace("\n", f"\n{INDENT}") for note in report.notes]
    answers = map(_wrapped, on_answers(report))
    return "\n".join(["\n".join(lines).rstrip(), "", *answers, *notes]).rstrip() + "\n"


def render_task(task: TaskResult) -> str:
    points = "" if task.score is None else f"{task.score}/{task.max_score}  "
    mistake = f" ({task.mistake})" if task.mistake else ""
    feedback = "\n".join(map(_detail, task.details)) or task.feedback
    heading = f"{points}{task.name}: {outcome(task)}{mistake}"
    return "\n".join(filter(None, [heading, textwrap.indent(feedback, INDENT)]))


def _detail(detail: Detail) -> str:
    if detail.is_quoted:
        return str(detail)
    # After a label, a long line continues in the same column.
    return _wrapped(str(detail), " " * 10 if detail.label else "")


def _wrapped(text: str, hang: str = "") -> str:
    width = WIDTH - len(INDENT)
    fill = textwrap.TextWrapper(width, subsequent_indent=hang, break_on_hyphens=False).fill
    return "\n".join(map(fill, text.split("\n")))
