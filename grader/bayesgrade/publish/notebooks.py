"""An exercise's starter as students get it, as a notebook or a script."""

import json
import re
from typing import Any

import jupytext
import nbformat
from nbformat import NotebookNode, v4

from bayesgrade.authoring import ResultTask, Task
from bayesgrade.course import Course, Exercise
from bayesgrade.course.starter import blank
from bayesgrade.formats import ids

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
SCRIPT = {"extension": ".py", "format_name": "percent", "notebook_metadata_filter": "-all"}


def starter(course: Course, exercise: Exercise, student_id: str = "") -> NotebookNode:
    """It is built afresh, so that no output or metadata of the author's goes along."""
    course.require_no_leak(exercise)
    source = exercise.starter
    if source.file.endswith(".py"):
        given = jupytext.reads(source.text, "py:percent").cells
    else:
        given = nbformat.reads(source.text, 4).cells
    cells = []
    for cell in given:
        if course.outdated_tags().isdisjoint(tags := cell.metadata.get("tags", [])):
            make: Any = v4.new_code_cell if cell.cell_type == "code" else v4.new_markdown_cell
            cells.append(make(cell.source, metadata={"tags": tags} if tags else {}))
            cells[-1].update({key: cell[key] for key in {"attachments"} & cell.keys()})
    _add_self_checks(cells, course, exercise)
    for number, cell in enumerate(cells, 1):
        cell.id = f"{exercise.name}-{number}"
        if student_id and cell.cell_type == "code":
            line = f"{ids.VARIABLE} = {json.dumps(student_id, ensure_ascii=False)}"
            cell.source = line.join(blank(ids.VARIABLE).split(cell.source))
    notebook: NotebookNode = v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    return notebook


def self_check(course: Course, exercise: Exercise, task: Task) -> str:
    """It names the exercise if another has a task of this name."""
    given = f'"{task.name}"' if isinstance(task, ResultTask) else task.name
    owners = [e for e in course.exercises.values() if task.name in [t.name for t in e.tasks]]
    arguments = f'{given}, "{exercise.name}"' if owners[1:] else given
    return f"bayesgrade.check({arguments})"


def stub_of(task: Task) -> re.Pattern[str]:
    if isinstance(task, ResultTask):
        return blank(task.name)
    return re.compile(rf"^def {task.name}\(.*?(?=\s*^[^\s)]|\s*\Z)", re.M | re.S)


def _add_self_checks(cells: list[NotebookNode], course: Course, exercise: Exercise) -> None:
    """Each task gets a cell that checks it: after its stub, unless the author placed one."""
    for task in reversed([*exercise.pasted, *exercise.tasks]):
        call = self_check(course, exercise, task)
        code = [cell for cell in cells if cell.cell_type == "code"]
        pattern = re.compile(rf"\s*bayesgrade\.check\(['\"]?{task.name}\b.*\)\s*")
        if placed := [cell for cell in code if pattern.fullmatch(cell.source)]:
            placed[0].source = call
        elif stubs := [cell for cell in code if stub_of(task).search(cell.source)]:
            cells.insert(cells.index(stubs[-1]) + 1, v4.new_code_cell(call))
    first = next(i for i, cell in enumerate(cells) if cell.cell_type == "code")
    if not any(re.search(r"^import bayesgrade$", cell.source, re.M) for cell in cells):
        cells.insert(first, v4.new_code_cell("import bayesgrade"))


def as_notebook(notebook: NotebookNode) -> str:
    return f"{nbformat.writes(notebook)}\n"


def as_script(notebook: NotebookNode) -> str:
    return str(jupytext.writes(notebook, SCRIPT))
