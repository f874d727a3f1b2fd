"""Edits that undo the usual slips in one expression. None of them needs a right answer."""

import ast
import builtins
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import combinations

from bayesgrade.repair.snippet import Edit, Kind, Snippet, unused_in

Change = tuple[float, Kind, str]
"""A cost, a kind, and the text that replaces a node."""

SIGNS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**", ast.FloorDiv: "//",
    ast.Mod: "%", ast.MatMult: "@", ast.BitXor: "^", ast.BitAnd: "&", ast.BitOr: "|",
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.In: "in", ast.NotIn: "not in", ast.Is: "is", ast.IsNot: "is not",
}  # fmt: skip
SIGN_FAMILIES = ["+ - * /", "* ** @", "** ^", "/ // %", "& |", "== != < <= > >="]
SIGN_FAMILIES += ["in not_in", "is is_not == !=", "== in", "!= not_in"]
FUNCTION_FAMILIES = """
    sum mean max min prod median cumsum average len, min max argmin argmax, std var mean,
    minimum maximum min max, cumsum cumprod, log log10 log2 log1p exp, sin cos tan sinh cosh tanh,
    sin arcsin, sinh arcsinh, sqrt square abs, floor ceil round int float, any all, isnan isfinite,
    append extend add insert, remove pop append, zeros ones empty, zeros_like ones_like empty_like,
    arange linspace, percentile quantile, sorted reversed list, list tuple set, sort sorted argsort,
    upper lower, keys values items, index count find, dot outer multiply, cdf pdf ppf sf logpdf,
    rand randn, normal uniform, random standard_normal, hstack vstack column_stack, size shape ndim,
    trapezoid sum, cumulative_trapezoid trapezoid, x fun, strip split, range enumerate
"""
USUAL_WRAPPINGS = "-□; 1 - □; 1 / □; □ + 1; □ - 1; □ * 2; □ / 2; □ ** 2; □ ** 0.5; abs(□)"
OTHER_WRAPPINGS = """
    not □; □ * 100; □ / 100; □ / np.sum(□); □ - np.min(□); □ - np.max(□); np.exp(□); np.log(□);
    np.sum(□); len(□); list(□); tuple(□); sorted(□); [□]; (□,); □.T; □[0]; □[::-1]; □.copy();
    np.array(□); range(len(□)); □[len(□) // 2 :]
"""


@dataclass
class Vocabulary:
    """What an edit may bring into a student's code."""

    names: list[str] = field(default_factory=list)
    """The student's own globals."""
    modules: dict[str, str] = field(default_factory=dict)
    """The modules that they have imported, by the names that they gave them."""
    constants: list[str] = field(default_factory=list)
    attributes: list[str] = field(default_factory=list)
    """These and the constants are from right answers."""

    def with_their_numpy(self, text: str) -> str:
        names = (name for name, module in self.modules.items() if module == "numpy")
        return text.replace("np.", f"{next(names, 'np')}.")


