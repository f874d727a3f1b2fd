"""All the edits to try on one snippet, and how to weigh a repair that is made of them."""

import ast
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

from bayesgrade.repair.borrowing import borrowed
from bayesgrade.repair.merging import merged
from bayesgrade.repair.right_answers import Piece, abstract, likeness, nearest, pieces_in, renamed
from bayesgrade.repair.slips import Vocabulary, slips, wrappings
from bayesgrade.repair.snippet import (
    UNPARSABLE,
    Edit,
    Snippet,
    terms,
    tokens,
    unused_in,
    with_brackets,
)
from bayesgrade.repair.steps import JUMPS, step_edits

MOST_LENDERS, MOST_MERGED, MOST_CONSTANTS = 8, 14, 24
TERMS_IN_AN_EDIT = 5
LEAST_KEPT, LEAST_OF_THE_RESULT = 0.5, 0.4
"""A repair keeps this share of the student's tokens, and they are this share of what it makes."""


class Editor:
    """Makes the edits for one snippet. Each kind is worked out only when it is wanted."""

    def __init__(
        self,
        snippet: Snippet,
        reached: Collection[int] | None,
        answers: Sequence[Piece],
        words: Vocabulary,
        wanted: str,
    ) -> None:
        """`reached` are the lines that the failing call runs, if that is known."""
        self._snippet, self._reached, self._wanted = snippet, reached, wanted
        self._own = next(iter(pieces_in(snippet.text)), None)
        self._answers = nearest(self._own, answers, MOST_MERGED) if self._own else []
        others = [*self._answers[:MOST_LENDERS], *(piece for piece in answers if not piece.name)]
        constants = dict.fromkeys(c for piece in others for c in piece.constants if not c[40:])
        attributes = {name for piece in others for name in piece.attributes}
        self._words = replace(
            words, constants=[*constants][:MOST_CONSTANTS], attributes=sorted(attributes)
        )

    def usual(self) -> Iterator[Edit]:
        for node in self._nodes:
            yield from slips(self._snippet, node, self._words)
        yield from step_edits(self._snippet, self._wanted)

    def borrowed(self) -> Iterator[Edit]:
        answers = self._renamed(self._answers[:MOST_LENDERS])
        return borrowed(self._snippet, self._nodes, answers, self._words.names)

    def wrapped(self) -> Iterator[Edit]:
        return (e for node in self._nodes for e in wrappings(self._snippet, node, self._words))

    def merged(self) -> Iterator[Edit]:
        same = [piece for piece in self._answers if self._own and piece.name == self._own.name]
        return (edit for answer in self._renamed(same) for edit in merged(self._snippet, answer))

    def gain(self, edit: Edit) -> float:
        """How much more the edited code looks like the right answers, from about −1 to 1."""
        if not (self._own and self._answers):
            return 0
        before, known = self._phrases
        after = _phrases(edit.text, self._own.variables)
        gained, lost = after - before, before - after
        return _share(gained, known - (before & after)) - _share(lost, known)

    @cached_property
    def _phrases(self) -> tuple[Counter[object], Counter[object]]:
        """Those of the student's code, and those of the right answers."""
        known = Counter[object]()
        for piece in self._answers:
            known |= _phrases(piece.text, piece.variables)
        return _phrases(self._snippet.text, self._own.variables if self._own else ()), known

    @cached_property
    def _nodes(self) -> list[ast.expr]:
        def is_reached(node: ast.expr) -> bool:
            step = self._snippet.statement_of(node)
            body = getattr(step, "body", None)
            last = max(step.lineno, body[0].lineno - 1) if body else step.end_lineno or 0
            is_run_at_once = not any(
                isinstance(above, ast.FunctionDef) for above in self._snippet.ancestors(step)
            )
            is_unknown = self._reached is None or is_run_at_once
            return is_unknown or any(
                n in (self._reached or ()) for n in range(step.lineno, last + 1)
            )

        return [*filter(is_reached, self._snippet.expressions)]

    def _renamed(self, pieces: Sequence[Piece]) -> list[Snippet]:
        own, numpy = self._own, self._words.with_their_numpy("np.")[:-1]
        found = (renamed(piece, own, self._words.names, numpy) for piece in pieces if own)
        return [*filter(None, found)]


Source = Callable[[Editor], Iterator[Edit]]
ROUNDS: list[tuple[float, Source | None]] = [
    (1.25, Editor.usual), (1.65, Editor.borrowed), (1.9, Editor.wrapped), (2.6, None), (9, None),
]  # fmt: skip
"""The search for one edit goes in rounds. Each has a greatest cost, and may add a kind of edit."""


def count_of(edit: Edit, before: str) -> int:
    """An edit that brings in more than a few terms counts as several."""
    added = terms(edit.text) - terms(before)
    size = len(added) if edit.kind == "name" else added.total()
    return max(edit.weight, math.ceil(size / TERMS_IN_AN_EDIT))


def orphans(before: str, after: str) -> int:
    """How many more of the student's variables go unused. Their work on those has been bypassed."""
    with suppress(*UNPARSABLE):
        old, new = (len(unused_in(ast.parse(with_brackets(text)))) for text in (before, after))
        return new - old
    return 0


def strands_code(before: str, after: str) -> bool:
    """Whether some of the student's steps now follow a `return`, and so only seem to be kept."""

    def stranded(text: str) -> int:
        blocks = (block for _, block in Snippet(with_brackets(text)).blocks)
        return sum(isinstance(step, JUMPS) for block in blocks for step in block[:-1])

    with suppress(*UNPARSABLE):
        return stranded(after) > stranded(before)
    return False


def keeps_enough(before: str, after: str, *, is_rough: bool = False) -> bool:
    """A repair that swaps in a right answer says nothing of the student's own."""
    old, new = tokens(before), tokens(after)
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    kept = (matcher.quick_ratio() if is_rough else matcher.ratio()) * (len(old) + len(new)) / 2
    return kept >= max(LEAST_KEPT * len(old), LEAST_OF_THE_RESULT * len(new)) - 1e-9


def _phrases(text: str, variables: Sequence[str]) -> Counter[object]:
    words = [*abstract(text, variables)]
    return Counter([*words, *pairwise(words)])


def _share(phrases: Counter[object], known: Counter[object]) -> float:
    return likeness(phrases, phrases & known) if phrases else 0.5
