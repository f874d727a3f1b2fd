"""Mistakes with Bayes' theorem."""

import itertools
from collections.abc import Sequence

import numpy as np

from bayesgrade.authoring import mistake_in

from ..bayes import Array, prob_disease, prob_disease_after, update

LECTURE = (0.9, 0.01, 0.05)
SOME_OF_THREE = [c for n in (1, 2, 3) for c in itertools.combinations(range(3), n)]
OTHER_ORDERS = list(itertools.permutations(range(3)))[1:]


def _with_lecture(rates: Sequence[float], fixed: Sequence[int]) -> list[float]:
    return [LECTURE[i] if i in fixed else rate for i, rate in enumerate(rates)]


@mistake_in(prob_disease)
def everyone_healthy(hit: float, prior: float, alarm: float) -> float:
    """Your P(+) lets the whole population give false positives. Only the healthy can, so that
    term needs its own prior, as in the lecture's sum over the two ways to test positive."""
    return hit * prior / (hit * prior + alarm)


@mistake_in(prob_disease, credit=False)
def reversed_conditional(hit: float, prior: float, alarm: float) -> float:
    """This is P(+|D), but the question asks for P(D|+). The two differ in general, and Bayes'
    theorem is what turns one into the other."""
    return hit


@mistake_in(prob_disease)
def specificity_for_false_positives(hit: float, prior: float, alarm: float) -> float:
    """You use the chance that a healthy person tests negative. The third argument is already
    the chance that they test positive."""
    return prob_disease(hit, prior, 1 - alarm)


@mistake_in(prob_disease)
def miss_rate_for_false_positives(hit: float, prior: float, alarm: float) -> float:
    """You take P(+|no D) to be 1 − P(+|D). Those describe different people, so one does not
    follow from the other: that is why the false-positive rate is given."""
    return prob_disease(hit, prior, 1 - hit)


@mistake_in(prob_disease)
def no_evidence(hit: float, prior: float, alarm: float) -> float:
    """This is the chance of being ill and testing positive, among everyone. The patient is known
    to have tested positive, which is what the denominator of Bayes' theorem accounts for."""
    return hit * prior


@mistake_in(prob_disease, credit=False)
def evidence_returned(hit: float, prior: float, alarm: float) -> float:
    """This is P(+), the chance of a positive test, which is only the denominator of Bayes'
    theorem."""
    return hit * prior + alarm * (1 - prior)


@mistake_in(prob_disease, weighted=[True, False])
def true_positives_left_out(hit: float, prior: float, alarm: float, *, weighted: bool) -> float:
    """Your denominator counts only the false positives. P(+) covers everyone who tests positive,
    whether they are ill or not."""
    return hit * prior / (alarm * (1 - prior * weighted))


@mistake_in(prob_disease)
def base_rate_ignored(hit: float, prior: float, alarm: float) -> float:
    """Your answer does not depend on the prevalence, as if the ill and the healthy were equally
    common. Each group needs its own prior: that is the point of the lecture's medical test."""
    return prob_disease(hit, 0.5, alarm)


@mistake_in(prob_disease, form=range(2))
def evidence_unweighted(hit: float, prior: float, alarm: float, *, form: int) -> float:
    """Your P(+) adds rates of positive tests without weighting each by how common its group
    is. The lecture's denominator has a prior in both of its terms."""
    return hit * prior / (hit + alarm * (1 - prior * form))


@mistake_in(prob_disease, form=range(3))
def evidence_unbracketed(hit: float, prior: float, alarm: float, *, form: int) -> float:
    """A pair of brackets is missing from the denominator. Python multiplies and divides, from
    left to right, before it adds or subtracts."""
    return (
        hit * prior / hit * prior + alarm * (1 - prior),
        hit * prior / (hit * prior) + alarm * (1 - prior),
        hit * prior / (hit * prior + alarm * 1 - prior),
    )[form]


@mistake_in(prob_disease)
def healthy_given_positive(hit: float, prior: float, alarm: float) -> float:
    """This is the chance of being healthy after a positive test. Check which hypothesis is in
    the numerator."""
    return 1 - prob_disease(hit, prior, alarm)


