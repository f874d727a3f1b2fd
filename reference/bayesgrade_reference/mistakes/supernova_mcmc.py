"""Mistakes with the log-posterior, samplers and samples.

A sampler's mistakes are recognised from its samples, so each explanation fits the sign that the
check looks for, whatever code produced it.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np

from bayesgrade.authoring import mistake_in

from ..supernova_grid import distance_modulus, has_big_bang
from ..supernova_mcmc import Array, log_posterior, run_chain, sample_interval, sample_supernovae
from . import Answer
from ._chi2 import chi2_of
from ._tails import equal_tails
from .supernova_grid import universe_of

LogProb = Callable[[Array], float]


def _in_prior(theta: Array) -> bool:
    return bool(0 <= theta[0] <= 1 and 0 <= theta[1] <= 1.5)


def _where_allowed(value: Any, theta: Array, *data: Array) -> Any:
    return value if np.isfinite(log_posterior(theta, *data)) else -np.inf


@mistake_in(log_posterior, like=chi2_of, without=["one_error_for_all", "one_point_left_out"])
def _with_chi2(chi2: Answer, theta: Array, z: Array, mu: Array, sigma: Array) -> Any:
    return _where_allowed(-chi2(mu - distance_modulus(z, *theta), sigma) / 2, theta, z, mu, sigma)


@mistake_in(log_posterior, like=universe_of)
def _elsewhere(universe: Answer, theta: Array, z: Array, mu: Array, sigma: Array) -> Any:
    chi2 = np.sum(((mu - distance_modulus(z, *universe(*theta))) / sigma) ** 2)
    return _where_allowed(-chi2 / 2, theta, z, mu, sigma)


@mistake_in(log_posterior)
def no_half(*arguments: Array) -> float:
    """Your ln P falls twice as fast as it should, so the posterior is too narrow by √2. Compare
    it with the exponent of a Gaussian."""
    return 2 * log_posterior(*arguments)


@mistake_in(log_posterior)
def halved_twice(*arguments: Array) -> float:
    """Your ln P falls half as fast as it should, so the posterior is too wide by √2. Is the 2
    inside the square, or applied twice?"""
    return log_posterior(*arguments) / 2


@mistake_in(log_posterior, factor=[-1, -2])
def worse_fits_favoured(*arguments: Array, factor: float) -> Any:
    """Your ln P grows with χ², so a sampler would seek out the worst fits. Check its sign."""
    return _where_allowed(factor * log_posterior(*arguments), *arguments)


@mistake_in(log_posterior)
def logarithm_not_taken(*arguments: Array) -> Any:
    """This is the probability itself. Samplers work with its logarithm, which does not
    underflow."""
    return _where_allowed(np.exp(log_posterior(*arguments)), *arguments)


@mistake_in(log_posterior)
def underflow(*arguments: Array) -> Any:
    """Your ln P becomes -inf when χ² passes about 1500, because the exponential is exactly 0 before
    you take its logarithm. Take the logarithm on paper instead."""
    return np.log(np.exp(log_posterior(*arguments)))


@mistake_in(log_posterior)
def prior_not_enforced(theta: Array, z: Array, mu: Array, sigma: Array) -> Any:
    """A universe outside the prior gets an ordinary ln P. A uniform prior is the fitting range, so
    check all four of its edges, and how your conditions are joined."""
    if not has_big_bang(z.max(), *theta):
        return -np.inf
    return -np.sum(((mu - distance_modulus(z, *theta)) / sigma) ** 2) / 2


@mistake_in(log_posterior, value=[0, np.inf, np.nan, -1e10])
def wrong_value_outside_prior(theta: Array, *data: Array, value: float) -> float:
    """You notice a universe outside the prior, but return the wrong value for it. Its probability
    is 0, and this function returns the logarithm."""
    return log_posterior(theta, *data) if _in_prior(theta) else value


@mistake_in(log_posterior)
def prior_too_narrow(theta: Array, *data: Array) -> float:
    """You rule out a universe that the prior allows. Check both ranges, and your test for a big
    bang."""
    return log_posterior(theta, *data) if theta[1] <= 1 else -np.inf


@mistake_in(log_posterior)
def no_big_bang_unhandled(theta: Array, z: Array, mu: Array, sigma: Array) -> float:
    """A corner of the prior has no big bang: E² is negative somewhere on the way to the furthest
    supernova, so there is no distance. A sampler needs to be told that it is impossible."""
    is_lost = _in_prior(theta) and not has_big_bang(z.max(), *theta)
    return np.nan if is_lost else log_posterior(theta, z, mu, sigma)


def _metropolis(log_prob: LogProb, start: Array, seed: int, steps: int, step: float = 0.05) -> Any:
    random = np.random.default_rng(seed)
    jumps, luck = random.normal(0, step, (steps, 2)), np.log(random.random(steps))
    here, log_here, chain = start, log_prob(start), []
    for jump, threshold in zip(jumps, luck, strict=True):
        log_there = log_prob(there := here + jump)
        if threshold < log_there - log_here:
            here, log_here = there, log_there
        chain.append(here)
    return np.array(chain)


def _right(log_prob: LogProb, start: Array, seed: int) -> Any:
    return _metropolis(log_prob, start, seed, 15_000)[1000:]


@mistake_in(run_chain)
def too_narrow(log_prob: LogProb, start: Array, seed: int) -> Any:
    """The samples are too narrow by √2, as they are when ln P is doubled. Look for an extra factor
    in the acceptance test or, if you work out ln P yourself, a missing half."""
    return _right(lambda theta: 2 * log_prob(theta), start, seed)


@mistake_in(run_chain)
def too_wide(log_prob: LogProb, start: Array, seed: int) -> Any:
    """The samples are too wide by √2, as they are when ln P is halved. The half that goes with χ²
    is already part of ln P."""
    return _right(lambda theta: log_prob(theta) / 2, start, seed)


@mistake_in(run_chain)
def burn_in_kept(log_prob: LogProb, start: Array, seed: int) -> Any:
    """The samples include the walk in from the starting point, which says nothing about the
    posterior. Look at a trace to see where the chain settles, and run well beyond that."""
    return _metropolis(log_prob, start, seed, 15_000)


@mistake_in(run_chain, credit=False)
def stuck(log_prob: LogProb, start: Array, seed: int) -> Any:
    """The chain hardly ever moves. Either proposals are nearly always rejected, because they are
    too large or may never go downhill, or one array is stored at every step without a copy."""
    return _metropolis(log_prob, start, seed, 5000, step=3)[500:]


@mistake_in(run_chain, form=range(2))
def too_short(log_prob: LogProb, start: Array, seed: int, *, form: int) -> Any:
    """The chain is worth too few independent samples to map the posterior. Neighbouring samples
    are alike, so it needs many more of them, or steps that cross the posterior sooner."""
    if form:
        return _metropolis(log_prob, start, seed, 6000, step=0.002)[1000:]
    return _metropolis(log_prob, start, seed, 400)[200:]


@mistake_in(run_chain)
def columns_swapped(log_prob: LogProb, start: Array, seed: int) -> Any:
    """The samples are right, but the two parameters are in each other's columns."""
    return _right(log_prob, start, seed)[:, ::-1]


