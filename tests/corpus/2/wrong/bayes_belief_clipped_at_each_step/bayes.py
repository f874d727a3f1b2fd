import numpy as np

import bayesgrade


def prob_disease(sens, prev, fpr):
    return sens * prev / (sens * prev + fpr * (1 - prev))


bayesgrade.check(prob_disease)


def update(prior, likelihood):
    evidence = np.dot(prior, likelihood)
    return np.array([p * like / evidence for p, like in zip(prior, likelihood)])


bayesgrade.check(update)


EPS = 1e-6


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    p = prevalence
    for result in results:
        like = np.array([sensitivity, false_positive_rate])
        if not result:
            like = 1 - like
        p = update(np.array([p, 1 - p]), like)[0]
        p = min(max(p, EPS), 1 - EPS)
    return p


bayesgrade.check(prob_disease_after)
