"""What the notebooks' plotting cells use to draw with a student's functions, finished or not."""

import itertools
import math
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from typing import Any

import numpy as np

from bayesgrade.core.values import Array

PATIENCE = 45  # seconds
_patience = ContextVar[float]("patience", default=PATIENCE)


class TooSlowToDraw(Exception):
    pass


def figure(draw: Callable[[], object] | None = None, *, wait: bool = False) -> Any:
    """Run a plotting function now. If it needs work that is not done yet, say what.

    With `@figure(wait=True)`, it is drawn however long that takes.
    """
    if draw is None:
        return partial(figure, wait=wait)
    import matplotlib.pyplot as plt

    patience = _patience.set(math.inf if wait else PATIENCE)
    try:
        # A grid may reach points that have no answer, where NumPy and SciPy complain.
        with warnings.catch_warnings(action="ignore"):
            draw()
    except TooSlowToDraw as reason:
        print(reason)
    except Exception as error:
        if not (advice := _advice(error)):
            raise
        print(advice)
    else:
        plt.show()
    finally:
        _patience.reset(patience)
        plt.close("all")
    return None


def _advice(error: Exception) -> str | None:
    """What to do about an error. One from inside an answer is best told by its own traceback."""
    from bayesgrade.course import default_course  # the sandbox's child imports this module

    callers = [frame.name for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, NotImplementedError):
        return f"This figure needs `{callers[-1]}`. Write it, then run this cell again."
    if not default_course().argument_counts().keys().isdisjoint(callers):
        return None
    if isinstance(error, NameError):
        return f"This figure needs `{error.name}`. Paste it in, or run the cell that defines it."
    return (
        "This figure cannot be drawn with what your functions returned. Run their self-checks, "
        "which show a missing `return` or a wrong shape, and then run this cell again.\n"
        f"({type(error).__name__}: {error})"
    )


def require_speed(call: Callable[[], object], times: int) -> None:
    """Give up on a figure that would keep the student waiting for minutes."""
    started, calls = time.process_time(), 0
    while (used := time.process_time() - started) < 0.1:  # a few ticks of a coarse clock
        call()
        calls += 1
    each = used / calls
    if each * times > _patience.get():
        raise TooSlowToDraw(
            f"This figure needs {times:,} calls, and at {1000 * each:.1f} ms each that would take "
            f"{each * times:.0f} s. Make the function faster or, to wait for it, "
            "change `@figure` to `@figure(wait=True)` in this cell."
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
