"""Judging a sampler by its samples alone. `docs/explanation/samplers.md` gives the method."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple, NoReturn

import numpy as np

from bayesgrade.authoring.posterior import Posterior
from bayesgrade.authoring.result import Result
from bayesgrade.core.errors import Failure
from bayesgrade.core.showing import show
from bayesgrade.core.values import Array

# The mean gap after each run: pass at or below the first, fail above the second, or run again.
PASS = (0.07, 0.08, 0.09, 0.10, 0.10, 0.11, 0.11, 0.12)
FAIL = (0.26, 0.19, 0.17, 0.15, 0.15, 0.14, 0.13, 0.12)
# Leaving out rejected moves distorts a chain by less than that, but in the same way on every run.
# So a chain that never repeats a row must also have a small bias, from which noise averages out.
BIAS, LAST_BIAS = 0.04, 0.055
# Few rows leave noise in the bias, with an sd of at most 0.5/√rows. So many sds are allowed.
NOISE_MARGIN = 5.5
LEAST_DISTINCT = 200
STRAY_CHI2 = 50
MOST_RUNS = len(PASS)


class Chain(NamedTuple):
    samples: Array
    posterior: Posterior
    result: Result


Symptom = Callable[[list[Chain], bool], str | None]
"""Names a known mistake, from the runs and whether the last had too few different rows."""


def expect_samples(
    run: Callable[[int], tuple[Result, Iterable[Posterior]]],
    *,
    leniency: float = 1,
    symptom: Symptom = lambda *_: None,
) -> None:
    """Run a sampler until it is clearly right or wrong, which takes at most eight runs.

    `run(number)` gives the result and the posteriors that would be right, of which the closest
    counts. Give each run fresh data, so that a sampler that ignores its seed has fresh luck.
    `leniency` multiplies the gaps that are allowed, and above 1 excuses the tails.
    """
    runs: list[Chain] = []
    errors: list[Array] = []
    strays = thin = 0
    reached = np.array(leniency > 1)
    for number in range(MOST_RUNS):
        runs.append(_with_closest(*run(number)))
        samples, posterior, result = runs[-1]
        # A row or two may repeat by chance. Like a stray, that spoils one run, and two fail.
        thin += (is_thin := not _has_enough(samples, LEAST_DISTINCT))
        if is_thin and (thin > 1 or not _has_enough(samples, LEAST_DISTINCT // 2)):
            with Failure.diagnosed_as(symptom(runs, True)):
                _fail_as_too_few(result, samples)
        errors.append(posterior.errors(samples))
        reached = reached | posterior.reaches(samples)
        stray = _stray(samples, posterior)
        strays += stray is not None

        gap, bias = np.abs(errors).max(axis=(1, 2)).mean(), np.abs(np.mean(errors, axis=0)).max()
        is_close = gap <= leniency * PASS[number]
        is_clean = not (is_thin or stray is not None) or (number + 1 == MOST_RUNS and strays < 2)
        is_unbiased = bias <= leniency * _most_bias(runs) or _has_repeats(samples)
        if is_close and is_clean and is_unbiased and reached.all():
            return
        if gap > leniency * FAIL[number] or strays >= 2:
            break

    if stray is not None and (strays >= 2 or gap <= leniency * FAIL[number]):
        explanation = (
            f"Some samples, such as {show(stray.round(3))}, lie where there is no probability to "
            "speak of."
        )
    elif is_close and not reached.all():
        result.fail(
            "samples from the whole of the posterior",
            f"In {len(runs)} runs, no sample reached the outer 1% at one end of "
            f"{posterior.views[reached.all(axis=1).argmin()]}. The tails belong to the posterior "
            "too.",
        )
    elif is_close:
        view = posterior.views[np.abs(np.mean(errors, axis=0)).max(axis=1).argmax()]
        explanation = (
            f"The samples' cumulative distribution erred in the same way on {len(runs)} runs, by "
            f"{bias:.0%} on average, most of all in {view}. Chance would have averaged out."
        )
    else:
        view = posterior.views[np.abs(errors).max(axis=2).mean(axis=0).argmax()]
        times = f"over {len(runs)} runs" if number else "in this run"
        explanation = (
            f"The samples' cumulative distribution missed the exact one by {gap:.0%} {times}, "
            f"most of all in {view}. Chance does not explain that in a chain of the stated length."
        )
    returned = _summary(samples.mean(axis=0), samples.std(axis=0))
    with Failure.diagnosed_as(symptom(runs, False)):
        result.fail(_summary(posterior.mean, posterior.sd), explanation, returned=returned)


def expect_enough(result: Result, parameters: int) -> None:
    """A test so loose that one run decides it."""
    if not _has_enough(samples := result.samples(parameters), LEAST_DISTINCT // 2):
        _fail_as_too_few(result, samples)


def gap_between(ours: Array, theirs: Array) -> float:
    """The largest difference between two sets of samples, in the distribution of any parameter."""
    marks = np.quantile(np.concatenate([ours, theirs]), np.linspace(0.02, 0.98, 49), axis=0)
    first, second = ([np.mean(s <= mark, axis=0) for mark in marks] for s in (ours, theirs))
    return float(np.abs(np.subtract(first, second)).max())


def _with_closest(result: Result, posteriors: Iterable[Posterior]) -> Chain:
    """Right posteriors differ only by a shift, which shows along the narrow axis."""
    posteriors = list(posteriors)
    centre = (samples := result.samples(len(posteriors[0].mean))).mean(axis=0)
    return Chain(samples, min(posteriors, key=lambda p: abs(p.whitened(centre)[0])), result)


def _distinct_rows(samples: Array) -> int:
    ordered = samples[np.lexsort(samples.T)]
    return 1 + int(np.any(ordered[1:] != ordered[:-1], axis=1).sum())


def _has_enough(samples: Array, least: int) -> bool:
    # Most chains prove this in their last rows, which saves sorting them all.
    return _distinct_rows(samples[-10 * least :]) >= least or _distinct_rows(samples) >= least


def _has_repeats(samples: Array) -> bool:
    """Whether rows recur as they do after rejected moves, and not just once or twice."""
    return _distinct_rows(samples) < 0.99 * len(samples)


def _fail_as_too_few(result: Result, samples: Array) -> NoReturn:
    count = f"Of {len(samples)} rows, only {_distinct_rows(samples)} are different."
    result.fail(f"at least {LEAST_DISTINCT} different samples", count)


def _most_bias(runs: list[Chain]) -> float:
    if len(runs) < MOST_RUNS:
        return BIAS
    return max(LAST_BIAS, NOISE_MARGIN * 0.5 / math.sqrt(sum(len(run.samples) for run in runs)))


def _stray(samples: Array, posterior: Posterior) -> Array | None:
    """A sample where the posterior has no probability to speak of."""
    # A stray is either far from the mean, or just beyond an edge of the prior.
    edges = samples[[*samples.argmin(axis=0), *samples.argmax(axis=0)]]
    suspects = np.concatenate([posterior.furthest(samples, 100), edges])
    chi2 = posterior.chi2(suspects)
    return suspects[chi2.argmax()] if chi2.max() > STRAY_CHI2 else None


def _summary(mean: Array, sd: Array) -> str:
    places = [max(3, 1 - math.floor(math.log10(s))) if 1e-20 < s < 1 else 3 for s in sd]
    each = (f"{m:.{n}f} ± {s:.{n}f}" for m, s, n in zip(mean, sd, places, strict=True))
    return f"samples of {' and '.join(each)}"
