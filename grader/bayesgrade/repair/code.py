"""A student's code as they wrote it, so that a repair can be put back in it and shown."""

import ast
import difflib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from textwrap import dedent

from bayesgrade.core.report import Excerpt, Line, printable
from bayesgrade.repair.snippet import UNPARSABLE, Snippet

CONTEXT, LONGEST_LINE = 3, 200
TIMED = re.compile(r"^(\s*(?:[\w, ]+=\s*)?)%time ", re.M)

Span = tuple[str, int, int]
"""The name of a passage, and a statement's first and last line in it."""


@dataclass(frozen=True)
class Passage:
    """One cell of a notebook, or a whole script."""

    file: str
    cell: int | None
    text: str
    is_editable: bool = True
    offset: int = 0
    """The number of lines before it, if it is only a part of a script."""

    @property
    def lines(self) -> list[str]:
        return re.findall(r".*\n", self.text.removesuffix("\n") + "\n")

    @property
    def title(self) -> str:
        name = PurePosixPath(self.file).name
        return printable(f"{name}, cell {self.cell}" if self.cell else name, 100)

    def line(self, number: int) -> Line:
        text = printable(self.lines[number - 1].rstrip().expandtabs(4), LONGEST_LINE)
        return Line(printable(self.file, 300), self.cell, self.offset + number, text)

    def excerpt(self, marked: Collection[int], advice: str) -> Excerpt:
        """These lines, among those around them."""
        first, last = max(min(marked) - CONTEXT, 1), min(max(marked) + CONTEXT - 1, len(self.lines))
        shown = [self.line(number) for number in range(first, last + 1)]
        while not shown[0].text and shown[0].line - self.offset not in marked:
            del shown[0]
        while not shown[-1].text and shown[-1].line - self.offset not in marked:
            del shown[-1]
        numbers = sorted(self.offset + number for number in marked)
        return Excerpt(advice, self.title, shown[0].line, [line.text for line in shown], numbers)


Code = Mapping[str, Passage]
"""By the names that the loader gives them, such as "cell 3" or "tools.py"."""


def text_of(code: Code, span: Span) -> str:
    name, first, last = span
    return "".join(code[name].lines[first - 1 : last]) if name in code and first > 0 else ""


def is_editable(code: Code, span: Span) -> bool:
    with suppress(*UNPARSABLE):
        return bool(Snippet(text_of(code, span)).tree.body) and code[span[0]].is_editable
    return False


def edited(code: Code, texts: Mapping[Span, str]) -> Code:
    found = dict(code)
    for (name, first, last), text in sorted(texts.items(), reverse=True):
        lines = found[name].lines
        found[name] = replace(found[name], text="".join([*lines[: first - 1], text, *lines[last:]]))
    return found


def line_before(before: str, after: str, number: int) -> int:
    """The line of the text `before` that this line of the text `after` has come from."""
    old, new = (text.split("\n") for text in (before, after))
    for _, a, b, c, d in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if c < number <= d:
            return max(min(a + number - c, b), 1)
    return min(number, len(old))


def diff(before: Code, after: Code) -> str:
    parts: list[str] = []
    for name in (name for name in before if before[name] != after[name]):
        lines = difflib.unified_diff(before[name].lines, after[name].lines, n=2)
        parts += [f"{before[name].title}\n", *(t for t in [*lines][2:] if not t.startswith("@@"))]
    return "".join(parts)


def as_script(code: Code, statements: Sequence[tuple[Span, str]], main: str) -> str:
    """The statements that were run, as one file. Each helper module is made before it is needed."""
    files: dict[str, list[str]] = {}
    for span, text in dict(statements).items():
        if span[0] in code:
            files.setdefault(code[span[0]].file, []).extend(_as_python(text))
    parts = []
    for file in (file for file in files if file != main):
        name, source = PurePosixPath(file).stem, "\n".join(files[file])
        module = f"sys.modules.setdefault({name!r}, types.ModuleType({name!r}))"
        parts.append(f"import sys, types\nexec({source!r}, vars({module}))\n")
    run = files.get(main, [])
    unrun = [own for name, own in code.items() if all(name != span[0] for span, _ in statements)]
    later = (text for own in unrun if own.file == main for text in _functions_in(own.text))
    # The cells after a test are not run for it. Their functions are still the student's code.
    names = {text.partition("(")[0] for text in run}
    return "\n".join([*parts, *run, *(t for t in later if t.partition("(")[0] not in names)])


def _functions_in(text: str) -> Iterator[str]:
    """Only those that are sure to be defined without an error."""
    with suppress(*UNPARSABLE):
        for node in (snippet := Snippet(text)).tree.body:
            if isinstance(node, ast.FunctionDef) and re.fullmatch(
                r"[\w, *]*", ast.unparse(node.args)
            ):
                yield "" if node.returns else f"{snippet.source(node)}\n"


def _as_python(text: str) -> Iterator[str]:
    with suppress(*UNPARSABLE):
        text = dedent(TIMED.sub(r"\1", text))
        if len(text) < 100_000 and ast.parse(text):
            yield text