@mistake_in(run_chain, credit=False)
def rows_left_empty(log_prob: LogProb, start: Array, seed: int) -> Any:
    """Many rows are exactly (0, 0), as they were when the array was made. Every step has to fill
    its row, whether or not the chain moves."""
    chain = _metropolis(log_prob, start, seed, 3000)[1000:]
    return chain * np.any(np.diff(chain, axis=0, prepend=0), axis=1, keepdims=True)


@mistake_in(run_chain)
def samples_transposed(log_prob: LogProb, start: Array, seed: int) -> Any:
    """Your array has a row for each parameter. It should have a row for each sample."""
    return _right(log_prob, start, seed).T


@mistake_in(run_chain)
def rejections_not_recorded(log_prob: LogProb, start: Array, seed: int) -> Any:
    """No point in your chain repeats, and the tails are too heavy. After a rejected proposal the
    chain stays where it is, and that counts as a sample: it is how likely places gain weight."""
    chain = _metropolis(log_prob, start, seed, 30_000)[1000:]
    return chain[np.any(np.diff(chain, axis=0, prepend=0), axis=1)]


@mistake_in(run_chain, sign=[-1, 0])
def wanders_off(log_prob: LogProb, start: Array, seed: int, *, sign: int) -> Any:
    """The chain leaves the peak and does not come back, so it does not prefer likelier points.
    Check the direction of the acceptance test, and that it is made for logarithms."""
    return _metropolis(lambda theta: sign * max(log_prob(theta), -1e9), start, seed, 5000)[500:]


