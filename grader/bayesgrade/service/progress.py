"""What has changed between two of a student's uploads: in each task, and in their code."""

import difflib
from collections.abc import Iterator
from typing import NamedTuple

from bayesgrade.core.report import Report, TaskResult
from bayesgrade.service.listings import listings
from bayesgrade.service.models import Attempt, Upload, current

MOST_LINES = 3000
"""Of each upload's own code. Comparing takes a time that can grow as the square of this."""


class TaskChange(NamedTuple):
    name: str
    before: TaskResult | None
    after: TaskResult | None

    @property
    def word(self) -> str:
        was, now = (bool(own and not own.needs_work) for own in (self.before, self.after))
        return "" if was == now else "mended" if now else "broken"


def task_changes(before: Report, after: Report) -> list[TaskChange]:
    old, new = ({task.name: task for task in report.tasks} for report in (before, after))
    return [TaskChange(name, old.get(name), new.get(name)) for name in new | old]


def code_changes(before: Attempt, after: Attempt) -> Iterator[str]:
    """Each part that differs, as a diff headed by its place in the later upload."""
    old, new = _lines(before), _lines(after)
    matcher = difflib.SequenceMatcher(None, [text for _, text in old], [text for _, text in new])
    for opcodes in matcher.get_grouped_opcodes(3):
        _, first_old, _, first_new, last_new = next(op for op in opcodes if op[0] != "equal")
        lines = [new[first_new][0] if first_new < last_new else old[first_old][0]]
        for tag, a, b, c, d in opcodes:
            lines += [(" " if tag == "equal" else "-") + text for _, text in old[a:b]]
            lines += [f"+{text}" for _, text in new[c:d] if tag != "equal"]
        yield "\n".join(lines)


def _lines(attempt: Attempt) -> list[tuple[str, str]]:
    """Each line that is not blank, with its place."""
    report, exercise = attempt.report(), current().course.exercises[attempt.exercise]
    content = bytes(Upload.objects.get(attempt=attempt).content)
    found = listings(exercise, attempt.name, content, report.file if report else None)
    return [
        (f"In {listing.place}", line.rstrip())
        for listing in found
        for line in listing.source.split("\n")
        if line.strip()
    ][:MOST_LINES]
