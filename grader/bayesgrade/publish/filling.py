"""A starter with the model answers' own source in place of its stubs."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from posixpath import dirname, normpath

from nbformat import NotebookNode

from bayesgrade.authoring.result_task import DATA, needs
from bayesgrade.authoring.task import Task
from bayesgrade.course import Course, Exercise
from bayesgrade.formats import ids
from bayesgrade.publish import notebooks

DATA_FILE = 'def data_file(name):\n    return open(f"data/{name}", "rb")'


def filled(course: Course, exercise: Exercise) -> NotebookNode:
    """A cell that starts with `# Paste` gets the earlier exercises' functions that it names."""
    notebook = notebooks.starter(course, exercise, ids.EXAMPLE_ID)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    defined = {name for cell in code for name in _binds(cell.source)}
    files = {
        task.name: f"{e.origin}reference/{e.name}.py"
        for e in course.exercises.values()
        for task in e.tasks
        if e.number <= exercise.number or task in exercise.pasted
    }

    def with_needs(name: str, file: str) -> Iterator[str]:
        for node, source in _statements(course.files.get(file, b"").decode("utf-8-sig")):
            match node:
                case ast.ImportFrom(str(module), aliases, level) if level:
                    other = f"{dirname(file)}/{'../' * (level - 1)}{module.replace('.', '/')}.py"
                    for alias in (a for a in aliases if name == (a.asname or a.name)):
                        yield from with_needs(alias.name, normpath(other))
                        yield from [f"{name} = {alias.name}"] if alias.asname else []
                case ast.ImportFrom("bayesgrade.authoring"):
                    yield from [DATA_FILE] if name == "data_file" else []
                case _ if name in (bound := _binds(source)):
                    defined.update(bound)
                    for part in ast.walk(node):
                        if isinstance(part, ast.Name) and part.id not in defined:
                            yield from with_needs(part.id, file)
                    yield source

    def answer(names: list[str]) -> str:
        own = f"{exercise.origin}reference/{exercise.name}.py"
        parts = [part for name in names for part in with_needs(name, files.get(name, own))]
        parts.sort(key=lambda part: not part.startswith(("import ", "from ")))
        spaced = [f"\n\n{p}\n\n" if re.search(r"^(def|class) ", p, re.M) else p for p in parts]
        return re.sub(r"\n{4,}", "\n\n\n", "\n".join(dict.fromkeys(spaced))).strip()

    for cell in code:
        if cell.source.startswith("# Paste") and not _binds(cell.source):
            names = [n for n in re.findall(r"\w+", cell.source) if n in files and n not in defined]
            cell.source = answer(names) or cell.source
        for task in (*exercise.pasted, *exercise.tasks):
            if stub := notebooks.stub_of(task).search(cell.source):
                before, after = cell.source[: stub.start()], cell.source[stub.end() :]
                cell.source = before + _as_answer(exercise, task, answer([task.name])) + after
    return notebook


def _as_answer(exercise: Exercise, task: Task, source: str) -> str:
    """A result's model answer is a function of that name, and the notebook needs its value."""
    if not (task.is_result and re.search(rf"^def {task.name}\(", source, re.M)):
        return source
    data = f'bayesgrade.my_data({ids.VARIABLE}, "{exercise.name}")'
    arguments = ", ".join(data if name == DATA else name for name in needs(task.reference()))
    source = re.sub(rf"^def {task.name}\(", f"def find_{task.name}(", source, flags=re.M)
    return f"{source}\n\n\n{task.name} = find_{task.name}({arguments})\nprint({task.name})"


def _statements(source: str) -> Iterator[tuple[ast.stmt, str]]:
    """Each with the comment above it."""
    lines, end = source.splitlines(), 0
    for node in ast.parse(source).body:
        yield node, "\n".join(lines[end : node.end_lineno]).strip()
        end = node.end_lineno or 0


def _binds(source: str) -> set[str]:
    names: set[str] = set()
    with suppress(SyntaxError):
        for node in ast.parse(re.sub(r"^[%!].*", "", source, flags=re.M)).body:
            match node:
                case ast.FunctionDef(name) | ast.ClassDef(name):
                    names.add(name)
                case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                    names |= {alias.asname or alias.name.partition(".")[0] for alias in aliases}
                case ast.Assign([target, *_]) | ast.AnnAssign(target):
                    names |= {n.id for n in ast.walk(target) if isinstance(n, ast.Name)}
    return names
