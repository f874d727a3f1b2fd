"""The domains of the tasks on supernovae: universes, redshifts and simulated surveys."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesgrade.checks._inputs import ALMOST_UNDERFLOW
from bayesgrade.checks._sampling import MOST_RUNS
from bayesgrade.checks._supernovae import CLOSED, CLOSED_SD, OPEN, Survey, Universe
from bayesgrade.course import tables as course_tables
from bayesgrade.domains import Domain, Draw, Random, changing, exactly, one_argument
from bayesgrade.task import model_answers, remembered
from bayesgrade.values import Array

Data = tuple[Array, Array, Array]
"""z, mu and sigma."""
Fit = tuple[Array, Array, Array, float, float]
GridFit = tuple[Array, Array, Array, Array, Array]
Span = tuple[float, float, int]
"""A start and a stop, in sd from the best fit, and a number of points."""


def _distances(z: Array, universe: ArrayLike) -> Array:
    mu: Array = model_answers("supernova_grid").distance_modulus(z, *np.asarray(universe).tolist())
    return mu


@cache
def real_table() -> Data:
    rows = course_tables()["supernovae.csv"].decode().splitlines()
    z, mu, sigma = np.loadtxt(rows, delimiter=",", skiprows=1, usecols=(1, 2, 3)).T.copy()
    return z, mu, sigma


def _curved(closed: bool, random: Random) -> Universe:
    """A universe far enough from flat that a fault in the curvature terms shows."""
    omega_m = random.uniform(0.45, 0.55) if closed else random.uniform(0.22, 0.3)
    omega_k = random.uniform(-0.5, -0.35) if closed else random.uniform(0.3, 0.38)
    return round(omega_m, 2), round(1 - omega_m - omega_k, 2)


def _near(omega_m: float, omega_l: float, random: Random) -> Universe:
    """It lies between the points of any round grid, so that such a grid misses it on every seed."""
    moves = random.randint(-1, 2, 2) / 100
    return round(omega_m + moves[0] + 0.005, 3), round(omega_l + moves[1] + 0.005, 3)


def _flat(omega_m: float, random: Random) -> Universe:
    omega_m, _ = _near(omega_m, 0, random)
    return omega_m, 1 - omega_m


_open, _closed = partial(_curved, False), partial(_curved, True)

universes = Domain[Universe](
    [exactly((0.25, 0.75)), _open, _closed]
    + [exactly(universe) for universe in [(0.05, 0.1), (0.95, 1.4), (0.4, 0.57), (0.4, 0.63)]],
    {
        "an empty universe": exactly((0.0, 0.0)),
        "no matter": exactly((0.0, 0.6)),
        "dark energy alone": exactly((0.0, 1.0)),
        "a flat universe of matter alone": exactly((1.0, 0.0)),
        "the densest universe in the prior": exactly((1.0, 1.5)),
        "a universe that is flat but for rounding": exactly((0.07, 0.93)),
        "a slightly open universe": exactly((0.02, 0.961)),
        "a slightly closed universe": exactly((0.02, 0.999)),
        "a closed universe that only just had a big bang": partial(_near, 0.24, 1.48),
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
    one_argument(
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

    exact = _distances(z, truth)
    pulls = random.uniform(0.8, 1.2, n) * np.where(ranks < n / 2, (-1) ** np.arange(n), 1)
    slopes = _slopes(z, truth) / sigma[:, None]
    pulls -= slopes @ np.linalg.lstsq(slopes, pulls)[0]
    order = random.permutation(n)
    return Survey(truth, z[order], exact[order], sigma[order], (pulls * sigma)[order])


def _slopes(z: Array, universe: Universe) -> Array:
    """How each distance changes with each parameter."""
    here = _distances(z, universe)
    return np.transpose([(_distances(z, universe + d) - here) / 1e-4 for d in 1e-4 * np.eye(2)])


def _fit(survey: Draw[Survey], scatter: float, random: Random) -> Fit:
    drawn = survey(random)
    return drawn.z, drawn.exact + scatter * drawn.scatter, drawn.sigma, *drawn.universe


def _real_fit(universe: Universe, random: Random) -> Fit:
    return *real_table(), *universe


fits = Domain[Fit](
    [
        partial(_fit, partial(simulate, universe, error=0.15), scatter)
        for universe in (_open, _closed, exactly((0.25, 0.75)))
        for scatter in (10, 1, 0, 100)
    ],
    {
        **{
            words: partial(_fit, partial(simulate, universe, error=0.15, n=6), 1)
            for words, universe in universes.extremes.items()
        },
        "supernovae that share a redshift": partial(_fit, partial(simulate, _open, ties=4), 30),
        "errors of very different sizes": partial(_fit, partial(simulate, _open, spread=100), 30),
        "only nearby supernovae": partial(_fit, partial(simulate, _open, z_range=(0.01, 0.05)), 10),
        "the real table": partial(_real_fit, (0.9, 0.1)),
    },
    {
        "sigma": changing(2, lambda sigma: 2 * sigma),
        "mu": changing(1, lambda mu: mu + 0.5),
        "omega_m": changing(3, lambda omega: omega + 0.3),
        "omega_l": changing(4, lambda omega: omega + 0.5),
        "z": changing(0, np.flip),
    },
    start=partial(_fit, partial(simulate, _open, error=0.15, n=6), 1),
)


def grids(universe: Universe, sd: ArrayLike, *spans: Span) -> list[Array]:
    return [
        centre + spread * np.linspace(*span)
        for centre, spread, span in zip(universe, np.asarray(sd), spans, strict=True)
    ]


def _on_grids(survey: Draw[Survey], om: Span, ol: Span, random: Random) -> GridFit:
    drawn = survey(random)
    slopes = _slopes(drawn.z, drawn.universe) / drawn.sigma[:, None]
    om_grid, ol_grid = grids(
        drawn.universe, np.diag(np.linalg.inv(slopes.T @ slopes)) ** 0.5, om, ol
    )
    return *drawn.data, om_grid, ol_grid


def _on_fixed_grids(data: Draw[Data], om: Span, ol: Span, random: Random) -> GridFit:
    return *data(random), np.linspace(*om), np.linspace(*ol)


def _with_chi2(chi2: float, random: Random) -> Survey:
    survey = simulate(_closed, random, n=5, error=0.02)
    pulls = survey.scatter / survey.sigma
    return replace(survey, scatter=survey.scatter * np.sqrt(chi2 / np.sum(pulls**2)))


_WHOLE = (-4, 4, 37), (-4, 4, 41)
_few = partial(simulate, n=6, error=0.02)

grid_fits = Domain[GridFit](
    [
        # Far out in one tail the marginals are skewed, and in a narrow strip they are not profiles.
        partial(_on_grids, partial(simulate, _open), (3.5, 7, 151), (2, 7, 23)),
        partial(_on_grids, partial(simulate, _open), (-3, 3, 91), (-1, 1, 15)),
        partial(
            _on_grids, lambda r: simulate(_closed, r).with_outliers(), (-4, 4, 65), (-4, 4, 71)
        ),
        # Here χ² climbs by many thousands.
        partial(
            _on_fixed_grids,
            exactly(replace(CLOSED, sigma=CLOSED.sigma / 3).data),
            (0.2, 1, 41),
            (0, 1.3, 45),
        ),
    ],
    {
        "a dense universe, and grids of equal length": partial(
            _on_grids,
            partial(_few, partial(_near, 0.85, 1.25), error=0.012),
            (-4, 3, 41),
            (-3, 4, 41),
        ),
        "a nearly empty universe, and grids that start at 0": partial(
            _on_fixed_grids,
            lambda r: _few(partial(_near, 0.03, 0.05), r).data,
            (0, 0.2, 41),
            (0, 0.4, 45),
        ),
        "grids that run through flat universes": partial(
            _on_fixed_grids,
            lambda r: _few(partial(_flat, 0.3), r).data,
            (0.2, 0.4, 41),
            (0.5, 0.9, 41),
        ),
        "errors above 1 mag, so that the whole grid matters": partial(
            _on_fixed_grids,
            lambda r: replace(s := _few(_open, r, error=1.5), scatter=s.sigma * 3).data,
            (0, 1, 41),
            (0, 1, 37),
        ),
        "shared redshifts, and errors of very different sizes": partial(
            _on_grids, partial(simulate, _closed, n=12, ties=3, spread=10), *_WHOLE
        ),
        "χ² just short of where exp(−χ²/2) is 0": partial(
            _on_grids, partial(_with_chi2, ALMOST_UNDERFLOW + 3), *_WHOLE
        ),
        "a very fine grid of ΩΛ": partial(
            _on_grids, partial(_few, _closed), (-1, 1, 7), (-3, 3, 601)
        ),
        "the real table": partial(
            _on_fixed_grids, lambda r: real_table(), (0.305, 0.375, 29), (0.695, 0.705, 3)
        ),
    },
    {
        "sigma": changing(2, lambda sigma: sigma / 2),
        "mu": changing(1, lambda mu: mu + 0.03),
        "om_grid": changing(3, lambda grid: grid + 0.085),
        "ol_grid": changing(4, lambda grid: grid - 0.14),
    },
    start=exactly((*CLOSED.data, *grids(CLOSED.universe, CLOSED_SD, (-3, 3, 29), (-3, 3, 31)))),  # type: ignore[arg-type]
)


def _departure(
    survey: Draw[Survey], change: Callable[[Survey], Survey], theta: Universe, random: Random
) -> tuple[Survey, Universe]:
    return change(survey(random)), theta


def _as_drawn(survey: Survey) -> Survey:
    return survey


def _real_survey(random: Random) -> Survey:
    (z, mu, sigma), universe = real_table(), (0.32, 0.68)
    return Survey(universe, z, exact := _distances(z, universe), sigma, mu - exact)


def _to(theta: Universe, **options: Any) -> Draw[tuple[Survey, Universe]]:
    return partial(_departure, partial(simulate, _closed, **options), _as_drawn, theta)


_DATA_CHANGES: dict[str, Callable[[Survey], Survey]] = {
    "sigma": lambda survey: replace(survey, sigma=2 * survey.sigma),
    "mu": lambda survey: replace(survey, scatter=survey.scatter + 0.3 * survey.z),
}

departures = Domain[tuple[Survey, Universe]](
    [
        partial(_departure, partial(simulate, universe), change, theta)
        for universe in (_open, _closed)
        for change in (
            lambda survey: replace(survey, scatter=0.0),
            lambda survey: replace(survey, scatter=0.0, sigma=1000 * survey.sigma),
            Survey.with_outliers,
        )
        for theta in [(0.25, 0.75), (0.95, 0.1), (0.05, 0.05), (0.95, 1.4), (0.1, 1.0)]
    ],
    {
        "a nearly empty universe": _to((0.001, 0.001)),
        "dark energy almost alone": _to((0.001, 0.999)),
        "a closed universe that only just had a big bang": _to((0.24, 1.49)),
        "supernovae that share a redshift": _to((0.95, 0.1), ties=4),
        "errors of very different sizes": _to((0.95, 0.1), spread=100),
        "very small errors": _to((0.95, 0.1), error=0.002),
        "only nearby supernovae": partial(
            _departure,
            partial(simulate, exactly((0.01, 1.4)), z_range=(0.01, 0.05)),
            lambda survey: replace(survey, scatter=1.0),
            (0.99, 0.01),
        ),
        "the real table": partial(_departure, _real_survey, _as_drawn, (0.95, 0.1)),
    },
    {
        **{name: changing(0, change) for name, change in _DATA_CHANGES.items()},
        "theta": changing(1, lambda theta: (theta[0], theta[1] + 0.4)),
    },
    start=_to((0.9, 0.1), n=6),
)


def _runs(survey: Draw[Survey], random: Random) -> list[tuple[Survey, int]]:
    """Each run has fresh data, so that a sampler that ignores its seed has fresh luck."""
    return [(survey(random), random.randint(1000)) for _ in range(MOST_RUNS)]


# A chain is costly, so these two are as unlike as the promised size of the posterior allows.
chains = Domain(
    [
        partial(_runs, partial(simulate, partial(_near, 0.76, 1.22), error=0.048)),
        partial(
            _runs,
            partial(
                simulate,
                partial(_near, 0.05, 0.12),
                n=22,
                error=0.055,
                ties=2,
                spread=5,
                z_range=(0.05, 1.5),
            ),
        ),
    ]
)


@remembered
def best_flat(z: Array, mu: Array, sigma: Array) -> Universe:
    def chi2(omega_m: float) -> float:
        return float(np.sum(((mu - _distances(z, (omega_m, 1 - omega_m))) / sigma) ** 2))

    coarse = min(np.linspace(0.02, 0.98, 25).tolist(), key=chi2)
    best = min(np.linspace(coarse - 0.02, coarse + 0.02, 41).tolist(), key=chi2)
    return best, 1 - best


def _narrow_win(random: Random) -> Survey:
    """Curvature lowers χ² by 4.2, and so wins by about 1.7 in the AIC."""
    survey = simulate(partial(_near, 0.55, 0.9), random, 0.06, n=19)
    flat = _distances(survey.z, best_flat(*survey.data))
    gain = np.sum(((survey.data[1] - flat) ** 2 - survey.scatter**2) / survey.sigma**2)
    scale = np.sqrt(gain / 4.2)
    return replace(survey, sigma=scale * survey.sigma, scatter=scale * survey.scatter)


def _universe(omega_m: float, omega_l: float, **options: Any) -> Draw[Survey]:
    return partial(simulate, partial(_near, omega_m, omega_l), **({"error": 0.06} | options))


# A search is costly too, so each of these is extreme in several ways.
verdicts = Domain[Survey](
    [
        # Flat data leave curvature a little to gain by chance.
        _universe(0.51, 0.64),
        lambda random: _universe(0.66, 1.12)(random).with_outliers(),
        _universe(0.21, 0.17),
    ],
    {
        "a flat universe with much matter, and errors of very different sizes": partial(
            simulate, partial(_flat, 0.88), error=0.03, n=24, spread=12
        ),
        "a closed universe near the corner with no big bang, and shared redshifts": _universe(
            0.33, 1.38, n=21, ties=3
        ),
        "a flat universe with little matter, and precise data": partial(
            simulate, partial(_flat, 0.06), error=0.04, n=17, z_range=(0.02, 1.5)
        ),
        "a nearly empty universe": _universe(0.04, 0.05, error=0.05),
        "a curved universe that wins by a little": _narrow_win,
    },
    {"sigma": lambda survey, random: _DATA_CHANGES["sigma"](survey)},
    start=_universe(0.9, 1.4, n=18),
)
