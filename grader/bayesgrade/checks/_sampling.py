"""Judging a sampler by its samples alone. `docs/checks.md` gives the method and its error rates."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from bayesgrade.expect import Result
from bayesgrade.values import Array, show

# The mean gap after each run: pass at or below the first, fail above the second, or run again.
THRESHOLDS = [(0.07, 0.25), (0.08, 0.18), (0.09, 0.15), (0.10, 0.13), (0.10, 0.10)]
STRAY_CHI2 = 50
LEAST_DISTINCT = 200
QUANTILES = np.arange(1, 50) / 50
VIEWS = ("the first parameter", "the second parameter", "the narrow axis", "the spread")


@dataclass(frozen=True)
class Fit:
    """How well one run's samples match the posterior."""

    gap: float
    """The largest difference between their CDF and the exact one, in any view."""
    view: int
    stray: Array | None
    """A sample where the posterior has no probability to speak of."""
    posterior: "Posterior"


class Posterior:
    """The exact distribution of `log_prob`, given a rough centre and covariance."""

    def __init__(self, log_prob: Callable[[Array], float], centre: ArrayLike, cov: Array) -> None:
        normal = _normal_points()
        points = np.asarray(centre) + 1.6 * normal @ np.linalg.cholesky(cov).T
        log_p = np.array([log_prob(point) for point in points])
        weights = np.exp(log_p - log_p.max() + np.sum(normal**2, axis=1) / 2)
        weights /= weights.sum()

        self.log_prob, self.log_peak = log_prob, log_p.max()
        self.mean = weights @ points
        covariance = np.cov(points.T, aweights=weights, ddof=0)
        self.sd = np.sqrt(np.diag(covariance))
        variances, axes = np.linalg.eigh(covariance)
        self._whiten = axes / np.sqrt(variances)
        self._quantiles = [
            np.quantile(view, QUANTILES, weights=weights, method="inverted_cdf")
            for view in self._views(points)
        ]

    def _views(self, points: Array) -> list[Array]:
        whitened = (points - self.mean) @ self._whiten
        return [points[:, 0], points[:, 1], whitened[:, 0], np.sum(whitened**2, axis=1)]

    def fit(self, samples: Array) -> Fit:
        views = self._views(samples)
        gaps = [
            np.max(np.abs(np.searchsorted(np.sort(view), exact) / len(view) - QUANTILES))
            for view, exact in zip(views, self._quantiles, strict=True)
        ]
        # A stray is either far from the mean, or just beyond an edge of the prior.
        extremes = [*samples.argmin(axis=0), *samples.argmax(axis=0)]
        suspects = samples[[*np.argsort(views[-1])[:-100:-1], *extremes]]
        least = self.log_peak - STRAY_CHI2 / 2
        stray = next((point for point in suspects if not self.log_prob(point) >= least), None)
        return Fit(float(max(gaps)), int(np.argmax(gaps)), stray, self)


def samples_in(result: Result) -> Array:
    """The result as rows of two parameters."""
    wanted = "an array of samples whose last axis has length 2"
    samples = result.numbers(wanted)
    if samples.ndim < 2 or samples.shape[-1] != 2:
        result.fail(wanted, f"The shape is wrong: that is {samples.shape}.")
    samples = samples.reshape(-1, 2)
    if not np.all(np.isfinite(samples)):
        result.fail("finite samples", "Some are nan or infinite.")
    distinct = len(np.unique(samples[:, 0] + 1j * samples[:, 1]))
    if distinct < LEAST_DISTINCT:
        result.fail(
            f"at least {LEAST_DISTINCT} different samples",
            f"Only {distinct} are different, so the chain is too short or is stuck.",
        )
    return samples


def expect_roughly(result: Result, mean: ArrayLike, sd: ArrayLike) -> None:
    """A test so loose that one run decides it."""
    samples, mean, sd = samples_in(result), np.asarray(mean), np.asarray(sd)
    low, middle, high = np.quantile(samples, [0.16, 0.5, 0.84], axis=0)
    width = (high - low) / 2 / sd
    if np.any(np.abs(middle - mean) > 2 * sd) or np.any((width < 0.5) | (width > 2)):
        result.fail(_summary(mean, sd), returned=_summary(samples.mean(0), samples.std(0)))


def expect_samples(run: Callable[[int], tuple[Result, Iterable[Posterior]]]) -> None:
    """Run a sampler until it is clearly right or wrong.

    Each run gives the result and the posteriors that would be right, of which the closest counts.
    """
    gaps: list[float] = []
    strays = 0
    for number, (passing, failing) in zip(count(), THRESHOLDS):
        result, posteriors = run(number)
        samples = samples_in(result)
        fit = _closest(samples, posteriors)
        gaps.append(fit.gap)
        strays += fit.stray is not None
        is_last = number + 1 == len(THRESHOLDS)
        if np.mean(gaps) <= passing and (fit.stray is None or (is_last and strays < 2)):
            return
        if np.mean(gaps) > failing or strays >= 2:
            break

    if fit.stray is not None and (strays >= 2 or fit.gap <= failing):
        explanation = (
            f"Some samples, such as {show(fit.stray.round(3))}, lie where there is no "
            "probability to speak of. Was enough burn-in dropped?"
        )
    else:
        explanation = (
            f"Over {len(gaps)} run(s), the samples' cumulative distribution missed the exact one "
            f"by {np.mean(gaps):.0%}, most of all in {VIEWS[fit.view]}. A converged chain worth "
            f"200 independent samples stays within about {THRESHOLDS[-1][0]:.0%}."
        )
    returned = _summary(samples.mean(axis=0), samples.std(axis=0))
    result.fail(_summary(fit.posterior.mean, fit.posterior.sd), explanation, returned=returned)


@cache
def _normal_points() -> Array:
    """Sobol' points fill the plane far more evenly than a grid or random points do."""
    from scipy.stats import qmc  # slow to import, and only samplers need it

    return ndtri(qmc.Sobol(2, rng=0).random_base2(12))


def _closest(samples: Array, posteriors: Iterable[Posterior]) -> Fit:
    fits = []
    for posterior in posteriors:
        fits.append(posterior.fit(samples))
        if fits[-1].gap <= THRESHOLDS[0][0]:
            break
    return min(fits, key=lambda fit: fit.gap)


def _summary(mean: Array, sd: Array) -> str:
    return "samples of " + " and ".join(f"{m:.3f} ± {s:.3f}" for m, s in zip(mean, sd, strict=True))
