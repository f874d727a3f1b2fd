"""An exercise's starter, as a notebook or a script."""

import jupytext
import nbformat
from nbformat import NotebookNode

from bayesgrade.course import starter_text

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
SCRIPT = {"extension": ".py", "format_name": "percent", "notebook_metadata_filter": "-all"}


def starter(exercise: str, *, own_table: bool = False) -> NotebookNode:
    """With `own_table`, the cells that describe the course's own supernovae are left out."""
    cells = jupytext.reads(starter_text(exercise), "py:percent").cells
    kept = [cell for cell in cells if not (own_table and "des" in cell.metadata.get("tags", []))]
    for number, cell in enumerate(kept, 1):
        cell.id = f"{exercise}-{number}"
        cell.metadata.pop("lines_to_next_cell", None)
    notebook: NotebookNode = nbformat.v4.new_notebook(cells=kept, metadata={"kernelspec": KERNEL})
    return notebook


def as_notebook(notebook: NotebookNode) -> str:
    return f"{nbformat.writes(notebook)}\n"


def as_script(notebook: NotebookNode) -> str:
    return str(jupytext.writes(notebook, SCRIPT))
