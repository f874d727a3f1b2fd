"""Makes each step of a chain, or each point of a grid, cheap.

A function is called thousands of times while only two parameters change. Its answers are smooth in
those, so a few of them fix a polynomial on each small square.
"""

import math
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.polynomial.chebyshev import chebpts1

from ._types import Array

CALLS_BEFORE_FIT = 40
"""Calls within one square, before it is worth fitting."""
SIDE = 0.2496
"""The squares end just inside the prior's edges, since none that crosses an edge can be fitted."""
# No round number is on an edge, where an optimiser's tiny steps would feel the seam.
ORIGIN = 0.00123456789
TOLERANCE = 1e-6
POWERS = np.arange(9.0)
NODES = chebpts1(len(POWERS))
NUMBERS = {float, np.float64}
CORNERS = [(-1, -1), (-1, 1), (1, -1), (1, 1)]

Square = tuple[float, float]


class Interpolated:
    def __init__(self, exact: Callable[..., Any]) -> None:
        self._exact = exact
        self._remembered = lru_cache(1000)(exact)
        self._data: list[bytes] = []
        self._last = math.inf, math.inf
        self._calls: Counter[Square] = Counter()
        self._polynomials: dict[Square, Array | None] = {}

    def __call__(self, *arguments: Any) -> Any:
        if not arguments or type(first := arguments[0]) is not np.ndarray:
            # A loop over supernovae asks again wherever they share a redshift.
            are_numbers = NUMBERS.issuperset(map(type, arguments))
            return (self._remembered if are_numbers else self._exact)(*arguments)
        if len(arguments) > 2 and isinstance(arguments[-1], float):
            *arrays, x, y = arguments
            place = _after
        elif first.shape == (2,):
            (x, y), arrays, place = first.tolist(), list(arguments[1:]), _before
        else:
            return self._exact(*arguments)
        data = [a.tobytes() for a in arrays if type(a) is np.ndarray and a.ndim == 1]
        if not (len(data) == len(arrays) and isinstance(x, float) and math.isfinite(x + y)):
            return self._exact(*arguments)

        if data != self._data:
            self._data, self._calls, self._polynomials = data, Counter(), {}
        (i, u), (j, v) = divmod((x - ORIGIN) / SIDE, 1), divmod((y - ORIGIN) / SIDE, 1)
        if (square := (i, j)) not in self._polynomials:
            # Tiny steps do not count, so that a fit never begins within a finite difference.
            self._calls[square] += math.dist((x, y), self._last) > 1e-4
            self._last = x, y
            if self._calls[square] == CALLS_BEFORE_FIT:
                self._polynomials[square] = self._fit(square, lambda *at: place(arrays, *at))
        polynomial = self._polynomials.get(square)
        return (
            self._exact(*arguments)
            if polynomial is None
            else _value(polynomial, 2 * u - 1, 2 * v - 1)
        )

    def _fit(self, square: Square, arguments_at: Callable[..., Any]) -> Array | None:
        """None where the answers are not finite or not smooth, as near an edge of the prior."""

        def exact(u: float, v: float) -> Array:
            x, y = (ORIGIN + SIDE * (n + (t + 1) / 2) for n, t in zip(square, (u, v), strict=True))
            value = self._exact(*(given := arguments_at(x, y)))
            if not np.array_equal(given[0], arguments_at(x, y)[0]):
                raise ValueError("A polynomial would not change its argument, as this does.")
            return np.asarray(value, dtype=np.float64)

        # The function may raise at a point that its caller never asked about.
        with suppress(Exception), np.errstate(all="ignore"):
            if np.all(np.isfinite(corners := [exact(*corner) for corner in CORNERS])):
                inverse = np.linalg.inv(NODES[:, None] ** POWERS)
                known = [[exact(u, v) for v in NODES] for u in NODES]
                polynomial: Array = np.einsum("ai,bj,ij...->...ab", inverse, inverse, known)
                fitted = [_value(polynomial, *corner) for corner in CORNERS]
                if np.allclose(fitted, corners, rtol=TOLERANCE, atol=TOLERANCE):
                    return polynomial
        return None


def _value(polynomial: Array, u: float, v: float) -> Any:
    value = polynomial.dot(v**POWERS).dot(u**POWERS)
    return value if value.ndim else float(value)


def _after(arrays: list[Array], x: float, y: float) -> list[Any]:
    return [*arrays, x, y]


def _before(arrays: list[Array], x: float, y: float) -> list[Any]:
    return [np.array([x, y]), *arrays]
