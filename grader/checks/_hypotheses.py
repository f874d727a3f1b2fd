"""The domains of the exercise on Bayes' theorem."""

from functools import partial

import numpy as np

from bayesgrade.authoring import Domain

from ._inputs import between, changing, fractions
from ._types import Array, Random

Update = tuple[Array, Array]
Tests = tuple[list[bool], float, float, float]

sensitivities = fractions(between(0.55, 0.89, 2), between(0.9, 0.999, 6), between(0.1, 0.45, 2))
prevalences = fractions(
    between(0.02, 0.48, 2), between(0.52, 0.98, 2), between(0.002, 0.009, 2), between(2e-5, 9e-4, 6)
)
alarms = fractions(between(0.06, 0.45, 2), between(0.5, 0.9, 2), between(0.001, 0.04, 6))


def _hypotheses(random: Random, n: int = 5, scale: float = 1, ruled_out: bool = False) -> Update:
    shares = max(200, 20 * n)
    prior = (random.multinomial(shares - n, random.dirichlet(np.ones(n))) + 1) / shares
    likelihood = scale * (1 + random.choice(98, n, replace=n > 98)) / 100
    if ruled_out:
        prior[0], prior[1], likelihood[2] = 0, prior[0] + prior[1], 0
    return prior, likelihood


def _given(prior: list[float] | None, likelihood: list[float] | None, random: Random) -> Update:
    drawn = _hypotheses(random, len(prior or likelihood or []))
    weights = np.array(prior or drawn[0], dtype=float)
    return weights / weights.sum(), np.array(likelihood or drawn[1], dtype=float)


updates = Domain[Update](
    [partial(_hypotheses, n=n, scale=scale) for n, scale in [(2, 1), (3, 0.01), (4, 1)]]
    + [partial(_hypotheses, n=n, ruled_out=True) for n in (6, 9, 40)],
    {
        "a single hypothesis": partial(_hypotheses, n=1),
        "very many hypotheses": partial(_hypotheses, n=1200),
        "tiny likelihoods, as from a lot of data": partial(_hypotheses, scale=1e-200),
        "a uniform prior": partial(_given, [1, 1, 1, 1], None),
        "a prior that is almost uniform": partial(_given, [1, 1.0002, 0.9999], None),
        "a prior that is certain": partial(_given, [0, 1, 0], None),
        "likelihoods that tie": partial(_given, None, [0.3, 0.3, 0.6, 0.6, 0.1]),
        "likelihoods that sum to 1": partial(_given, None, [0.7, 0.2, 0.1]),
        "likelihoods of 0 and 1": partial(_given, None, [0, 1, 1, 0]),
        "very unequal likelihoods": partial(_given, None, [1e-5, 0.9, 1e-11, 1e-8]),
        "data that favour a hypothesis with a tiny prior": partial(
            _given, [1, 1e-20, 3e-14], [1e-21, 0.8, 2e-7]
        ),
        "data that favour a hypothesis that is ruled out": partial(
            _given, [0, 0.3, 0.7], [0.9, 1e-30, 3e-30]
        ),
    },
    {"prior": changing(0, np.flip), "likelihood": changing(1, np.sqrt)},
)


def _tests(signs: str, random: Random, rates: tuple[float, float, float] | None = None) -> Tests:
    """A `?` among the signs is a result by chance."""
    results = [sign == "+" or (sign == "?" and random.rand() < 0.5) for sign in signs]
    if rates:
        # The seed moves each rate a little, and leaves it as near to 0 or 1 as it was.
        hit, prior, alarm = (r + min(r, 1 - r) * random.randint(-9, 10) / 1000 for r in rates)
        return results, hit, prior, alarm
    prior = prevalences.usual[random.randint(3)](random)
    return results, sensitivities.usual[0](random), prior, alarms.usual[0](random)


# Updating one test at a time is right, and loses digits once P(D) is within 1e-8 of 1. Multiplying
# the likelihoods is right too, and underflows. No run here goes as far as either.
runs_of_tests = Domain[Tests](
    [
        partial(_tests, signs)
        for signs in ("+", "-", "--", "-++", "+++-", "+-+", "??-+?", "+?????-")
    ],
    {
        words: partial(_tests, signs, rates=rates)
        for words, signs, rates in [
            ("no tests at all", "", (0.7, 2e-9, 0.2)),
            ("a very rare disease", "++-+", (0.95, 2e-9, 0.01)),
            ("a disease that nearly everyone has", "---", (0.99, 1 - 2e-6, 0.1)),
            ("a test that almost never misses", "+-+", (1 - 2e-7, 0.3, 0.01)),
            ("a test with almost no false alarms", "+-", (0.9, 1e-4, 2e-9)),
            ("a test that the healthy fail more often", "+--+-", (0.2, 0.35, 0.7)),
            ("a test that is no better than a coin", "++-", (0.45, 0.2, 0.5)),
            (
                "negatives that all but rule it out, then positives",
                "-" * 11 + "+" * 9,
                (0.9, 0.01, 0.05),
            ),
            (
                "positives that all but prove it, then negatives",
                "+" * 7 + "-" * 8,
                (0.9, 0.01, 0.05),
            ),
            ("a long run of negatives", "-" * 25, (0.6, 0.1, 0.2)),
            ("a long run of positives", "+" * 40, (0.9, 0.01, 0.05)),
            ("hundreds of weak tests", "+" * 20 + "?" * 260 + "+" * 20, (0.515, 0.2, 0.49)),
            (
                "hundreds of weak tests, nearly all positive",
                "+" * 290 + "-" * 3,
                (0.97, 0.01, 0.95),
            ),
        ]
    },
    {
        "results": changing(0, lambda results: [not results[0], *results[1:]]),
        "sensitivity": changing(1, lambda rate: rate + 0.001),
        "prevalence": changing(2, lambda rate: rate / 2),
        "false_positive_rate": changing(3, lambda rate: rate + 0.001),
    },
    start=partial(_tests, "++-"),
)