def slips(snippet: Snippet, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    if isinstance(getattr(node, "ctx", None), ast.Del):
        return
    for cost, kind, new in _changes(snippet, node, words):
        yield Edit(cost, kind, (_line_of(node),), snippet.replaced(node, new))
    for name in unused_in(snippet.tree) if is_a_value(snippet, node) else ():
        for sign in "*/+-":  # a variable that is never used has probably been left out
            new = snippet.replaced(node, f"{snippet.operand(node)} {sign} {name}")
            yield Edit(1.2, "missing part", (node.lineno,), new)
    if isinstance(node, ast.Name) and not _is_defined(snippet, node, words):
        for name in snippet.locals_at(node):  # a name that is wrong is often wrong everywhere
            text = re.sub(rf"(?<![\w.]){node.id}\b", name, snippet.text)
            yield Edit(1.1, "name", (node.lineno,), text)


def wrappings(snippet: Snippet, node: ast.expr, words: Vocabulary) -> Iterator[Edit]:
    """Edits that supply a missing factor, term or call."""
    if not is_a_value(snippet, node):
        return
    own = snippet.operand(node)
    forms = [
        (cost, words.with_their_numpy(form.strip()))
        for cost, listed in [(1.7, USUAL_WRAPPINGS), (2.4, OTHER_WRAPPINGS)]
        for form in listed.split(";")
    ]
    if re.search(r"\bexp\($", snippet.text[: snippet.span(node)[0]]):  # it may overflow
        forms[:0] = [(1.2, words.with_their_numpy("□ - np.max(□)"))]
    if isinstance(node, ast.Tuple) and node.elts:
        for name in snippet.locals_at(node):  # places, where the values at them are wanted
            items = ", ".join(f"{name}[{snippet.source(item)}]" for item in node.elts)
            forms.append((1.8, f"({items})"))
    if not isinstance(node, ast.Constant):
        names = [*snippet.locals_at(node), *_globals_in(snippet, words)]
        forms += [(3.2, f"□ {sign} {name}") for name in names for sign in "*/+-"]
    lines = snippet.lines_around(node)
    for cost, form in forms:
        yield Edit(cost, "missing part", lines, snippet.replaced(node, form.replace("□", own)))


def is_a_value(snippet: Snippet, node: ast.expr) -> bool:
    """Whether it can be part of a sum, unlike a target, a module or a function that is called."""
    parent = snippet.parents[node]
    if isinstance(node, ast.Slice | ast.Starred | ast.Lambda) or _is_stored(node):
        return False
    is_called = isinstance(parent, ast.Call) and parent.func is node
    is_a_module = isinstance(parent, ast.Attribute) and isinstance(node, ast.Name)
    is_a_module = is_a_module and snippet.source(node) not in snippet.locals_at(node)
    return not (is_called or is_a_module or isinstance(parent, ast.Expr))


def other_signs(operator: ast.AST) -> list[str]:
    sign = SIGNS.get(type(operator), "").replace(" ", "_")
    families = (family.split() for family in SIGN_FAMILIES)
    found = (other for family in families if sign in family for other in family if other != sign)
    return [other.replace("_", " ") for other in dict.fromkeys(found)]


def _changes(snippet: Snippet, node: ast.expr, words: Vocabulary) -> Iterator[Change]:
    text, operand = snippet.source, snippet.operand
    match node:
        case ast.Constant(value):
            yield from _for_a_constant(snippet, node, value, words)
        case ast.Name():
            yield from _for_a_name(snippet, node, words)
        case ast.Attribute(owner, name, ast.Load()):
            others = [*_relatives(name), *get_close_matches(name, words.attributes, 2)]
            yield from ((1, "function", f"{operand(owner)}.{n}") for n in others if n != name)
            yield 1.2, "extra part", text(owner)
            yield 1.3, "function", f"len({text(owner)})"
            yield 1.6, "missing part", f"{text(node)}()"
        case ast.BinOp():
            yield from _for_arithmetic(snippet, node)
        case ast.BoolOp(operator, values):
            own, other = (" and ", " or ")[:: 1 if isinstance(operator, ast.And) else -1]
            yield 1, "comparison", other.join(map(operand, values))
            for dropped in values:
                yield 1.3, "extra part", own.join(operand(v) for v in values if v is not dropped)
        case ast.UnaryOp(_, inner):
            yield 1, "comparison" if text(node).startswith("not") else "operator", text(inner)
        case ast.Compare():
            yield from _for_a_comparison(snippet, node)
        case ast.IfExp(test, first, second):
            yield 1.1, "comparison", f"{operand(second)} if {text(test)} else {operand(first)}"
        case ast.Call():
            yield from _for_a_call(snippet, node)
        case ast.Subscript(owner, index, ast.Load()):
            yield 1.2, "index", text(owner)
            yield 1.6, "brackets", f"{operand(owner)}({text(index)})"
        case ast.Slice(lower, upper, step):
            low, high = (text(end) if end else "" for end in (lower, upper))
            rest = f":{text(step)}" if step else ""
            forms = [f"{high}:{low}", f":{high}", f"{low}:", f"1:{high}", f"{low}:-1", "0"]
            yield from ((1.2, "index", form + rest * (":" in form)) for form in forms)
        case ast.Tuple(items) | ast.List(items) if len(items) <= 5:
            yield from _for_items(snippet, node, items)
    parent = snippet.parents[node]
    if isinstance(parent, ast.If | ast.While) and not isinstance(node, ast.Compare | ast.UnaryOp):
        yield 1.2, "comparison", f"not {operand(node)}"
    if _is_an_index(snippet, node) and not isinstance(node, ast.Constant | ast.Slice | ast.Tuple):
        yield from ((1.3, "index", f"{operand(node)} {sign} 1") for sign in "+-")


def _for_a_comparison(snippet: Snippet, node: ast.Compare) -> Iterator[Change]:
    parts = [snippet.operand(node.left)]
    for operator, value in zip(node.ops, node.comparators, strict=True):
        parts += [SIGNS[type(operator)], snippet.operand(value)]
    for place, operator in enumerate(node.ops):
        for sign in other_signs(operator):
            yield (
                1,
                "comparison",
                " ".join([*parts[: 2 * place + 1], sign, *parts[2 * place + 2 :]]),
            )
    yield from ((1.3, "extra part", " ".join(kept)) for kept in (parts[:-2], parts[2:]))


def _for_a_constant(
    snippet: Snippet, node: ast.expr, value: object, words: Vocabulary
) -> Iterator[Change]:
    parent = snippet.parents[node]
    kind: Kind = "index" if isinstance(parent, ast.Subscript | ast.Slice) else "number"
    kind = "argument" if isinstance(parent, ast.keyword) else kind
    is_text = isinstance(value, str)
    if value is None or isinstance(value, bool):
        yield from (
            (1, "expression", word) for word in ("True", "False", "0") if word != str(value)
        )
    elif isinstance(value, int | float) and abs(value) < 1e30:
        near = (
            [value + 1, value - 1, -value, 0, 1, 2] if value == int(value) else [1 - value, -value]
        )
        scaled = [value * factor for factor in (2, 0.5, 10, 0.1, 100, 0.01, 1000, 0.001)]
        yield from ((1, kind, repr(n)) for n in near if n != value)
        yield from ((1.4, kind, f"{n:.12g}") for n in scaled if n != value)
    for other in words.constants:
        if (other[-1] in "'\"") == is_text:
            yield 1.2, "text" if is_text else kind, other
    for name in snippet.locals_at(node) if not is_text else ():
        yield 1.5, "number", name
        yield 1.9, "number", f"len({name})"


def _for_a_name(snippet: Snippet, node: ast.Name, words: Vocabulary) -> Iterator[Change]:
    parent, own = snippet.parents[node], snippet.locals_at(node)
    if not _is_defined(snippet, node, words):
        known = [*own, *words.names, *vars(builtins)]
        yield from ((0.8, "name", name) for name in get_close_matches(node.id, known, 3, 0.5))
        yield from ((1, "name", f"{module}.{node.id}") for module in words.modules)
    if re.search(rf"\bself\.{node.id}\b|    def {node.id}\(self", snippet.text):
        yield 1, "name", f"self.{node.id}"
    if isinstance(parent, ast.Call) and parent.func is node:
        others = [*_relatives(node.id), *(n for n in words.names if node.id in words.names)]
        yield from ((1.1, "function", name) for name in others if name != node.id)
    elif node.id in words.modules:
        yield from ((1.3, "function", name) for name in words.modules if name != node.id)
    elif not isinstance(parent, ast.For | ast.comprehension) or not _is_stored(node):
        cost = 1.3 if _is_stored(node) else 1.1
        unused = () if _is_stored(node) else unused_in(snippet.tree)  # one was probably meant here
        yield from ((0.6 if n in unused else cost, "name", n) for n in own if n != node.id)
        if not _is_stored(node):
            others = [name for name in words.names if name not in (*words.modules, node.id)]
            yield from ((1.6, "name", name) for name in others[-15:])
            yield from ((1.7, "name", number) for number in "01")


def _for_arithmetic(snippet: Snippet, node: ast.BinOp) -> Iterator[Change]:
    operand, sign = snippet.operand, SIGNS.get(type(node.op), "+")
    left, right = operand(node.left), operand(node.right)
    yield from ((1, "operator", f"{left} {other} {right}") for other in other_signs(node.op))
    yield from ((1.15, "extra part", kept) for kept in (left, right))
    yield 1.1 if sign in "-/" else 1.6, "operator", f"{right} {sign} {left}"
    # Brackets that are missing or misplaced have grouped the same terms in another way.
    if isinstance(inner := node.left, ast.BinOp):
        a, b, own = operand(inner.left), operand(inner.right), SIGNS.get(type(inner.op))
        yield 1.1, "brackets", f"{a} {own} ({b} {sign} {right})"
        yield 1.1, "brackets", f"{snippet.source(inner)} {sign} {right}"
    if isinstance(inner := node.right, ast.BinOp):
        b, c, own = operand(inner.left), operand(inner.right), SIGNS.get(type(inner.op))
        yield 1.1, "brackets", f"({left} {sign} {b}) {own} {c}"
        yield 1.1, "brackets", f"{left} {sign} {snippet.source(inner)}"
    yield from ((1.3, "brackets", text) for text in _regrouped(snippet, node))
    match node.left:
        case ast.Call(function, [first, *rest], []):
            inside = [f"{operand(first)} {sign} {right}", *map(snippet.source, rest)]
            yield 1.2, "brackets", f"{snippet.source(function)}({', '.join(inside)})"
        case ast.UnaryOp(ast.USub(), inner):
            yield 1.2, "brackets", f"-({operand(inner)} {sign} {right})"
    match node.right:
        case ast.Call(function, [only], []):
            yield 1.3, "brackets", f"{snippet.source(function)}({left} {sign} {operand(only)})"


def _regrouped(snippet: Snippet, node: ast.BinOp) -> Iterator[str]:
    """A row of terms that has no brackets, with a pair put round each part of it in turn."""

    def is_bare(part: ast.AST) -> bool:
        first, last = snippet.span(part)
        is_bracketed = snippet.text[:first].rstrip()[-1:] + snippet.text[last:].lstrip()[:1] == "()"
        return isinstance(part, ast.BinOp) and not is_bracketed

    def row(part: ast.expr) -> list[str]:
        if not (isinstance(part, ast.BinOp) and (part is node or is_bare(part))):
            return [snippet.operand(part)]
        return [*row(part.left), SIGNS.get(type(part.op), "+"), *row(part.right)]

    if isinstance(snippet.parents[node], ast.BinOp) and is_bare(node):
        return
    parts = row(node)
    for first, last in combinations(range(0, len(parts), 2), 2) if len(parts) < 20 else ():
        inside = " ".join(parts[first : last + 1])
        yield " ".join([*parts[:first], f"({inside})", *parts[last + 1 :]])


def _for_a_call(snippet: Snippet, node: ast.Call) -> Iterator[Change]:
    function, given = snippet.source(node.func), [snippet.source(a) for a in node.args]
    named = [snippet.source(keyword) for keyword in node.keywords]

    def call(*arguments: str) -> str:
        return f"{function}({', '.join(arguments)})"

    for first, second in combinations(range(min(len(given), 6)), 2):
        yield 1.1, "argument", call(*_swapped(given, first, second), *named)
    for place in range(len(everything := [*given, *named])):
        yield 1.3, "argument", call(*everything[:place], *everything[place + 1 :])
    for extra in ["axis=0", "axis=1", "axis=-1", "reverse=True", "ddof=0", "ddof=1"]:
        if extra.partition("=")[0] not in "".join(named) and _relatives(function.split(".")[-1]):
            yield 1.7, "argument", call(*everything, extra)
    for name in snippet.locals_at(node):
        yield 1.8, "argument", call(*given, name, *named)
    yield from ((1.2, "extra part", argument) for argument in given[:1])
    if isinstance(node.func, ast.Attribute):
        yield 1.2, "extra part", snippet.source(node.func.value)
    if len(given) == 1:
        yield 1.6, "brackets", f"{function}[{given[0]}]"
    match node.args:
        case [ast.BinOp(left, operator, right), *_]:
            sign, (a, b) = SIGNS.get(type(operator)), map(snippet.operand, (left, right))
            yield 1.2, "brackets", f"{call(a, *everything[1:])} {sign} {b}"
            yield 1.3, "brackets", f"{a} {sign} {call(b, *everything[1:])}"


def _for_items(snippet: Snippet, node: ast.expr, items: list[ast.expr]) -> Iterator[Change]:
    own, first, last = snippet.source(node), *snippet.span(node)
    spans = [snippet.span(item) for item in items]
    for (a, b), (c, d) in combinations(spans, 2):
        text = snippet.text
        swapped = text[first:a] + text[c:d] + text[b:c] + text[a:b] + text[d:last]
        yield 1.1, "index" if _is_an_index(snippet, node) else "expression", swapped
    if own[:1] in "([" and not _is_stored(node):
        inside = ", ".join(map(snippet.source, items))
        comma = "," * (len(items) == 1)
        yield 1.3, "brackets", f"({inside}{comma})" if own[0] == "[" else f"[{inside}]"
        if comma:
            yield 1.3, "brackets", inside


def _swapped(items: list[str], first: int, second: int) -> list[str]:
    swapped = [*items]
    swapped[first], swapped[second] = items[second], items[first]
    return swapped


def _relatives(name: str) -> list[str]:
    families = (family.split() for family in FUNCTION_FAMILIES.split(","))
    return [*dict.fromkeys(other for family in families if name in family for other in family)]


def _globals_in(snippet: Snippet, words: Vocabulary) -> list[str]:
    """The student's latest few globals, apart from modules and this snippet's own functions."""
    return [n for n in words.names if n not in words.modules and f"{n}(" not in snippet.text][-6:]


def _is_defined(snippet: Snippet, node: ast.Name, words: Vocabulary) -> bool:
    is_known = node.id in words.names or hasattr(builtins, node.id)
    return is_known or node.id in snippet.locals_at(node) or f"def {node.id}(" in snippet.text


def _is_stored(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)


def _is_an_index(snippet: Snippet, node: ast.AST) -> bool:
    match snippet.parents[node]:
        case ast.Subscript(_, index):
            return index is node
        case ast.Slice() | ast.Call(ast.Name("range")):
            return not (isinstance(node, ast.Name) and node.id == "range")
    return False


def _line_of(node: ast.expr) -> int:
    return node.right.lineno if isinstance(node, ast.BinOp) else node.lineno
