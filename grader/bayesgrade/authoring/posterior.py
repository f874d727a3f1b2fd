"""The exact distribution that a sampler should follow, and how far samples are from it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesgrade.core.values import Array

LogProb = Callable[[Array], Array]
"""ln P at each row of parameters."""

QUANTILES = np.arange(1, 50) / 50
TAIL = 0.01
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
LEAST_EFFECTIVE_SIZE = 1000


class Posterior:
    """A distribution, held as weighted points."""

    def __init__(self, log_prob: LogProb, points: Array, log_spacing: Array) -> None:
        self.log_prob, self.points, self._log_spacing = log_prob, points, log_spacing
        log_p = log_prob(points)
        self.log_peak = float(log_p.max())
        self.weights = np.exp(log_p - self.log_peak + log_spacing)
        self.weights /= self.weights.sum()

        self.mean = self.weights @ points
        covariance = np.atleast_2d(np.cov(points.T, aweights=self.weights, ddof=0))
        self.sd = np.sqrt(np.diag(covariance))
        variances, axes = np.linalg.eigh(covariance)
        self._whiten = axes / np.sqrt(variances)
        each = [f"the {nth} parameter" for nth in ORDINALS[: len(self.sd)]]
        linear = [*each, "the narrow axis"] if len(each) > 1 else ["the parameter"]
        self.views = [*linear, "the spread"]
        """The ways in which samples are compared with it."""
        levels = [TAIL, *QUANTILES, 1 - TAIL]
        marks = np.array(
            [
                np.quantile(view, levels, weights=self.weights, method="inverted_cdf")
                for view in self._views(points)
            ]
        )
        self._quantiles, self._tails = marks[:, 1:-1], marks[:, [0, -1]]

    @classmethod
    def within(cls, log_prob: Callable[..., float], ranges: Sequence[tuple[float, float]]) -> Self:
        """From ln P(first, second, …), up to a constant, and the range of each parameter."""
        low, high = np.array(ranges, dtype=np.float64).reshape(-1, 2).T
        margin = 1e-12 * (high - low)  # ln P may have no value on the very edge

        def at_each(points: Array) -> Array:
            log_p = np.full(len(points), -np.inf)
            inside = np.all((low <= points) & (points <= high), axis=1)
            log_p[inside] = [log_prob(*p) for p in points[inside].clip(low + margin, high - margin)]
            return np.where(np.isnan(log_p), -np.inf, log_p)

        # Each round of points is spread round where the last found the probability to be.
        points = low + (high - low) * _even_points(len(low), max(11, 8 + len(low)))
        log_spacing, covariance, settled = 0.0, np.diag(high - low) ** 2 / 12, 0
        for _ in range(40):
            weights, power = _tempered(at_each(points) + log_spacing)
            # A few points cannot tell the spread in every direction, so some of the last stays.
            spread = np.cov(points.T, aweights=weights, ddof=0)
            centre, covariance = (
                weights @ points,
                spread + covariance / _effective_size(weights) ** 2,
            )
            if (settled := settled + (power == 1)) == 3:
                break
            points, log_spacing = _spread(centre, covariance, 11)
        posterior = cls(at_each, *_spread(centre, covariance, min(12 + len(low), 15)))
        if _effective_size(posterior.weights) < LEAST_EFFECTIVE_SIZE:
            raise ValueError("the posterior is too far from having one peak to judge samples by")
        return posterior

    @classmethod
    def near(cls, log_prob: LogProb, centre: ArrayLike, covariance: Array) -> Self:
        """For a `log_prob` of many points at once. The centre and covariance need only be rough."""
        from scipy.special import ndtri

        normal = ndtri(_even_points(len(covariance), 10 + len(covariance)))
        points = np.asarray(centre) + 1.6 * normal @ np.linalg.cholesky(covariance).T
        return cls(log_prob, points, np.sum(normal**2, axis=1) / 2)

    def to_the_power(self, power: float) -> "Posterior":
        return Posterior(lambda at: power * self.log_prob(at), self.points, self._log_spacing)

    def whitened(self, samples: Array) -> Array:
        """In sd from the mean, along each axis from the narrowest."""
        whitened: Array = (samples - self.mean) @ self._whiten
        return whitened

    def furthest(self, samples: Array, count: int) -> Array:
        distance = np.sum(self.whitened(samples) ** 2, axis=1)
        return samples[np.argpartition(distance, -count)[-count:]]

    def chi2(self, samples: Array) -> Array:
        """Δχ² of each sample."""
        chi2 = 2 * (self.log_peak - self.log_prob(samples))
        return np.where(np.isnan(chi2), np.inf, chi2)

    def errors(self, samples: Array) -> Array:
        """The samples' CDF minus the exact one, at each quantile of each view."""
        pairs = zip(self._views(samples), self._quantiles, strict=True)
        below = [np.searchsorted(np.sort(view), exact) for view, exact in pairs]
        errors: Array = np.array(below) / len(samples) - QUANTILES
        return errors

    def reaches(self, samples: Array) -> NDArray[np.bool_]:
        """For each view, whether there is a sample in its lower tail, and in its upper one."""
        views = np.array(self._views(samples))
        return np.transpose(
            [views.min(axis=1) < self._tails[:, 0], views.max(axis=1) > self._tails[:, 1]]
        )

    def gap(self, samples: Array) -> float:
        return float(np.abs(self.errors(samples)).max())

    def _views(self, points: Array) -> list[Array]:
        whitened = self.whitened(points)
        narrow = [whitened[:, 0]] if len(self.sd) > 1 else []
        return [*points.T, *narrow, np.sum(whitened**2, axis=1)]


def _tempered(log_weights: Array) -> tuple[Array, float]:
    """The weights, to a power that leaves enough of them to tell their spread; and that power."""
    if not np.isfinite(log_weights.max()):
        raise ValueError("ln P is not a finite number anywhere in its ranges")
    for power in 0.5 ** np.arange(100):
        weights = np.exp(power * (log_weights - log_weights.max()))
        if _effective_size(weights := weights / weights.sum()) > len(weights) / 20:
            break
    return weights, power


def _effective_size(weights: Array) -> float:
    return float(1 / np.sum(weights**2))


def _spread(centre: Array, covariance: Array, bits: int) -> tuple[Array, Any]:
    """Points with heavy tails (Student's t), and the log of the room that each stands for."""
    from scipy.special import stdtrit

    t = stdtrit(4, _even_points(len(centre), bits))
    return centre + t @ np.linalg.cholesky(covariance).T, 2.5 * np.log1p(t**2 / 4).sum(axis=1)


@cache
def _even_points(dimensions: int, bits: int) -> Array:
    """Sobol' points fill a cube far more evenly than a grid or random points do."""
    from scipy.stats import qmc  # slow to import, and only samplers need it

    if dimensions > len(ORDINALS):
        raise ValueError(f"samples can be judged for at most {len(ORDINALS)} parameters")
    return qmc.Sobol(dimensions, rng=0).random_base2(bits)