@mistake_in(prob_disease, form=range(2))
def percent(hit: float, prior: float, alarm: float, *, form: int) -> float:
    """You work in percent. Here every probability, given or returned, is a fraction of 1."""
    if form:
        return prob_disease(hit / 100, prior / 100, alarm / 100)
    return 100 * prob_disease(hit, prior, alarm)


@mistake_in(prob_disease, fixed=SOME_OF_THREE, credit=False)
def lecture_numbers(*rates: float, fixed: Sequence[int]) -> float:
    """A number from the lecture's example stands in for one of the arguments. Look for a typed
    constant, or a global variable whose name is close to the parameter's."""
    return prob_disease(*_with_lecture(rates, fixed))


@mistake_in(prob_disease, order=OTHER_ORDERS)
def rates_mixed_up(*rates: float, order: Sequence[int]) -> float:
    """One of the three rates is used where another belongs. Check the order of the parameters
    against the starter, and which conditional probability each one is."""
    return prob_disease(*(rates[i] for i in order))


@mistake_in(update)
def posterior_not_normalised(prior: Array, likelihood: Array) -> Array:
    """Your probabilities are in the right proportions, but do not sum to 1. The denominator of
    Bayes' theorem is missing."""
    return prior * likelihood


@mistake_in(update, form=range(6))
def wrong_evidence(prior: Array, likelihood: Array, *, form: int) -> Array:
    """The proportions are right, but what you divide by is not P(data), so they do not sum to 1.
    P(data) covers every hypothesis, each weighted by its prior."""
    joint = prior * likelihood
    sizes = [likelihood.sum(), joint.max(), joint.mean(), len(joint), likelihood.mean()]
    return joint / float([*sizes, np.linalg.norm(joint)][form])


@mistake_in(update, normalised=[True, False], credit=False)
def likelihood_as_posterior(prior: Array, likelihood: Array, *, normalised: bool) -> Array:
    """The prior plays no part in your answer. P(data|hypothesis) alone cannot give
    P(hypothesis|data), unless the hypotheses were equally likely to begin with."""
    return likelihood / float(likelihood.sum() if normalised else 1)


@mistake_in(update, credit=False)
def data_ignored(prior: Array, likelihood: Array) -> Array:
    """You return the prior, so the data have changed nothing. If you work element by element,
    check that the likelihood does not cancel out."""
    return prior


@mistake_in(update)
def prior_added_to_likelihood(prior: Array, likelihood: Array) -> Array:
    """You add the prior and the likelihood. How does the lecture combine two probabilities to get
    the chance that both things happen?"""
    return update(prior + likelihood, np.ones_like(prior))


def _in_turn(
    results: Sequence[bool], prior: float, positive: Sequence[float], negative: Sequence[float]
) -> float:
    """`positive` and `negative` are the likelihoods of that result, for the ill and the healthy."""
    for result in results:
        ill, healthy = positive if result else negative
        prior = prob_disease(ill, prior, healthy)
    return prior


@mistake_in(prob_disease_after)
def negatives_ignored(results: Sequence[bool], *rates: float) -> float:
    """A negative result leaves your probability unchanged. It is data too, with a likelihood of
    its own for the ill and for the healthy."""
    return prob_disease_after([r for r in results if r], *rates)


@mistake_in(prob_disease_after)
def negatives_as_positives(results: Sequence[bool], *rates: float) -> float:
    """Every test raises your probability, whatever its result. A negative one has different
    likelihoods from a positive one."""
    return prob_disease_after([True] * len(results), *rates)


@mistake_in(prob_disease_after)
def results_inverted(results: Sequence[bool], *rates: float) -> float:
    """You treat positive results as negative, and negative ones as positive. True is positive."""
    return prob_disease_after([not r for r in results], *rates)


