"""What the notebooks' plotting cells use to draw with a student's functions, finished or not."""

import itertools
import math
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from bayesgrade.values import Array

PATIENCE = 45  # seconds


class TooSlowToDraw(Exception):
    pass


def figure(draw: Callable[[], object]) -> None:
    """Run a plotting function now. If it needs work that is not done yet, say what."""
    import matplotlib.pyplot as plt

    try:
        # Grids reach universes with no big bang, where NumPy and quad both complain.
        with warnings.catch_warnings(action="ignore"):
            draw()
    except NotImplementedError as error:
        name = traceback.extract_tb(error.__traceback__)[-1].name
        print(f"This figure needs `{name}`. Write it, then run this cell again.")
    except NameError as error:
        if traceback.extract_tb(error.__traceback__)[-1].name not in _own_code(draw):
            raise
        print(f"This figure needs `{error.name}`. Paste it in, or run the cell that defines it.")
    except TooSlowToDraw as reason:
        print(reason)
    else:
        plt.show()
    plt.close("all")


def require_speed(call: Callable[[], object], times: int) -> None:
    """Give up on a figure that would keep the student waiting for minutes."""
    started, calls = time.process_time(), 0
    while (used := time.process_time() - started) < 0.1:  # a few ticks of a coarse clock
        call()
        calls += 1
    each = used / calls
    if each * times > PATIENCE:
        raise TooSlowToDraw(
            f"This figure needs {times:,} calls, and at {1000 * each:.1f} ms each that would take "
            f"{each * times:.0f} s. Exercise 4 shows how to make the distances faster."
        )


def on_grid(function: Callable[..., Any], *grids: Array) -> Array:
    """A cost, such as χ², at each point of one or two grids. It is inf where there is no answer."""

    def cost(*point: float) -> float:
        with suppress(ArithmeticError, TypeError, ValueError):
            value = np.asarray(function(*point)).item()
            return value if isinstance(value, int | float) and not math.isnan(value) else math.inf
        return math.inf

    shape = tuple(map(len, grids))
    require_speed(lambda: function(*(grid[len(grid) // 2] for grid in grids)), math.prod(shape))
    return np.reshape([cost(*point) for point in itertools.product(*grids)], shape)


def at_each(function: Callable[..., Any], values: Array, *rest: object) -> Array:
    """`function(values, *rest)`, whether it was written for an array or for one value at a time."""
    with suppress(TypeError, ValueError):
        if (result := np.asarray(function(values, *rest), dtype=float)).shape == values.shape:
            return result
    return np.array([np.asarray(function(value, *rest)).item() for value in values.tolist()])


def _own_code(draw: Callable[[], object]) -> set[str]:
    """The names of a function, and of the functions that are written inside it."""
    inner = (getattr(constant, "co_name", "") for constant in draw.__code__.co_consts)
    return {draw.__name__, *inner}
