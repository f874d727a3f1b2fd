"""Splitting a text into short runs of tokens, which renaming and reformatting do not change."""

import builtins
import keyword
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

TOKENS_IN_A_PHRASE, WORDS_IN_A_PHRASE = 6, 3
KEPT = {*keyword.kwlist, *vars(builtins)}
TOKEN = re.compile(
    r"""(?P<remark>\#.*|[rRfFbB]{0,2}(?:\"{3}(?:[^"]|"(?!""))*+(?:\"{3})?|'{3}(?:[^']|'(?!''))*+(?:'{3})?))
    |(?P<string>[rRfFbB]{0,2}(?:"[^"\n]*+"?|'[^'\n]*+'?))
    |(?P<name>\.?[^\W\d]\w*+)
    |(?P<number>\.?\d[\d_]*+\.?\d*+(?:[eE][-+]?\d++)?)
    |(?P<end>[\n;])
    |\*\*|[-+*/<>=!]=|[^\s\\]""",
    re.X,
)
# Every answer has much the same headings and imports, and printing is easily added or dropped.
IGNORED_STATEMENTS = {"def", "import", "from", "print", "assert", "bayesgrade", "%", "!", "@"}


class Phrase(NamedTuple):
    key: int
    start: int
    end: int


class Token(NamedTuple):
    text: str
    start: int
    end: int


def of_code(source: str, skipped: Collection[str] = ()) -> tuple[list[Phrase], list[Phrase]]:
    """The phrases of the statements, and those of the comments, outside the `skipped` functions.

    No phrase reaches from one statement into the next, so their order makes no difference.
    """
    code: list[Phrase] = []
    comments: list[Phrase] = []
    is_skipped = False
    for statement, remarks in _statements(source):
        if statement and source[statement[0].start - 1 : statement[0].start] in ("", "\n"):
            is_skipped = statement[0].text == "def" and any(
                name.text in skipped for name in statement[1:2]
            )
        if not is_skipped:
            comments += [p for r in remarks for p in of_prose(r.text, r.start)]
            if statement and statement[0].text not in IGNORED_STATEMENTS:
                code += _phrases([*_shapes(statement)], TOKENS_IN_A_PHRASE, least=4)
    return code, comments


def of_prose(text: str, offset: int = 0) -> list[Phrase]:
    words = [
        Token(word[0].casefold(), offset + word.start(), offset + word.end())
        for word in re.finditer(r"[^\W\d_]+", text)
    ]
    return _phrases(words, WORDS_IN_A_PHRASE, least=WORDS_IN_A_PHRASE)


def _statements(source: str) -> Iterator[tuple[list[Token], list[Token]]]:
    """Each statement's tokens, with its comments and docstrings. The code need not parse."""
    tokens: list[Token] = []
    remarks: list[Token] = []
    depth = 0
    for match in TOKEN.finditer(source):
        kind, text = match.lastgroup, match[0]
        if kind == "remark":
            remarks.append(Token(text, *match.span()))
        elif kind != "end":
            depth += (text in "([{") - (text in ")]}")
            tokens.append(Token('""' if kind == "string" else text, *match.span()))
        elif depth <= 0 or source.startswith(("def ", "\n\n"), match.end()):
            yield tokens, remarks
            tokens, remarks, depth = [], [], 0
    yield tokens, remarks


def _shapes(statement: list[Token]) -> Iterator[Token]:
    """Replaces each of the student's own names by one word. A library's keep their last part."""
    for token, after in zip(statement, [*(t.text for t in statement[1:]), ""], strict=True):
        text = token.text
        if text[0].isdigit():
            yield token._replace(text=re.sub(r"\.0*$", "", text))
        elif not text.isidentifier() or text in KEPT:
            if text != "," or after not in ")]}":  # formatters add these
                yield token
        elif not after.startswith("."):
            yield token._replace(text="name")


def _phrases(tokens: list[Token], length: int, least: int) -> list[Phrase]:
    if len(tokens) < least:
        return []
    texts, length = tuple(token.text for token in tokens), min(length, len(tokens))
    return [
        Phrase(hash(texts[i : i + length]), tokens[i].start, tokens[i + length - 1].end)
        for i in range(len(tokens) - length + 1)
    ]