@mistake_in(prob_disease_after, form=range(5))
def wrong_negative_likelihood(
    results: Sequence[bool], hit: float, prior: float, alarm: float, *, form: int
) -> float:
    """Positive results are right, but not the likelihoods of a negative one. Work out P(−|D) and
    P(−|no D) separately: in each group, the two results must add up to 1."""
    negatives = [(1 - hit, alarm), (hit, 1 - alarm), (1 - alarm, 1 - hit), (alarm, hit)]
    return _in_turn(results, prior, (hit, alarm), [*negatives, (1 - hit, 1)][form])


@mistake_in(prob_disease_after)
def negative_as_complement(results: Sequence[bool], hit: float, p: float, alarm: float) -> float:
    """You take P(D|−) to be 1 − P(D|+), which is really P(no D|+). A negative result needs its
    own use of Bayes' theorem."""
    for positive in results:
        p = prob_disease(hit, p, alarm) if positive else 1 - prob_disease(hit, p, alarm)
    return p


@mistake_in(prob_disease_after)
def prior_not_updated(results: Sequence[bool], *rates: float) -> float:
    """Only the last test counts, because each one starts again from the prevalence. What you
    believe after one test is the prior for the next."""
    return prob_disease_after(results[-1:], *rates)


@mistake_in(prob_disease_after)
def first_test_only(results: Sequence[bool], *rates: float) -> float:
    """Only the first test counts. Is the `return` inside the loop?"""
    return prob_disease_after(results[:1], *rates)


@mistake_in(prob_disease_after)
def posteriors_multiplied(results: Sequence[bool], *rates: float) -> float:
    """You multiply the posteriors of single tests, which counts the prior once for each. For
    independent tests, it is the likelihoods that multiply."""
    return float(np.prod([prob_disease_after([r], *rates) for r in results]))


@mistake_in(prob_disease_after)
def run_not_normalised(results: Sequence[bool], hit: float, prior: float, alarm: float) -> float:
    """This is the chance of being ill and getting these results. It still has to be weighed
    against the chance that a healthy person gets them."""
    return prior * float(np.prod([hit if r else 1 - hit for r in results]))


@mistake_in(prob_disease_after, each_time=[True, False])
def healthy_prior_left_out(
    results: Sequence[bool], hit: float, prior: float, alarm: float, *, each_time: bool
) -> float:
    """In your P(data), the term for the healthy has no prior. Both hypotheses are weighted by
    how probable they were before the test."""
    steps = np.array([(hit, alarm) if r else (1 - hit, 1 - alarm) for r in results]).reshape(-1, 2)
    for ill, healthy in steps if each_time else [steps.prod(axis=0)]:
        prior = everyone_healthy(ill, prior, healthy)
    return prior


@mistake_in(prob_disease_after)
def even_odds_at_first(results: Sequence[bool], hit: float, prior: float, alarm: float) -> float:
    """You start as if the disease were as likely as not. Before any test, all that is known is
    how common it is."""
    return prob_disease_after(results, hit, 0.5, alarm)


@mistake_in(prob_disease_after, fixed=SOME_OF_THREE)
def lecture_test_assumed(results: Sequence[bool], *rates: float, fixed: Sequence[int]) -> float:
    """A number from the lecture's example stands in for one of the arguments. Look for a typed
    constant, or a global variable whose name is close to the parameter's."""
    return prob_disease_after(results, *_with_lecture(rates, fixed))


@mistake_in(prob_disease_after, order=OTHER_ORDERS)
def rates_passed_out_of_order(
    results: Sequence[bool], *rates: float, order: Sequence[int]
) -> float:
    """The three rates are in each other's places. Check the order of the arguments in each call."""
    if order[1] == 1 or not results:
        return prob_disease_after(results, *(rates[i] for i in order))
    hit, p, alarm = rates
    for positive in results:
        given = (hit, p, alarm) if positive else (1 - hit, p, 1 - alarm)
        p = prob_disease(*(given[i] for i in order))
    return p


@mistake_in(prob_disease_after)
def no_tests_mishandled(results: Sequence[bool], *rates: float) -> float:
    """Every run of tests is right, except the empty one. With no data, what is the posterior?"""
    return prob_disease_after(results, *rates) if results else 0.0
