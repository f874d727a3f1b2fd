"""Makes the sandbox behave like a notebook, as far as a student's functions can tell."""

import builtins
import importlib
import io
import itertools
import os
import random
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path, PureWindowsPath
from typing import Any, NoReturn
from unittest.mock import MagicMock

import numpy as np
import tqdm

import bayesgrade
from bayesgrade import figures
from bayesgrade.core import limits
from bayesgrade.loader import pools, removed_names
from bayesgrade.loader.exceptions import Flood, NoKeyboard
from bayesgrade.loader.printed import Printed
from bayesgrade.loader.statements import LOCAL_PATH

# These packages only draw, display or mount a drive. A mock replaces any that is missing.
DECORATIVE = ("corner", "seaborn", "ipywidgets", "google", "import_ipynb")
ALWAYS_ALLOWED = {
    "__main__",
    "IPython",
    "bayesgrade",
    "matplotlib",
    "mpl_toolkits",
    "pylab",
    "tqdm",
}
_allowed: set[str] = set()


def install() -> None:
    warnings.simplefilter("ignore")
    removed_names.restore()
    pools.install()
    for name in ("notebook", "autonotebook", "auto"):
        sys.modules[f"tqdm.{name}"] = tqdm
        setattr(tqdm, name, tqdm)
    vars(tqdm).update(tqdm_notebook=tqdm.tqdm, tnrange=tqdm.trange)
    tqdm.tqdm.monitor_interval = 0
    # Self-checks, figures and handing in play no part in a mark.
    vars(bayesgrade).update(dict.fromkeys(bayesgrade.__all__, MagicMock()))
    vars(figures)["figure"] = MagicMock()


def preload(modules: Sequence[str]) -> None:
    """Imports the slow libraries that the student's code mentions, before it is confined."""
    if new := [module for module in modules if module not in sys.modules]:
        for module in new:
            with suppress(Exception):  # the student's own import will report it
                importlib.import_module(module)
        removed_names.restore()


def allow_only(packages: Sequence[str] | None) -> None:
    """Makes other packages seem not to be installed, so that marks are the same on every
    machine."""
    if packages is not None:
        _allowed.update(ALWAYS_ALLOWED, sys.stdlib_module_names)
        _allowed.update(name.partition(".")[0] for name in packages)


def student_builtins() -> dict[str, Any]:
    """The builtins for the student's code. Libraries keep the usual ones."""
    notebook: dict[str, Any] = {"display": print, "get_ipython": MagicMock, "breakpoint": print}
    notebook["input"] = lambda *prompt: builtins.input(*prompt)  # a test may patch it
    return vars(builtins) | notebook | {"__import__": _import, LOCAL_PATH: _local_path}


def reset(seed: int) -> Printed:
    """Resets the limit on output and seeds every random generator, before each call."""
    printed = fresh_output()
    sys.stdin = _NoInput()
    random.seed(seed)
    np.random.seed(seed)
    # NumPy calls `randbits` to seed a generator that is made without a seed.
    vars(np.random.bit_generator)["randbits"] = partial(_bits, seed, itertools.count())
    close_figures()
    return printed


def fresh_output() -> Printed:
    sys.stdout = sys.stderr = printed = _Sink()
    return printed


def close_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def _bits(seed: int, asked: Iterator[int], count: int) -> int:
    return random.Random(seed << 32 | next(asked)).getrandbits(count)


def _import(name: str, *details: Any, **options: Any) -> Any:
    try:
        if (
            _allowed
            and (package := name.partition(".")[0]) not in _allowed
            and _is_library(package)
        ):
            raise ModuleNotFoundError(
                f"{package} is not among the packages in this course's course.toml"
            )
        return __import__(name, *details, **options)
    except ModuleNotFoundError:
        if name == "numba":
            return MagicMock(jit=_uncompiled, njit=_uncompiled, vectorize=_vectorized, prange=range)
        if name.partition(".")[0] in DECORATIVE:
            return MagicMock(name=name)
        raise


def _is_library(name: str) -> bool:
    spec = find_spec(name) if name else None
    places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    return any(place and not Path(place).is_relative_to(Path.cwd()) for place in places)


def _vectorized(*arguments: Any, **options: object) -> Any:
    return np.vectorize(arguments[0]) if arguments and callable(arguments[0]) else np.vectorize


def _uncompiled(*arguments: Any, **options: object) -> Any:
    return arguments[0] if arguments and callable(arguments[0]) else _uncompiled


def _local_path(path: object) -> object:
    """Turns a path or URL from the student's machine into the file of that name here."""
    if not isinstance(path, str | os.PathLike) or len(text := str(path)) > 1000:
        return path
    name = PureWindowsPath(text.partition("?")[0]).name
    # Unlike pathlib, os.path answers False where a folder cannot be searched.
    is_here = os.path.isfile(name) and not os.path.isfile(text)  # noqa: PTH113
    has_no_folder = not os.path.isdir(text.removesuffix(name) or ".")  # noqa: PTH112
    return name if is_here or (has_no_folder and "://" not in text) else path


def _no_keyboard(*prompt: object) -> NoReturn:
    raise NoKeyboard


class _NoInput(io.TextIOBase):
    read = readline = _no_keyboard


class _Sink(Printed):
    def write(self, text: str) -> int:
        if self.size + len(text) > limits.OUTPUT:
            raise Flood
        return super().write(text)

    def fileno(self) -> int:
        return 1
