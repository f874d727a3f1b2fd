"""The answers to written questions. Tags and cells do not survive every editor."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from bayesgrade import limits
from bayesgrade.course.starter import Question, Starter
from bayesgrade.report import Answer, printable

MOST_FILES = 20

Texts = Sequence[str]
"""The cells of one file."""


def written_answers(starter: Starter, own: Texts, others: Iterable[Texts]) -> list[Answer]:
    """What is there besides the starter's words: in the graded file, or else in a copy of it."""
    others, answers = list(islice(others, MOST_FILES)), []
    for question in starter.questions:
        given = _lines(starter, question.place - 1, question.place + 1)
        longest = max(given, key=len, default="")
        copies = (texts for texts in others if any(longest in text for text in texts))
        found = (_without(given, _under(starter, question, texts)) for texts in [own, *copies])
        text = next(filter(None, found), "")
        answers.append(Answer(question.title, printable(text, limits.WRITTEN_ANSWER)))
    return answers


def _under(starter: Starter, question: Question, texts: Texts) -> str:
    """From the question to whatever the starter has after its answer."""
    counts = Counter(_lines(starter, 0, None))
    own, later = (
        [line for line in _lines(starter, *cells) if counts[line] == 1 and len(line) > 10]
        for cells in [(question.place - 1, question.place), (question.place + 1, None)]
    )
    starts = [f"^[# ]*{re.escape(line)}" for line in own]
    if [q.title for q in starter.questions].count(question.title) == 1:
        starts.insert(0, rf"^[# ]*# *{re.escape(question.title)}(?!\w).*")
    for place, end in _matches(starts, texts):
        first, *rest = texts[place][end:], *texts[place + 1 :]
        ends = (i for i, text in enumerate(rest) if any(line in text for line in later))
        text = "\n\n".join([first, *rest[: next(ends, None)]])[: 2 * limits.WRITTEN_ANSWER]
        # A script with no cells has its answer in comments, and the next question below that.
        text = text[: min((text.find(line) for line in later if line in text), default=None)]
        return re.sub(r"^# ?", "", text, flags=re.M) if len(texts) == 1 else text
    return ""


def _matches(patterns: list[str], texts: Texts) -> Iterator[tuple[int, int]]:
    for pattern in patterns:
        for place, text in enumerate(texts):
            if found := re.search(pattern, text, re.I | re.M):
                yield place, found.end()


def _without(given: list[str], text: str) -> str:
    text = f"\n{text}\n"
    for line in sorted(given):
        text = text.replace(line, "") if len(line) > 15 else text.replace(f"\n{line}\n", "\n")
    return re.sub(r"\n\s*\n", "\n\n", text).strip().expandtabs(4)


def _lines(starter: Starter, start: int, stop: int | None) -> list[str]:
    lines = (line.strip() for cell in starter.cells[start:stop] for line in cell.source.split("\n"))
    return list(filter(None, lines))
