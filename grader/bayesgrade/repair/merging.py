"""Edits of several lines: some of the differences between a student's function and a right one."""

import io
import tokenize
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations, islice
from typing import NamedTuple

from bayesgrade.repair.snippet import Edit, Snippet, terms, tokens

MOST_CHOICES = 64


class Row(NamedTuple):
    """One logical line."""

    depth: int
    words: tuple[str, ...]
    first: int
    last: int


class Difference(NamedTuple):
    start: int
    end: int
    """These are the student's rows that it replaces."""
    rows: Sequence[Row]


def merged(snippet: Snippet, answer: Snippet) -> Iterator[Edit]:
    """The smallest choices of differences come first, and all of them together comes last."""
    own, right = _rows(snippet), _rows(answer)
    if not (own and right):
        return
    differences = [*_differences(own, right[1:])]
    sizes = range(1, len(differences))
    choices = (chosen for size in sizes for chosen in combinations(differences, size))
    all_but_one = combinations(differences, max(len(differences) - 1, 1))
    for chosen in dict.fromkeys(
        map(_key, [*islice(choices, MOST_CHOICES), *all_but_one, differences])
    ):
        yield _edit(snippet, answer, own, [d for d in differences if (d.start, d.end) in chosen])


def _key(chosen: Sequence[Difference]) -> frozenset[tuple[int, int]]:
    return frozenset((d.start, d.end) for d in chosen)


def _differences(own: list[Row], right: list[Row]) -> Iterator[Difference]:
    """The student's first row, which is their `def`, always stays."""
    theirs, ours = ([row[:2] for row in rows] for rows in (own[1:], right))
    for tag, a, b, c, d in SequenceMatcher(None, theirs, ours, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        # Rows that open a block, or do not, at the same depth can be swapped one at a time.
        while a < b and c < d and _is_like(own[a + 1], right[c]):
            yield Difference(a + 1, a + 2, [right[c]])
            a, c = a + 1, c + 1
        last = []
        while a < b and c < d and _is_like(own[b], right[d - 1]):
            last.append(Difference(b, b + 1, [right[d - 1]]))
            b, d = b - 1, d - 1
        yield from [Difference(a + 1, b + 1, right[c:d])] if a < b or c < d else []
        yield from reversed(last)


def _is_like(first: Row, second: Row) -> bool:
    return first.depth == second.depth and (first.words[-1] == ":") == (second.words[-1] == ":")


def _edit(snippet: Snippet, answer: Snippet, own: list[Row], chosen: list[Difference]) -> Edit:
    lines, shown, count, size = [*snippet.lines], list[int](), 0, 0
    spelling = {row.words: snippet.lines[row.first - 1] for row in own if row.first == row.last}
    for start, end, rows in reversed(chosen):
        indents = {row.depth: _indent(snippet.lines[row.first - 1]) for row in own[: start + 1]}
        new = []
        for row in rows:
            known = max(depth for depth in indents if depth <= row.depth)
            indents[row.depth] = indents[known] + "    " * (row.depth - known)
            text = spelling.get(row.words) or "".join(answer.lines[row.first - 1 : row.last])
            new.append(indents[row.depth] + text.lstrip())
        first = own[start].first if start < end else own[start - 1].last + 1
        old = lines[first - 1 : own[end - 1].last]
        lines[first - 1 : own[end - 1].last] = new
        shown[:0] = [row.first for row in own[start:end]] or [own[start - 1].last]
        before, after = terms("".join(old)), terms("".join(new))
        count += max(end - start, len(rows))
        size += max((before - after).total(), (after - before).total())
    return Edit(1 + count + 0.1 * size, "expression", (*shown,), "".join(lines), count)


def _rows(snippet: Snippet) -> list[Row]:
    """They are empty unless the snippet is a function."""
    rows, depth, first = [], 0, 0
    for token in tokenize.generate_tokens(io.StringIO(snippet.text).readline):
        depth += (token.type == tokenize.INDENT) - (token.type == tokenize.DEDENT)
        if token.type == tokenize.NEWLINE and first:
            words = tokens("".join(snippet.lines[first - 1 : token.start[0]]))
            rows += [Row(depth, words, first, token.start[0])] if words else []
            first = 0
        elif token.string.strip() and token.type != tokenize.COMMENT:
            first = first or token.start[0]
    return rows if rows and rows[0].words[0] == "def" else []


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
