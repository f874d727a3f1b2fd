"""Showing similar pairs as a table, and as two texts with their shared parts marked."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from bayesgrade.core.report import printable
from bayesgrade.formats.spreadsheet import as_csv, as_text
from bayesgrade.marks.similarity.pairs import Pair
from bayesgrade.marks.similarity.writing import Kind, Writing

SIMILAR = "similar.csv"
COLUMNS = ("exercise", "student", "other", "share", "alike_in", "shared_mistakes")

Piece = tuple[str, bool]
"""A piece of one student's text, and whether the other student has it too."""


def table(pairs: Sequence[Pair]) -> str:
    rows = (
        [
            *(pair.exercise, as_text(pair.first.student), as_text(pair.second.student)),
            *(f"{pair.share:.2f}", " | ".join(pair.alike), as_text(" | ".join(pair.mistakes))),
        ]
        for pair in pairs
    )
    return as_csv([COLUMNS, *rows])


def side_by_side(pair: Pair) -> Iterator[tuple[str, list[list[Piece]]]]:
    """For the code and for the written answers, if they are alike: each student's text."""
    parts: dict[str, list[Kind]] = {"code": ["code", "comments"], "prose": ["written answer"]}
    for part, kinds in parts.items():
        if keys := {k for kind in kinds if kind in pair.alike for k in pair.alike[kind].keys}:
            yield part, [_marked(entry.writing, kinds, keys) for entry in (pair.first, pair.second)]


_phrases = lru_cache(maxsize=200)(Writing.phrases)  # a page shows the same students in many pairs


def _marked(writing: Writing, kinds: list[Kind], keys: set[int]) -> list[Piece]:
    text, phrases = writing.text(kinds[0]), _phrases(writing)
    is_shared = [False] * len(text)
    for key, start, end in (phrase for kind in kinds for phrase in phrases[kind]):
        if key in keys:
            is_shared[start:end] = [True] * (end - start)
    runs = groupby(zip(text, is_shared, strict=True), key=lambda each: each[1])
    pieces = (("".join(letter for letter, _ in run), shared) for shared, run in runs)
    return [
        (printable(piece.replace("\t", "    "), 4 * len(text)), shared) for piece, shared in pieces
    ]
