"""The code in a notebook or script, cell by cell."""

import json
from typing import Any, NamedTuple

import ftfy

from bayesgrade import limits
from bayesgrade.failure import Unreadable

EMPTY = "it is empty of code"


class Cell(NamedTuple):
    number: int | None
    """Its place among all the cells of a notebook. A script is one cell with no number."""
    source: str


def decoded(content: bytes) -> str:
    return ftfy.guess_bytes(content)[0].lstrip("\ufeff")


def read_cells(text: str) -> list[Cell]:
    """What the file holds decides how it is read. Its name does not."""
    cells = _notebook(text) if text.lstrip().startswith("{") else [Cell(None, text)]
    if not any(cell.source.strip("\0 \t\r\n") for cell in cells):
        raise Unreadable(EMPTY)
    if sum(len(cell.source) for cell in cells) > limits.CODE_SIZE:
        raise Unreadable(
            f"it has more than the limit of {limits.CODE_SIZE // limits.MB} MB of code"
        )
    return [Cell(n, source.replace("\r\n", "\n").replace("\r", "\n")) for n, source in cells]


def _notebook(text: str) -> list[Cell]:
    try:
        notebook = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        cause = (
            "has an unresolved merge conflict" if "\n<<<<<<< " in text else "is cut off or damaged"
        )
        raise Unreadable(f"the notebook {cause} ({error})") from None
    try:
        if "worksheets" in notebook or _is_version_1(notebook):
            notebook = _upgraded(notebook)
        return [
            Cell(number, "".join(cell.get("source") or ""))
            for number, cell in enumerate(notebook["cells"], start=1)
            if isinstance(cell, dict) and cell.get("cell_type", "code") == "code"
        ]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise Unreadable("it is JSON, but does not hold a notebook's cells") from None


def _is_version_1(notebook: dict[str, Any]) -> bool:
    return any(isinstance(cell, dict) and "code" in cell for cell in notebook.get("cells", ()))


def _upgraded(notebook: dict[str, Any]) -> Any:
    import nbformat  # slow to import, and only notebooks from before 2015 need it

    version = 1 if "worksheets" not in notebook else 2 if notebook.get("nbformat") == 2 else 3
    notebook |= {"nbformat": version, "nbformat_minor": 0, "metadata": {}}
    for sheet in notebook.get("worksheets", [notebook]):
        # Only code is wanted, and a fault in anything else would stop the conversion.
        key = "code" if version == 1 else "input"
        sources = [c.get(key, "") if c.get("cell_type") == "code" else "" for c in sheet["cells"]]
        sheet["cells"] = [{"cell_type": "code", key: text, "outputs": []} for text in sources]
    old = nbformat.versions[version].to_notebook_json(notebook)
    old["nbformat"] = version
    return nbformat.convert(old, 4)
