import numpy as np


def prob_disease(sens, prev, fpr):
    return sens * prev / (sens * prev + fpr * (1 - prev))


def update(prior, likelihood):
    if np.sum(prior) != 1:
        raise ValueError("the prior must sum to 1")
    posterior = prior * likelihood
    return posterior / np.sum(posterior)


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    odds = prevalence / (1 - prevalence)
    for result in results:
        if result:
            odds *= sensitivity / false_positive_rate
        else:
            odds *= (1 - sensitivity) / (1 - false_positive_rate)
    return odds / (1 + odds)
