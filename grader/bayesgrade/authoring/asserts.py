"""Turning a failed `assert`, or any other exception in a test, into feedback for the student."""

import ast
import re
import traceback
from contextlib import suppress
from types import FrameType
from typing import Any, NamedTuple

from bayesgrade.authoring.result import Call, Mismatch, Result
from bayesgrade.authoring.task import key_of
from bayesgrade.authoring.trial import Trial
from bayesgrade.core.errors import Failure
from bayesgrade.core.showing import COMPARISON_WORDS, is_approx, kind_of, quoted, show

LEFT, RIGHT = "@left", "@right"
"""The variables that hold the two sides of an `assert`. No test can have such names of its own."""
MOST_LINES, MOST_NAMES = 12, 4


def with_sides_kept(tree: ast.Module) -> ast.Module:
    """Rewrites each `assert a == b` so that both values can be read from its frame if it fails."""
    for node in ast.walk(tree):
        match node:
            case ast.Assert(ast.Compare(left, [_], [right]) as comparison):
                comparison.left = ast.NamedExpr(ast.Name(LEFT, ast.Store()), left)
                comparison.comparators = [ast.NamedExpr(ast.Name(RIGHT, ast.Store()), right)]
    return ast.fix_missing_locations(tree)


class FailedStatement(NamedTuple):
    """The statement of the author's at which a test stopped."""

    frame: FrameType
    statement: ast.stmt
    raises: str
    """The exception that a `pytest.raises` around it waits for, if there is one."""


def as_failure(error: BaseException, trial: Trial) -> Failure:
    """The failure has `error` as its cause, since the fault may be the test's own."""
    line, last = _line_of(error), trial.last_result()
    failure: Failure
    if raised := vars(error).get("raised_by_student"):
        failure = raised
        failure.expected = f"it to raise {line.raises}" if line and line.raises else ""
    elif trial.raised:  # the test expected an exception, but not quite this one
        failure = trial.raised
        failure.message = _explanation(error, line, trial)
    elif trial.mismatch and isinstance(error, AssertionError) and not trial.has_secret:
        failure = trial.mismatch
        failure.message = _lines(failure.message, str(error))
    elif last:
        failure = _mismatch(error, line, trial, last)
    else:
        failure = Failure(_explanation(error, line, trial))
    if trial.has_needless_changes() and (changed := quoted(trial.f.changed)):
        failure.message = _lines(failure.message, f"Your function changes its argument {changed}.")
    failure.cause, failure.mistake = error, vars(error).get("mistake")
    return failure


def _mismatch(
    error: BaseException, line: FailedStatement | None, trial: Trial, last: Result
) -> Mismatch:
    if line and line.raises and "DID NOT RAISE" in str(error):
        return Mismatch("", last, f"it to raise {line.raises}")
    if trial.has_secret:
        return Mismatch(_explanation(error, line, trial), last)
    if sides := _sides(error, line):
        left, words, right = sides
        # Where one side is just what the student returned, the other is what was expected.
        for own, other in [(left, right)] if words else [(left, right), (right, left)]:
            if result := trial.result_for(own):
                difference = "" if words else _difference(result, other)
                return Mismatch(_lines(difference, str(error)), result, words + show(other))
    if compared := _compared_by_a_library(error, trial):
        result, other = compared
        explanation = _difference(result, other) or _explanation(error, line, trial)
        return Mismatch(explanation, result, show(other))
    explanation = _explanation(error, line, trial)
    if last.value is None and not isinstance(error, AssertionError):
        explanation += "\nThe function returned nothing. Did you forget `return`?"
    return Mismatch(explanation, last, _model_value(trial, last.call))


