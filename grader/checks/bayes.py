"""Bayes' theorem and the medical test."""

import numpy as np

from bayesgrade.authoring import Failure, Function, Task, one_of

from . import _hypotheses
from ._inputs import factor, lists, probability
from ._types import Reference

RTOL = 1e-6
ATOL = 1e-15  # what 1 − x loses to rounding, in a formula that is right

prob_disease = Task(
    points=3,
    hint="Of 1000 people, how many are ill and test positive? How many are healthy and do?",
    rtol=RTOL,
    atol=ATOL,
)


prob_disease.example(
    0.9,
    0.01,
    0.05,
    gives=2 / 13,
    says="With these rates, 2 of every 13 people who test positive are ill.",
)


@prob_disease.property(rate=probability, prevalence=probability)
def useless_test(f: Function, rate: float, prevalence: float) -> None:
    """A test that is positive as often for the healthy as for the ill tells you nothing."""
    f(rate, prevalence, rate).expect(prevalence)


@prob_disease.comparison(
    12,
    sensitivity=_hypotheses.sensitivities,
    prevalence=_hypotheses.prevalences,
    false_positive_rate=_hypotheses.alarms,
)
def other_tests(f: Function, reference: Reference, **rates: float) -> None:
    """The answer is right for other tests and other diseases."""
    f(*rates.values()).expect(reference(*rates.values()))


update = Task(
    points=3,
    hint="Exactly one of the hypotheses is true, both before and after you see the data.",
    rtol=RTOL,
    atol=ATOL,
)


update.example(
    np.array([0.5, 0.3, 0.2]),
    np.array([0.1, 0.5, 0.25]),
    gives=[0.2, 0.6, 0.2],
    says="Data that are likeliest under the second hypothesis move belief towards it.",
)


@update.property(weights=lists(probability, 2, 5), likelihood=factor)
def equal_likelihoods(f: Function, weights: list[float], likelihood: float) -> None:
    """Data that are equally likely under every hypothesis leave the prior as it was."""
    prior = np.array(weights) / sum(weights)
    f(prior, np.full(len(prior), likelihood)).expect(prior)


@update.comparison(given=_hypotheses.updates)
def any_hypotheses(f: Function, reference: Reference, given: _hypotheses.Update) -> None:
    """The posterior is right for any number of hypotheses, however likely or unlikely."""
    f(*given).expect(reference(*given))


prob_disease_after = Task(
    points=4,
    hint="The posterior after one test is the prior for the next. What does a negative test say?",
    rtol=RTOL,
    atol=ATOL,
)


@prob_disease_after.worked_example
def two_tests(f: Function) -> None:
    """With these rates, two positives give 77%, and a positive and a negative 1.9%."""
    f([True, True], 0.9, 0.01, 0.05).expect(36 / 47)
    f([True, False], 0.9, 0.01, 0.05).expect(4 / 213)


@prob_disease_after.property(4, prevalence=probability)
def no_tests(f: Function, prevalence: float) -> None:
    """Before any test, the probability is the prevalence."""
    with Failure.diagnosed_as("no_tests_mishandled"):
        f([], 0.8, prevalence, 0.1).expect(prevalence)


@prob_disease_after.property(results=lists(one_of(True, False), 2, 5), prevalence=probability)
def order_of_tests(f: Function, results: list[bool], prevalence: float) -> None:
    """The order of the tests does not matter: the answer is the same with them reversed."""
    forwards = f(results, 0.8, prevalence, 0.3).number()
    f(results[::-1], 0.8, prevalence, 0.3).expect(forwards)


@prob_disease_after.comparison(given=_hypotheses.runs_of_tests)
def mixed_results(f: Function, reference: Reference, given: _hypotheses.Tests) -> None:
    """The answer is right for any run of positive and negative results."""
    results, *rates = given
    # A right formula may work with 1 − P(D), and so lose digits after a run of negatives.
    low = f.task.right_answer(results[: results.index(True) if True in results else 0], *rates)
    f(*given).expect(reference(*given), rtol=max(f.task.rtol, 1e-15 / low), atol=f.task.atol)
