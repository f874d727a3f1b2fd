"""A report as plain text."""

import textwrap

from bayesgrade.core.report import Detail, Excerpt, Report, TaskResult
from bayesgrade.feedback.wording import headline, on_answers, outcome, points

WIDTH, INDENT = 100, " " * 5


def render(report: Report) -> str:
    lines = [headline(report) + (f"  ({report.file})" if report.file else "")]
    lines += [*map(_wrapped, report.remarks), ""]
    for task in [*report.pasted, *report.tasks]:
        lines.append(render_task(task, report) + ("\n" if task.feedback else ""))
    notes = [_wrapped(f"Note: {note}").replace("\n", f"\n{INDENT}") for note in report.notes]
    answers = map(_wrapped, on_answers(report))
    return "\n".join(["\n".join(lines).rstrip(), "", *answers, *notes]).rstrip() + "\n"


def render_task(task: TaskResult, report: Report | None = None) -> str:
    earned = points(report, task) if report else task.score
    share = "" if earned is None else f"{earned}/{task.max_score}  "
    mistake = f" ({task.mistake})" if task.mistake else ""
    feedback = "\n".join(map(_detail, task.details)) or task.feedback
    feedback = "\n".join(filter(None, [feedback, *map(_excerpt, task.excerpts)]))
    heading = f"{share}{task.name}: {outcome(task, report)}{mistake}"
    return "\n".join(filter(None, [heading, textwrap.indent(feedback, INDENT)]))


def feedback_with_lines(task: TaskResult) -> str:
    return "\n".join(filter(None, [task.feedback, *map(_excerpt, task.excerpts)]))


def _excerpt(excerpt: Excerpt) -> str:
    numbered = enumerate(excerpt.lines, excerpt.first)
    lines = (f"{'>' if n in excerpt.marked else ' ':>7} {n:>3} | {t}".rstrip() for n, t in numbered)
    heading = _wrapped(f"Line:     {excerpt.advice} ({excerpt.title})", " " * 10)
    return "\n".join([heading, *lines])


def _detail(detail: Detail) -> str:
    if detail.is_quoted:
        return str(detail)
    # After a label, a long line continues in the same column.
    return _wrapped(str(detail), " " * 10 if detail.label else "")


def _wrapped(text: str, hang: str = "") -> str:
    width = WIDTH - len(INDENT)
    fill = textwrap.TextWrapper(width, subsequent_indent=hang, break_on_hyphens=False).fill
    return "\n".join(map(fill, text.split("\n")))
