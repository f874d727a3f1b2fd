"""What GitHub Actions shows beside a run: a job summary, and notes on the lines to fix."""

import os
import re
import sys
from collections.abc import Sequence
from html import escape
from pathlib import Path

from bayesgrade.core.report import Report, printable
from bayesgrade.feedback import text
from bayesgrade.feedback.wording import headline, outcome, to_fix


def announce(report: Report, checked: Path) -> None:
    file = checked / report.file if checked.is_dir() and report.file else checked
    content = file.read_bytes() if report.tasks and file.is_file() else b""
    # The runner reads both streams, and the report on stdout may be going to a file.
    print(_annotations(report, Path(os.path.relpath(file)), content), end="", file=sys.stderr)
    _add_to_summary(_summary(report))


def announce_class(reports: Sequence[tuple[str, Report]]) -> None:
    lines = [
        printable(f"{student}  {headline(report)}  {' '.join(report.review)}").strip()
        for student, report in reports
    ]
    _add_to_summary("## Marks\n\n<pre>" + escape("\n".join(lines)) + "</pre>\n\n")


def _add_to_summary(markdown: str) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(markdown)


def _summary(report: Report) -> str:
    rows = [f"| `{task.name}` | {outcome(task)} |" for task in report.tasks]
    table = ["| Function | Result |", "|---|---|", *rows] if rows else []
    # Markdown leaves whatever is in a <pre> block alone.
    details = f"<pre>{escape(text.render(report))}</pre>"
    return "\n".join([f"## {headline(report)}", "", *table, "", details, "", ""])


def _annotations(report: Report, path: Path, content: bytes) -> str:
    file, lines = _escaped(printable(path.as_posix()), ":,"), []
    for task in to_fix(report):
        # This finds the line in a script, and in a notebook's JSON as well.
        starts = [m.start() for m in re.finditer(rf"\bdef {task.name}\(".encode(), content)]
        line = content.count(b"\n", 0, starts[-1]) + 1 if starts else 1
        line = next((at.line for at in task.where if at.file == report.file and not at.cell), line)
        level = "error" if task in report.tasks and task.status != "not_attempted" else "warning"
        title = _escaped(f"{task.name}: {outcome(task)}", ":,")
        place = f"file={file},line={line},title={title}"
        lines.append(f"::{level} {place}::{_escaped(text.feedback_with_lines(task))}\n")
    if not report.was_graded:
        reason = _escaped(" ".join(report.notes))
        lines.append(f"::error file={file}::{reason}\n")
    return "".join(lines)


def without_commands(output: str) -> str:
    """The runner obeys commands in a job's output, so students' text must hold none."""
    return re.sub(r"^(\s*):(?=:)", r"\1: ", output, flags=re.M).replace("##[", "## [")


def _escaped(value: str, also: str = "") -> str:
    return "".join(f"%{ord(c):02X}" if c in "%\r\n" + also else c for c in value)
