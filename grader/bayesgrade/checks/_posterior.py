"""The exact distribution that a sampler should follow, and how far samples are from it."""

from collections.abc import Callable
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesgrade.values import Array

LogProb = Callable[[Array], Array]
"""ln P at each row of two parameters."""

QUANTILES = np.arange(1, 50) / 50
TAIL = 0.01
VIEWS = ("the first parameter", "the second parameter", "the narrow axis", "the spread")


class Posterior:
    """A distribution, held as weighted points."""

    def __init__(self, log_prob: LogProb, points: Array, log_spacing: Array) -> None:
        self.log_prob, self.points, self._log_spacing = log_prob, points, log_spacing
        log_p = log_prob(points)
        self.log_peak = float(log_p.max())
        self.weights = np.exp(log_p - self.log_peak + log_spacing)
        self.weights /= self.weights.sum()

        self.mean = self.weights @ points
        covariance = np.cov(points.T, aweights=self.weights, ddof=0)
        self.sd = np.sqrt(np.diag(covariance))
        variances, axes = np.linalg.eigh(covariance)
        self._whiten = axes / np.sqrt(variances)
        levels = [TAIL, *QUANTILES, 1 - TAIL]
        marks = np.array(
            [
                np.quantile(view, levels, weights=self.weights, method="inverted_cdf")
                for view in self._views(points)
            ]
        )
        self._quantiles, self._tails = marks[:, 1:-1], marks[:, [0, -1]]

    @classmethod
    def near(cls, log_prob: LogProb, centre: ArrayLike, covariance: Array) -> Self:
        """The centre and covariance need only be rough."""
        normal = _normal_points()
        points = np.asarray(centre) + 1.6 * normal @ np.linalg.cholesky(covariance).T
        return cls(log_prob, points, np.sum(normal**2, axis=1) / 2)

    def to_the_power(self, power: float) -> "Posterior":
        return Posterior(lambda at: power * self.log_prob(at), self.points, self._log_spacing)

    def whitened(self, samples: Array) -> Array:
        """In sd from the mean, along the narrow axis and the long one."""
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
        return [points[:, 0], points[:, 1], whitened[:, 0], np.sum(whitened**2, axis=1)]


@cache
def _normal_points() -> Array:
    """Sobol' points fill the plane far more evenly than a grid or random points do."""
    # Slow to import, and only samplers need them.
    from scipy.special import ndtri
    from scipy.stats import qmc

    return ndtri(qmc.Sobol(2, rng=0).random_base2(12))
