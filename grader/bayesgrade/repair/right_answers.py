"""Right answers to borrow from, with their variables renamed to match a student's."""

import ast
import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from bayesgrade.repair.snippet import UNPARSABLE, Snippet, is_a_name, tokens, variables_of

VARIABLE = "v"


class Piece:
    """One top-level function, class or statement, from a right answer or from the student."""

    def __init__(self, text: str, node: ast.stmt) -> None:
        self.text, self.variables = text, variables_of(node)
        self.name, self.parameters = getattr(node, "name", ""), list[str]()
        if isinstance(node, ast.FunctionDef):
            self.parameters = [a.arg for a in [*node.args.posonlyargs, *node.args.args]]
        self.constants = [
            ast.unparse(part)
            for part in ast.walk(node)
            if isinstance(part, ast.Constant) and type(part.value) in (int, float, str)
        ]
        self.attributes = [p.attr for p in ast.walk(node) if isinstance(p, ast.Attribute)]

    @cached_property
    def _words(self) -> list[str]:
        """Its tokens, in which a parameter is known by its place and any other variable is `v`."""
        known = dict.fromkeys(self.variables, VARIABLE)
        known |= {name: f"{VARIABLE}{place}" for place, name in enumerate(self.parameters)}
        return [known.get(token, token) for token in tokens(self.text)]

    @cached_property
    def shape(self) -> Counter[tuple[str, ...]]:
        words = self._words
        return Counter([*zip(words, words[1:], words[2:], strict=False), *zip(words)])

    @cached_property
    def roles(self) -> dict[str, Counter[tuple[int, str]]]:
        """For each variable, the tokens that it is found beside."""
        found: dict[str, Counter[tuple[int, str]]] = defaultdict(Counter)
        for place, token in enumerate(tokens(self.text)):
            for step in range(-2, 7) if token in self.variables else ():
                if step and 0 <= place + step < len(self._words):
                    found[token][min(step, 3), self._words[place + step]] += 1
        return found


@lru_cache(2000)
def pieces_in(source: str) -> list[Piece]:
    """A file's functions and statements, without their comments, docstrings or annotations."""
    with suppress(*UNPARSABLE):
        nodes = _Bare().visit(ast.parse(source)).body
        working = (n for n in nodes if not isinstance(n, ast.Import | ast.ImportFrom))
        return [Piece(ast.unparse(ast.fix_missing_locations(node)), node) for node in working]
    return []


def likeness(first: Counter[object], second: Counter[object]) -> float:
    return 2 * (first & second).total() / (first.total() + second.total() or 1)


def nearest(own: Piece, pieces: Iterable[Piece], count: int) -> list[Piece]:
    """Those most like the student's, with any of the same name first, and no two the same."""
    distinct = {tuple(piece.shape.items()): piece for piece in reversed([*pieces])}.values()

    def order(piece: Piece) -> tuple[bool, float, str]:
        return piece.name != own.name, -likeness(own.shape, piece.shape), piece.text  # type: ignore[arg-type]

    return sorted(distinct, key=order)[:count]


def renamed(piece: Piece, own: Piece, their_globals: Sequence[str], numpy: str) -> Snippet | None:
    """A right answer in the student's own names, as far as those can be matched."""
    names = (
        dict(zip(piece.parameters, own.parameters, strict=False)) if piece.name == own.name else {}
    )
    pairs = [
        (likeness(piece.roles[a], own.roles[b]) + 0.4 * (a == b), a, b)  # type: ignore[arg-type]
        for a in piece.variables
        for b in own.variables
    ]
    for merit, right, theirs in sorted(pairs, reverse=True):
        if merit > 0.15 and right not in names and theirs not in names.values():
            names[right] = theirs
    names |= {n: f"{n}_" for n in piece.variables if n not in names and n in own.variables}
    in_any_case = {name.lower(): name for name in their_globals} | {"np": numpy}

    def rename(word: re.Match[str]) -> str:
        if word[0] in names or word[0] in their_globals or word[0] in piece.variables:
            return names.get(word[0], word[0])
        return in_any_case.get(word[0].lower(), word[0])

    with suppress(*UNPARSABLE):
        # Text in quotes, attributes and keyword arguments keep their names.
        pattern = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|(?<![\w.])[^\W\d]\w*\b(?!=[^=])"""
        return Snippet(re.sub(pattern, rename, piece.text) + "\n")
    return None


def abstract(text: str, variables: Iterable[str]) -> Iterator[str]:
    """Its tokens, with the names of these variables and of modules taken out."""
    known, words = {*variables}, tokens(text)
    for word, following in zip(words, [*words[1:], ""], strict=True):
        is_a_module = following == "." and is_a_name(word) and word not in known
        if not is_a_module and word not in "().":
            yield VARIABLE if word in known and not keyword.iskeyword(word) else word


class _Bare(ast.NodeTransformer):
    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.copy_location(ast.arg(node.arg), node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt | None:
        return (
            ast.copy_location(ast.Assign([node.target], node.value), node) if node.value else None
        )

    def visit_Expr(self, node: ast.Expr) -> ast.stmt | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.stmt:
        self.generic_visit(node)
        node.body = node.body or [ast.Pass()]
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        self.generic_visit(node)
        node.returns, node.body = None, node.body or [ast.Pass()]
        return node