def _compared_by_a_library(error: BaseException, trial: Trial) -> tuple[Result, Any] | None:
    """The student's value and the expected one, in a call such as `assert_frame_equal(a, b)`."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if re.fullmatch(r"assert_\w*(equal|close)", (code := frame.f_code).co_name):
            pair = [frame.f_locals.get(name) for name in code.co_varnames[:2]]
            for own, other in (pair, pair[::-1]) if len(pair) == 2 else ():
                if result := trial.result_for(own):
                    return result, other
    return None


def _model_value(trial: Trial, call: Call) -> str:
    """What the model answer gave for the same arguments, if the test asked it."""
    with suppress(TypeError):  # an argument may be something that cannot be pickled
        for asked, value in trial.expected:
            if key_of(asked.arguments) == key_of(call.arguments):
                return show(value)
    return ""


def _difference(result: Result, other: Any) -> str:
    """What the two values do not show by themselves, such as where two long lists differ."""
    expected = other.expected if is_approx(other) else other
    try:
        result.expect(expected, rtol=None if is_approx(other) else 0)
    except Mismatch as found:
        inside = found.result.part and f"You have {found.returned}, instead of {found.expected}."
        return " ".join(filter(None, [inside, found.message]))
    except (TypeError, ValueError, OverflowError):
        return ""
    if kind_of(result.value) != kind_of(expected):
        return f"That is {kind_of(result.value)}, and it should be {kind_of(expected)}."
    shapes = [getattr(value, "shape", None) for value in (result.value, expected)]
    return "" if shapes[0] == shapes[1] else "Its shape is {}, and should be {}.".format(*shapes)


def _explanation(error: BaseException, line: FailedStatement | None, trial: Trial) -> str:
    """Quotes the author's statement, and says what its values were."""
    if line and isinstance(line.statement, ast.Assert) and isinstance(error, AssertionError):
        claim = f"`{ast.unparse(line.statement.test)}` is not true."
        if trial.has_secret:
            return _lines(str(error), claim)
        sides = _sides(error, line)
        both = sides and f"The left side is {show(sides[0])}, and the right is {show(sides[2])}."
        return _lines(str(error), claim, both, _variables(line, trial))

    code = (
        f"`{ast.unparse(line.statement).splitlines()[0].removesuffix(':')}`" if line else "The test"
    )
    has_failed = isinstance(error, AssertionError) or not isinstance(error, Exception)
    start = f"{code} fails." if has_failed else f"{code} cannot be worked out with your answer."
    text = str(error) if has_failed else f"{type(error).__name__}: {error}"
    said = [] if trial.has_secret else [row for row in text.splitlines() if row.strip()]
    return _lines(start, *said[:MOST_LINES])


def _variables(line: FailedStatement, trial: Trial) -> str:
    """The values of the test's own variables in the statement, unless they are shown already."""
    names = dict.fromkeys(n.id for n in ast.walk(line.statement) if isinstance(n, ast.Name))
    found = {name: line.frame.f_locals[name] for name in names if name in line.frame.f_locals}
    data = [
        f"`{name}` is {show(value)}"
        for name, value in found.items()
        if not (trial.result_for(value) or callable(value) or name in ("reference", "capsys"))
    ]
    return f"Here {', and '.join(data[:MOST_NAMES])}." if data else ""


def _lines(*lines: str | None) -> str:
    return "\n".join(filter(None, lines))


def _sides(error: BaseException, line: FailedStatement | None) -> tuple[Any, str, Any] | None:
    """The two values in a failed `assert`, and between them the words for its operator."""
    if line and isinstance(error, AssertionError) and RIGHT in (known := line.frame.f_locals):
        match line.statement:
            case ast.Assert(ast.Compare(_, [operator], _)):
                return known[LEFT], COMPARISON_WORDS[type(operator).__name__], known[RIGHT]
    return None


def _line_of(error: BaseException) -> FailedStatement | None:
    for frame, number in reversed([*traceback.walk_tb(error.__traceback__)]):
        if ".checks." in (name := frame.f_globals.get("__name__", "")):
            around = [
                node
                for node in ast.walk(frame.f_globals["__loader__"].tree_of(name))
                if isinstance(node, ast.stmt) and node.lineno <= number <= (node.end_lineno or 0)
            ]
            waiting = [name for node in around for name in _exceptions_awaited(node)]
            return FailedStatement(frame, around[-1], "".join(waiting[-1:]))
    return None


def _exceptions_awaited(node: ast.stmt) -> list[str]:
    found = []
    for item in node.items if isinstance(node, ast.With) else ():
        match item.context_expr:
            case ast.Call(ast.Name("raises") | ast.Attribute(_, "raises"), [kind, *_]):
                found.append(ast.unparse(kind))
    return found
