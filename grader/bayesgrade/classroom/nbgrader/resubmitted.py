"""What each submission's scores were given for. nbgrader keeps them, and cannot tell."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bayesgrade.batch.owned import write_whole
from bayesgrade.core.report import Answer, Report
from bayesgrade.marks.work import Words


def note_work(
    directory: Any, notebook: Any, digest: str, report: Report, answers: Mapping[str, Answer]
) -> None:
    """Call this before a submitted notebook's new scores are recorded."""
    then, outdated = noted(directory, notebook), outdated_scores(directory, notebook)
    # A written mark belongs to its words, and work with no answer keeps the last one.
    words = {name: Words(*fields) for name, fields in then.get("answers", {}).items()}
    now = {name: Words(answer.digest, answer.is_faint) for name, answer in answers.items()}
    kept = {
        n: words[n]
        for n in now
        if n in words and (words[n] == now[n] or words[n].rank > now[n].rank)
    }
    if then.get("work", digest) != digest:
        marked = {grade.name for grade in notebook.grades if grade.manual_score is not None}
        outdated = sorted({*outdated, *(marked - kept.keys())})
    fields = {
        "work": digest,
        "outdated": outdated,
        "answers": now | kept,
        "tasks": sorted(task.name for task in report.tasks),
        "versions": report.versions,
        "is_blank": report.is_blank,
        "student_id": None if report.is_blank else report.student_id,
    }
    (path := _path(directory, notebook)).parent.mkdir(exist_ok=True)
    write_whole(path, json.dumps(fields).encode())


def noted(directory: Any, notebook: Any) -> dict[str, Any]:
    path = _path(directory, notebook)
    fields: dict[str, Any] = json.loads(path.read_bytes()) if path.exists() else {}
    return fields


def with_the_id(directory: Any, notebook: Any, student_id: str) -> list[Any]:
    """The other students' notebooks that give it."""
    others = (other for other in notebook.notebook.submissions if other is not notebook)
    return [other for other in others if noted(directory, other).get("student_id") == student_id]


def outdated_scores(directory: Any, notebook: Any) -> list[str]:
    """The cells whose scores no marker has saved or resolved since the work changed."""
    names = noted(directory, notebook).get("outdated", [])
    return [g.name for g in notebook.grades if g.name in names and g.needs_manual_grade]


def _path(directory: Any, notebook: Any) -> Path:
    return Path(directory.root, ".bayesgrade", f"{notebook.id}.json")
