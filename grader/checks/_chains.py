"""The domains of a sampler for any two parameters, and of its samples."""

from collections.abc import Callable
from functools import partial

import numpy as np

from bayesgrade.authoring import Domain

from ._inputs import MOST_RUNS, between, changing, exactly
from ._target import Target
from ._types import Array, Draw, Random

Problem = tuple[Target, Array, int]
"""The arguments of `run_chain`."""

STEEPEST = 3.0  # the slope that gives a correlation of just under 0.95


def far_start(target: Target, side: float = 1, u: float | None = None) -> Array:
    """A point at Δχ² ≈ 100. Unless `u` says where, it is across the ridge and clear of any wall."""
    u = (2.0 if target.wall else 0.0) if u is None else u
    v = side * np.sqrt(max(100 - (2 * u if target.wall else u * u), 0))
    y = target.origin_y + target.scale_y * (target.ridge(u) + v)
    start = np.array([target.origin_x + target.scale_x * u, y]).round(3)
    return start[::-1].copy() if target.turned else start


def _runs(problem: Callable[[Random, int], tuple[Target, Array]], random: Random) -> list[Problem]:
    """Each run has a fresh problem, so that a sampler that ignores its seed has fresh luck."""
    return [(*problem(random, (-1) ** run), random.randint(1000)) for run in range(MOST_RUNS)]


def _skewed(random: Random, sign: int) -> tuple[Target, Array]:
    x, y = random.uniform(0.3, 0.9, 2).round(2).tolist()
    scale_x, scale_y = random.uniform(0.04, 0.05, 2).round(3).tolist()
    target = Target(x, y, scale_x, scale_y, -sign * 1.3, 0.25, log_peak=-10.0)
    return target, far_start(target, -sign)


def _bounded(random: Random, sign: int) -> tuple[Target, Array]:
    x, y = random.uniform(0.3, 0.9, 2).round(2).tolist()
    scale_x, scale_y = random.uniform(0.04, 0.05, 2).round(3).tolist()
    target = Target(x, y, scale_x, scale_y, -sign * 0.3, wall=True, log_peak=-10.0)
    return target, far_start(target, -sign)


targets = Domain([partial(_runs, _skewed), partial(_runs, _bounded)])


def _wide(random: Random, sign: int) -> tuple[Target, Array]:
    x, y = (np.array([-300, 800]) + random.uniform(-1, 1, 2).round(2)).tolist()
    target = Target(x, y, 0.15, 0.047, sign * STEEPEST, log_peak=-1000.0)
    return target, far_start(target, u=10.0 * sign)


def _narrow(random: Random, sign: int) -> tuple[Target, Array]:
    target = Target(0, round(random.uniform(-1, -0.5), 2), 0.03, 0.0095, -STEEPEST, log_peak=900.0)
    return target, far_start(target, sign)


def _beside_a_wall(random: Random, sign: int) -> tuple[Target, Array]:
    x, y = random.uniform(2, 3, 2).round(2).tolist()
    target = Target(x, y, -0.03, 0.15, wall=True, turned=True)
    return target, far_start(target, sign, u=0.4)


hard_targets = Domain[list[Problem]](
    [],
    {
        "a narrow, tilted target, and a start with a 0 in it": partial(_runs, _narrow),
        "a wide, tilted target far from 0, and a start along its length": partial(_runs, _wide),
        "very unequal sds, and a start just inside a hard edge": partial(_runs, _beside_a_wall),
    },
)


def _two_peaks(random: Random, n: int = 4000) -> Array:
    return random.standard_normal(n) + 5 * (random.rand(n) < 0.25)


def _skewed_samples(random: Random, n: int = 2500) -> Array:
    return -random.lognormal(0, 0.7, n)


def _lingering(random: Random) -> Array:
    skewed = _skewed_samples(random)
    return np.repeat(skewed, 1 + 4 * (skewed < -1.5))


def _walkers(random: Random) -> Array:
    """A flattened chain, whose walkers each keep to their own part."""
    return np.ravel(random.standard_normal((3000, 20)) + np.arange(20) % 10)


def _at(samples: Draw[Array], level: Draw[float], random: Random) -> tuple[Array, float]:
    return samples(random), level(random)


_USUAL, _HIGH = exactly(0.68), between(0.8, 0.95, 2)

samples = Domain[tuple[Array, float]](
    [
        partial(_at, kind, level)
        for kind in (_two_peaks, _skewed_samples, _lingering)
        for level in (_USUAL, _HIGH)
    ],
    {
        "a few dozen samples": partial(_at, partial(_two_peaks, n=40), _USUAL),
        "less than one sample for each tail": partial(
            _at, partial(_two_peaks, n=200), exactly(0.9973)
        ),
        "a long chain from many walkers": partial(_at, _walkers, exactly(0.9545)),
        "a `level` far out in the tails": partial(
            _at, partial(_two_peaks, n=20_000), exactly(0.9973)
        ),
        "a `level` very near 1": partial(_at, partial(_skewed_samples, n=60_000), exactly(0.9995)),
        "a `level` well below a half": partial(_at, _two_peaks, between(0.1, 0.3)),
        "samples in descending order": partial(_at, lambda r: -np.sort(_two_peaks(r)), _HIGH),
        "samples in ascending order": partial(_at, lambda r: np.sort(_two_peaks(r)), _HIGH),
        "very heavy tails": partial(_at, lambda r: r.standard_cauchy(4000) ** 3, exactly(0.99)),
        "only a few different values": partial(
            _at, lambda r: r.poisson(1.2, 4000).astype(float), exactly(0.9)
        ),
        "a very small unit": partial(_at, lambda r: 1e-8 * _two_peaks(r), _USUAL),
        "a narrow peak a long way from 0": partial(_at, lambda r: 3e7 + _two_peaks(r), _USUAL),
    },
    {"level": changing(1, lambda level: 0.9), "samples": changing(0, np.negative)},
)
