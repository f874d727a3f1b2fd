"""What `grade` prints when it has finished."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from bayesgrade.batch import results
from bayesgrade.batch.run import ClassMarks
from bayesgrade.core.report import Report, printable, round_points
from bayesgrade.feedback import github
from bayesgrade.marks.final import Mark
from bayesgrade.marks.tables import GRADES

MOST_ROWS = 20

Handed = Sequence[tuple[Mark, Report]]


def tell(outcome: ClassMarks, out: Path) -> None:
    for line in _lines(outcome, out):
        text = printable(line.replace("\n", " "), limit=100_000)
        print(github.without_commands(text), flush=True)
    if os.environ.get("GITHUB_ACTIONS") == "true":
        github.announce_class([(mark.student.key, report) for mark, report in outcome.handed])


def _lines(outcome: ClassMarks, out: Path) -> Iterator[str]:
    marks = [mark for mark, _ in outcome.handed]
    is_short = len(marks) <= MOST_ROWS
    yield from _aligned([*(_by_student if is_short else _by_exercise)(outcome.handed)])
    yield ""

    graded = sum(mark.status == "graded" for mark in marks)
    students = len({mark.student.key for mark in marks})
    yield f"Graded {graded} of {len(marks)} submissions from {students} students."
    yield f"Marks are in {out / GRADES}, and feedback is in each student's folder."
    if outcome.earlier:
        yield f"The folder also has {len(outcome.earlier)} mark(s) from earlier downloads."
        marks += outcome.earlier
    yield f"Open {out / results.SUMMARY} to see what to re-teach."
    yield from outcome.remarks
    if outcome.has_gradebook:
        yield f"Import {out / results.GRADEBOOK} into the LMS."
    if unmarked := sum(len(mark.to_mark) for mark in marks):
        yield f"{unmarked} written answer(s) to mark: see {out / results.WRITTEN}."
    elif any(report.written for _, report in outcome.handed):
        yield f"Written answers are in {out / results.WRITTEN}."
    if outcome.alike:
        yield f"{outcome.alike} pair(s) of submissions are alike: see {out / results.SIMILAR_PAGE}."

    if again := [(m, a.waiting) for m in marks for a in m.to_mark if a.is_marked_before]:
        yield from [
            "",
            f"To mark again ({len(again)}). To keep a mark as it is, add * to its cell:",
        ]
        yield from (f"  {m.student.key}, {m.exercise}: {reason}" for m, reason in again)
    if outcome.changes:
        yield from ["", f"Changed since the last run ({len(outcome.changes)}):"]
        for _, student, exercise, before, after, cause in outcome.changes:
            yield f"  {student}, {exercise}: {before} → {after}. Cause: {cause}"
        earlier = {m.exercise for m in outcome.earlier} - {m.exercise for m, _ in outcome.handed}
        if names := sorted(earlier & {change.exercise for change in outcome.changes}):
            yield (
                f"This run's files for the LMS do not have the marks for {' and '.join(names)}. To "
                "update the LMS, grade each of those downloads again, and import its files."
            )
    if flagged := [mark for mark in marks if mark.flags]:
        yield from ["", f"For a person to look at ({len(flagged)}):"]
        yield from (f"  {m.student.key}, {m.exercise}: {m.flags[0]}" for m in flagged)


def _by_student(handed: Handed) -> Iterator[tuple[str, ...]]:
    yield "Student", "Exercise", "Mark", "What went wrong"
    for mark, report in handed:
        shown = "-" if mark.so_far is None else f"{mark.so_far:g}/{mark.most:g}"
        pending = " so far" if mark.final is None and mark.so_far is not None else ""
        name = printable(mark.student.key, 40)
        yield name, mark.exercise, shown + pending, ", ".join([*_faults(report), *_penalty(mark)])


def _by_exercise(handed: Handed) -> Iterator[tuple[str, ...]]:
    yield "Exercise", "Handed in", "Final marks", "Their mean", "Commonest mistake"
    exercises = defaultdict(list)
    for mark, report in handed:
        exercises[mark.exercise].append((mark, report))
    for exercise, own in exercises.items():
        finals = [mark.final for mark, _ in own if mark.final is not None]
        mean = f"{fmean(finals):.1f}/{own[0][0].most:g}" if finals else "-"
        mistakes = Counter(name for _, report in own for name in _mistakes(report))
        commonest = "".join(f"{name} ({count})" for name, count in mistakes.most_common(1))
        yield exercise, str(len(own)), str(len(finals)), mean, commonest


def _faults(report: Report) -> list[str]:
    others = Counter(t.status for t in report.tasks if t.needs_work and not t.mistake)
    counts = [f"{n} task{'s' if n > 1 else ''} {status}" for status, n in others.items()]
    return [*_mistakes(report), *(count.replace("_", " ") for count in counts)]


def _penalty(mark: Mark) -> list[str]:
    if mark.override or not (counted := mark.counted) or counted.so_far is None:
        return []
    earned = sum(counted.tasks.values()) + sum(answer.points or 0 for answer in counted.written)
    lost = round_points(round_points(earned) - counted.so_far)
    return [f"{lost:g} off for lateness"] if lost > 0 and counted.upload.penalised_days else []


def _mistakes(report: Report) -> list[str]:
    return [*dict.fromkeys(t.mistake for t in (*report.pasted, *report.tasks) if t.mistake)]


def _aligned(rows: list[tuple[str, ...]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
