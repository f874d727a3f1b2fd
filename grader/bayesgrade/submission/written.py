"""The answer to a notebook's written question. Tags and cells do not survive every editor."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from bayesgrade.course import starter_text

HEADING = re.compile(r"^[# ]*# *Written question\b.*", re.I | re.M)
LONGEST = 20_000


def from_the_question_on(text: str) -> str:
    text = text.replace("\r\n", "\n")
    is_notebook = text.lstrip().startswith("{")
    text = _prose_and_code(text) if is_notebook else text
    rest = text[heading.end() :][: 2 * LONGEST] if (heading := HEADING.search(text)) else ""
    return rest if is_notebook else re.sub(r"^# ?(%%.*)?", "", rest, flags=re.M)


def written_answer(exercise: str, own: str, others: Iterable[str]) -> str:
    """What is there besides the starter's words: in the graded file, or else in a copy of it."""
    given = _given_lines(exercise)
    if not given:
        return ""  # the handout has no starters to compare with
    longest = max(given, key=len)
    for text in [own, *(other for other in others if longest in other)]:
        for line in given:
            text = text.replace(line, "") if len(line) > 15 else text.replace(f"\n{line}\n", "\n")
        if answer := re.sub(r"\n\s*\n", "\n\n", text).strip():
            return answer.expandtabs(4)
    return ""


@cache
def _given_lines(exercise: str) -> list[str]:
    with suppress(FileNotFoundError):
        question = from_the_question_on(starter_text(exercise))
        return sorted({line.strip() for line in question.split("\n")} - {""})
    return []


def _prose_and_code(notebook: str) -> str:
    with suppress(AttributeError, KeyError, TypeError, ValueError):
        cells = json.loads(notebook, strict=False)["cells"]
        return "\n\n".join("".join(cell.get("source") or "") for cell in cells)
    return ""
