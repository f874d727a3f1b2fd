"""What a student is told of a repair, which is never the repair itself, and what staff are told."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from textwrap import indent
from typing import NamedTuple

from bayesgrade.core.findings import Finding
from bayesgrade.core.report import Excerpt, Line, TaskResult, printable
from bayesgrade.repair.code import Code, Span, line_before
from bayesgrade.repair.search import Candidate
from bayesgrade.repair.snippet import Kind, is_a_name, tokens

MOST_LINES = 3
ADVICE: dict[Kind, str] = {
    "operator": "Look at the operators and signs in this line.",
    "comparison": "Look at the comparison or condition in this line.",
    "number": "Look at the numbers in this line.",
    "text": "Look at the text in this line.",
    "name": "Look at the names in this line. Is each the variable that you meant?",
    "index": "Look at the indices and ranges in this line.",
    "argument": "Look at the arguments of the call in this line.",
    "function": "Look at the functions that this line calls. Is each the one that you meant?",
    "brackets": "Look at the brackets in this line.",
    "missing part": "Something is missing from this line, such as a factor, a term or a call.",
    "extra part": "This line has a part that does not belong in it.",
    "missing step": "A step is missing here.",
    "extra step": "This step does not belong here.",
    "place": "Look at when this line is run: at its indentation, and its order among the others.",
    "return": "Look at what the function returns here.",
    "expression": "Look at what this line works out.",
}
RAISED = "This is the line that raised the error."
UNPARSED = "Python cannot read this line."
PLACE = re.compile(r"(?:^|syntax error at )([^\n]+?), line (\d+)(?:, in |:)", re.M)


class Place(NamedTuple):
    passage: str
    lines: tuple[int, ...]
    advice: str


def places(
    found: Sequence[Candidate],
    statements: Mapping[int, str],
    spans: Sequence[Span],
    code: Code,
    written: Code,
) -> list[Place]:
    """The lines of the first repair, and then those of any others that there is room for.

    There are none if the first needs too many lines for them to be a help. `code` is what was
    searched, and may have earlier repairs in it. `written` is the code as it was handed in.
    """

    def of(candidate: Candidate) -> list[Place]:
        own = []
        for number, before, edit in candidate.edits:
            name, first, _ = spans[number]
            lines = (first - 1 + line_before(statements[number], before, n) for n in edit.lines)
            lines = (line_before(written[name].text, code[name].text, n) for n in lines)
            advice = ADVICE[edit.kind] if len(edit.lines) <= 2 else "Look at these lines."
            advice = advice.replace("this line", "one of these lines") if edit.lines[1:] else advice
            own.append(Place(name, tuple(dict.fromkeys(lines)), advice))
        return own

    chosen = of(found[0])
    if len(_lines(chosen)) > MOST_LINES:
        return []
    for rival in found[1:]:
        others = of(rival) if rival.cost <= found[0].cost + 0.5 else []
        is_elsewhere = {*_lines(others)}.isdisjoint(_lines(chosen))
        if is_elsewhere and len(_lines([*chosen, *others])) <= MOST_LINES:
            said = "Or else the fault is here. "
            chosen += [place._replace(advice=said + place.advice) for place in others]
    return chosen


def shown(chosen: Sequence[Place], code: Code) -> tuple[list[Line], list[Excerpt]]:
    """The text always comes from our own copy of the student's file."""
    where = [code[name].line(number) for name, number in _lines(chosen)]
    return where, [code[name].excerpt(lines, advice) for name, lines, advice in chosen]


def with_the_raising_line(finding: Finding, result: TaskResult, code: Code) -> Finding:
    """Adds the student's own line that raised an exception, or that has a syntax error."""
    traced = [d.text for d in result.details if d.label == "Where"][:1]
    broken = [d.text for d in result.details if "syntax error at" in d.text][:1]
    for name, number in PLACE.findall("".join(traced or broken))[-1:]:
        if name in code and 1 <= int(number) <= len(code[name].lines):
            place = Place(name, (int(number),), RAISED if traced else UNPARSED)
            (line,), excerpts = shown([place], code)
            if line not in finding.where:
                kept = finding.where[: MOST_LINES - 1]
                earlier = [e for e in finding.excerpts if {*e.marked} & {k.line for k in kept}]
                return replace(finding, where=[*kept, line], excerpts=[*earlier, *excerpts])
    return finding


def change(repair: Candidate) -> str:
    """A repair in a few words, with no variable's name. It is empty if that would be unclear."""
    if repair.edits[1:] or repair.count > 1:
        return ""
    _, before, edit = repair.edits[0]
    old, new = tokens(before), tokens(edit.text)
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    if not (parts := [op for op in opcodes if op[0] != "equal"]) or edit.kind in ("place", "name"):
        return ""

    def words(own: Sequence[str], first: int, last: int) -> str:
        is_called = [following == "(" for following in [*own[1:], ""]]
        found = (
            "…" if is_a_name(own[n]) and not is_called[n] else own[n] for n in range(first, last)
        )
        return " ".join(word for word in found if word not in "().").removeprefix("… ")

    lost = " ".join(words(old, a, b) for _, a, b, _, _ in parts).strip()
    added = " ".join(words(new, c, d) for _, _, _, c, d in parts).strip()
    if not (lost + added).strip("… "):
        return ""
    if lost and added:
        return printable(f"`{lost}` becomes `{added}`", 200)
    return printable(f"`{added}` is added" if added else f"`{lost}` is taken out", 200)


def draft(function: str, loaded: Sequence[str], statements: Sequence[str]) -> str:
    """The student's code inside a `mistake_in`, where its names cannot clash with the author's."""
    if not (function and statements):
        return ""
    imports = dict.fromkeys(text for text in loaded if re.match(r"(import|from) ", text))
    body = indent("\n".join(statements), "    ")
    return (
        f"{''.join(imports)}from bayesgrade.authoring import mistake_in\n\n\n"
        f"@mistake_in({function})\n"
        "def name_this_mistake(*arguments):\n"
        '    """Say here, to the student, what they have done wrong."""\n\n'
        f"{body}\n    return {function}(*arguments)\n"
    )


def _lines(chosen: Sequence[Place]) -> list[tuple[str, int]]:
    return [*dict.fromkeys((place.passage, line) for place in chosen for line in place.lines)]
