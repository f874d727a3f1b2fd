"""The notebooks with the model answers filled in, run so that they show their figures."""

import ast
import inspect
import os
import re
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat import NotebookNode
from traitlets.config import Config

from bayesgrade.checks import exercises
from bayesgrade.failure import Refusal
from bayesgrade.publish import notebooks, packaging
from bayesgrade.publish.handout import data_files

STUB = re.compile(r"def (\w+)\(.*raise NotImplementedError", re.S)


def write_solutions(folder: Path, names: list[str], table: Path | None) -> None:
    try:
        import ipykernel  # noqa: F401
        from nbclient import execute
        from nbconvert import HTMLExporter
    except ImportError:
        raise Refusal("this needs the notebooks extra: pip install '.[notebooks]'") from None

    packaging.require_empty(folder)
    contents = data_files(table)
    with TemporaryDirectory() as scratch:
        packaging.write(Path(scratch), contents)
        for name in names:
            notebook = filled(notebooks.starter(name, own_table=table is not None))
            execute(notebook, cwd=scratch, config=Config(KernelManager=_connection(scratch)))
            page, _ = HTMLExporter().from_notebook_node(notebook, {"metadata": {"name": name}})
            contents[f"{name}.ipynb"] = notebooks.as_notebook(notebook).encode()
            contents[f"{name}.html"] = page.encode()
    packaging.write(folder, contents)


def _connection(folder: str) -> dict[str, str]:
    """Sockets in a private folder, where there are such things, in place of open ports."""
    return {"transport": "ipc", "ip": f"{folder}/kernel"} if os.name == "posix" else {}


def filled(notebook: NotebookNode) -> NotebookNode:
    """Each stub, and each request to paste in earlier work, gets the reference's own source."""
    definitions = _definitions()
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    defined = {name for cell in code if not STUB.match(cell.source) for name in _binds(cell.source)}

    def with_needs(name: str) -> list[str]:
        if name in defined or name not in definitions:
            return []
        source = definitions[name]
        defined.update(_binds(source))
        mentions = [n.id for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Name)]
        return [*(part for other in mentions for part in with_needs(other)), source]

    for cell in code:
        if stub := STUB.match(cell.source):
            wanted = [stub[1]]
        elif cell.source.startswith("# Paste"):
            wanted = re.findall(r"\w+", cell.source)
        else:
            continue
        parts = [part for name in wanted for part in with_needs(name)]
        parts.sort(key=lambda part: not part.startswith(("import ", "from ")))
        cell.source = _joined(parts) or cell.source
    return notebook


def _definitions() -> dict[str, str]:
    """The source of each top-level name in the reference, with the comment above it."""
    definitions: dict[str, str] = {}
    for exercise in exercises():
        source = inspect.getsource(import_module(f"bayesgrade_reference.{exercise}"))
        lines, end = source.splitlines(), 0
        for node in ast.parse(source).body:
            text, end = "\n".join(lines[end : node.end_lineno]).strip(), node.end_lineno or 0
            # Where modules import a name differently, the longest line brings the most with it.
            for name in () if text.startswith("from .") else _binds(text):
                definitions[name] = max(text, definitions.get(name, ""), key=len)
    return definitions


def _binds(source: str) -> set[str]:
    names: set[str] = set()
    for node in ast.parse(source).body:
        match node:
            case ast.FunctionDef(name):
                names.add(name)
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                names |= {alias.asname or alias.name for alias in aliases}
            case ast.Assign([target]):
                names |= {n.id for n in ast.walk(target) if isinstance(n, ast.Name)}
    return names


def _joined(parts: list[str]) -> str:
    spaced = [f"\n\n{part}\n\n" if part.startswith("def ") else part for part in parts]
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(spaced)).strip()
