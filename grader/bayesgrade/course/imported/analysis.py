"""Working out from a source notebook which names are the student's, and what each test is about."""

import ast
import builtins
import doctest
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from types import CodeType
from typing import NamedTuple

from bayesgrade.formats.assignment import Assignment, SourceCell, SourceNotebook, TestCase
from bayesgrade.formats.cells import Cell
from bayesgrade.loader.program import Program
from bayesgrade.loader.statements import Statement, analyse
from bayesgrade.loader.syntax import BAD_SYNTAX, parse

SETTING = re.compile(r"[\w.]*(set_printoptions|set_option|\.options\.|sys\.path\.)")
USES_FILES = re.compile(
    r"open\b|load|read_|imread|fromtxt|fromfile|\bos\b|Path|glob\b|isfile|exists|connect|to_csv"
    r"|save|write|File|parse\("
)
USES_RANDOM = re.compile(r"random|seed|\brvs\b|\.sample\(")
NOT_PYTHON = re.compile(
    r"^\s*(!|%%(?!time\b|capture|writefile|file)|%(run|system|sx)\b|\w+ *= *!).*", re.M
)


class Code(NamedTuple):
    """One statement, with its text."""

    text: str
    statement: Statement


def analyse_notebook(notebook: SourceNotebook, files: Mapping[str, bytes]) -> None:
    """Fills in the rest of its fields. `files` are those that come with it."""
    code = [
        [each for case in cell.cases for each in _statements(_code_of(case))]
        if cell.role == "test"
        else _statements(cell.source if cell.is_code else "")
        for cell in notebook.cells
    ]
    pairs = [*zip(notebook.cells, code, strict=True)]
    theirs = [each.statement for cell, own in pairs if cell.role != "test" for each in own]
    used = {name for statement in theirs for name in statement.reads}
    notebook.function_globals = sorted({n for s in theirs if _has_a_body(s) for n in s.reads})
    libraries: set[str] = set()
    for place, (cell, own) in enumerate(pairs):
        if cell.role == "test":
            later = (e.statement for c, rest in pairs[place:] if c.role != "test" for e in rest)
            _analyse_test(cell, notebook, {name for s in later for name in s.reads})
        else:
            _analyse_other(cell, own, used, libraries)
    _trace(notebook, code)

    modules = [
        text.decode(errors="replace") for name, text in files.items() if name.endswith(".py")
    ]
    everything = [e.statement.node for own in [*code, *map(_statements, modules)] for e in own]
    notebook.imports = sorted({name for node in everything for name in _imported(node)} - {"otter"})
    tests = [line for cell in notebook.cells for line in cell.setup]
    tests += [case.source for cell in notebook.cells for case in cell.cases]
    text = "\n".join([*tests, *modules])
    notebook.shares_files = bool(USES_FILES.search(text))
    notebook.shares_random = bool(USES_RANDOM.search(text))
    notebook.is_seeded = "seed(" in notebook.before_each or any(
        "seed" in s.mentions for s in theirs
    )


def _analyse_other(cell: SourceCell, code: list[Code], used: set[str], libraries: set[str]) -> None:
    """`used` are the names that cells other than tests read. `libraries` are those imported."""
    released = {each.text for each in _statements(cell.released or "")} if code else set()
    binds: set[str] = set()
    for text, statement in code:
        if text in released and _is_for_the_tests(text, statement, cell, used):
            cell.setup.append(text)
            binds -= statement.binds
            libraries |= statement.binds
        else:
            libraries -= statement.binds
            binds |= _written(statement) - libraries
    cell.binds = sorted(name for name in binds if name.isidentifier())


def _is_for_the_tests(text: str, statement: Statement, cell: SourceCell, used: set[str]) -> bool:
    """A student could replace their copy of an import or a helper, so the tests have their own."""
    node = statement.node
    if statement.is_import or (isinstance(node, ast.Try) and statement.imports):
        return "otter" not in statement.packages
    if not statement.is_definition:
        return bool(SETTING.match(text))
    is_a_check = isinstance(node, ast.FunctionDef) and bool(re.search(r"(?i)assert", text))
    is_unshared = statement.binds.isdisjoint(used) and not statement.declares
    return cell.role != "answer" and (is_a_check or is_unshared)


