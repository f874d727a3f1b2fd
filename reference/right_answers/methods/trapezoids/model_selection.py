"""The trapezoid rule for each evidence."""

import numpy as np


def evidence(likelihood):
    for length in reversed(likelihood.shape):
        likelihood = np.trapezoid(likelihood, dx=1 / (length - 1))
    return likelihood


def bayes_factor(first, second):
    least = min(first.min(), second.min())
    return evidence(np.exp((least - first) / 2)) / evidence(np.exp((least - second) / 2))
