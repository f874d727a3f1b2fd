"""One top-level statement of a student's, as text that can be edited."""

import ast
import keyword
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any, Literal, NamedTuple

LONGEST = 8000
"""In characters. Longer code is not searched, so no student can tie up the parser."""
NEARBY = 4
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
OPEN, CLOSE = "\x01", "\x02"
"""These stand for brackets that an edit has added, and that may not be needed."""
FUNCTIONS = (ast.FunctionDef, ast.Lambda)
TOKEN = re.compile(
    r"""#.*|\"\"\"(?s:.*?)\"\"\"|'''(?s:.*?)'''|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
    r"|\d[\d_]*\.?\d*(?:[eE][-+]?\d+)?|\.\d+|\w+|[-+*/<>=!]=|\*\*|//|[^\s\\])"
)

Kind = Literal[
    "operator", "comparison", "number", "text", "name", "index", "argument", "function", "brackets",
    "missing part", "extra part", "missing step", "extra step", "place", "return", "expression",
]  # fmt: skip


class Edit(NamedTuple):
    cost: float
    """About 1 for the commonest slips, and more for rarer ones."""
    kind: Kind
    lines: tuple[int, ...]
    """Those to show the student, counted in the snippet."""
    text: str
    """The whole snippet, once it is edited."""
    weight: int = 1
    """How many edits it amounts to, at the least."""


class Snippet:
    def __init__(self, text: str) -> None:
        """Raises one of `UNPARSABLE` if it is not Python."""
        if text[LONGEST:] or OPEN in text or CLOSE in text:
            raise ValueError("it is too long, or is not text")
        self.text, self.tree = text, ast.parse(text)
        self.lines = re.findall(r".*\n|.+", text)
        self._starts = [0, *accumulate(map(len, self.lines))]
        self.parents = {c: node for node in ast.walk(self.tree) for c in ast.iter_child_nodes(node)}

    def span(self, node: Any) -> tuple[int, int]:
        first = self._offset(node.lineno, node.col_offset)
        return first, self._offset(node.end_lineno, node.end_col_offset)

    def source(self, node: ast.AST) -> str:
        first, last = self.span(node)
        return self.text[first:last]

    def operand(self, node: ast.AST) -> str:
        """Its text, in brackets if it might need them beside an operator."""
        is_whole = isinstance(node, ast.Name | ast.Call | ast.Attribute | ast.Subscript | ast.List)
        is_whole |= isinstance(node, ast.Constant)
        return self.source(node) if is_whole else f"{OPEN}{self.source(node)}{CLOSE}"

    def replaced(self, node: ast.AST, new: str) -> str:
        """The snippet's text, with `new` in place of a node."""
        first, last = self.span(node)
        is_exposed = isinstance(self.parents[node], ast.expr) and isinstance(node, ast.expr)
        is_exposed &= not isinstance(node, ast.Slice | ast.Starred)
        if (is_exposed and not re.fullmatch(r"\w[\w.]*|.*:.*", new)) or "\n" in new:
            new = f"{OPEN}{new}{CLOSE}" if isinstance(node, ast.expr) else new
        return self.text[:first] + new + self.text[last:]

    def with_lines(self, first: int, last: int, new: str) -> str:
        """The text with `new` in place of these lines. To insert, make `last` the line before."""
        return "".join([*self.lines[: first - 1], new, *self.lines[last:]])

    def indent(self, node: ast.stmt) -> str:
        return re.sub(r"\S.*", "", self.lines[node.lineno - 1], flags=re.S)

    def has_own_lines(self, node: ast.stmt) -> bool:
        first, last = self.span(node)
        rest = self.text[last:].partition("\n")[0].strip()
        is_first = not self.text[self._starts[node.lineno - 1] : first].strip()
        return is_first and rest[:1] in ("", "#") and not self.text.startswith("elif", first)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            yield (node := self.parents[node])

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(n for n in [node, *self.ancestors(node)] if isinstance(n, ast.stmt))

    def locals_at(self, node: ast.AST) -> list[str]:
        """The variables of the functions that the node is in."""
        functions: list[ast.AST] = [
            n for n in [node, *self.ancestors(node)] if isinstance(n, FUNCTIONS)
        ]
        return [*dict.fromkeys(n for f in functions or [self.tree] for n in variables_of(f))]

    def lines_around(self, node: ast.expr) -> tuple[int, ...]:
        """Its line, and any other where an operation that it lacks could as well be missing.

        That is where its value is used next, or else where its only variable was worked out.
        """
        names = [part for part in ast.walk(self.tree) if isinstance(part, ast.Name)]
        match self.parents[node]:
            case ast.Assign([ast.Name(name)], value) if value is node:
                others = [n for n in names if n.id == name and isinstance(n.ctx, ast.Load)]
            case _:
                own = {n.id for n in ast.walk(node) if isinstance(n, ast.Name)}
                same = [n for n in names if {n.id} == own]
                others = [n for n in same if isinstance(n.ctx, ast.Store)] * (len(same) == 2)
        is_one = len(others) == 1 and 0 < abs(others[0].lineno - node.lineno) <= NEARBY
        return (node.lineno, others[0].lineno) if is_one else (node.lineno,)

    @cached_property
    def expressions(self) -> list[ast.expr]:
        """Those that give a value. Messages, docstrings and annotations are left out."""
        return [node for node in _working_parts(self.tree) if isinstance(node, ast.expr)]

    @cached_property
    def blocks(self) -> list[tuple[ast.AST, list[ast.stmt]]]:
        """Each list of statements, with the statement that holds it."""
        return [
            (node, block)
            for node in ast.walk(self.tree)
            for name in ("body", "orelse", "finalbody")
            if isinstance(block := getattr(node, name, None), list) and block
        ]

    def _offset(self, line: int, column: int) -> int:
        text = self.lines[line - 1]
        return self._starts[line - 1] + (
            column if text.isascii() else len(text.encode()[:column].decode())
        )


@lru_cache(500)
def variables_of(function: ast.AST) -> list[str]:
    """Its parameters, and then the names that it assigns to."""
    nodes = [*ast.walk(function)]
    stored = (n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
    parameters = [node.arg for node in nodes if isinstance(node, ast.arg)]
    return [*dict.fromkeys([*parameters, *(n.id for n in sorted(stored, key=lambda n: n.lineno))])]


@lru_cache(50)
def unused_in(tree: ast.Module) -> list[str]:
    """The variables of its functions that are never read."""
    read = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    functions = (node for node in tree.body if isinstance(node, ast.FunctionDef))
    return [n for f in functions for n in variables_of(f) if n not in read and n[0] != "_"]


def _working_parts(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))) | ast.arg() | ast.JoinedStr():
            return
    yield node
    for name, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and name not in ("annotation", "returns"):
                yield from _working_parts(child)


