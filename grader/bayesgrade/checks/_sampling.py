"""Judging a sampler by its samples alone. `docs/samplers.md` gives the method and its rates."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from bayesgrade.checks._posterior import VIEWS, Posterior
from bayesgrade.checks._symptoms import LEAST_ROWS, STRAY_CHI2, symptom
from bayesgrade.expect import Result, sign_of
from bayesgrade.values import Array, show

# After each run, pass if the gap and the bias are both within the first pair, and fail if either
# is beyond the second. Noise keeps the gap up but averages out of the bias.
THRESHOLDS = [
    ((0.05, 0.05), (0.26, 0.26)),
    ((0.08, 0.05), (0.19, 0.17)),
    ((0.10, 0.05), (0.17, 0.14)),
    ((0.11, 0.05), (0.16, 0.12)),
    ((0.12, 0.05), (0.15, 0.11)),
    ((0.12, 0.05), (0.14, 0.10)),
    ((0.12, 0.05), (0.14, 0.09)),
    ((0.13, 0.07), (0.13, 0.07)),
]
LEAST_DISTINCT = 200
MOST_ROWS = 30_000  # for a diagnosis


def rows_in(result: Result) -> Array:
    """The result as rows of two parameters."""
    wanted = "an array of samples whose last axis has length 2"
    samples = result.numbers(wanted)
    if samples.ndim < 2 or samples.shape[-1] != 2:
        with sign_of("samples_transposed" if samples.ndim == 2 == len(samples) else None):
            result.fail(wanted, f"The shape is wrong: that is {samples.shape}.")
    samples = samples.reshape(-1, 2)
    if not np.all(np.isfinite(samples)):
        result.fail("finite samples", "Some are nan or infinite.")
    return samples


def samples_in(result: Result) -> Array:
    """The rows, if there are enough to judge."""
    samples = rows_in(result)
    distinct = len(np.unique(samples[:, 0] + 1j * samples[:, 1]))
    if distinct < LEAST_DISTINCT:
        is_stuck = len(samples) > 10 * distinct
        sign = "stuck" if is_stuck else "too_short" if 1 < len(samples) < LEAST_ROWS else None
        with sign_of(sign):
            result.fail(
                f"at least {LEAST_DISTINCT} different samples",
                f"Of {len(samples)} rows, only {distinct} are different.",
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
    runs: list[tuple[Array, Posterior]] = []
    errors: list[Array] = []
    strays = 0
    for number, (passing, failing) in enumerate(THRESHOLDS):
        result, posteriors = run(number)
        samples = samples_in(result)
        posterior = _closest(samples, posteriors)
        runs.append((samples[:: 1 + len(samples) // MOST_ROWS], posterior))
        errors.append(posterior.errors(samples))
        stray = _stray(samples, posterior)
        strays += stray is not None

        gap, bias = np.abs(errors).max(axis=(1, 2)).mean(), np.abs(np.mean(errors, axis=0)).max()
        is_clean = stray is None or (number + 1 == len(THRESHOLDS) and strays < 2)
        if gap <= passing[0] and bias <= passing[1] and is_clean:
            return
        if gap > failing[0] or bias > failing[1] or strays >= 2:
            break

    if stray is not None and (strays >= 2 or gap <= failing[0]):
        explanation = (
            f"Some samples, such as {show(stray.round(3))}, lie where there is no probability to "
            "speak of."
        )
    else:
        view = VIEWS[np.abs(errors).max(axis=2).mean(axis=0).argmax()]
        times = f"in {len(runs)} runs" if number else "in this run"
        explanation = (
            f"The samples' cumulative distribution missed the exact one by {gap:.0%} {times}, "
            f"most of all in {view}. That is more than chance gives with 200 independent samples."
        )
    returned = _summary(samples.mean(axis=0), samples.std(axis=0))
    with sign_of(symptom(runs)):
        result.fail(_summary(posterior.mean, posterior.sd), explanation, returned=returned)


def _closest(samples: Array, posteriors: Iterable[Posterior]) -> Posterior:
    gaps = {}
    for posterior in posteriors:
        gaps[posterior] = posterior.gap(samples)
        if gaps[posterior] <= THRESHOLDS[0][0][0]:
            break
    return min(gaps, key=gaps.__getitem__)


def _stray(samples: Array, posterior: Posterior) -> Array | None:
    """A sample where the posterior has no probability to speak of."""
    # A stray is either far from the mean, or just beyond an edge of the prior.
    far = np.argpartition(np.sum(posterior.whitened(samples) ** 2, axis=1), -100)[-100:]
    suspects = samples[[*far, *samples.argmin(axis=0), *samples.argmax(axis=0)]]
    chi2 = posterior.chi2(suspects)
    return suspects[chi2.argmax()] if chi2.max() > STRAY_CHI2 else None


def _summary(mean: Array, sd: Array) -> str:
    return "samples of " + " and ".join(f"{m:.3f} ± {s:.3f}" for m, s in zip(mean, sd, strict=True))
