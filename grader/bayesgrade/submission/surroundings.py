"""Makes the child feel like the student's own notebook, as far as their functions can tell."""

import builtins
import importlib
import io
import os
import random
import sys
import warnings
from importlib.util import find_spec
from pathlib import PureWindowsPath
from types import ModuleType
from typing import Any, NoReturn
from unittest.mock import MagicMock

import numpy as np
import tqdm

from bayesgrade import limits
from bayesgrade.submission import pools
from bayesgrade.submission.errors import Flood, NoKeyboard
from bayesgrade.submission.statements import AT_HAND

RENAMED = {
    "numpy": {
        "trapz": "trapezoid", "Inf": "inf", "Infinity": "inf", "infty": "inf", "PINF": "inf",
        "NaN": "nan", "NAN": "nan", "float": "float64", "float_": "float64", "int": "int_",
        "product": "prod", "cumproduct": "cumprod", "alltrue": "all", "sometrue": "any",
        "round_": "round", "row_stack": "vstack", "in1d": "isin", "bool8": "bool_",
    },
    "scipy.integrate": {
        "trapz": "trapezoid", "cumtrapz": "cumulative_trapezoid", "simps": "simpson",
    },
}  # fmt: skip
# These only draw or display, so a function's result cannot depend on them.
DECORATIVE = ("corner", "seaborn", "ipywidgets", "google.colab", "import_ipynb")


def install() -> None:
    warnings.simplefilter("ignore")
    _restore_old_names()
    pools.install()
    for name in ("notebook", "autonotebook", "auto"):
        sys.modules[f"tqdm.{name}"] = tqdm
        setattr(tqdm, name, tqdm)
    vars(tqdm).update(tqdm_notebook=tqdm.tqdm, tnrange=tqdm.trange)
    tqdm.tqdm.monitor_interval = 0

    for name in DECORATIVE:
        if find_spec(package := name.partition(".")[0]) is None:
            sys.modules[package] = sys.modules[name] = MagicMock(name=name)
    if find_spec("numba") is None:
        numba = sys.modules["numba"] = ModuleType("numba")
        vars(numba).update(jit=_uncompiled, njit=_uncompiled, prange=range)

    given = {"input": _no_keyboard, "display": print, "get_ipython": MagicMock, AT_HAND: _at_hand}
    vars(builtins).update(given)


def reset(seed: int) -> None:
    """Before each call: fresh output limits, and every source of chance seeded."""
    sys.stdout = sys.stderr = _Sink()
    sys.stdin = _NoInput()
    random.seed(seed)
    np.random.seed(seed)
    # This is where a generator that is made with no seed gets one.
    vars(np.random.bit_generator)["randbits"] = random.Random(seed).getrandbits
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def _restore_old_names() -> None:
    for name, renames in RENAMED.items():
        module = importlib.import_module(name)
        for old, new in renames.items():
            if old not in vars(module):
                setattr(module, old, getattr(module, new))
                if old not in ("int", "float"):
                    module.__all__.append(old)
    vars(np).update(NINF=-np.inf, math=sys.modules["math"])


def _uncompiled(*arguments: Any, **options: object) -> Any:
    return arguments[0] if arguments and callable(arguments[0]) else _uncompiled


def _at_hand(path: object) -> object:
    """A path or address from elsewhere leads to the file of that name here, if there is one."""
    if isinstance(path, str | os.PathLike) and len(text := str(path)) < 1000:
        name = PureWindowsPath(text.partition("?")[0]).name
        if os.path.isfile(name) and not os.path.isfile(text):  # noqa: PTH113 - it never raises
            return name
    return path


def _no_keyboard(*prompt: object) -> NoReturn:
    raise NoKeyboard


class _NoInput(io.TextIOBase):
    read = readline = _no_keyboard


class _Sink(io.TextIOBase):
    encoding = "utf-8"
    written = 0

    def write(self, text: str) -> int:
        self.written += len(text)
        if self.written > limits.OUTPUT:
            raise Flood
        return len(text)

    def fileno(self) -> int:
        return 1
