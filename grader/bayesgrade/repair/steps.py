"""Edits to whole statements: one that is out of place, not needed, or missing."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import permutations

from bayesgrade.repair.slips import SIGNS, other_signs
from bayesgrade.repair.snippet import FUNCTIONS, Edit, Kind, Snippet, variables_of

LOOPS = (ast.For, ast.While)
JUMPS = (ast.Return, ast.Break, ast.Continue, ast.Raise)


class Gap:
    """A place between two statements of a block, where another could go."""

    def __init__(self, snippet: Snippet, block: Sequence[ast.stmt], place: int) -> None:
        self._snippet, self._indent = snippet, snippet.indent(block[0])
        self.before, self.after = block[:place], block[place:]
        self.line = block[place].lineno if self.after else (block[-1].end_lineno or 0) + 1
        """The number that the new statement's line would have."""
        before = [block[place - 1].end_lineno or 0] if place else []
        self.neighbours = (*(s.lineno for s in self.after[:1]), *before)

    def indented(self, text: str) -> str:
        return "".join(f"{self._indent}{line}\n" for line in text.split("\n"))

    def filled(self, cost: float, text: str) -> Edit:
        new = self._snippet.with_lines(self.line, self.line - 1, self.indented(text))
        return Edit(cost, "missing step", self.neighbours, new)


def gaps(snippet: Snippet) -> list[Gap]:
    """Those that the code can reach."""
    return [
        Gap(snippet, block, place)
        for _, block in snippet.blocks
        if all(map(snippet.has_own_lines, block))
        for place in range(_is_a_docstring(block[0]), len(block) + 1)
        if not (place and isinstance(block[place - 1], JUMPS))
        if block is not snippet.tree.body or place
    ]


def step_edits(snippet: Snippet, wanted: str) -> Iterator[Edit]:
    """`wanted` is the model's answer to the failing call, if that is as simple as 0 or []."""
    places = gaps(snippet)
    for owner, block in snippet.blocks:
        for node in (node for node in block if not _is_a_docstring(node)):
            for cost, kind, new in _rewritten(snippet, node):
                yield Edit(cost, kind, (node.lineno,), snippet.replaced(node, new))
            if snippet.has_own_lines(node) and not isinstance(node, ast.FunctionDef):
                yield from _dropped_or_moved(snippet, owner, block, node, places)
    for gap in places:
        yield from _additions(snippet, gap, wanted)


def _rewritten(snippet: Snippet, node: ast.stmt) -> Iterator[tuple[float, Kind, str]]:
    text = snippet.source
    is_in_a_loop = any(isinstance(above, LOOPS) for above in snippet.ancestors(node))
    match node:
        case ast.Expr(ast.Call(ast.Name("print"), [*_, value])):
            yield 1, "return", f"return {text(value)}"
        case ast.Expr(value):
            yield 1, "return", f"return {text(value)}"
            if isinstance(value, ast.Compare) and isinstance(value.ops[0], ast.Eq):
                yield 1, "operator", text(node).replace("==", "=", 1)
            for name in {*re.findall(r"\w+", text(value))} & {*snippet.locals_at(node)}:
                yield 1.2, "missing part", f"{name} = {text(value)}"
            yield from _lengthened(snippet, value)
        case ast.AugAssign(target, operator, value):
            for sign in [*other_signs(operator), ""]:
                yield 1, "operator", f"{text(target)} {sign}= {text(value)}"
            whole = f"{text(target)} {SIGNS.get(type(operator))} {snippet.operand(value)}"
            yield 1.3, "operator", f"{text(target)} = {whole}"
            yield 1.5, "extra part", text(value)
        case ast.Assign([target], value):
            for sign in "+*-/":
                yield (
                    1.1 if sign in "+*" else 1.6,
                    "operator",
                    f"{text(target)} {sign}= {text(value)}",
                )
            yield 1.3, "return", f"return {text(value)}"
            if isinstance(value, ast.Call):
                yield 1.4, "extra part", text(value)
        case ast.Return(None):
            yield from ((1.2, "return", f"return {name}") for name in snippet.locals_at(node))
        case ast.Return(value) if value and re.match(r"[A-Z]\w*(Error|Exception)\b", text(value)):
            yield 1, "return", f"raise {text(value)}"
        case ast.Return(ast.Call() as value):
            yield 1.6, "return", text(value)
        case ast.If():
            word, rest = text(node).split("if", 1)
            yield 1.3, "place", ("if" if word else "elif") + rest
            if not word:
                yield 1.7, "place", f"while{rest}"
        case ast.While():
            yield 1.7, "place", "if" + text(node).removeprefix("while")
    if isinstance(node, (*JUMPS, ast.Pass)) and is_in_a_loop:
        yield from ((1.2, "place", word) for word in ("break", "continue"))


