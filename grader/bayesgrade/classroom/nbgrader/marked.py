"""The notebook that formgrader and the feedback show.

It is built afresh from the released notebook, which has no hidden test or mark scheme. All that
it takes from the student is text and pictures, so nothing in their cells can upset nbgrader.
"""

import re
from collections.abc import Mapping
from copy import deepcopy

from nbformat import NotebookNode, v4
from nbgrader.utils import is_grade, is_solution, is_task

from bayesgrade import __version__
from bayesgrade.core.report import Answer, Report, TaskResult
from bayesgrade.feedback import html, text
from bayesgrade.formats.cells import Cell

STAMP = "graded_by_bayesgrade"
"""A key of the kernelspec. nbgrader's own grading replaces that, so a student cannot forge it."""
NOT_FOUND = "No answer was found in its place. It may be among the other cells, or in another file."


def marked_notebook(
    release: NotebookNode,
    files: list[list[Cell]],
    report: Report,
    answers: Mapping[str, Answer],
    tasks: Mapping[str, str],
) -> NotebookNode:
    """`answers` and the names of `tasks` are by their cells' names."""
    cells = [cell for file in files for cell in file]
    given = {cell.source.strip() for cell in release.cells}
    own = [cell for cell in cells if cell.source not in given]
    results = {task.name: task for task in report.tasks}
    shown: set[str] = set()
    page = [v4.new_markdown_cell(_heading(report))]
    if report.pasted:
        page.append(v4.new_code_cell("# Pasted from an earlier exercise, so it costs nothing here"))
        page[-1].outputs = [_feedback(task) for task in report.pasted]

    for before, cell in zip([None, *release.cells], deepcopy(release.cells), strict=False):
        if not (is_grade(cell) or is_solution(cell) or is_task(cell)):
            continue
        name = cell.metadata.nbgrader.grade_id
        if is_solution(cell) and cell.cell_type == "code" and name not in answers:
            if found := _code_answer(cell, own):
                cell.source = "# In the cell shown above." if found in shown else found
                shown.add(found)
            elif not any(other.source == cell.source.strip() for other in cells):
                cell.source = f"# {NOT_FOUND}"
        elif is_solution(cell):
            if before and before.cell_type == "markdown" and "nbgrader" not in before.metadata:
                page.append(before)
            answer = answers.get(name)
            cell = v4.new_markdown_cell(metadata=cell.metadata)  # a figure's is a cell of code
            cell.source = _one_line(html.render_answer(answer)) if answer else f"*{NOT_FOUND}*"
        elif task := results.get(tasks.get(name, "")):
            cell.outputs = [_feedback(task)]
        page.append(cell)

    if others := {
        cell.source: cell
        for cell in own
        if cell.source not in shown and (cell.is_code or not answers)
    }:
        page.append(v4.new_markdown_cell("## The other cells that were added or changed"))
    for source, other in others.items():
        page.append(
            v4.new_code_cell(source) if other.is_code else v4.new_markdown_cell(_verbatim(source))
        )
    for number, cell in enumerate(page):
        cell.id = f"marked-{number}"
    kernel = {"name": "python3", "display_name": "Python 3", STAMP: __version__}
    language = {"name": "python", "pygments_lexer": "ipython3"}
    notebook: NotebookNode = v4.new_notebook(
        cells=page, metadata={"kernelspec": kernel, "language_info": language}
    )
    return notebook


def _is_copy(cell: Cell, slot: NotebookNode) -> bool:
    return slot.metadata.nbgrader.grade_id in cell.labels or slot.get("id", "") in cell.labels


def _code_answer(slot: NotebookNode, own: list[Cell]) -> str | None:
    definition = re.compile(rf"^def {re.escape(slot.metadata.nbgrader.grade_id)}\b", re.M)
    found = [cell for cell in own if cell.is_code and definition.search(cell.source)]
    found = found or [cell for cell in own if _is_copy(cell, slot)]
    return found[-1].source if found else None


def _heading(report: Report) -> str:
    parts = []
    if report.review or report.score is None:
        if report.score is None:
            state = "There is no mark yet, and this is not a 0"
        else:
            state = "The marks below are provisional"
        parts.append(
            f'<div class="alert alert-warning"><strong>For a person to look at. {state}, '
            "unless a marker has since settled it.</strong>"
            f"{''.join(map(_verbatim, report.review))}</div>"
        )
    notes = [f"Graded file: {report.file}"] if report.file else []
    notes += [note for note in report.notes if note not in report.review]
    return f"<div>{''.join([*parts, *map(_verbatim, notes)])}</div>"


def _one_line(page: str) -> str:
    """Markdown leaves a line of HTML alone, and MathJax is told to."""
    escaped = re.sub(r"[\n$\\`*_\[]", lambda match: f"&#{ord(match[0])};", page)
    sized = escaped.replace("<img ", '<img style="max-width: 100%" ')
    return f'<div class="tex2jax_ignore mathjax_ignore">{sized}</div>'


def _verbatim(words: str) -> str:
    """One line of HTML, in which neither Markdown, MathJax nor a browser finds any markup."""
    escaped = re.sub(r"[^\w ]|_", lambda match: f"&#{ord(match[0])};", words)
    style = (
        "font: inherit; white-space: pre-wrap; word-break: normal; overflow-wrap: anywhere; "
        "margin: 0.3em 0; padding: 0; border: 0; background: none"
    )
    return f'<pre style="{style}">{escaped}</pre>'


def _feedback(task: TaskResult) -> NotebookNode:
    # It quotes the student's messages, which MathJax must not read as TeX.
    page = f'<div class="tex2jax_ignore mathjax_ignore">{html.render_task(task)}</div>'
    bundle = {"text/plain": text.render_task(task), "text/html": page}
    output: NotebookNode = v4.new_output("display_data", bundle)
    return output