@mistake_in(run_chain)
def start_never_replaced(log_prob: LogProb, start: Array, seed: int) -> Any:
    """The chain roams evenly over every point that is likelier than its start. Each proposal has to
    be compared with where the chain is now, so is that ln P updated after a move?"""
    ceiling = log_prob(start)
    return _right(lambda theta: min(log_prob(theta), ceiling), start, seed)


@mistake_in(run_chain, credit=False)
def gaussian_stand_in(log_prob: LogProb, start: Array, seed: int) -> Any:
    """These are draws from a Gaussian with about the right centre and size. The posterior need
    not be a Gaussian, and a chain can follow its real shape."""
    chain = _right(log_prob, start, seed)
    return np.random.default_rng(seed).multivariate_normal(chain.mean(0), np.cov(chain.T), 10_000)


# The supernovae's posterior is too like a Gaussian, and its prior too small, to show these.
@mistake_in(
    sample_supernovae,
    like=run_chain,
    without=["gaussian_stand_in", "wanders_off", "start_never_replaced"],
)
def _on_supernovae(sampler: Answer, z: Array, mu: Array, sigma: Array, seed: int) -> Any:
    log_prob = _tabulated(*(tuple(column) for column in (z, mu, sigma)))
    return sampler(log_prob, np.array([0.7, 0.3]), seed)


@lru_cache(maxsize=16)
def _tabulated(*columns: tuple[float, ...]) -> LogProb:
    """Every mistake walks over the same ground, so each small cell of it is worked out once."""
    data, width = np.array(columns), 0.004

    @cache
    def in_cell(*cell: int) -> float:
        return log_posterior(width * np.array(cell), *data)

    return lambda theta: in_cell(round(theta[0] / width), round(theta[1] / width))


@mistake_in(sample_interval, like=equal_tails)
def _interval(tails: Answer, samples: Array, level: float = 0.68) -> Any:
    return tails(np.sort(samples), np.ones_like(samples), level)


@mistake_in(sample_interval)
def fractions_as_percentiles(samples: Array, level: float = 0.68) -> Any:
    """Both ends are far out in the lower tail. `np.percentile` counts from 0 to 100, while
    `np.quantile` counts from 0 to 1."""
    return np.percentile(samples, [(1 - level) / 2, (1 + level) / 2])


@mistake_in(sample_interval, low=[0, -1, 1], high=[0, -1, 1], last=[0, 1], whole=[int, round])
def samples_not_sorted(
    samples: Array, level: float = 0.68, *, low: int, high: int, last: int, whole: Answer
) -> Any:
    """You pick samples by their place in the chain, which says nothing about their size."""
    tail, n = (1 - level) / 2, len(samples) - last
    return samples[whole(n * tail) + low], samples[whole(n * (1 - tail)) + high]


@mistake_in(sample_interval, whole=[False, True])
def share_of_the_range(samples: Array, level: float = 0.68, *, whole: bool) -> Any:
    """Your interval comes from the smallest and largest samples. It is their density that
    carries the probability, so they have to be counted."""
    margin = 0 if whole else np.ptp(samples) * (1 - level) / 2
    return samples.min() + margin, samples.max() - margin


@mistake_in(sample_interval)
def shortest_interval(samples: Array, level: float = 0.68) -> Any:
    """This is the shortest interval. That is a fair choice, but not the lecture's, which leaves the
    same probability in each tail."""
    ordered, n = np.sort(samples), int(level * len(samples))
    best = np.argmin(ordered[n:] - ordered[:-n])
    return ordered[best], ordered[best + n]


@mistake_in(sample_interval)
def repeats_dropped(samples: Array, level: float = 0.68) -> Any:
    """You count a repeated sample only once. A chain repeats a point in proportion to how likely
    it is, so every copy counts."""
    return sample_interval(np.unique(samples), level)


@mistake_in(sample_interval)
def wrong_default_level(samples: Array, level: float = 0.95) -> Any:
    """This is right whenever a level is given. With none, it should use the starter's default."""
    return sample_interval(samples, level)
