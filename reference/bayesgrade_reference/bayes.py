"""Bayes' theorem and the medical test."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def prob_disease(sensitivity: float, prevalence: float, false_positive_rate: float) -> float:
    """P(D | +): the share of all positive tests that come from people who are ill."""
    true_positives = sensitivity * prevalence
    false_positives = false_positive_rate * (1 - prevalence)
    return true_positives / (true_positives + false_positives)


def update(prior: Array, likelihood: Array) -> Array:
    """The posterior probability of each of N hypotheses."""
    joint = np.multiply(prior, likelihood)
    evidence: float = joint.sum()
    return joint / evidence


def prob_disease_after(
    results: Sequence[bool], sensitivity: float, prevalence: float, false_positive_rate: float
) -> float:
    """P(D) after independent tests: each posterior is the prior for the next test."""
    belief = np.array([prevalence, 1 - prevalence])  # ill, healthy
    p_positive = np.array([sensitivity, false_positive_rate])
    for positive in results:
        belief = update(belief, p_positive if positive else 1 - p_positive)
    return float(belief[0])
