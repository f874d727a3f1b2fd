"""The domains of universes, redshifts and tables of supernovae, and simulated surveys."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from bayesgrade.authoring import Domain, data_file

from ._inputs import changing, exactly
from ._supernovae import OPEN, Survey, Universe, distance_task
from ._types import Array, Draw, Random

Data = tuple[Array, Array, Array]
"""z, mu and sigma."""


def distances(z: Array, universe: ArrayLike) -> Array:
    mu: Array = distance_task().reference()(z, *np.asarray(universe).tolist())
    return mu


@cache
def real_table() -> Data:
    rows = data_file("supernovae.csv")
    z, mu, sigma = np.loadtxt(rows, delimiter=",", skiprows=1, usecols=(1, 2, 3)).T.copy()
    return z, mu, sigma


def _curved(closed: bool, random: Random) -> Universe:
    """A universe far enough from flat that a fault in the curvature terms shows."""
    omega_m = random.uniform(0.45, 0.55) if closed else random.uniform(0.22, 0.3)
    omega_k = random.uniform(-0.5, -0.35) if closed else random.uniform(0.3, 0.38)
    return round(omega_m, 2), round(1 - omega_m - omega_k, 2)


def near(omega_m: float, omega_l: float, random: Random) -> Universe:
    """It lies between the points of any round grid, so that such a grid misses it on every seed."""
    moves = random.randint(-1, 2, 2) / 100
    return round(omega_m + moves[0] + 0.005, 3), round(omega_l + moves[1] + 0.005, 3)


def flat_near(omega_m: float, random: Random) -> Universe:
    omega_m, _ = near(omega_m, 0, random)
    return omega_m, 1 - omega_m


open_universe, closed_universe = partial(_curved, False), partial(_curved, True)

_FIXED: list[Universe] = [(0.05, 0.1), (0.95, 1.4), (0.4, 0.57), (0.4, 0.63)]

universes = Domain[Universe](
    [exactly((0.25, 0.75)), open_universe, closed_universe, *map(exactly, _FIXED)],
    {
        "an empty universe": exactly((0.0, 0.0)),
        "no matter": exactly((0.0, 0.6)),
        "dark energy alone": exactly((0.0, 1.0)),
        "a flat universe of matter alone": exactly((1.0, 0.0)),
        "the densest universe in the prior": exactly((1.0, 1.5)),
        "a universe that is flat but for rounding": exactly((0.07, 0.93)),
        "a slightly open universe": exactly((0.02, 0.961)),
        "a slightly closed universe": exactly((0.02, 0.999)),
        "a closed universe that only just had a big bang": partial(near, 0.24, 1.48),
    },
    {
        "omega_m": changing(0, lambda omega: omega + 0.04),
        "omega_l": changing(1, lambda omega: omega - 0.04),
    },
)


def _spread(random: Random) -> Array:
    middle = random.permutation(np.linspace(0.1, 1.3, 5) + random.uniform(-0.05, 0.05, 5))
    return np.array([middle[0], 1.5, *middle[1:4], 0.01, middle[4]]).round(2)


redshifts = replace(
    Domain.independent(
        [_spread],
        {
            "an array of one redshift": lambda random: random.uniform(0.9, 1.5, 1).round(2),
            "repeated redshifts": lambda random: _spread(random)[[3, 0, 3, 1, 0, 0]],
            "redshifts that are all the same": lambda random: _spread(random)[[0, 0, 0]],
            "redshifts in descending order": lambda random: np.sort(_spread(random))[::-1].copy(),
            "only nearby redshifts": lambda random: random.uniform(0.01, 0.03, 6).round(5),
            "only distant redshifts": lambda random: random.uniform(1.2, 1.5, 6).round(3),
            "nearby and distant redshifts": lambda random: np.array([0.0125, 1.5, 0.0174, 0.026]),
            "the real table's redshifts": lambda random: real_table()[0],
        },
    ),
    start=lambda random: np.maximum(_spread(random) / 2, 0.01),
    changes={"z": lambda z, random: 2 * z},
)


def _table(random: Random, copies: int = 1, errors: tuple[float, float] = (0.1, 0.3)) -> Data:
    """Supernovae whose distances are known without the reference."""
    z, exact = np.tile(OPEN.z, copies), np.tile(OPEN.exact, copies)
    sigma = random.permutation(np.geomspace(*errors, len(z))).round(4)
    return z, (exact + sigma * random.standard_normal(len(z))).round(4), sigma


def _table_with_outlier(random: Random) -> Data:
    z, mu, sigma = _table(random)
    return z, mu + 45 * sigma * (np.arange(5) == 2), sigma


tables = Domain[Data](
    [_table],
    {
        "a single supernova": exactly((OPEN.z[:1], OPEN.exact[:1], np.array([0.2]))),
        "supernovae that share a redshift": partial(_table, copies=3),
        "rows that are just the same": exactly(OPEN.repeated(2).data),
        "very small errors": partial(_table, errors=(0.002, 0.02)),
        "very large errors": partial(_table, errors=(0.6, 300)),
        "an outlier": _table_with_outlier,
        "redshifts from 0.01 to 1.5": exactly(
            (np.array([1.5, 0.01, 0.02]), np.array([45.2, 33.2, 34.7]), np.full(3, 0.2))
        ),
        "the real table": lambda random: real_table(),
    },
)


def simulate(
    universe: Draw[Universe],
    random: Random,
    error: float = 0.036,
    n: int = 20,
    spread: float = 2,
    z_range: tuple[float, float] = (0.1, 1.38),
    ties: int = 1,
) -> Survey:
    """Supernovae in no order, whose best fit is the true universe on every seed.

    Their errors span a factor of `spread`, and say as much as if each were `error`. The vaguer half
    all lie too high, so a fit that ignores the errors goes astray.
    """
    truth, count = universe(random), -(-n // ties)
    jitter = random.uniform(0.9, 1.1, count) ** (0.1 / np.linspace(*z_range, count).clip(0.1))
    z = np.repeat((np.linspace(*z_range, count) * jitter).round(4).clip(0.01, 1.5), ties)[:n]
    # Every part of the range of redshifts has both precise and vague supernovae.
    ranks = np.argsort(np.argsort((np.arange(n) * 0.618 + random.rand()) % 1))
    sigma = np.geomspace(1, spread, n)[ranks]
    sigma = (sigma * error * np.sqrt(np.mean(sigma**-2.0))).round(4)

    exact = distances(z, truth)
    pulls = random.uniform(0.8, 1.2, n) * np.where(ranks < n / 2, (-1) ** np.arange(n), 1)
    slopes = slopes_of(z, truth) / sigma[:, None]
    pulls -= slopes @ np.linalg.lstsq(slopes, pulls)[0]
    order = random.permutation(n)
    return Survey(truth, z[order], exact[order], sigma[order], (pulls * sigma)[order])


def slopes_of(z: Array, universe: Universe) -> Array:
    """How each distance changes with each parameter."""
    here = distances(z, universe)
    return np.transpose([(distances(z, universe + d) - here) / 1e-4 for d in 1e-4 * np.eye(2)])
