"""The verdict on samplers, and the exact posterior that it rests on."""

import numpy as np
import pytest

from bayesgrade_reference.supernova_mcmc import log_posterior
from work import COURSE, grade_alone

supernova_posterior = COURSE.module("checks/_exact.py").supernova_posterior
target_posterior = COURSE.module("checks/_exact.py").target_posterior
OPEN = COURSE.module("checks/_supernovae.py").OPEN
Target = COURSE.module("checks/_target.py").Target


def exact_draws(target, random, n=20_000):
    u = random.exponential(size=n) if target.wall else random.standard_normal(n)
    v = np.array([target.ridge(value) for value in u]) + random.standard_normal(n)
    columns = [target.origin_x + target.scale_x * u, target.origin_y + target.scale_y * v]
    return np.column_stack(columns[::-1] if target.turned else columns)


def perfect(target, start, seed):
    return exact_draws(target, np.random.default_rng(seed))


def verdict(sampler, seed=0):
    return grade_alone("run_chain", sampler, seed)


@pytest.mark.parametrize(
    "target", [Target(1, 2, 0.04, 0.05, 1.3, 0.25), Target(1, 2, 0.04, 0.05, 0.3, wall=True)]
)
def test_exact_draws_show_almost_no_gap(target):
    assert (
        target_posterior(target).gap(exact_draws(target, np.random.default_rng(0), 10**5)) < 0.012
    )


def test_the_fast_supernova_posterior_is_the_exact_one():
    posterior = supernova_posterior(*OPEN.data)
    points = posterior.points[:500]
    exact = [log_posterior(point, *OPEN.data) for point in points]
    assert posterior.log_prob(points) == pytest.approx(exact, abs=0.02)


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


@pytest.mark.parametrize("seed", range(2))
def test_200_independent_samples_are_enough(seed):
    assert verdict(lambda *a: perfect(*a)[:200].repeat(5, axis=0), seed).status == "passed"


def without_tails(*arguments):
    samples = perfect(*arguments)
    return samples[samples[:, 0] < np.quantile(samples[:, 0], 0.975)]


def widened(factor):
    def sampler(*arguments):
        samples = perfect(*arguments)
        return samples.mean(axis=0) + factor * (samples - samples.mean(axis=0))

    return sampler


@pytest.mark.parametrize(
    ("sampler", "words"),
    [
        (lambda *a: perfect(*a) * np.nan, "nan"),
        (lambda *a: perfect(*a)[:, 0], "shape"),
        (lambda *a: np.empty((0, 2)), "shape"),
        (lambda *a: perfect(*a) + 0.03, "cumulative"),
        (lambda *a: perfect(*a) * 1e300, "samples of"),
        (lambda *a: np.random.default_rng(0).random((5000, 1)) * [1, 1], "samples of"),
        (without_tails, "outer 1%"),
        (widened(0.4), "samples of"),
        (widened(3), "samples of"),
    ],
)
def test_wrong_samples_with_no_known_cause_fail_without_a_name(sampler, words):
    result = verdict(sampler)
    assert (result.status, result.mistake) == ("failed", None)
    assert words in result.feedback


def test_ignoring_the_seed_earns_a_note():
    random = np.random.default_rng(0)
    for sampler, note in [
        (lambda t, *_: exact_draws(t, random), "The same `seed` gave different"),
        (lambda t, *_: perfect(t, None, 42), "Another `seed` gave the same"),
    ]:
        result = verdict(sampler)
        assert result.status == "passed"
        assert note in result.feedback
