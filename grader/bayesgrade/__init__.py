"""An autograder that names mistakes, and charges for each bug once."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bayesgrade.student.client import submit
    from bayesgrade.student.notebook import check

__all__ = ["check", "submit"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # The sandbox's child imports this package, and must not load a course with it.
    if name not in __all__:
        raise AttributeError(name)
    module = "notebook" if name == "check" else "client"
    return getattr(import_module(f"{__name__}.student.{module}"), name)
