"""Vectorised style: NumPy alone, with whole-array operations."""

import numpy as np


def prob_disease(sensitivity, prevalence, false_positive_rate):
    weights = np.array([sensitivity, false_positive_rate]) * [prevalence, 1 - prevalence]
    return (weights / weights.sum())[0]


def update(prior, likelihood):
    with np.errstate(divide="ignore"):
        log_joint = np.log(prior) + np.log(likelihood)
    return np.exp(log_joint - np.logaddexp.reduce(log_joint))


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    ratios = np.where(
        results, sensitivity / false_positive_rate, (1 - sensitivity) / (1 - false_positive_rate)
    )
    with np.errstate(divide="ignore"):
        log_odds = np.log(prevalence) - np.log1p(-prevalence) + np.log(ratios).sum()
    return np.exp(-np.logaddexp(0, -log_odds))
