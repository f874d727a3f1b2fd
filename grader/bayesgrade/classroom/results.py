"""The results folder. Every file in it appears whole or not at all."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from bayesgrade.feedback import html, text
from bayesgrade.report import Report

LOCK = ".lock"
DONE = ".graded"
"""Written last in a student's folder: the fingerprint, and the exercises that it covers."""
FORMATS = (".json", ".txt", ".html")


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
        present(folder, report)
    if any(report.status == "grader_error" for report in reports):
        return  # so that the next run tries again

    exercises = [report.exercise for report in reports]
    for file in sorted(folder.glob("*.json")):
        if file.stem not in exercises:
            _set_aside(*(file.with_suffix(suffix) for suffix in FORMATS))
    write(folder / DONE, json.dumps({"fingerprint": fingerprint, "exercises": exercises}))


def present(folder: Path, report: Report, remarks: Sequence[str] = ()) -> None:
    """Write a report in each format, unless it is there already. `remarks` are for people alone."""
    data, plain, page = (folder / f"{report.exercise}{suffix}" for suffix in FORMATS)
    contents = {data: report.to_json(), plain: text.render(report, remarks)}
    if page.exists() and all(
        p.exists() and p.read_bytes() == c.encode() for p, c in contents.items()
    ):
        return
    # The page is slow to draw, so it is written first, and the others vouch for it.
    for path, content in {page: html.render(report, remarks), **contents}.items():
        write(path, content)


def _set_aside(*files: Path) -> None:
    """Keep the reports on work that is no longer in the submission."""
    for file in filter(Path.exists, files):
        (file.parent / "superseded").mkdir(exist_ok=True)
        file.replace(file.parent / "superseded" / file.name)


def write(path: Path, content: str | bytes) -> None:
    # The folder is locked, so a fixed name is safe, and the next run clears up after a crash.
    partial = path.with_name(".partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
