"""An autograder for a university class on Bayesian methods."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bayesgrade.notebook import check

__all__ = ["check"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # The sandbox's child imports this package, and must not load the checks with it.
    if name != "check":
        raise AttributeError(name)
    from bayesgrade.notebook import check

    return check
