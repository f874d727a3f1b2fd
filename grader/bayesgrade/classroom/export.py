"""What is written for the class as a whole. It is all worked out afresh from the stored reports."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from bayesgrade.classroom.lms_feedback import feedback_zip
from bayesgrade.classroom.results import CHANGES, SUMMARY, UPLOAD, WRITTEN, Results
from bayesgrade.errors import UsageError
from bayesgrade.feedback import html
from bayesgrade.feedback.summary import summarise
from bayesgrade.formats.spreadsheet import as_csv, as_text, read_table
from bayesgrade.marks.final import Mark
from bayesgrade.marks.tables import BY_TASK, GRADES, grades_table, table_by_task
from bayesgrade.report import Report

Change = tuple[str, str, str, str]
"""The student, the exercise, and the mark before and after."""


def export(
    results: Results, handed: Sequence[tuple[Mark, Report]], absent: Mapping[str, str]
) -> list[Change]:
    """`absent` has the names of those who handed nothing in."""
    out, write, marks = results.root, results.files.write, [mark for mark, _ in handed]
    before = _marks_in(out / GRADES)
    write(GRADES, grades_table(marks))
    after = {(as_text(m.student.key), m.exercise): _described(m.score, m.final) for m in marks}
    changes = [(*key, old, after.get(key, "gone")) for key, old in before.items()]
    known = {student for student, _ in before}
    changes += [
        (*key, "none", new) for key, new in after.items() if key not in before and key[0] in known
    ]
    changes = [change for change in changes if change[2] != change[3]]
    if changes:
        write(CHANGES, _with_changes(out / CHANGES, changes))

    used = {mark.exercise: mark.scheme for mark in marks if mark.scheme}
    schemes = [used[name] for name in results.course.exercises if name in used]
    students = {mark.student.key: mark.student.name for mark in marks}
    write(BY_TASK, table_by_task({**students, **absent}, schemes, marks))
    for mark, report in handed:
        results.present(mark.student.key, report)
    # Each report is flagged for what a person has yet to settle, and nothing else.
    reports: dict[str, list[Report]] = {f"{name} ({n})": [] for n, name in absent.items()}
    for mark, report in handed:
        reports.setdefault(mark.student.key, []).append(replace(report, review=[*mark.doubts]))
    unmarked = [mark.exercise for mark in marks for _ in mark.to_mark]
    write(SUMMARY, html.render_page(SUMMARY, summary=summarise(results.course, reports, unmarked)))
    write(WRITTEN, html.render_page(WRITTEN, schemes=schemes, handed=handed))
    if any(mark.student.upload_prefix for mark in marks):
        write(UPLOAD, feedback_zip(out, handed))
    return changes


def _marks_in(path: Path) -> dict[tuple[str, str], str]:
    """Each mark as "7", or as "7 (final 6)" where the two differ."""
    try:
        header, rows = read_table(path, lambda row, _: "student" in row) or ([], {})
        records = [dict(zip(header, row, strict=True)) for row in rows.values()]
        return {(r["student"], r["exercise"]): _described(r["score"], r["final"]) for r in records}
    except (OSError, UsageError, KeyError, ValueError):
        return {}


def _described(*marks: float | str | None) -> str:
    score, final = ("blank" if mark in (None, "") else str(mark) for mark in marks)
    return score if score == final else f"{score} (final {final})"


def _with_changes(path: Path, changes: list[Change]) -> bytes:
    header = as_csv([("when", "student", "exercise", "before", "after")]).encode()
    now = datetime.now().isoformat(" ", "seconds")
    rows = as_csv((now, *map(as_text, change)) for change in changes).encode()
    return (path.read_bytes() if path.exists() else header) + rows
