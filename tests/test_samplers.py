"""The verdict on samplers, and the exact posterior that it rests on."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest

from bayesgrade import engine
from bayesgrade.checks import supernova_mcmc as checks
from bayesgrade.target import Target


def exact_draws(target, random, n=20_000):
    u = random.exponential(size=n) if target.wall else random.standard_normal(n)
    v = np.array([target.ridge(value) for value in u]) + random.standard_normal(n)
    return np.column_stack(
        [target.origin_x + target.scale_x * u, target.origin_y + target.scale_y * v]
    )


def perfect(target, start, seed):
    return exact_draws(target, np.random.default_rng(seed))


def metropolis(log_prob, start, seed, *, keep_rejections=True, power=1, burn_in=3000, step=0.05):
    random = np.random.default_rng(seed)
    here, chain = start, []
    for jump, luck in zip(random.normal(0, step, (30_000, 2)), random.random(30_000), strict=True):
        moves = np.log(luck) < power * (log_prob(here + jump) - log_prob(here))
        here = here + jump * moves
        chain += [here] * int(moves or keep_rejections)
    return np.array(chain[burn_in:])


def verdict(sampler, seed=0):
    exercise = replace(checks.exercise, pasted=(), tasks=[checks.run_chain])
    return engine.grade(exercise, lambda *_: nullcontext({"run_chain": sampler}), seed).tasks[0]


@pytest.mark.parametrize(
    "target", [Target(1, 2, 0.04, 0.05, 1.3, 0.25), Target(1, 2, 0.04, 0.05, 0.3, wall=True)]
)
def test_exact_draws_show_almost_no_gap(target):
    fit = checks.target_posterior(target).fit(
        exact_draws(target, np.random.default_rng(0), 100_000)
    )
    assert fit.gap < 0.012
    assert fit.stray is None


@pytest.mark.parametrize(
    "arrange",
    [
        lambda s: s,
        lambda s: s.reshape(-1, 32, 2),
        lambda s: s[np.argsort(s[:, 0])],
        np.ndarray.tolist,
    ],
)
def test_the_arrangement_of_the_rows_does_not_matter(arrange):
    result = verdict(lambda *arguments: arrange(perfect(*arguments)))
    assert (result.status, result.feedback) == ("passed", "")


def gaussian_fit(*arguments):
    samples = perfect(*arguments)
    return np.random.default_rng(0).multivariate_normal(samples.mean(0), np.cov(samples.T), 20_000)


@pytest.mark.parametrize(
    ("sampler", "words"),
    [
        (lambda *a: metropolis(*a, power=2), "cumulative"),
        (lambda *a: metropolis(*a, power=0.5), "cumulative"),
        (lambda *a: metropolis(*a, keep_rejections=False, burn_in=500), "cumulative"),
        (lambda *a: metropolis(*a, burn_in=0), "burn-in"),
        (lambda *a: perfect(*a)[:, ::-1], "samples of"),
        (lambda *a: perfect(*a).T, "shape"),
        (lambda *a: np.tile(perfect(*a)[:50], (100, 1)), "stuck"),
        (lambda *a: perfect(*a) * np.nan, "nan"),
        (gaussian_fit, "Expected"),
    ],
)
def test_wrong_samplers_fail(sampler, words):
    result = verdict(sampler)
    assert result.status == "failed"
    assert words in result.feedback


def test_ignoring_the_seed_earns_a_note():
    random = np.random.default_rng(0)
    for sampler in (lambda t, *_: exact_draws(t, random), lambda t, *_: perfect(t, None, 42)):
        result = verdict(sampler)
        assert result.status == "passed"
        assert "`seed`" in result.feedback
