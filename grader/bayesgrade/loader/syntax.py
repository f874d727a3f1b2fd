"""Parsing a cell into Python statements, allowing for IPython's syntax and for syntax errors."""

import ast
import re
import textwrap
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from IPython.core.inputtransformer2 import TransformerManager

BAD_SYNTAX = (SyntaxError, ValueError, RecursionError, MemoryError, tokenize.TokenError)

PYTHON_CELL_MAGICS = ("time", "capture", "prun", "timeit", "memit", "debug", "snakeviz")
PYLAB = "import numpy, matplotlib; np = numpy; from pylab import *"

# Colab's export comments a magic out, and with a cell magic the whole cell.
COLAB_MARK = "# Commented out IPython magic to ensure Python compatibility."
COLAB_MAGIC = re.compile(rf"^{re.escape(COLAB_MARK)}\n((?:#.*\n)*?)(# %%.*(?:\n#.*)*)", re.M)
COLAB_PYLAB = re.compile(r"^# (%pylab\b|%run\b)", re.M)
EXPORTED_CELL = re.compile(r"^(?=# ?In ?\[.*\]:|# ?%%(?: |$))", re.M)
LEADING_COMMENTS = re.compile(r"\A(?:[ \t]*(?:#.*)?\n)+(?=[ \t]*%%)")
# A line at the margin that cannot be continuing the statement before it.
STATEMENT_START = re.compile(r"(?!(?:else|elif|except|finally|return)\b|\d)[\w@%!?'\"]")
TRIPLE_QUOTE = re.compile("'''|\"\"\"")
UNFINISHED = re.compile("never closed|triple-quoted|EOF")
CUT_OFF = ", at the very end"
MOST_JOINED = 30


@dataclass(frozen=True)
class Broken:
    """Lines that are not Python."""

    text: str
    line: int
    reason: str


@dataclass
class Parsed:
    nodes: list[ast.stmt] = field(default_factory=list)
    broken: list[Broken] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)
    """The text of each file that `%%writefile` makes."""


def parse(source: str, line: int = 1) -> Parsed:
    """Parses as much of `source` as can be parsed. `line` is the number of its first line."""
    parsed = Parsed()
    if COLAB_MARK in source:
        source = COLAB_PYLAB.sub(r"\1", COLAB_MAGIC.sub(_uncommented, source))
    try:
        _add(source, line, parsed)
    except BAD_SYNTAX:
        for part in EXPORTED_CELL.split(source):
            _recover(part, line, parsed)
            line += part.count("\n")
    return parsed


def _uncommented(match: re.Match[str]) -> str:
    magic, _, body = match[2].partition("\n")
    if magic[4:].partition(" ")[0] not in PYTHON_CELL_MAGICS:
        return match[0]
    return f"\n{match[1]}\n" + re.sub(r"^# ?", "", body, flags=re.M)


def _tree(source: str, line: int) -> list[ast.stmt]:
    with suppress(*BAD_SYNTAX):
        tree = ast.parse(source)
        return (ast.increment_lineno(tree, line - 1) if line > 1 else tree).body
    if comments := LEADING_COMMENTS.match(source):
        source, line = source[comments.end() :], line + comments[0].count("\n")
    line += source[: len(source) - len(source.lstrip())].count("\n")  # IPython drops these
    # Spaces that do not break come with code that is pasted from a web page or a slide.
    source = textwrap.dedent(source.replace("\xa0", " ").replace("\u200b", ""))
    try:
        tree = ast.parse(TransformerManager().transform_cell(source))  # type: ignore[no-untyped-call]
    except SyntaxError as error:
        error.lineno = (error.lineno or 1) + line - 1
        raise
    return ast.increment_lineno(tree, line - 1).body


