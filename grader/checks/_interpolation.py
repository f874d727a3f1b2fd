"""Spares the pipe a trip for each step of a chain, or each point of a grid.

In follow-through, a function is asked thousands of times while only two parameters change.
Its answers are smooth in those, so a few of them fix a polynomial on each small square.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.polynomial.chebyshev import chebpts1

from ._types import Array

PATIENCE = 500
"""Questions about the same data, before it is worth fitting."""
SIDE = 0.15
# No round number is on an edge, where an optimiser's tiny steps would feel the seam.
ORIGIN = 0.00123456789
TOLERANCE = 1e-6
MOST_PATCHES = 100  # enough for the prior. A chain that wanders off never comes back
MOST_DATA = 2000
POWERS = np.arange(8)
NODES = chebpts1(len(POWERS))
CORNERS = [(-1, -1), (-1, 1), (1, -1), (1, 1)]


class Interpolated:
    def __init__(self, exact: Callable[..., Any]) -> None:
        self._exact = exact
        self._data: list[bytes] = []
        self._asked, self._last = 0, (math.inf, math.inf)
        self._patches: dict[tuple[int, int], Array | None] = {}

    def __call__(self, *arguments: Any) -> Any:
        match arguments:
            case [*arrays, float(x), float(y)] if arrays:
                place = _after
            case [theta, *arrays] if isinstance(theta, np.ndarray) and theta.shape == (2,):
                (x, y), place = theta.tolist(), _before
            case _:
                return self._exact(*arguments)
        is_data = all(type(a) is np.ndarray and a.ndim == 1 and len(a) <= MOST_DATA for a in arrays)
        if not (is_data and math.isfinite(x + y)):
            return self._exact(*arguments)

        if (data := [array.tobytes() for array in arrays]) != self._data:
            self._data, self._asked, self._patches = data, 0, {}
        if self._asked < PATIENCE:
            # Nor does the change to polynomials come in the middle of a finite difference.
            self._asked += math.dist((x, y), self._last) > 1e-4
            self._last = x, y
        if self._asked == PATIENCE:
            (i, u), (j, v) = divmod((x - ORIGIN) / SIDE, 1), divmod((y - ORIGIN) / SIDE, 1)
            if (square := (int(i), int(j))) not in self._patches and len(
                self._patches
            ) < MOST_PATCHES:
                self._patches[square] = self._fit(square, lambda *at: place(arrays, *at))
            if (patch := self._patches.get(square)) is not None:
                return _value(patch, 2 * u - 1, 2 * v - 1)
        return self._exact(*arguments)

    def _fit(self, square: tuple[int, int], arguments_at: Callable[..., Any]) -> Array | None:
        """None where the answers are not finite or not smooth, as near an edge of the prior."""

        def exact(u: float, v: float) -> Array:
            x, y = (ORIGIN + SIDE * (n + (t + 1) / 2) for n, t in zip(square, (u, v), strict=True))
            return np.asarray(self._exact(*arguments_at(x, y)), dtype=np.float64)

        # The question may be refused at a point that was never asked about.
        with suppress(Exception), np.errstate(all="ignore"):
            if np.all(np.isfinite(corners := [exact(*corner) for corner in CORNERS])):
                inverse = np.linalg.inv(NODES[:, None] ** POWERS)
                known = [[exact(u, v) for v in NODES] for u in NODES]
                patch: Array = np.einsum("ai,bj,ij...->...ab", inverse, inverse, known)
                fitted = [_value(patch, *corner) for corner in CORNERS]
                if np.allclose(fitted, corners, rtol=TOLERANCE, atol=TOLERANCE):
                    return patch
        return None


def _value(patch: Array, u: float, v: float) -> Any:
    value = patch @ v**POWERS @ u**POWERS
    return value if value.ndim else float(value)


def _after(arrays: list[Array], x: float, y: float) -> list[Any]:
    return [*arrays, x, y]


def _before(arrays: list[Array], x: float, y: float) -> list[Any]:
    return [np.array([x, y]), *arrays]
