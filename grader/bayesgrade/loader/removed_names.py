"""Names that NumPy and SciPy have dropped, but that tutorials and older installs still have."""

import importlib
import math
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy as np

RENAMED = {
    "numpy": {
        "trapz": "trapezoid", "Inf": "inf", "Infinity": "inf", "infty": "inf", "PINF": "inf",
        "NaN": "nan", "NAN": "nan", "float": "float64", "float_": "float64", "int": "int_",
        "product": "prod", "cumproduct": "cumprod", "alltrue": "all", "sometrue": "any",
        "round_": "round", "row_stack": "vstack", "in1d": "isin", "bool8": "bool_",
    },
    "scipy.integrate": {
        "trapz": "trapezoid", "cumtrapz": "cumulative_trapezoid", "simps": "simpson",
        "romberg": "quad", "quadrature": "quad",
    },
}  # fmt: skip
# Python has these names too, so `import *` must not bring them, and using one earns no note.
SHARED = ("int", "float", "product")


def restore() -> None:
    """SciPy is slow to import, so its names are restored only once something has imported it."""
    _rename("numpy", {})
    vars(np).update(NINF=-np.inf, math=math, asscalar=np.ndarray.item)
    vars(np).update(asfarray=lambda values: np.asarray(values, dtype=float))
    if "scipy" in sys.modules:
        _restore_scipy()


def _restore_scipy() -> None:
    import scipy
    from scipy import integrate, special

    def quad(f: Any, a: float, b: float, args: Any = (), *rest: object, **options: object) -> Any:
        return integrate.quad(f, a, b, args=args)

    # These differ a little from their successors.
    adapted: dict[str, Any] = {
        "simps": lambda *arguments, even=None, **options: integrate.simpson(*arguments, **options),
        "quadrature": quad,
        "romberg": lambda *arguments, **options: quad(*arguments, **options)[0],
    }
    _rename("scipy.integrate", adapted)
    # SciPy used to offer all of NumPy, and some special functions under `misc`.
    for name in (vars(np).keys() & set(np.__all__)) - set(dir(scipy)):
        setattr(scipy, name, getattr(np, name))
    misc = vars(scipy)["misc"] = sys.modules["scipy.misc"] = ModuleType("scipy.misc")
    vars(misc).update(logsumexp=special.logsumexp, comb=special.comb, factorial=special.factorial)


def _rename(name: str, adapted: dict[str, Any]) -> None:
    module, renames = importlib.import_module(name), RENAMED[name]
    for old in renames.keys() - vars(module).keys():
        setattr(module, old, adapted.get(old) or getattr(module, renames[old]))
        if old not in SHARED:
            module.__all__.append(old)


@contextmanager
def lent(mentions: Collection[str]) -> Iterator[list[str]]:
    """Restores the old names during a self-check, and gives notes on those that the code uses."""
    # A function may import SciPy only when it is called.
    uses_scipy = "scipy" in sys.modules or any(name.startswith("scipy") for name in mentions)
    patched = ["numpy", "scipy", "scipy.integrate"] if uses_scipy else ["numpy"]
    modules = [vars(importlib.import_module(name)) for name in patched]
    before = [(names, set(names), list(names["__all__"])) for names in modules]
    misc = sys.modules.get("scipy.misc")
    restore()
    added = {name for names, had, _ in before for name in names.keys() - had}
    try:
        yield notes(added.intersection(mentions))
    finally:
        for names, _, exported in before:
            names["__all__"][:] = exported
        for names, had, _ in before:
            for name in added - had:
                names.pop(name, None)
        sys.modules.pop("scipy.misc", None)
        if misc:
            sys.modules["scipy.misc"] = misc


def notes(mentions: Collection[str]) -> list[str]:
    renames = {old: new for names in RENAMED.values() for old, new in names.items()}
    return [
        f"`{old}` was accepted, but newer libraries lack it. Use `{new}`."
        for old, new in renames.items()
        if old in mentions and old not in SHARED
    ]
