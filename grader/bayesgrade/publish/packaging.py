"""Copies of this product's own code, to hand out or to upload."""

import ast
import json
import re
from collections.abc import Collection, Iterator, Mapping
from importlib import metadata
from importlib.resources import files
from pathlib import Path

from bayesgrade import __version__
from bayesgrade.course import tables
from bayesgrade.failure import Refusal

Files = dict[str, bytes]
"""Contents by relative path."""

PUBLIC = """
    __init__.py __main__.py arguments.py cli.py client.py course.py diagnosis.py differences.py
    domains.py engine.py expect.py failure.py figures.py follow_through.py grading.py limits.py
    notebook.py one_submission.py printed.py py.typed report.py self_check.py settings.py target.py
    task.py values.py versions.py work.py
    checks/__init__.py
    feedback/__init__.py feedback/github.py feedback/gradescope.py feedback/html.py
    feedback/junit.py feedback/parts.py feedback/plots.py feedback/summary.py
    feedback/templates/cell.html feedback/templates/page.html feedback/templates/report.html
    feedback/templates/style.css feedback/text.py
    sandbox/__init__.py sandbox/budget.py sandbox/child.py sandbox/launcher.py sandbox/patches.py
    sandbox/process.py sandbox/proof.py sandbox/scratch.py sandbox/server.py sandbox/session.py
    sandbox/stand_ins.py sandbox/wire.py
    submission/__init__.py submission/at_hand.py submission/cells.py submission/choosing.py
    submission/errors.py submission/files.py submission/loading.py submission/module.py
    submission/old_names.py submission/outline.py submission/plain_run.py submission/pools.py
    submission/program.py submission/readings.py submission/sharing.py submission/source.py
    submission/statements.py submission/surroundings.py submission/syntax.py submission/written.py
"""
"""Of this package, students get only these, the tables, and the chosen exercises' checks."""
LIBRARIES = (
    "contourpy emcee ftfy ipython jinja2 markupsafe matplotlib numpy pandas psutil scipy tqdm"
)
SANDBOX, SANDBOX_LIBRARIES = "sandbox/confine.py", "landlockpy pyseccomp"

PACKAGE = Path(__file__).parents[1]


def checker(exercises: Collection[str], *, with_sandbox: bool, also: Collection[str] = ()) -> Files:
    """A project that installs the `check` command. `also` names more dependencies."""
    names = [*PUBLIC.split(), *[SANDBOX] * with_sandbox, *_checks(exercises)]
    libraries = [*LIBRARIES.split(), *SANDBOX_LIBRARIES.split() * with_sandbox]
    needs = [r for r in metadata.requires("bayesgrade") or [] if "extra ==" not in r]
    kept = [r for r in needs if re.split(r"[^\w-]", r)[0] in libraries]
    project = template("pyproject.toml.in", version=__version__, needs=json.dumps([*kept, *also]))
    own = {name: (PACKAGE / name).read_bytes() for name in names} | data()
    return {f"bayesgrade/{name}": own[name] for name in own} | {"pyproject.toml": project}


def _checks(exercises: Collection[str]) -> list[str]:
    """Their modules of checks, with those that they are built on."""
    modules = list(exercises)
    for module in modules:
        source = (PACKAGE / "checks" / f"{module}.py").read_bytes()
        modules += sorted(set(_imported_checks(ast.parse(source))).difference(modules))
    return [f"checks/{module}.py" for module in modules]


def _imported_checks(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom("bayesgrade.checks", names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(str(module)) if module.startswith("bayesgrade.checks."):
                yield module.rpartition(".")[2]


def reference() -> Files:
    root = Path(str(files("bayesgrade_reference")))
    paths = sorted(root.rglob("*.py"))
    return {path.relative_to(root.parent).as_posix(): path.read_bytes() for path in paths}


def data() -> Files:
    return {f"data/{name}": table for name, table in tables().items()}


def template(name: str, **values: str) -> bytes:
    text = (Path(__file__).parent / "files" / name).read_text(encoding="utf-8")
    return re.sub(r"@(\w+)@", lambda match: values[match[1]], text).encode()


def write(folder: Path, contents: Mapping[str, bytes]) -> None:
    require_empty(folder)
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def require_empty(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise Refusal(f"{folder} is not empty, and may hold someone's work. Choose a new folder.")