def with_brackets(text: str) -> str:
    return text.replace(OPEN, "(").replace(CLOSE, ")")


def tidied(text: str) -> str:
    """The text with only those of an edit's brackets that it needs."""
    meaning = ast.dump(ast.parse(with_brackets(text)))
    while (last := text.find(CLOSE)) >= 0:
        first = text.rindex(OPEN, 0, last)
        bare = text[:first] + text[first + 1 : last] + text[last + 1 :]
        text = f"{text[:first]}({text[first + 1 : last]}){text[last + 1 :]}"
        with suppress(*UNPARSABLE):
            text = bare if ast.dump(ast.parse(with_brackets(bare))) == meaning else text
    return text


@lru_cache(2000)
def tokens(text: str) -> tuple[str, ...]:
    """Its words and signs, without comments or docstrings."""
    return tuple(filter(None, TOKEN.findall(with_brackets(text))))


def terms(text: str) -> Counter[str]:
    """Its names, numbers and operators, which are what a person would count in an edit."""
    joined = re.sub(r"\b(np|numpy|math) \. ", "", " ".join(tokens(text)))
    return Counter(word for word in joined.split() if word not in "()[],.:=")


def is_a_name(token: str) -> bool:
    return token.isidentifier() and not keyword.iskeyword(token)
