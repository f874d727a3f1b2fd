"""Judging a sampler by its samples alone. `docs/grading.md` gives the method."""

import math
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from bayesgrade.checks._posterior import VIEWS, Posterior
from bayesgrade.checks._symptoms import STRAY_CHI2, distinct_rows, has_repeats, symptom, why_so_few
from bayesgrade.expect import Result, sign_of
from bayesgrade.values import Array, show

# The mean gap after each run: pass at or below the first, fail above the second, or run again.
PASS = (0.07, 0.08, 0.09, 0.10, 0.10, 0.11, 0.11, 0.12)
FAIL = (0.26, 0.19, 0.17, 0.15, 0.15, 0.14, 0.13, 0.12)
# Leaving out rejected moves distorts a chain by less than that, but in the same way on every run.
# So a chain that never repeats a row must also have a small bias, from which noise averages out.
BIAS, LAST_BIAS = 0.04, 0.055
# Few rows leave noise in the bias, with an sd of at most 0.5/√rows. So many sds are allowed.
NOISE_MARGIN = 5.5
LEAST_DISTINCT = 200
MOST_RUNS = len(PASS)


def rows_in(result: Result) -> Array:
    """The result as rows of two parameters."""
    wanted = "an array of samples whose last axis has length 2"
    samples = result.numbers(wanted)
    if samples.ndim < 2 or not samples.size or samples.shape[-1] != 2:
        with sign_of("samples_transposed" if samples.ndim == 2 == len(samples) else None):
            result.fail(wanted, f"The shape is wrong: that is {samples.shape}.")
    samples = samples.reshape(-1, 2)
    if not np.all(np.isfinite(samples)):
        result.fail("finite samples", "Some are nan or infinite.")
    return samples


def has_enough(samples: Array, least: int = LEAST_DISTINCT) -> bool:
    # Most chains prove this in their last rows, which saves sorting them all.
    return distinct_rows(samples[-10 * least :]) >= least or distinct_rows(samples) >= least


def require_enough(result: Result, least: int, posterior: Posterior | None = None) -> None:
    if not has_enough(samples := rows_in(result), least):
        with sign_of(why_so_few(samples, posterior) if posterior else None):
            result.fail(
                f"at least {LEAST_DISTINCT} different samples",
                f"Of {len(samples)} rows, only {distinct_rows(samples)} are different.",
            )


def expect_roughly(result: Result, mean: ArrayLike, sd: ArrayLike) -> None:
    """A test so loose that one run decides it."""
    require_enough(result, LEAST_DISTINCT // 2)
    samples, mean, sd = rows_in(result), np.asarray(mean), np.asarray(sd)
    low, middle, high = np.quantile(samples, [0.16, 0.5, 0.84], axis=0)
    width = (high - low) / 2 / sd
    if np.any(np.abs(middle - mean) > 2 * sd) or np.any((width < 0.5) | (width > 2)):
        result.fail(_summary(mean, sd), returned=_summary(samples.mean(0), samples.std(0)))


def expect_samples(
    run: Callable[[int], tuple[Result, Iterable[Posterior]]], leniency: float = 1
) -> None:
    """Run a sampler until it is clearly right or wrong.

    Each run gives the result and the posteriors that would be right, of which the closest counts.
    `leniency` multiplies the gaps that are allowed, and above 1 excuses the tails.
    """
    runs: list[tuple[Array, Posterior]] = []
    errors: list[Array] = []
    strays = thin = 0
    reached = np.full((len(VIEWS), 2), leniency > 1)
    for number in range(MOST_RUNS):
        result, posteriors = run(number)
        posterior = _closest(rows_in(result), posteriors)
        samples = rows_in(result)
        # A row or two may repeat by chance. Like a stray, that spoils one run, and two fail.
        thin += (is_thin := not has_enough(samples))
        require_enough(result, LEAST_DISTINCT // (1 if thin > 1 else 2), posterior)
        runs.append((samples, posterior))
        errors.append(posterior.errors(samples))
        reached |= posterior.reaches(samples)
        stray = _stray(samples, posterior)
        strays += stray is not None

        gap, bias = np.abs(errors).max(axis=(1, 2)).mean(), np.abs(np.mean(errors, axis=0)).max()
        is_clean = not (is_thin or stray is not None) or (number + 1 == MOST_RUNS and strays < 2)
        is_unbiased = bias <= leniency * _most_bias(runs) or has_repeats(samples)
        if gap <= leniency * PASS[number] and is_clean and is_unbiased and reached.all():
            return
        if gap > leniency * FAIL[number] or strays >= 2:
            break

    if stray is not None and (strays >= 2 or gap <= leniency * FAIL[number]):
        explanation = (
            f"Some samples, such as {show(stray.round(3))}, lie where there is no probability to "
            "speak of."
        )
    elif gap <= leniency * PASS[number] and not reached.all():
        result.fail(
            "samples from the whole of the posterior",
            f"In {len(runs)} runs, no sample reached the outer 1% at one end of "
            f"{VIEWS[reached.all(axis=1).argmin()]}. The tails belong to the posterior too.",
        )
    elif gap <= leniency * PASS[number]:
        view = VIEWS[np.abs(np.mean(errors, axis=0)).max(axis=1).argmax()]
        explanation = (
            f"The samples' cumulative distribution erred in the same way on {len(runs)} runs, by "
            f"{bias:.0%} on average, most of all in {view}. Chance would have averaged out."
        )
    else:
        view = VIEWS[np.abs(errors).max(axis=2).mean(axis=0).argmax()]
        times = f"over {len(runs)} runs" if number else "in this run"
        explanation = (
            f"The samples' cumulative distribution missed the exact one by {gap:.0%} {times}, "
            f"most of all in {view}. Chance does not explain that in a chain of the stated length."
        )
    returned = _summary(samples.mean(axis=0), samples.std(axis=0))
    with sign_of(symptom(runs)):
        result.fail(_summary(posterior.mean, posterior.sd), explanation, returned=returned)


def _most_bias(runs: list[tuple[Array, Posterior]]) -> float:
    if len(runs) < MOST_RUNS:
        return BIAS
    return max(LAST_BIAS, NOISE_MARGIN * 0.5 / math.sqrt(sum(len(samples) for samples, _ in runs)))


def _closest(samples: Array, posteriors: Iterable[Posterior]) -> Posterior:
    """Right posteriors differ only by a shift, which shows along the narrow axis."""
    centre = samples.mean(axis=0)
    return min(posteriors, key=lambda posterior: abs(posterior.whitened(centre)[0]))


def _stray(samples: Array, posterior: Posterior) -> Array | None:
    """A sample where the posterior has no probability to speak of."""
    # A stray is either far from the mean, or just beyond an edge of the prior.
    edges = samples[[*samples.argmin(axis=0), *samples.argmax(axis=0)]]
    suspects = np.concatenate([posterior.furthest(samples, 100), edges])
    chi2 = posterior.chi2(suspects)
    return suspects[chi2.argmax()] if chi2.max() > STRAY_CHI2 else None


def _summary(mean: Array, sd: Array) -> str:
    return "samples of " + " and ".join(f"{m:.3f} ± {s:.3f}" for m, s in zip(mean, sd, strict=True))
