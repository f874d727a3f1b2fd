"""Small wrong edits to a solution, which show how much its tests would catch."""

import ast
import copy
from collections.abc import Iterator
from contextlib import suppress

from bayesgrade.formats.assignment import SourceCell
from bayesgrade.loader.syntax import parse

SWAPS: dict[type, type] = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.Pow: ast.Mult,
    ast.FloorDiv: ast.Div, ast.Mod: ast.FloorDiv, ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd,
    ast.And: ast.Or, ast.Or: ast.And, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Lt: ast.LtE,
    ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.In: ast.NotIn, ast.NotIn: ast.In,
}  # fmt: skip
SIBLINGS = {"min": "max", "max": "min", "mean": "sum", "sum": "mean", "sin": "cos", "cos": "sin"}


def mutants(cell: SourceCell, most: int) -> list[tuple[str, str]]:
    """Each is the cell's code with one edit in its solution, and that edit in words."""
    given = {line.strip() for line in (cell.released or "").split("\n")}
    lines, found = cell.source.encode().splitlines(keepends=True), []
    for node in (node for top in parse(cell.source).nodes for node in _parts(top)):
        if not isinstance(node, ast.expr | ast.AugAssign) or node.lineno > len(lines):
            continue
        start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
        end = sum(map(len, lines[: (node.end_lineno or 1) - 1])) + (node.end_col_offset or 0)
        code, edited = b"".join(lines), _edited(node)
        if (
            edited
            and lines[node.lineno - 1].decode().strip() not in given
            and _is(code[start:end], node)
        ):
            new = ast.unparse(edited)
            spliced = f"({new})" if isinstance(edited, ast.expr) else new
            source = (code[:start] + spliced.encode() + code[end:]).decode()
            found.append((source, f"`{new[:60]}` for `{ast.unparse(node)[:60]}`"))
    return [found[n * len(found) // most] for n in range(most)] if found[most:] else found


def _parts(node: ast.AST) -> Iterator[ast.AST]:
    """Messages and docstrings are left out, since no test need care about those."""
    match node:
        case ast.Raise() | ast.JoinedStr() | ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))):
            return
    yield node
    for child in ast.iter_child_nodes(node):
        yield from _parts(child)


def _edited(node: ast.expr | ast.AugAssign) -> ast.AST | None:
    new = copy.copy(node)
    match new:
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign() if type(new.op) in SWAPS:
            new.op = SWAPS[type(new.op)]()
        case ast.Compare(_, [operator], _) if type(operator) in SWAPS:
            new.ops = [SWAPS[type(operator)]()]
        case ast.Constant(bool(value)):
            new.value = not value
        case ast.Constant(int(value) | float(value)):
            new.value = value + 1
        case ast.Constant(str(value)) if value:
            new.value = value[:-1]
        case ast.UnaryOp(ast.Not() | ast.USub() | ast.Invert(), operand):
            return operand
        case ast.Attribute(_, name, ast.Load()) if name in SIBLINGS:
            new.attr = SIBLINGS[name]
        case _:
            return None
    return new


def _is(text: bytes, node: ast.AST) -> bool:
    """A magic moves the code in its line, so a node's place is checked against the text."""
    with suppress(SyntaxError, ValueError):
        code = text.decode() if isinstance(node, ast.stmt) else f"({text.decode()})"
        return ast.unparse(ast.parse(code)) == ast.unparse(node)
    return False
