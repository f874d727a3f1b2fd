"""Importing a course's Python from memory, so that a worker needs no copy of its folder."""

import ast
import importlib
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from posixpath import dirname, join, normpath
from types import CodeType, ModuleType
from typing import NoReturn

import cloudpickle

from bayesgrade.authoring.asserts import with_sides_kept
from bayesgrade.authoring.check import Check
from bayesgrade.authoring.task import Task
from bayesgrade.core.errors import BrokenCheck, CourseError
from bayesgrade.course.config import BUNDLED

CONFTEST = "checks/conftest.py"
RELATIVE_IMPORT = re.compile(rb"^\s*from +(\.+)([\w.]*) +import +(\([^)]*\)|.*)", re.M)


class Modules(Loader):
    """Each course is a package of its own, so two can be loaded at once."""

    def __init__(
        self, package: str, files: Mapping[str, bytes], path: Callable[[str], str], is_handout: bool
    ) -> None:
        """`path` says where a file was on disk, for messages."""
        self._package, self._files, self._path = package, files, path
        self._is_handout = is_handout
        self._preludes: dict[str, Callable[[], list[CodeType]]] = {}
        sys.meta_path.insert(0, self)

    def add_prelude(self, file: str, statements: Callable[[], list[CodeType]]) -> None:
        """The module starts with what these statements define, even if it has no file."""
        self._preludes[file] = statements

    def load(self, file: str) -> ModuleType | None:
        if file not in self._files and file not in self._preludes:
            return None
        name = f"{self._package}.{file.removesuffix('.py').replace('/', '.')}"
        try:
            return sys.modules.get(name) or importlib.import_module(name)
        except Exception as error:
            raise CourseError(course_error_line(error) or f"{self._path(file)}: {error}") from None

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, *parts = name.split(".")
        if package != self._package:
            return None
        stem = "/".join(parts)
        origin = BUNDLED if stem.startswith(BUNDLED) else ""
        if f"{stem}.py" in self._files or f"{stem}.py" in self._preludes:
            return ModuleSpec(name, self, origin=f"{stem}.py", loader_state=origin)
        if not stem or any(file.startswith(f"{stem}/") for file in [*self._files, *self._preludes]):
            file = f"{stem}/__init__.py"
            return ModuleSpec(name, self, origin=file, loader_state=origin, is_package=True)
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        file, origin = module.__spec__.origin or "", module.__spec__.loader_state
        is_public = file.startswith(f"{origin}checks/")
        code: bytes | ast.Module = self._files.get(file, b"")
        if is_public:
            # A function that a check passes to a student's is rebuilt beside it.
            cloudpickle.register_pickle_by_value(module)
            code = with_sides_kept(self.tree_of(module.__name__)) if b"assert" in code else code  # type: ignore[operator]
        for statement in self._preludes.get(file, list)():
            with suppress(Exception):  # it may read a data file, which only the sandbox has
                exec(statement, vars(module))
        exec(compile(code, self._path(file), "exec", optimize=0), vars(module))
        if is_public and not module.__name__.rpartition(".")[2].startswith("_"):
            self._adopt_tasks(module, file, origin)

    def _adopt_tasks(self, module: ModuleType, file: str, origin: str) -> None:
        """Tells each task that a file of checks declares where it lives."""
        exercise = module.__name__.rpartition(".")[2]
        tasks = {name: task for name, task in vars(module).items() if isinstance(task, Task)}
        own: list[Task] = []

        def secrets(folder: str) -> ModuleType | None:
            return self.load(f"{origin}reference/{folder}{exercise}.py")

        @cache
        def collected(thread: int) -> dict[Task, list[Check]]:
            from bayesgrade.authoring import suite  # only what runs checks needs pytest

            conftest = self.load(f"{origin}{CONFTEST}")
            names = {n: v for n, v in vars(conftest or module).items() if not n.startswith("test")}
            source = self._files[file].decode("utf-8-sig")
            return suite.collect(names | vars(module), own, self._path(file), source)

        for name, task in tasks.items():
            if not task.name:
                own.append(task)
                task.name, task.exercise, task.neighbours = name, exercise, tasks
                task.secrets, task.collected = secrets, lambda: collected(threading.get_ident())
                if not self._is_handout:
                    task.secret_file = self._path(f"{origin}reference/{exercise}.py")

    def tree_of(self, name: str) -> ast.Module:
        """A module's code, as its author wrote it."""
        stem = name.partition(".")[2].replace(".", "/")
        file = f"{stem}.py" if f"{stem}.py" in self._files else f"{stem}/__init__.py"
        return ast.parse(self._files[file], self._path(file))

    def __reduce__(self) -> NoReturn:
        raise TypeError("a function that is passed to a student's cannot use a module as a whole")

    def get_data(self, file: str) -> bytes:
        if file not in self._files:
            raise FileNotFoundError(f"there is no {self._path(file)}")
        return self._files[file]


def course_error_line(error: BaseException) -> str | None:
    """One line with the file and the cause, if a course's own code led to this."""
    if isinstance(error, BrokenCheck):
        return str(error)
    places = [
        f"{frame.f_code.co_filename}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if isinstance(frame.f_globals.get("__loader__"), Modules)
    ]
    cause = re.sub(r"_course_\w+\.", "", f"{type(error).__name__}: {error}").rstrip(".")
    match error:
        case SyntaxError():
            places.append(f"{error.filename}, line {error.lineno}")
            cause = f"{type(error).__name__}: {error.msg}"
        case NameError(name="__file__") | FileNotFoundError(errno=int()):
            cause += ". Read a course's data with data_file(name)"
        case ModuleNotFoundError(name=str(name)) if ".reference" in name:
            cause = "students get the checks, so those cannot import the reference"
        case ModuleNotFoundError():
            cause += ". A course's own modules are imported as `from .name import ...`"
    return f"{places[-1]}: {cause}." if places else None


def with_imports(wanted: Iterable[str], files: Mapping[str, bytes]) -> list[str]:
    """These files, and those of the course that they import."""
    found = [file for file in wanted if file in files]
    for file in found:
        candidates = [f"{dirname(file)}/__init__.py"]
        for dots, module, names in RELATIVE_IMPORT.findall(files[file]):
            up = [".."] * (len(dots) - 1)
            stem = normpath(join(dirname(file), *up, *module.decode().split(".")))
            inner = [f"{stem}/{name.decode()}" for name in re.findall(rb"\w+", names)]
            candidates += [f"{s}{end}" for s in [stem, *inner] for end in (".py", "/__init__.py")]
        found += sorted({c for c in candidates if c in files}.difference(found))
    return found