def _analyse_test(cell: SourceCell, notebook: SourceNotebook, read_later: set[str]) -> None:
    for case in cell.cases:
        if found := NOT_PYTHON.search(case.source):
            cell.doubt = f"it has a line that is not Python: {found[0].strip()[:40]}"
        if case.kind != "cell":
            continue
        hidden, visible = set[str](), set[str]()
        for node in (node for top in parse(case.source).nodes for node in ast.walk(top)):
            (hidden if getattr(node, "lineno", 0) in case.hidden_lines else visible).update(
                _set_by(node)
            )
        # A hidden test's names may hold the expected values, so most of them are not shared.
        needed = (hidden | visible) & {*notebook.function_globals, *vars(builtins)}
        case.shared = sorted((visible - hidden) | needed)
        cell.binds = sorted((visible - hidden) | (hidden & read_later))


def _trace(notebook: SourceNotebook, code: list[list[Code]]) -> None:
    """Finds the answer cells that each test depends on, and which of those it is about."""
    writers: dict[str, list[tuple[Statement, set[int]]]] = defaultdict(list)

    def behind(names: Iterable[str], seen: set[str]) -> set[int]:
        found: set[int] = set()
        for name in {*names} - seen:
            seen.add(name)
            for statement, places in writers[name]:
                found |= places | (
                    behind(statement.reads, seen) if _has_a_body(statement) else set()
                )
        return found

    latest_answer: list[int] = []
    libraries = {n for own in code for _, s in own if s.is_import for n in s.binds}
    for place, (cell, own) in enumerate(zip(notebook.cells, code, strict=True)):
        needs: set[int] = set()
        for text, statement in own:
            quoted = (
                re.findall(r"'(\w+)'", text)
                if statement.mentions & {"dir", "locals", "globals", "env"}
                else []
            )
            parameters = (
                re.findall(r"\w+", text.partition("\n")[0])
                if any(c.kind == "function" for c in cell.cases)
                else []
            )
            places = behind([*statement.reads, *quoted, *parameters], set())
            needs |= places
            places = (set() if _has_a_body(statement) else places) | (
                {place} if cell.role == "answer" else set()
            )
            if text not in cell.setup and (cell.role != "test" or cell.cases[0].kind == "cell"):
                for name in _written(statement) - (libraries - statement.binds):
                    is_afresh = name in statement.binds and not isinstance(
                        statement.node, ast.If | ast.For | ast.Try
                    )
                    writers[name] = [*([] if is_afresh else writers[name]), (statement, places)]
        if cell.role == "test":
            cell.needs = sorted(needs) or latest_answer
        elif cell.role == "answer" and cell.is_code:
            latest_answer = [place]

    tests = notebook.tests().values()
    claimed = {place for test in tests for place in test.needs[-1:]}
    for test in tests:
        test.tests = sorted({*test.needs[-1:], *(p for p in test.needs if p not in claimed)})
        claimed.update(test.needs)


def _statements(source: str) -> list[Code]:
    found = []
    for node in parse(source).nodes:
        with suppress(*BAD_SYNTAX):
            found.append(Code(ast.unparse(node), analyse(node, "", "")))
    return found


def _code_of(case: TestCase) -> str:
    if case.kind != "doctest":
        return case.source
    return "".join(example.source for example in doctest.DocTestParser().get_examples(case.source))


def _has_a_body(statement: Statement) -> bool:
    """Whether it makes a function, which reads its globals only when it is called."""
    return any(isinstance(n, ast.FunctionDef | ast.Lambda) for n in ast.walk(statement.node))


def _written(statement: Statement) -> set[str]:
    changed = set() if statement.is_definition else statement.changes | statement.operates_on
    return statement.binds | changed


def _set_by(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name) | ast.ClassDef(name):
            yield name
        case ast.alias(name, other):
            yield other or name.partition(".")[0]


def _imported(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(str(module), aliases, 0):
                yield module
                # A package's submodule is usually in small letters.
                yield from (
                    f"{module}.{a.name}" for a in aliases if "." not in module and a.name.islower()
                )


def model_code(assignment: Assignment, added: bytes) -> list[CodeType]:
    """The source's statements that define the names which an author's `added` code mentions."""
    words, found = {*re.findall(r"\w+", added.decode(errors="replace"))}, []
    for notebook in assignment.notebooks:
        cells = (Cell(None, c.source) for c in notebook.cells if c.is_code and c.role != "test")
        program = Program(cells, f"the source of {notebook.name}")
        functions = (s.binds for s in program.live if s.is_definition or s.is_import)
        found += [s.code for s in program.needed_by(words & set().union(*functions))]
    return found
