"""An autograder that names mistakes, and charges for each bug once."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bayesgrade.student.client import submit
    from bayesgrade.student.notebook import check, my_data

__all__ = ["check", "my_data", "submit"]
__version__ = "0.2.0"


def __getattr__(name: str) -> Any:
    # The sandbox's child imports this package, and must not load a course with it.
    if name not in __all__:
        raise AttributeError(name)
    module = "client" if name == "submit" else "notebook"
    return getattr(import_module(f"{__name__}.student.{module}"), name)
