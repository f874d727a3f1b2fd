"""What the readers of nbgrader's and otter's formats have in common."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bayesgrade.formats.assignment import Assignment


class Refused(Exception):
    """An assignment cannot be graded. The message says why, and the course's others still can."""


@dataclass
class Imported:
    assignment: Assignment
    release: dict[str, bytes]
    """All that its own tool would give to students."""
    for_grading: dict[str, bytes] = field(default_factory=dict)
    """The files that grading has besides those, or in their place."""


def require_python(notebook: Any, file: str) -> None:
    kernel, info = (notebook.metadata.get(key, {}) for key in ("kernelspec", "language_info"))
    language = str(kernel.get("language") or info.get("name") or "python")
    if not language.lower().startswith("python") or "sage" in kernel.get("name", ""):
        name = kernel.get("display_name") or kernel.get("name") or language
        raise Refused(f"{file} is for the kernel {name}, and only Python can be graded")


def files_in(folder: Path) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if path.is_file() and not any(p.startswith((".", "__pycache__")) for p in name.parts):
            yield name.as_posix(), path.read_bytes()


def with_stable_ids(notebook: Any, known: set[str]) -> Any:
    """The tools give random ids to the cells that they add, but a course must not vary."""
    for number, cell in enumerate(notebook.cells):
        if "id" in cell and cell.id not in known:
            cell.id = f"added-{number}"
    return notebook