def _recover(source: str, line: int, parsed: Parsed) -> None:
    """Parse one statement at a time, so that a slip costs only the statement that it is in."""
    chunks = list(statements_in(source))
    start = 0
    while start < len(chunks):
        # A string or a bracket may run on across lines that look like new statements.
        first_error, end = None, start + 1
        for stop in range(start + 1, min(start + MOST_JOINED, len(chunks)) + 1):
            try:
                _add("".join(chunks[start:stop]), line, parsed)
            except BAD_SYNTAX as error:
                first_error = first_error or error
                if UNFINISHED.search(str(error)):
                    continue
            else:
                first_error, end = None, stop
            break
        if first_error:
            reason = getattr(first_error, "msg", None) or type(first_error).__name__
            place = getattr(first_error, "lineno", None) or line
            reason = re.sub(r" \(?(detected at|on) line \d+\)?", "", reason)
            if UNFINISHED.search(reason) and not chunks[-1].endswith("\n") and end == len(chunks):
                reason += CUT_OFF
            parsed.broken.append(Broken(chunks[start], place, reason))
        line += sum(chunk.count("\n") for chunk in chunks[start:end])
        start = end


def statements_in(source: str) -> Iterator[str]:
    """Splits code at each line that seems to start a statement at the margin."""
    lines: list[str] = []
    strings_close = len(TRIPLE_QUOTE.findall(source)) % 2 == 0
    in_string = False
    for text in re.findall(r".*\n|.+", source):
        if lines and STATEMENT_START.match(text) and not (in_string or lines[-1].startswith("@")):
            yield "".join(lines)
            lines = []
        # Alone among a script's lines, a cell magic would swallow those after it.
        lines.append("\n" if re.match(rf"%%({'|'.join(PYTHON_CELL_MAGICS)})\b", text) else text)
        in_string ^= strings_close and len(TRIPLE_QUOTE.findall(text)) % 2 == 1
    yield "".join(lines)


def _add(source: str, line: int, parsed: Parsed) -> None:
    """Adds the statements, including the code inside magics, which IPython turns into strings."""
    may_have_magic = "%time" in source or "get_ipython" in source
    for node in _tree(source, line):
        match _magic(node):
            case [name, _, body] if name in PYTHON_CELL_MAGICS:
                inner = parse(body, node.lineno + 1)
                parsed.nodes += _as_experiment(inner.nodes) if name == "timeit" else inner.nodes
                parsed.broken += inner.broken
            case ["writefile" | "file", arguments, body] if arguments.split():
                name = PureWindowsPath(arguments.split()[-1].strip("'\"")).name
                before = parsed.written.get(name, "") if "-a" in arguments.split() else ""
                parsed.written[name] = before + body
            case [magic, arguments] if (code := _line_magic(magic, arguments)) is not None:
                parsed.nodes += parse(code, node.lineno).nodes
            case [_, *_]:
                pass
            case _:
                is_timed = may_have_magic and _has_magic(node)
                parsed.nodes.append(_Untimed().visit(node) if is_timed else node)


def _as_experiment(nodes: list[ast.stmt]) -> list[ast.stmt]:
    """`%%timeit` discards what it defines, as if it were under a guard that is never met."""
    guard = ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("timeit")])
    return [ast.If(guard, nodes, [])]


def _has_magic(node: ast.stmt) -> bool:
    return any(isinstance(part, ast.Name) and part.id == "get_ipython" for part in ast.walk(node))


class _Untimed(ast.NodeTransformer):
    """Replaces a `%time` inside a function or an assignment with the code that it times."""

    def visit_Expr(self, node: ast.Expr) -> list[ast.stmt]:
        return self._timed(node) or [node]

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match self._timed(ast.copy_location(ast.Expr(node), node)):
            case [ast.Expr(value)]:
                return value
        return self.generic_visit(node)

    @staticmethod
    def _timed(node: ast.stmt) -> list[ast.stmt]:
        match _magic(node):
            case ["time", code]:
                return parse(code, node.lineno).nodes
        return []


def _line_magic(name: str, arguments: str) -> str | None:
    if name == "run" and (file := re.search(r"(\w+)\.(py|ipynb)\b", arguments)):
        return f"from {file[1]} import *"
    return {"time": arguments, "pylab": PYLAB}.get(name)


def _magic(node: ast.stmt) -> list[str] | None:
    """The strings in a translated magic or shell line."""
    match node:
        case ast.Expr(
            ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments)
        ) if all(isinstance(a, ast.Constant) for a in arguments):
            strings = [str(a.value) for a in arguments if isinstance(a, ast.Constant)]
            if method == "magic" and strings:  # as older versions of nbconvert wrote it
                return [*strings[0].lstrip("%").partition(" ")[::2]]
            return strings if method.endswith("_magic") else [method]
    return None
