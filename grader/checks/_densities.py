"""The domains of the exercise on one-parameter posteriors."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from bayesgrade.authoring import Domain

from ._inputs import ALMOST_UNDERFLOW, changing
from ._types import Array, Draw, Random

Density = tuple[Array, Array]
"""A grid, and a density on it."""
Fit = tuple[Array, Array, Array]
"""A grid, with χ² and a prior on it."""


def gaussian(grid: Array, mean: float, sd: float) -> Array:
    density: Array = np.exp(-(((grid - mean) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi))
    return density


def _peaks(grid: tuple[float, float, int], *peaks: tuple[float, float, float]) -> Draw[Density]:
    """Each peak is a weight, a mean and an sd."""

    def draw(random: Random) -> Density:
        u = np.linspace(*grid)
        parts = [w * gaussian(u, mean * random.uniform(0.9, 1), sd) for w, mean, sd in peaks]
        return u, np.sum(parts, axis=0)

    return draw


def _log_normal(random: Random) -> Density:
    u = np.linspace(0.01, 40, 4000)
    return u, gaussian(np.log(u), 0, random.uniform(0.5, 0.6)) / u


def _islands(random: Random) -> Density:
    u = np.linspace(-2, 7, 901)
    near, far = (np.maximum(1 - (u - at) ** 2, 0) ** 4 for at in (0, random.uniform(4, 5)))
    return u, 0.7 * near + 0.3 * far


def _plateau(random: Random) -> Density:
    u = np.linspace(-2, 3, 801)
    return u, np.exp(-(np.maximum(np.abs(u) - random.uniform(0.7, 1), 0) ** 2) * 200)


def _with_a_gap(random: Random) -> Density:
    """Its edges are sheer, so it stays near 0, where recipes agree on its mean."""
    u = np.linspace(-7, 7, 1401)
    height = gaussian(u, 0, 1) * ((u < random.uniform(0.25, 0.35)) | (u > 1.5))
    return u, height / np.trapezoid(height, u)


def _symmetric(random: Random) -> Density:
    u, apart = np.linspace(-12, 12, 1201), random.uniform(3, 5)
    return u, (gaussian(u, -apart, 1) + 3 * gaussian(u, 0, 0.5) + gaussian(u, apart, 1)) / 5


def _placed(
    shape: Draw[Density], random: Random, direction: int = 1, scale: float | None = None
) -> Density:
    u, height = shape(random)
    scale = scale or float(random.choice([0.02, 0.2, 4, 30]))
    grid = np.sort(scale * (direction * u + random.randint(-9, 10)))
    return grid, height[::direction] / np.trapezoid(height, u) / scale


def _far_from_zero(random: Random) -> Density:
    # These steps are exact in binary, so no right recipe loses the sd to rounding.
    u = np.arange(-450, 800) / 64
    height = 0.7 * gaussian(u, 0, 1) + 0.3 * gaussian(u, random.uniform(2, 4), 1)
    return u + random.randint(270_000, 400_000), height / np.trapezoid(height, u)


_two_peaks = _peaks((-7, 13, 1501), (0.75, 0, 1), (0.25, 5, 1))

densities = Domain[Density](
    [
        partial(_placed, shape, direction=direction)
        for shape, direction in [
            (_two_peaks, 1),
            (_log_normal, 1),
            (_log_normal, -1),
            (_two_peaks, -1),
        ]
    ],
    {
        "a faint second peak, far from the first": partial(
            _placed, _peaks((-7, 85, 4601), (0.9992, 0, 1), (0.0008, 60, 4)), direction=-1
        ),
        "a spike beside a broad peak": partial(
            _placed, _peaks((-9, 19, 1401), (0.25, 0, 0.08), (0.75, 5, 2))
        ),
        "two peaks, with a density of 0 between them": partial(_placed, _islands),
        "a peak with a piece cut out, as by a prior": _with_a_gap,
        "three peaks, symmetric about 0": _symmetric,
        "a long grid, with a peak that is a few steps wide": partial(
            _placed, _peaks((-2000, 2000, 8001), (0.45, -700, 1), (0.55, 600, 150))
        ),
        "a flat top": partial(_placed, _plateau),
        "a very small unit": partial(_placed, _two_peaks, scale=1.37e-8),
        "a very large unit": partial(_placed, _log_normal, scale=3e12),
        "a narrow peak a long way from 0": _far_from_zero,
    },
    {
        "density": changing(1, lambda p: p**2 * p.sum() / np.sum(p**2)),
        "grid": changing(0, lambda grid: grid + np.ptp(grid)),
    },
)

# A mean and an sd are asked for in grid steps, however few of those the peak spans.
densities_on_any_grid = replace(
    densities,
    extremes={
        **densities.extremes,
        "a tiny unit, as in atomic physics": partial(_placed, _two_peaks, scale=1.6e-20),
        "a very long grid, with a peak that is a few steps wide": partial(
            _placed, _peaks((-5000, 5000, 20_001), (0.45, -1500, 1), (0.55, 1000, 400))
        ),
        "a coarse grid": partial(_placed, _peaks((-7, 10, 52), (0.75, 0, 1), (0.25, 3, 1))),
        "a peak that is a few steps wide": partial(_placed, _peaks((-300, 90, 801), (1, 3, 1))),
    },
)


def _fit(
    prior: Callable[[Array, Random], Array],
    random: Random,
    least: float = 12,
    steep: bool = False,
    span: tuple[float, float, int] = (-6, 8, 2801),
    scale: float | None = None,
    skew: float = 0.3,
) -> Fit:
    u = np.linspace(*span)
    grid = (scale or float(random.choice([0.1, 3, 20]))) * (u + random.randint(-9, 10))
    # On real data, χ² climbs by many thousands towards the ends of a grid.
    chi2 = least + (u * (1 + skew * np.tanh(u))) ** 2 + steep * (u / 2) ** 8
    return grid, chi2, prior(u, random)


def _sloping(u: Array, random: Random, height: float = 1) -> Array:
    return height * np.exp(-random.uniform(0.8, 1.2) * u)


def _two_valleys(random: Random) -> Fit:
    u = np.linspace(-6, 40, 1151)
    return u, 1900 + np.minimum(u**2, (u - random.uniform(25, 30)) ** 2 / 4 + 2), np.ones_like(u)


fits = Domain[Fit](
    [
        partial(_fit, _sloping),
        partial(_fit, lambda u, r: 3 * gaussian(u, r.uniform(1, 2), 0.7), least=1700),
        partial(
            _fit, lambda u, r: np.where(u > r.uniform(0.3, 0.8), 1.0, 0.0), least=40, steep=True
        ),
        partial(
            _fit, lambda u, r: (u + 7) ** 2 * (u < r.uniform(-0.5, 0.5)), least=2100, steep=True
        ),
    ],
    {
        "a perfect fit": partial(_fit, _sloping, least=0, span=(-6, 8, 141)),
        "χ² just short of where exp(−χ²/2) is 0": partial(_fit, _sloping, least=ALMOST_UNDERFLOW),
        "a prior of tiny numbers": partial(_fit, partial(_sloping, height=1e-40), least=1300),
        "a prior of huge numbers": partial(_fit, partial(_sloping, height=1e40)),
        "a prior that is 0 around the best fit": partial(
            _fit, lambda u, r: np.where(np.abs(u) > r.uniform(0.5, 0.7), 1.0, 0.0)
        ),
        "a prior that allows only fits with Δχ² above 90": partial(
            _fit,
            lambda u, r: np.where(u > r.uniform(9.6, 9.8), 1.0, 0.0),
            least=2000,
            span=(-0.5, 11, 12001),
            skew=0,
        ),
        "a strong prior, far from the best fit": partial(
            _fit, lambda u, r: gaussian(u, r.uniform(16, 18), 1), span=(-3, 20, 1151), skew=0
        ),
        "a grid that cuts the posterior short": partial(_fit, _sloping, span=(-1, 1.5, 1001)),
        "two valleys in χ²": _two_valleys,
        "a short grid": partial(_fit, lambda u, r: np.ones_like(u), span=(-4, 4, 21), skew=0),
        "a narrow peak on a long grid": partial(
            _fit, lambda u, r: np.ones_like(u), least=2000, span=(-3001, 1999, 20_001)
        ),
        "a very small unit": partial(_fit, _sloping, scale=1.6e-20, span=(-6, 8, 701)),
        "a very large unit": partial(_fit, _sloping, scale=3e12, span=(-6, 8, 701)),
    },
    {
        "prior": changing(2, np.flip),
        "chi2": changing(1, np.flip),
        "grid": changing(0, lambda grid: 2 * grid),
    },
    start=partial(_fit, _sloping, span=(-6, 8, 701)),
)
