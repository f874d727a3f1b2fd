"""What is wrong with samples that have failed. Each symptom is named as a known mistake."""

from collections.abc import Sequence

import numpy as np

from bayesgrade.checks._posterior import Posterior
from bayesgrade.values import Array

STRAY_CHI2 = 50
LEAST_ROWS = 1000
CLOSE_GAP = 0.075

Runs = Sequence[tuple[Array, Posterior]]


def symptom(runs: Runs) -> str | None:
    samples, posterior = runs[-1]
    chi2 = posterior.chi2(samples)
    late = slice(len(samples) * 9 // 10, None)
    never_repeats, likeness = len(np.unique(samples[:, 0])) == len(samples), _likeness(*runs[-1])

    if np.mean([p.gap(s[:, ::-1]) for s, p in runs]) < CLOSE_GAP:
        return "columns_swapped"
    is_chain = likeness > 0.2 or not never_repeats
    if is_chain and np.any(np.isfinite(chi2) & (chi2 > STRAY_CHI2)) and _settles(*runs[-1], chi2):
        return "burn_in_kept"
    if len(samples) < LEAST_ROWS and likeness > 0.5:
        return "too_short"
    if np.median(chi2[late]) > 300 and np.std(posterior.whitened(samples)[:, 0]) > 3:
        return "wanders_off" if likeness > 0.9 else None
    for name, power in [("too_narrow", 2), ("too_wide", 0.5)]:
        less, exactly, more = (_mean_gap(runs, power**k) for k in (2 / 3, 1, 4 / 3))
        if exactly < min(CLOSE_GAP, less, more):
            return name
    is_local = np.std(posterior.whitened(samples[late])[:, 0]) < 1.5
    if is_local and _independent_samples(samples, posterior) < 100:
        return "too_short"

    is_centred = np.all(np.abs(posterior.whitened(samples).mean(axis=0)) < 0.5)
    if never_repeats and is_centred and is_chain:
        is_heavy = posterior.errors(samples)[-1].mean() < 0
        return "rejections_not_recorded" if is_heavy else None
    if never_repeats and is_centred and _is_gaussian_fit(samples, posterior):
        return "gaussian_stand_in"
    return None


def _independent_samples(samples: Array, posterior: Posterior) -> float:
    """Roughly how many the rows are worth. Walkers that take turns make this too large."""
    batches = np.array_split(posterior.whitened(samples[len(samples) // 2 :]), 20)
    scatter = np.var([batch.mean(axis=0) for batch in batches], axis=0)
    return float(2 * 20 * np.min(np.concatenate(batches).var(axis=0) / scatter))


def _mean_gap(runs: Runs, power: float) -> float:
    return float(np.mean([p.to_the_power(power).gap(samples) for samples, p in runs]))


def _settles(samples: Array, posterior: Posterior, chi2: Array) -> bool:
    """Whether the samples would be about right without those that are far out."""
    core = samples[chi2 < 12]
    is_one_sided = abs(np.mean(np.sign(posterior.whitened(samples[chi2 > 30])[:, 0]))) > 0.5
    return bool(is_one_sided and len(core) > len(samples) / 4 and posterior.gap(core) < 0.25)


def _likeness(samples: Array, posterior: Posterior) -> float:
    """The correlation between one row and the next."""
    along = posterior.whitened(samples)[:, 1]
    return float(np.corrcoef(along[1:], along[:-1])[0, 1])


def _is_gaussian_fit(samples: Array, posterior: Posterior) -> bool:
    def log_gaussian(at: Array) -> Array:
        log_p: Array = -np.sum((at - centre) @ np.linalg.inv(covariance) * (at - centre), axis=1)
        return log_p / 2

    centre, covariance = samples.mean(axis=0), np.cov(samples.T)
    sizes = np.linalg.eigvalsh(np.cov(posterior.whitened(samples).T))
    if not np.all((sizes > 0.6) & (sizes < 1.6)):
        return False
    return Posterior.near(log_gaussian, centre, covariance).gap(samples) < 0.025
