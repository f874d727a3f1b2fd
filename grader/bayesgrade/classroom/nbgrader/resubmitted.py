"""Which of a marker's scores were given for earlier work. nbgrader keeps them, and cannot tell."""

import json
from pathlib import Path
from typing import Any

from bayesgrade.classroom.owned import write_whole


def note_work(course: Any, notebook: Any, digest: str) -> None:
    """Call this before a submitted notebook's new scores are recorded."""
    path = _path(course, notebook)
    if path.exists() and json.loads(path.read_bytes())["work"] != digest:
        outdated = [grade.name for grade in notebook.grades if grade.manual_score is not None]
    else:
        outdated = outdated_scores(course, notebook)
    path.parent.mkdir(exist_ok=True)
    write_whole(path, json.dumps({"work": digest, "outdated": outdated}).encode())


def outdated_scores(course: Any, notebook: Any) -> list[str]:
    """The cells whose scores no marker has saved or resolved since the work changed."""
    path = _path(course, notebook)
    names = json.loads(path.read_bytes())["outdated"] if path.exists() else []
    return [g.name for g in notebook.grades if g.name in names and g.needs_manual_grade]


def _path(course: Any, notebook: Any) -> Path:
    return Path(course.root, ".bayesgrade", f"{notebook.id}.json")
