"""The results folder. Every file in it appears whole or not at all."""

import csv
import io
import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path

from bayesgrade.feedback import html, text
from bayesgrade.report import Report, printable

GRADES = "grades.csv"
SUMMARY = "summary.html"
LOCK = ".lock"
DONE = ".graded"
"""Written last in a student's folder: the fingerprint, and the exercises that it covers."""
FORMATS: dict[str, Callable[[Report], str]] = {
    ".json": Report.to_json,
    ".txt": text.render,
    ".html": html.render,
}


def load(folder: Path, fingerprint: str) -> list[Report] | None:
    """A student's stored reports, if they are all there and still hold."""
    try:
        done = json.loads((folder / DONE).read_bytes())
        files = [folder / f"{exercise}.json" for exercise in done["exercises"]]
        is_whole = all(file.with_suffix(suffix).exists() for file in files for suffix in FORMATS)
        if done["fingerprint"] == fingerprint and is_whole:
            return [Report.from_json(file.read_text(encoding="utf-8")) for file in files]
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return None


def store(folder: Path, fingerprint: str, reports: list[Report]) -> None:
    folder.mkdir(exist_ok=True)
    (folder / DONE).unlink(missing_ok=True)
    for report in reports:
        for suffix, render in FORMATS.items():
            _write(folder / f"{report.exercise}{suffix}", render(report))
    if any(report.status == "grader_error" for report in reports):
        return  # so that the next run tries again

    exercises = [report.exercise for report in reports]
    for file in sorted(folder.glob("*.json")):
        if file.stem not in exercises:
            _set_aside(*(file.with_suffix(suffix) for suffix in FORMATS))
    _write(folder / DONE, json.dumps({"fingerprint": fingerprint, "exercises": exercises}))


def write_overview(out: Path, reports: Mapping[str, list[Report]]) -> None:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(["student", "exercise", "status", "score", "max_score", "review"])
    for student in sorted(reports):
        for r in reports[student]:
            review = _as_text(" | ".join(r.review))
            writer.writerow([_as_text(student), r.exercise, r.status, r.score, r.max_score, review])
    _write(out / GRADES, table.getvalue())
    _write(out / SUMMARY, html.render_summary(reports))


def _as_text(cell: str) -> str:
    """A spreadsheet takes a cell that starts with one of these for a formula."""
    cell = printable(cell).replace("\n", " ")
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _set_aside(*files: Path) -> None:
    """Keep the reports on work that is no longer in the submission."""
    for file in filter(Path.exists, files):
        (file.parent / "superseded").mkdir(exist_ok=True)
        file.replace(file.parent / "superseded" / file.name)


def _write(path: Path, content: str) -> None:
    # The folder is locked, so a fixed name is safe, and the next run clears up after a crash.
    partial = path.with_name(".partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode())
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
