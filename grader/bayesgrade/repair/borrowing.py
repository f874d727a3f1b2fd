"""Edits that take one expression or statement from a right answer."""

import ast
import builtins
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from textwrap import dedent
from typing import TypeGuard

from bayesgrade.repair.slips import SIGNS, is_a_value
from bayesgrade.repair.snippet import Edit, Snippet, is_a_name, terms, tokens, variables_of
from bayesgrade.repair.steps import gaps

LONGEST_BORROWED = 22
"""In terms. More than this would be the right answer, and not a repair."""
LONGEST_UNRELATED = 4


def borrowed(
    snippet: Snippet, nodes: Sequence[ast.expr], answers: Sequence[Snippet], known: Collection[str]
) -> Iterator[Edit]:
    """`answers` are in the student's names, and `known` are the student's globals."""
    names = {*known, *variables_of(snippet.tree), *vars(builtins)}
    lenders = [_Lender(answer, names) for answer in answers]
    theirs = {node: terms(snippet.source(node)) for node in nodes if is_a_value(snippet, node)}
    lines = {node: snippet.lines_around(node) for node in theirs}
    written = "".join(tokens(snippet.text))

    steps = {node.id for node in ast.walk(snippet.tree) if _is_stored(node)}

    def is_a_bypass(text: str) -> bool:
        """A long formula that uses none of the student's own steps would just take their place."""
        is_long = terms(text).total() > LONGEST_UNRELATED and "\n" not in text
        return is_long and len(steps) > 1 and steps.isdisjoint(tokens(text))

    for text, role in dict.fromkeys(pair for lender in lenders for pair in lender.expressions()):
        new, is_theirs = terms(text), "".join(tokens(text)) in written
        for node, old in theirs.items():
            shared, own_role = (old & new).total(), _role(snippet, node)
            changed = max(old.total(), new.total()) - shared
            is_around_it = shared == old.total() == 1 and changed < 5 and isinstance(node, ast.Name)
            is_close = (shared >= max(changed, 1) or is_around_it) and not is_theirs
            if is_close or (role and role == own_role and not is_a_bypass(text)):
                cost = 1.3 + 0.12 * changed + 0.6 * (not is_close)
                yield Edit(cost, "expression", (node.lineno,), snippet.replaced(node, text))

    for form, inner in dict.fromkeys(pair for lender in lenders for pair in lender.wrappings()):
        is_lacking = not all(part in written for part in "".join(tokens(form)).split("□"))
        for node, old in theirs.items():
            is_alike = any(map(is_a_name, old & terms(inner)))
            cost = (1.5 if is_alike else 2.1) + 0.4 * (not is_lacking)
            new_text = snippet.replaced(node, form.replace("□", snippet.operand(node)))
            yield Edit(cost, "missing part", lines[node], new_text)

    for function, keyword in dict.fromkeys(p for lender in lenders for p in lender.keywords()):
        for node in (n for n in nodes if isinstance(n, ast.Call) and _called(n) == function):
            given = [snippet.source(each) for each in [*node.args, *node.keywords]]
            call = f"{snippet.source(node.func)}({', '.join([*given, keyword])})"
            yield Edit(1.3, "argument", (node.lineno,), snippet.replaced(node, call))

    places = gaps(snippet)
    own = [s for _, block in snippet.blocks for s in block if snippet.has_own_lines(s)]
    for text in dict.fromkeys(text for lender in lenders for text in lender.statements()):
        if "".join(tokens(text)) in written or is_a_bypass(text.split(" = ", 1)[-1]):
            continue
        size = terms(text).total()
        # A `return` in the middle would simply put the right answer in place of all that follows.
        fitting = (gap for gap in places if not (gap.after and text.startswith("return")))
        yield from (gap.filled(1.6 + 0.04 * size, text) for gap in fitting)
        for old_step in own if "\n" not in text else ():
            if not hasattr(old_step, "body") and terms(snippet.source(old_step)) & terms(text):
                new_text = snippet.replaced(old_step, text)
                yield Edit(1.9 + 0.04 * size, "expression", (old_step.lineno,), new_text)


