"""An autograder for a university class on Bayesian methods."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bayesgrade.client import submit
    from bayesgrade.notebook import check

__all__ = ["check", "submit"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # The sandbox's child imports this package, and must not load the checks with it.
    if name not in __all__:
        raise AttributeError(name)
    module = "notebook" if name == "check" else "client"
    return getattr(import_module(f"{__name__}.{module}"), name)
