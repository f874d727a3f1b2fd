"""What `nbgrader collect` has gathered. None of it is trusted, not even to be a notebook."""

import glob
import re
from pathlib import Path
from typing import Any

from bayesgrade.core.errors import Unreadable
from bayesgrade.formats.cells import Cell, decoded, read_cells
from bayesgrade.submission.folder import Folder
from bayesgrade.submission.reading import read_submission

PLACEHOLDER = (
    b'{"nbformat": 4, "nbformat_minor": 5, "cells": [], "metadata": {"bayesgrade":'
    b' "Added by --bring-in. The work is in the other files of this folder."}}\n'
)
NBGRADER_FILES = ("timestamp.txt", "submission_secret.txt", "data/README.md")
SHOWN_CELLS = 500
SHOWN_CHARACTERS = 100_000


def submitted_folders(directory: Any, assignment: str) -> dict[str, Path]:
    """By student, whether or not the gradebook has heard of them."""
    pattern = directory.format_path(directory.submitted_directory, "\0", assignment)
    before, after = pattern.split("\0", 1)
    paths = sorted(glob.glob(f"{glob.escape(before)}*{glob.escape(after)}"))  # noqa: PTH207
    return {
        path.removeprefix(before).removesuffix(after): Path(path)
        for path in paths
        if Path(path).is_dir()
    }


def read_work(submission: Path) -> Folder:
    """Everything in the folder, as `bayesgrade grade` would read it."""
    folder = read_submission([submission])
    folder.code = {name: content for name, content in folder.code.items() if content != PLACEHOLDER}
    for name in NBGRADER_FILES:
        folder.data.pop(name, None)
    folder.ignored = [name for name in folder.ignored if name not in NBGRADER_FILES]
    return folder


def student_cells(content: bytes) -> list[Cell]:
    """A file's text, to be shown to people. Outputs, attachments and metadata stay behind."""
    try:
        cells = [cell._replace(source=_shown(cell.source)) for cell in read_cells(decoded(content))]
    except Unreadable:
        return []
    return [cell for cell in cells if cell.source][:SHOWN_CELLS]


def _shown(source: str) -> str:
    if len(source) > SHOWN_CHARACTERS:
        source = f"{source[:SHOWN_CHARACTERS]}\n… The rest is in the submitted file."
    # Half of a surrogate pair could not be written out.
    return re.sub(r"[\0\ud800-\udfff]", "\ufffd", source).strip()
