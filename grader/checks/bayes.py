"""Bayes' theorem and the medical test."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bayesgrade.authoring import Failure, Function, StudentFunction, Task

from . import _hypotheses
from ._inputs import factor, few, probability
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


@few
@given(rate=probability, prevalence=probability)
def test_useless_test(prob_disease: StudentFunction, rate: float, prevalence: float) -> None:
    """A test that is positive as often for the healthy as for the ill tells you nothing."""
    assert prob_disease(rate, prevalence, rate) == prob_disease.approx(prevalence)


@prob_disease.comparison(
    100,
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


@few
@given(weights=st.lists(probability, min_size=2, max_size=5), likelihood=factor)
def test_equal_likelihoods(
    update: StudentFunction, weights: list[float], likelihood: float
) -> None:
    """Data that are equally likely under every hypothesis leave the prior as it was."""
    prior = np.array(weights) / sum(weights)
    assert update(prior.copy(), np.full(len(prior), likelihood)) == update.approx(prior)


@update.comparison(100, given=_hypotheses.updates)
def any_hypotheses(f: Function, reference: Reference, given: _hypotheses.Update) -> None:
    """The posterior is right for any number of hypotheses, however likely or unlikely."""
    f(*given).expect(reference(*given))


prob_disease_after = Task(
    points=4,
    hint="The posterior after one test is the prior for the next. What does a negative test say?",
    rtol=RTOL,
    atol=ATOL,
)


def test_two_tests(prob_disease_after: StudentFunction) -> None:
    """With these rates, two positives give 77%, and a positive and a negative 1.9%."""
    assert prob_disease_after([True, True], 0.9, 0.01, 0.05) == prob_disease_after.approx(36 / 47)
    assert prob_disease_after([True, False], 0.9, 0.01, 0.05) == prob_disease_after.approx(4 / 213)


@settings(max_examples=4)
@given(prevalence=probability)
def test_no_tests(prob_disease_after: StudentFunction, prevalence: float) -> None:
    """Before any test, the probability is the prevalence."""
    with Failure.diagnosed_as("no_tests_mishandled"):
        assert prob_disease_after([], 0.8, prevalence, 0.1) == prob_disease_after.approx(prevalence)


@few
@given(results=st.lists(st.booleans(), min_size=2, max_size=5), prevalence=probability)
@example(results=[True, True, False], prevalence=0.1)
def test_order_of_tests(
    prob_disease_after: StudentFunction, results: list[bool], prevalence: float
) -> None:
    """The order of the tests does not matter: the answer is the same with them reversed."""
    forwards = prob_disease_after.judged(results, 0.8, prevalence, 0.3).number()
    answer = prob_disease_after(results[::-1], 0.8, prevalence, 0.3)
    assert answer == prob_disease_after.approx(forwards)


@prob_disease_after.comparison(100, given=_hypotheses.runs_of_tests)
def mixed_results(f: Function, reference: Reference, given: _hypotheses.Tests) -> None:
    """The answer is right for any run of positive and negative results."""
    results, *rates = given
    # A right formula may work with 1 − P(D), and so lose digits after a run of negatives.
    low = f.task.right_answer(results[: results.index(True) if True in results else 0], *rates)
    f(*given).expect(reference(*given), rtol=max(f.task.rtol, 1e-15 / low), atol=f.task.atol)
