"""Feedback on a test that has failed: its assertion, the call, and both values."""

import ast
import linecache
import re
import traceback
from collections.abc import Iterator
from typing import Any

from bayesgrade.core.errors import Failure
from bayesgrade.core.proxy import Proxy
from bayesgrade.core.showing import COMPARISON_WORDS, show
from bayesgrade.core.surroundings import Deleted
from bayesgrade.formats.assignment import TestCase
from bayesgrade.kernel import rewriting
from bayesgrade.kernel.link import Seen, StudentLink

Details = Iterator[tuple[str, str]]
HIDDEN = "A hidden test."
OPPOSITES = dict(
    zip(
        COMPARISON_WORDS,
        ["NotEq", "IsNot", "Eq", "Is", "GtE", "Gt", "LtE", "Lt", "NotIn", "In"],
        strict=True,
    )
)
MOST_LINES, MOST_NAMES = 10, 3
HASH = re.compile(r"[0-9a-f]{32,}")


class WrongOutput(AssertionError):
    """A doctest's example has printed something else than it should."""

    def __init__(self, got: str, wanted: str, line: int) -> None:
        self.got, self.wanted, self.line = got.strip(), wanted.strip(), line


def explained(error: BaseException, case: TestCase, file: str, link: StudentLink) -> Details:
    """`file` is what the test's own code was compiled as."""
    places = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    places = [place for place in places if place[0] in rewriting.trees]
    line = next((line for name, line in reversed(places) if name == file), 0)
    if isinstance(error, WrongOutput):
        places, line = [(file, error.line)], error.line
    first, last = _lines_of(file, line)
    code = "".join(linecache.getlines(file)[first - 1 : last])
    is_hidden = not {*range(first, last + 1)}.isdisjoint(case.hidden_lines)
    yield "Check", HIDDEN if is_hidden else _as_shown(code)

    raised: Failure | None = vars(error).get("raised_by_student")
    words = {*re.findall(r"\w+", code)}
    call = next((seen for seen in link.seen if seen.arguments and seen.name), None)
    if call and not (raised or call.name.partition(".")[0] in words or places[1:]):
        call = None
    if call:
        yield "Call", _call(call)
    if raised and raised.error:
        yield "Raised", raised.error.summary
        yield "Where", "\n".join(raised.error.where)
        yield "", raised.error.advice
        return
    if isinstance(error, NameError) and error.name:
        yield "", f"`{error.name}` is not defined. Its name must be just as the question has it."
        return

    values = [*_values(error, places[-1] if places else (file, 0), link, call)]
    yield from values
    variables = {s.name: s.value for s in reversed(link.seen) if not s.arguments}
    named = [
        f"`{name}` is {show(value)}"
        for name, value in variables.items()
        if name in words
        and value is not Deleted
        and not (callable(value) and type(value) is not Proxy)
        if show(value) not in ("a function", *(text for _, text in values if not is_hidden))
    ]
    yield "", f"Here {', and '.join(named[:MOST_NAMES])}." if named else ""
    yield "", _message(error, has_values=any(label == "Expected" for label, _ in values))
    if call and call.value is None and call.name.isidentifier() and not values[2:]:
        yield "", "The function returned nothing. Did you forget `return`?"


def _values(
    error: BaseException, place: tuple[str, int], link: StudentLink, call: Seen | None
) -> Details:
    returned = show(call.value) if call and call.value is not Deleted else ""
    first, last = _lines_of(*place)
    compared = next(
        (c for c in rewriting.latest if c.file == place[0] and first <= c.line <= last), None
    )
    is_a_verdict = not isinstance(error, WrongOutput) or error.wanted.removeprefix("np.") in (
        "True",
        "True_",
    )
    if not (compared and is_a_verdict):
        if isinstance(error, WrongOutput):
            yield from [
                ("Returned", error.got or "nothing"),
                ("Expected", error.wanted or "nothing"),
            ]
        elif returned:
            yield "Returned", returned
        return
    left, name, right = compared[:3]
    if type(left) is str and HASH.fullmatch(left):  # AUTOTEST has hidden the values on purpose
        return
    statement = linecache.getline(place[0], first).strip()
    if statement.startswith(("if ", "elif ")) != bool(re.match(r"\w+[ (]+not\b", statement)):
        name = OPPOSITES[name]
    words = COMPARISON_WORDS[name]
    for own, other in [(left, right)] if words else [(left, right), (right, left)]:
        if any(own is seen.value for seen in link.seen):
            yield from [("Returned", show(own)), ("Expected", words + show(other))]
            if not words and show(own) == show(other):
                yield "", f"Exactly, they are {_exact(own)} and {_exact(other)}."
            return
    if returned:
        yield "Returned", returned
    yield "", f"The left side is {show(left)}, and the right is {show(right)}."


def _exact(value: object) -> str:
    return show(value) if type(value) is Proxy else f"{repr(value)[:200]} ({type(value).__name__})"


def _message(error: BaseException, *, has_values: bool) -> str:
    """The instructor's own words, or a library's."""
    if isinstance(error, WrongOutput):
        return ""
    lines = [line for line in str(error).splitlines() if line.strip()][:MOST_LINES]
    *_, (frame, line) = traceback.walk_tb(error.__traceback__)
    is_the_tests = frame.f_code.co_filename in rewriting.trees
    text = linecache.getline(frame.f_code.co_filename, line).strip()
    if (
        is_the_tests
        and text.startswith(("assert", "raise"))
        and (isinstance(error, AssertionError) or text.startswith("raise"))
    ):
        return "\n".join(lines)
    if isinstance(error, AssertionError) or not isinstance(error, Exception):
        return "\n".join(lines[:1] if has_values and len(lines) > 2 else lines)
    return f"The test cannot be worked out with your answer. {type(error).__name__}: " + "\n".join(
        lines
    )


def _lines_of(file: str, line: int) -> tuple[int, int]:
    """The first and last line of a statement. For a `raise`, they are those of its condition."""
    around: list[Any] = [
        node
        for node in ast.walk(rewriting.trees.get(file, ast.Module([], [])))
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)
    ]
    match around:
        case [*_, ast.If(test, body) as branch, ast.Raise() as raising] if raising in body:
            return branch.lineno, test.end_lineno or line
        case [*_, innermost]:
            is_a_block = hasattr(innermost, "body") and not isinstance(innermost, ast.With)
            return innermost.lineno, line if is_a_block else innermost.end_lineno
    return line, line


def _as_shown(code: str) -> str:
    text = " ".join(code.split())
    text = text if len(text) < 300 else text[:300] + "…"
    if found := re.fullmatch(r"(?:el)?if (.*):", text):
        return f"`{found[1]}` must not be true."
    return f"`{text}`" if text else ""


def _call(call: Seen) -> str:
    positional, named = call.arguments or ((), {})
    shown = [*map(show, positional), *(f"{name}={show(value)}" for name, value in named.items())]
    return f"{call.name}({', '.join(shown)})"
