"""What each submission's scores were given for. nbgrader keeps them, and cannot tell."""

import json
from pathlib import Path
from typing import Any

from bayesgrade.classroom.owned import write_whole
from bayesgrade.course import Exercise
from bayesgrade.report import Report


def note_work(
    directory: Any, notebook: Any, digest: str, exercise: Exercise, report: Report
) -> None:
    """Call this before a submitted notebook's new scores are recorded."""
    if noted(directory, notebook).get("work", digest) != digest:
        outdated = [grade.name for grade in notebook.grades if grade.manual_score is not None]
    else:
        outdated = outdated_scores(directory, notebook)
    tasks = sorted(task.name for task in exercise.tasks)
    fields = {"work": digest, "outdated": outdated, "tasks": tasks, "versions": report.versions}
    (path := _path(directory, notebook)).parent.mkdir(exist_ok=True)
    write_whole(path, json.dumps(fields).encode())


def noted(directory: Any, notebook: Any) -> dict[str, Any]:
    path = _path(directory, notebook)
    fields: dict[str, Any] = json.loads(path.read_bytes()) if path.exists() else {}
    return fields


def outdated_scores(directory: Any, notebook: Any) -> list[str]:
    """The cells whose scores no marker has saved or resolved since the work changed."""
    names = noted(directory, notebook).get("outdated", [])
    return [g.name for g in notebook.grades if g.name in names and g.needs_manual_grade]


def _path(directory: Any, notebook: Any) -> Path:
    return Path(directory.root, ".bayesgrade", f"{notebook.id}.json")
