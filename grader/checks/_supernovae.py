"""Supernovae with known distances, and the allowance for a student's own distances."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from bayesgrade.authoring import Failure, Function, Result, Task

from ._types import Array

Universe = tuple[float, float]

ROUNDED_C = 5 * np.log10(3e5 / 299792.458)


@dataclass(frozen=True)
class Survey:
    """Supernovae in a known universe."""

    universe: Universe
    z: Array
    exact: Array
    """Their true distance moduli."""
    sigma: Array
    scatter: Array | float = 0.0

    @property
    def data(self) -> tuple[Array, Array, Array]:
        return self.z, self.exact + self.scatter, self.sigma

    @property
    def size(self) -> int:
        return len(self.z)

    def corrected(self, offset: Array | float) -> tuple[Array, Array, Array]:
        """The data as they look to someone whose distances are too large by `offset`."""
        return self.z, self.exact + self.scatter - offset, self.sigma

    def repeated(self, copies: int) -> "Survey":
        """Each supernova several times, with errors that leave the posterior as it was."""
        z, exact, sigma = (np.tile(column, copies) for column in (self.z, self.exact, self.sigma))
        return Survey(self.universe, z, exact, sigma * np.sqrt(copies))

    def with_outliers(self) -> "Survey":
        """Two more supernovae, which add about 2000 to χ² and pull equally both ways."""
        z, exact, sigma, scatter = (
            np.append(column, [column[0]] * 2)
            for column in np.broadcast_arrays(self.z, self.exact, self.sigma, self.scatter)
        )
        sigma[-2:], scatter[-2:] = 0.1, (3.1, -3.1)
        return replace(self, z=z, exact=exact, sigma=sigma, scatter=scatter)


# Exact distances for worked examples and properties, which must not need the reference.
_Z, _SIGMA = np.array([0.6, 0.2, 1.4, 0.4, 1.0]), np.full(5, 0.02)
CLOSED = Survey((0.5, 0.95), _Z, np.array([42.739, 39.977, 44.863, 41.703, 44.036]), _SIGMA)
OPEN = Survey((0.25, 0.4), _Z, np.array([42.651, 39.908, 44.943, 41.609, 44.016]), _SIGMA)
NEAR_AN_EDGE = [
    Survey(universe, _Z, np.array(exact), _SIGMA)
    for universe, exact in [
        ((0.88, 0.12), [42.3504, 39.7906, 44.3972, 41.3925, 43.5782]),
        ((0.93, 0.06), [42.3223, 39.7764, 44.3595, 41.3698, 43.5437]),
        ((0.03, 0.04), [42.6203, 39.8738, 45.0272, 41.5679, 44.0336]),
        ((0.93, 1.44), [42.714, 40.013, 44.5269, 41.7278, 43.8587]),
        ((0.06, 0.94), [42.9896, 40.0377, 45.5415, 41.8508, 44.5065]),
        ((0.33, 1.38), [43.0572, 40.0921, 45.2239, 41.9301, 44.4359]),
    ]
]
CLOSED_SD, OPEN_SD = np.array([0.028, 0.0575]), np.array([0.039, 0.0746])


def distance_task() -> Task:
    from .supernova_grid import distance_modulus  # that module is built on this one

    return distance_modulus


def one_at_a_time(f: Function, z: Array, universe: Universe) -> list[Result]:
    return [f(float(redshift), *universe) for redshift in z]


def own_distances(f: Function, z: Array, universe: Universe) -> Array | None:
    """What the student's `distance_modulus` gives, right or wrong, if it gives numbers."""
    with suppress(Failure):
        try:
            result = f(z, *universe)
        except Failure as failure:
            if not failure.error:
                raise
        else:
            with suppress(Failure):
                return result.array(z.shape)
        return np.array([result.number() for result in one_at_a_time(f, z, universe)])
    return None


def right_offsets(distances: Function, z: Array, *universes: Universe) -> list[Array | float]:
    """The ways in which this student's distances may rightly differ from the reference's."""
    offsets: list[Array | float] = [0.0, ROUNDED_C]
    for universe in universes:
        own = own_distances(distances, z, universe)
        if own is not None:
            offset = own - distances.task.reference()(z, *universe)
            is_new = all(np.max(np.abs(offset - known)) > 1e-5 for known in offsets)
            if is_new and np.all(np.abs(offset) <= distances.task.atol):
                offsets.append(offset)
    return offsets


def leeway(answer: Callable[[Array], float], mu: Array, exact: Array) -> tuple[float, float, float]:
    """`answer(mu)`, and the least and most that it can be with any right distances.

    An error in a distance has the same effect as the opposite error in the data.
    """
    slack = distance_task().atol + 0.0005  # the tables above are rounded
    closer, further = -np.clip(mu - exact, -slack, slack), np.where(mu < exact, -slack, slack)
    answers = [float(answer(mu + change)) for change in (0, closer, further, slack, -slack)]
    return answers[0], min(answers), max(answers)


def chi2_range(mu: Array, sigma: Array, exact: Array) -> tuple[float, float, float]:
    return leeway(lambda data: np.sum(((data - exact) / sigma) ** 2), mu, exact)
