"""Rewriting a test so that the two sides of its latest comparison can be shown if it fails."""

import ast
import linecache
import operator
import re
import sys
from collections.abc import Callable
from types import CodeType
from typing import Any, NamedTuple

from bayesgrade.core.proxy import Proxy

COMPARED, NOTED, TYPE, WATCHED = "@compared", "@noted", "@type", "@watched"
ATTRIBUTE, DIFFERENCE = "@attribute", "@difference"
SIZES = ("abs", "absolute", "fabs", "norm")
OPERATORS: dict[str, Callable[[Any, Any], object]] = {
    "Eq": operator.eq, "NotEq": operator.ne, "Lt": operator.lt, "LtE": operator.le,
    "Gt": operator.gt, "GtE": operator.ge, "Is": operator.is_, "IsNot": operator.is_not,
    "In": lambda a, b: a in b, "NotIn": lambda a, b: a not in b,
}  # fmt: skip
COMPARER = re.compile(r"(?!.*not)(assert.*(equals?|close)|(is|all)close|array_equal|eq_)", re.I)


class Comparison(NamedTuple):
    left: object
    operator: str
    right: object
    file: str
    line: int


latest: list[Comparison] = []
trees: dict[str, ast.Module] = {}
"""Each test's code as it was written, by its file's name."""
# The tester sets these. On the student's side, a function from a test runs without them.
watch: Callable[[object, str], object] = lambda owner, name: owner  # noqa: E731
apply: Callable[..., Any] = lambda function, positional, named: function(*positional)  # noqa: E731


def rewritten(tree: ast.Module, source: str, file: str) -> ast.Module:
    linecache.cache[file] = (0, None, source.splitlines(keepends=True), file)
    trees[file] = tree
    result: ast.Module = ast.fix_missing_locations(_Rewriter().visit(tree))
    return result


def compiled_file(content: bytes, name: str) -> CodeType:
    file = f"<test: {name}>"
    tree = rewritten(ast.parse(content), content.decode(errors="replace"), file)
    return compile(tree, file, "exec", dont_inherit=True)


class _Rewriter(ast.NodeTransformer):
    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        return node  # it may be an input, which the student's code calls a million times

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if len(node.ops) > 1:
            return node
        # In `abs(a - b) < 1e-6`, the two values that matter are `a` and `b`.
        for part in ast.walk(node.left) if isinstance(node.ops[0], ast.Lt | ast.LtE) else ():
            match part:
                case ast.Call(
                    ast.Name(size) | ast.Attribute(_, size), [ast.BinOp(a, ast.Sub(), b)]
                ):
                    if size in SIZES:
                        part.args = [_call(DIFFERENCE, node, a, b)]
                        return node
        name = ast.Constant(type(node.ops[0]).__name__)
        return _call(COMPARED, node, node.left, name, *node.comparators)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("type"), [_]):
                node.func = _call(TYPE, node, node.func)
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), [_, _, *_]):
                node.func = _call(NOTED, node, node.func) if COMPARER.fullmatch(name) else node.func
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            node.value = _call(WATCHED, node, node.value, ast.Constant(node.attr))
        elif node.attr.startswith("__") and node.attr.endswith("__"):
            return _call(ATTRIBUTE, node, node.value, ast.Constant(node.attr))
        return node


def _call(helper: str, place: ast.AST, *arguments: ast.expr) -> ast.Call:
    return ast.copy_location(ast.Call(ast.Name(helper, ast.Load()), [*arguments], []), place)


def _note(left: object, name: str, right: object) -> None:
    frame = sys._getframe(2)
    latest[:] = [Comparison(left, name, right, frame.f_code.co_filename, frame.f_lineno)]


def _compared(left: object, name: str, right: object) -> object:
    _note(left, name, right)
    return OPERATORS[name](left, right)


def _difference(left: Any, right: Any) -> object:
    _note(left, "Eq", right)
    return left - right


def _noted(function: Callable[..., object]) -> Callable[..., object]:
    def call(left: object, right: object, *more: object, **named: object) -> object:
        _note(left, "Eq", right)
        noted = latest[:]
        try:
            return function(left, right, *more, **named)
        finally:
            latest[:] = noted

    return call


def _type(function: Any) -> Any:
    """`type` of a proxy is the library class that it claims, or a proxy for the student's own."""

    def type_of(value: Any) -> object:
        if type(value) is not Proxy:
            return type(value)
        claimed = value.__class__
        is_exact = [*value._lineage[:1]] == [f"{claimed.__module__}.{claimed.__name__}"]
        return claimed if is_exact else apply(_type_as_a_proxy, [value], {})[0]

    return type_of if function is type else function


def _type_as_a_proxy(value: object) -> list[type]:
    return [type(value)]


def attribute(owner: Any, name: str, *default: object) -> object:
    """`getattr`, except that a proxy's own `__len__` and the like do not hide the object's."""
    if type(owner) is not Proxy:
        return getattr(owner, name, *default)
    try:
        return _type(type)(owner) if name == "__class__" else owner.__getattr__(name)
    except AttributeError:
        if default:
            return default[0]
        raise


def _watched(owner: object, name: str) -> object:
    return watch(owner, name)


HELPERS = {
    COMPARED: _compared,
    NOTED: _noted,
    TYPE: _type,
    WATCHED: _watched,
    ATTRIBUTE: attribute,
    DIFFERENCE: _difference,
}
