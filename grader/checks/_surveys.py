"""The domains of the tasks that fit supernovae."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesgrade.authoring import Domain

from ._inputs import ALMOST_UNDERFLOW, MOST_RUNS, by_content, changing, exactly, strip
from ._supernovae import CLOSED, CLOSED_SD, Survey, Universe
from ._types import Array, Draw, Random
from ._universes import (
    Data,
    closed_universe,
    distances,
    flat_near,
    near,
    open_universe,
    real_table,
    simulate,
    slopes_of,
    universes,
)

Fit = tuple[Array, Array, Array, float, float]
GridFit = tuple[Array, Array, Array, Array, Array]
Span = tuple[float, float, int]
"""A start and a stop, in sd from the best fit, and a number of points."""


def _fit(survey: Draw[Survey], scatter: float, random: Random) -> Fit:
    drawn = survey(random)
    return drawn.z, drawn.exact + scatter * drawn.scatter, drawn.sigma, *drawn.universe


def _real_fit(universe: Universe, random: Random) -> Fit:
    return *real_table(), *universe


fits = Domain[Fit](
    [
        partial(_fit, partial(simulate, universe, error=0.15), scatter)
        for universe in (open_universe, closed_universe, exactly((0.25, 0.75)))
        for scatter in (10, 1, 0, 100)
    ],
    {
        **{
            words: partial(_fit, partial(simulate, universe, error=0.15, n=6), 1)
            for words, universe in universes.extremes.items()
        },
        "supernovae that share a redshift": partial(
            _fit, partial(simulate, open_universe, ties=4), 30
        ),
        "errors of very different sizes": partial(
            _fit, partial(simulate, open_universe, spread=100), 30
        ),
        "only nearby supernovae": partial(
            _fit, partial(simulate, open_universe, z_range=(0.01, 0.05)), 10
        ),
        "the real table": partial(_real_fit, (0.9, 0.1)),
    },
    {
        "sigma": changing(2, lambda sigma: 2 * sigma),
        "mu": changing(1, lambda mu: mu + 0.5),
        "omega_m": changing(3, lambda omega: omega + 0.3),
        "omega_l": changing(4, lambda omega: omega + 0.5),
        "z": changing(0, np.flip),
    },
    start=partial(_fit, partial(simulate, open_universe, error=0.15, n=6), 1),
)


def grids(universe: Universe, sd: ArrayLike, *spans: Span) -> list[Array]:
    return [
        centre + spread * np.linspace(*span)
        for centre, spread, span in zip(universe, np.asarray(sd), spans, strict=True)
    ]


def _on_grids(survey: Draw[Survey], om: Span, ol: Span, random: Random) -> GridFit:
    drawn = survey(random)
    slopes = slopes_of(drawn.z, drawn.universe) / drawn.sigma[:, None]
    om_grid, ol_grid = grids(
        drawn.universe, np.diag(np.linalg.inv(slopes.T @ slopes)) ** 0.5, om, ol
    )
    return *drawn.data, om_grid, ol_grid


def _on_fixed_grids(data: Draw[Data], om: Span, ol: Span, random: Random) -> GridFit:
    return *data(random), np.linspace(*om), np.linspace(*ol)


def _with_chi2(chi2: float, random: Random) -> Survey:
    survey = simulate(closed_universe, random, n=5, error=0.02)
    pulls = survey.scatter / survey.sigma
    return replace(survey, scatter=survey.scatter * np.sqrt(chi2 / np.sum(pulls**2)))


def _real_survey(random: Random) -> Survey:
    (z, mu, sigma), universe = real_table(), (0.32, 0.68)
    return Survey(universe, z, exact := distances(z, universe), sigma, mu - exact)


def _rounded_table(random: Random) -> Data:
    """It has the same residuals, and needs a tenth as many different integrals."""
    real = _real_survey(random)
    z = np.array([float(f"{one:.2g}") for one in real.z])
    return replace(real, z=z, exact=distances(z, real.universe)).data


_WHOLE = (-4, 4, 37), (-4, 4, 41)
_few = partial(simulate, n=6, error=0.02)  # a grid may cost one integral for each, in each cell

grid_fits = Domain[GridFit](
    [
        # Far out in one tail the marginals are skewed, and in a narrow strip they are not profiles.
        partial(_on_grids, partial(_few, open_universe), (3.5, 7, 151), (2, 7, 23)),
        partial(_on_grids, partial(_few, open_universe), (-3, 3, 91), (-1, 1, 15)),
        partial(
            _on_grids,
            lambda r: _few(closed_universe, r).with_outliers(),
            (-4, 4, 65),
            (-4, 4, 71),
        ),
        # Here χ² climbs by many thousands.
        partial(
            _on_fixed_grids,
            exactly(replace(CLOSED, sigma=CLOSED.sigma / 2).data),
            (0.2, 1, 41),
            (0, 1.3, 45),
        ),
    ],
    {
        "a dense universe, and grids of equal length": partial(
            _on_grids,
            partial(_few, partial(near, 0.85, 1.25), error=0.012),
            (-4, 3, 41),
            (-3, 4, 41),
        ),
        "a nearly empty universe, and grids that start at 0": partial(
            _on_fixed_grids,
            lambda r: _few(partial(near, 0.03, 0.05), r).data,
            (0, 0.2, 41),
            (0, 0.4, 45),
        ),
        "grids that run through flat universes": partial(
            _on_fixed_grids,
            lambda r: _few(partial(flat_near, 0.3), r).data,
            (0.2, 0.4, 41),
            (0.5, 0.9, 41),
        ),
        "errors above 1 mag, so that the whole grid matters": partial(
            _on_fixed_grids,
            lambda r: replace(s := _few(open_universe, r, error=1.5), scatter=s.sigma * 3).data,
            (0, 1, 41),
            (0, 1, 37),
        ),
        "shared redshifts, and errors of very different sizes": partial(
            _on_grids, partial(_few, closed_universe, n=8, ties=2, spread=10), *_WHOLE
        ),
        "χ² just short of where exp(−χ²/2) is 0": partial(
            _on_grids, partial(_with_chi2, ALMOST_UNDERFLOW + 3), *_WHOLE
        ),
        "a very fine grid of ΩΛ": partial(
            _on_grids, partial(_few, closed_universe), (-1, 1, 7), (-3, 3, 601)
        ),
        "a narrow peak on a long grid of Ωm": partial(
            _on_fixed_grids,
            lambda r: _few(partial(near, 0.4, 0.7), r, error=0.01).data,
            (0, 1, 1001),
            (0.7, 0.71, 4),
        ),
        "the real table, with its redshifts rounded": partial(
            _on_fixed_grids, _rounded_table, (0.305, 0.375, 19), (0.695, 0.705, 4)
        ),
    },
    {
        "sigma": changing(2, lambda sigma: sigma / 2),
        "mu": changing(1, lambda mu: mu + 0.03),
        "om_grid": changing(3, strip(15, 10)),
        "ol_grid": changing(4, strip(22, 10)),
    },
    start=exactly((*CLOSED.data, *grids(CLOSED.universe, CLOSED_SD, (-3, 3, 29), (-3, 3, 31)))),  # type: ignore[arg-type]
)


def _departure(
    survey: Draw[Survey], change: Callable[[Survey], Survey], theta: Universe, random: Random
) -> tuple[Survey, Universe]:
    return change(survey(random)), theta


def _as_drawn(survey: Survey) -> Survey:
    return survey


def _to(theta: Universe, **options: Any) -> Draw[tuple[Survey, Universe]]:
    return partial(_departure, partial(simulate, closed_universe, **options), _as_drawn, theta)


_DATA_CHANGES: dict[str, Callable[[Survey], Survey]] = {
    "sigma": lambda survey: replace(survey, sigma=2 * survey.sigma),
    "mu": lambda survey: replace(survey, scatter=survey.scatter + 0.3 * survey.z),
}

departures = Domain[tuple[Survey, Universe]](
    [
        partial(_departure, partial(simulate, universe), change, theta)
        for universe in (open_universe, closed_universe)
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
    """Each run has fresh data, so that a sampler that ignores its seed has fresh luck.

    Every first run has one seed, which shows up a chain that is kept from other data.
    """
    return [(survey(random), random.randint(1000) if run else 1) for run in range(MOST_RUNS)]


# A chain is costly, so these three are as unlike as the promised size of the posterior allows.
chains = Domain(
    [
        # It decelerates, and is narrow enough for a chain's rejected moves to matter.
        partial(_runs, partial(simulate, partial(near, 0.7, 0.25), error=0.023)),
        partial(_runs, partial(simulate, partial(near, 0.76, 1.22), error=0.048)),
        partial(
            _runs,
            partial(
                simulate,
                partial(near, 0.05, 0.12),
                n=22,
                error=0.055,
                ties=2,
                spread=5,
                z_range=(0.05, 1.5),
            ),
        ),
    ]
)


@by_content
def best_flat(z: Array, mu: Array, sigma: Array) -> Universe:
    def chi2(omega_m: float) -> float:
        return float(np.sum(((mu - distances(z, (omega_m, 1 - omega_m))) / sigma) ** 2))

    coarse = min(np.linspace(0.02, 0.98, 25).tolist(), key=chi2)
    best = min(np.linspace(coarse - 0.02, coarse + 0.02, 41).tolist(), key=chi2)
    return best, 1 - best


def _close_call(random: Random) -> Survey:
    """Curvature lowers χ² by 2.25, which is just too little to pay for its parameter."""
    survey = simulate(partial(near, 0.52, 0.8), random, 0.06, n=19)
    flat = distances(survey.z, best_flat(*survey.data))
    gain = np.sum(((survey.data[1] - flat) ** 2 - survey.scatter**2) / survey.sigma**2)
    scale = np.sqrt(gain / 2.25)
    return replace(survey, sigma=scale * survey.sigma, scatter=scale * survey.scatter)


def _universe(omega_m: float, omega_l: float, error: float = 0.06, **options: Any) -> Draw[Survey]:
    return partial(simulate, partial(near, omega_m, omega_l), error=error, **options)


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
            simulate, partial(flat_near, 0.88), error=0.03, n=24, spread=12
        ),
        "a closed universe near the corner with no big bang, and shared redshifts": _universe(
            0.33, 1.38, n=21, ties=3
        ),
        "a flat universe with little matter": partial(
            simulate, partial(flat_near, 0.06), error=0.04, n=17, z_range=(0.02, 1.5)
        ),
        "a nearly empty universe": _universe(0.04, 0.05, error=0.05),
        "a dense closed universe": _universe(0.9, 1.4, n=18),
        "precise data that reach only z = 1, so that the valley is narrow": _universe(
            0.2, 0.88, error=0.02, z_range=(0.05, 1.0)
        ),
    },
    {"sigma": lambda survey, random: replace(survey, sigma=0.88 * survey.sigma)},
    start=_close_call,
)
