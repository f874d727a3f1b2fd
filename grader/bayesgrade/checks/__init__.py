"""The checks: a module for each exercise. Modules that start with `_` hold what they share."""

import importlib
import pkgutil
from functools import cache

from bayesgrade.task import Exercise


@cache
def exercises() -> dict[str, Exercise]:
    """Every exercise by name, in the order of the class."""
    found: list[Exercise] = [
        importlib.import_module(f"{__name__}.{module.name}").exercise
        for module in pkgutil.iter_modules(__path__)
        if not module.name.startswith("_")
    ]
    return {exercise.name: exercise for exercise in sorted(found, key=lambda e: e.number)}
