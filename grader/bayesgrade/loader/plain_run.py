"""The plain run: the whole file, among the student's other files, just as Python would run it.

The other readings leave out statements that cannot affect a task. We can trace such dependencies
only in simple numerical code, so any other code that has failed gets a plain run too.
"""

import ast
import builtins
import sys
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from bayesgrade.core.errors import DISK_ERRORS
from bayesgrade.loader.program import Program
from bayesgrade.loader.sharing import DRAWING, REFLECTION
from bayesgrade.loader.statements import LOCAL_PATH, READ_FILES, Statement

NUMERICAL = {"astropy", "emcee", "math", "numpy", "pandas", "scipy", "time", "timeit", "warnings"}
USUAL_DUNDERS = {"__name__", "__init__", "__module__", "__qualname__", LOCAL_PATH}


def is_ordinary(program: Program, graded: Collection[str], used: Iterable[Statement]) -> bool:
    """Whether it is simple numerical code. `used` are the statements that may affect the task."""
    left_out = set(program.statements).difference(program.live)
    return not (
        any(s.is_stub and s.binds.isdisjoint(graded) for s in left_out)
        or any(statement.mentions & READ_FILES for statement in used)
        or any(map(_is_unusual, program.live))
    )


def _is_unusual(statement: Statement) -> bool:
    dunders = {name for name in statement.mentions if name.startswith("__")} - USUAL_DUNDERS
    is_reflective = bool(dunders or statement.mentions & REFLECTION)
    is_deletion = isinstance(statement.node, ast.Delete)
    return is_reflective or is_deletion or not statement.packages <= NUMERICAL | DRAWING


def whole(program: Program, graded: Collection[str]) -> tuple[Statement, ...]:
    """Every statement of the file, apart from stubs that would replace a graded function."""
    live = set(program.live)
    return tuple(
        s for s in program.statements if s in live or (s.is_stub and s.binds.isdisjoint(graded))
    )


def lay_out(files: Mapping[str, bytes]) -> None:
    """Put the student's files where they were, and let `import` find them there."""
    for name, content in files.items():
        try:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        except (OSError, ValueError) as error:  # a name from a zip may be one that no disk takes
            if getattr(error, "errno", None) in DISK_ERRORS:
                raise
    sys.path.append(str(Path.cwd()))


class LiveBuiltins(dict[str, Any]):
    """Builtins that include names added to `builtins` later. Looking a name up is slower."""

    def __missing__(self, name: str) -> Any:
        return vars(builtins)[name]
