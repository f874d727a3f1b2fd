"""The answer to a notebook's written question."""

import json
import re
from contextlib import suppress

import ftfy

HEADING = re.compile(r"#+ +Written question\b", re.I)
PLACEHOLDER = re.compile(r"\*?Your answer here\.\*?")
SCRIPT_CELL = re.compile(r"^# ?%%.*$", re.M)
LONGEST = 20_000


def written_answer(content: bytes) -> str:
    """All the text that follows the question's own cell. Tags do not survive every editor."""
    cells = _cells(ftfy.guess_bytes(content)[0].lstrip("\ufeff").replace("\r\n", "\n"))
    questions = [i for i, (_, text) in enumerate(cells) if HEADING.search(text)]
    after = cells[questions[0] + 1 :] if questions else [cell for cell in cells if cell[0]]
    answers = [PLACEHOLDER.sub("", text).strip() for _, text in after if not HEADING.search(text)]
    return "\n\n".join(filter(None, answers))[: LONGEST + 1]


def _cells(text: str) -> list[tuple[bool, str]]:
    """Whether each cell is tagged as the answer, and its text."""
    if not text.lstrip().startswith("{"):
        marks, bodies = SCRIPT_CELL.findall(text), SCRIPT_CELL.split(text)[1:]
        pairs = zip(marks, bodies, strict=True)
        return [('"answer"' in mark, re.sub(r"^# ?", "", body, flags=re.M)) for mark, body in pairs]
    with suppress(AttributeError, KeyError, TypeError, ValueError):
        return [
            ('"answer"' in json.dumps(cell.get("metadata")), "".join(cell.get("source") or ""))
            for cell in json.loads(text, strict=False)["cells"]
        ]
    return []
