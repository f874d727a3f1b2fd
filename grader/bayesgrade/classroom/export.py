"""What is written for the class as a whole. It is all worked out afresh from the stored reports."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from bayesgrade.classroom.results import CHANGES, GRADES, SUMMARY, UPLOAD, WRITTEN, Results
from bayesgrade.errors import UsageError
from bayesgrade.feedback import html
from bayesgrade.formats.spreadsheet import as_csv, as_text, read_table
from bayesgrade.marks.final import WRITTEN_UNMARKED, Mark
from bayesgrade.report import Report

COLUMNS = ("student", "exercise", "status", "score", "max_score", "review")
COLUMNS_AFTER = ("final", "final_max", "days_late")

Change = tuple[str, str, str, str]
"""The student, the exercise, and the mark before and after."""


def export(results: Results, marks: Sequence[Mark]) -> list[Change]:
    out, write = results.root, results.files.write
    before = _marks_in(out / GRADES)
    write(GRADES, grades_table(marks))
    after = {
        (as_text(m.student.key), m.report.exercise): _described(m.report.score, m.final)
        for m in marks
    }
    changes = [(*key, old, after.get(key, "gone")) for key, old in before.items()]
    known = {student for student, _ in before}
    changes += [
        (*key, "none", new) for key, new in after.items() if key not in before and key[0] in known
    ]
    changes = [change for change in changes if change[2] != change[3]]
    if changes:
        write(CHANGES, _with_changes(out / CHANGES, changes))

    for mark in marks:
        results.present(mark.student.key, mark.report, mark.remarks)
    reports = by_student(marks)
    write(SUMMARY, html.render_summary(results.course, reports))
    write(WRITTEN, html.render_written(results.course, reports))
    if any(mark.student.upload_prefix for mark in marks):
        write(UPLOAD, _upload(out, marks))
    return changes


def grades_table(marks: Sequence[Mark]) -> str:
    return as_csv([COLUMNS + COLUMNS_AFTER, *map(_row, marks)])


def by_student(marks: Sequence[Mark]) -> dict[str, list[Report]]:
    """The reports, flagged only for what a person has not yet settled."""
    reports = defaultdict(list)
    for mark in marks:
        reports[mark.student.key].append(replace(mark.report, review=needs_a_person(mark)))
    return dict(reports)


def needs_a_person(mark: Mark) -> list[str]:
    """Unmarked written answers are everyone's at first, and would hide the real trouble."""
    return [reason for reason in mark.waiting if reason != WRITTEN_UNMARKED]


def _row(mark: Mark) -> list[object]:
    report = mark.report
    raw = [
        as_text(mark.student.key),
        report.exercise,
        report.status,
        report.score,
        report.max_score,
    ]
    return [*raw, as_text(" | ".join(mark.waiting)), mark.final, mark.most, mark.days_late]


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


def _upload(out: Path, marks: Sequence[Mark]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for mark in marks:
            page = out / mark.student.key / f"{mark.report.exercise}.html"
            if mark.student.upload_prefix:
                name = f"{mark.student.upload_prefix}{mark.report.exercise}-feedback.html"
                archive.writestr(name.encode(errors="replace").decode(), page.read_bytes())
    return content.getvalue()
