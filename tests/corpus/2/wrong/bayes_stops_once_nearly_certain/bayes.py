import numpy as np


def prob_disease(sens, prev, fpr):
    return sens * prev / (sens * prev + fpr * (1 - prev))


def update(prior, likelihood):
    evidence = np.dot(prior, likelihood)
    return np.array([p * like / evidence for p, like in zip(prior, likelihood)])


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    p = prevalence
    for positive in results:
        if positive:
            p = prob_disease(sensitivity, p, false_positive_rate)
        else:
            p = prob_disease(1 - sensitivity, p, 1 - false_positive_rate)
        if p > 0.999:
            break
    return p