class _Lender:
    """The parts of a right answer that need only names which the student has."""

    def __init__(self, answer: Snippet, names: Collection[str]) -> None:
        self._answer, self._names = answer, names
        steps = [s for _, block in answer.blocks for s in block]
        counts = Counter(n.id for n in ast.walk(answer.tree) if _is_stored(n))
        self._values = {
            target.id: answer.operand(step.value)
            for step in steps
            if isinstance(step, ast.Assign) and isinstance(target := step.targets[0], ast.Name)
            if counts[target.id] == 1 and target.id not in names
        }
        self._steps = steps

    def expressions(self) -> Iterator[tuple[str, str]]:
        """Each with what it is used for."""
        for node in self._answer.expressions:
            if is_a_value(self._answer, node) and (text := self._usable(node)):
                yield text, _role(self._answer, node)

    def wrappings(self) -> Iterator[tuple[str, str]]:
        """An operation with □ for one of its operands, and the text that stood there."""
        answer = self._answer
        for node in answer.expressions:
            holes: list[ast.expr] = []
            match node:
                case ast.BinOp(left, operator, right) if type(operator) in SIGNS:
                    holes = [left, right]
                case ast.BoolOp(_, values):
                    holes = values
                case ast.Call(ast.Attribute(owner), given):
                    holes = [*given[:1], *filter(lambda part: is_a_value(answer, part), [owner])]
                case ast.Call(_, [first, *_]) | ast.Subscript(first) | ast.IfExp(_, first):
                    holes = [first]
            for hole in (hole for hole in holes if not isinstance(hole, ast.Constant)):
                (start, end), (first_at, last_at) = answer.span(node), answer.span(hole)
                form, inner = (
                    f"{answer.text[start:first_at]}□{answer.text[last_at:end]}",
                    answer.source(hole),
                )
                form = re.sub(r"(?<![\w\])])\(□\)", "□", form)
                same = re.sub(rf"(?<![\w.]){re.escape(inner)}(?!\w)", "□", form)
                for each in filter(None, map(self._expanded, dict.fromkeys([same, form]))):
                    yield each, inner

    def keywords(self) -> Iterator[tuple[str, str]]:
        """Each keyword argument, with the name of the function that is given it."""
        for node in self._answer.expressions:
            for keyword in node.keywords if isinstance(node, ast.Call) else ():
                if keyword.arg and (value := self._usable(keyword.value)):
                    yield _called(node), f"{keyword.arg}={value}"

    def statements(self) -> Iterator[str]:
        for step in self._steps:
            text = dedent(self._answer.indent(step) + self._answer.source(step))
            if isinstance(step, ast.If):  # its first branch alone
                last = self._answer.span(step.body[-1])[1] - self._answer.span(step)[0]
                text = dedent(self._answer.indent(step) + self._answer.source(step)[:last])
                text = text.removeprefix("el")
            if not isinstance(step, ast.FunctionDef) and text.count("\n") <= 2:
                yield from filter(None, [self._expanded(text)])

    def _usable(self, node: ast.expr) -> str:
        return self._expanded(self._answer.source(node))

    def _expanded(self, text: str) -> str:
        """With the value of each variable that the student lacks. It is empty if that fails."""
        pattern = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|(?<![\w.])[^\W\d]\w*\b(?!=[^=])"""
        for _ in range(3):
            lacking = {
                w for w in re.findall(pattern, text) if is_a_name(w) and w not in self._names
            }
            lacking -= {*re.findall(r"\b(?:for|lambda) (\w+)", text)}
            if not lacking:
                return text if terms(text).total() <= LONGEST_BORROWED else ""
            if lacking - self._values.keys():
                break
            text = re.sub(pattern, lambda word: self._values.get(word[0], word[0]), text)
        return ""


def _role(snippet: Snippet, node: ast.expr) -> str:
    match parent := snippet.parents[node]:
        case ast.If() | ast.While():
            return "condition"
        case ast.Assign([target, *_]) | ast.AugAssign(target):
            return snippet.source(target)
        case ast.Return() | ast.For():
            return type(parent).__name__
    return ""


def _called(node: ast.expr) -> str:
    function = getattr(node, "func", None)
    return getattr(function, "attr", None) or getattr(function, "id", "")


def _is_stored(node: ast.AST) -> TypeGuard[ast.Name]:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