def _lengthened(snippet: Snippet, value: ast.expr) -> Iterator[tuple[float, Kind, str]]:
    match value:
        case ast.Call(ast.Attribute(owner, "append" | "add" | "extend"), [item]):
            for form in ("[{}]", "({},)"):
                yield (
                    1.6,
                    "function",
                    f"{snippet.source(owner)} += {form.format(snippet.source(item))}",
                )


def _dropped_or_moved(
    snippet: Snippet, owner: ast.AST, block: list[ast.stmt], node: ast.stmt, places: list[Gap]
) -> Iterator[Edit]:
    first, last, indent = node.lineno, node.end_lineno or 0, snippet.indent(node)
    own = "".join(line.removeprefix(indent) for line in snippet.lines[first - 1 : last]).rstrip()
    left = "" if block[1:] else f"{indent}pass\n"
    if left and block is getattr(owner, "orelse", None) and "else" in snippet.lines[first - 2]:
        first, left = first - 1, ""
    lines, rest = (node.lineno,), [*snippet.lines]
    yield Edit(1.3, "extra step", lines, snippet.with_lines(first, last, left))
    if isinstance(node, ast.If) and not node.orelse and snippet.has_own_lines(node.body[0]):
        inner, body = snippet.indent(node.body[0]), snippet.lines[node.body[0].lineno - 1 : last]
        text = "".join(indent + line.removeprefix(inner) for line in body)
        yield Edit(1.5, "extra step", lines, snippet.with_lines(node.lineno, last, text))

    rest[first - 1 : last] = [left, *[""] * (last - first)]
    scope = _function_of(snippet, node)
    for gap in places:
        neighbour = [*gap.before, *gap.after][0]
        if first < gap.line <= last or _function_of(snippet, neighbour) is not scope:
            continue
        is_next = not "".join(
            snippet.lines[last : gap.line - 1] + snippet.lines[gap.line - 1 : first - 1]
        ).strip()
        moved = "".join([*rest[: gap.line - 1], gap.indented(own), *rest[gap.line - 1 :]])
        is_near = is_next or any(
            isinstance(s, LOOPS) for s in [owner, *gap.before[-1:], *gap.after[:1]]
        )
        yield Edit(1.1 if is_next else 1.5 if is_near else 2.2, "place", lines, moved)


def _additions(snippet: Snippet, gap: Gap, wanted: str) -> Iterator[Edit]:
    neighbour = [*gap.before, *gap.after][0]
    if not isinstance(function := _function_of(snippet, neighbour), ast.FunctionDef):
        return
    names, owner = variables_of(function), snippet.parents[neighbour]
    sequences = [a.arg for a in function.args.args]
    if not gap.after:
        values = [*names, "True", "False", *filter(None, [wanted])]
        values += [f"len({name})" for name in sequences]
        for value in values:
            edit = gap.filled(1.2 if owner is function else 1.9, f"return {value}")
            yield edit._replace(kind="return")
        if any(isinstance(above, LOOPS) for above in snippet.ancestors(neighbour)):
            yield gap.filled(1.5, "break")
            yield from (gap.filled(2, f"{name} += 1") for name in names)
            pairs = permutations(names[len(sequences) :][:8], 2)
            yield from (gap.filled(2.1, f"{old} = {new}") for old, new in pairs)
    match gap.before[-1:]:
        case [ast.Assign([ast.Name(name)])]:
            for form in ("{0} / np.sum({0})", "{0} - np.min({0})"):
                yield gap.filled(1.6, f"{name} = {form.format(name)}")
    if owner is function and all(map(_is_a_docstring, gap.before)):
        for name in sequences:
            for value in filter(None, [wanted]):
                yield gap.filled(1.8, f"if len({name}) == 0:\n    return {value}")
            for form in ("list({})", "np.array({})", "np.sort({})", "sorted({})", "{}.copy()"):
                yield gap.filled(2.2, f"{name} = {form.format(name)}")


def _function_of(snippet: Snippet, node: ast.AST) -> ast.AST | None:
    return next((above for above in snippet.ancestors(node) if isinstance(above, FUNCTIONS)), None)


def _is_a_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
