import numpy as np

import bayesgrade


def prob_disease(sensitivity, prevalence, false_positive_rate):
    evidence = sensitivity * prevalence + false_positive_rate * (1 - prevalence)
    return round(sensitivity * prevalence / evidence, 7)


bayesgrade.check(prob_disease)


def update(prior, likelihood):
    evidence = np.dot(prior, likelihood)
    return np.array([p * like / evidence for p, like in zip(prior, likelihood)])


bayesgrade.check(update)


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    odds = prevalence / (1 - prevalence)
    for result in results:
        if result:
            odds *= sensitivity / false_positive_rate
        else:
            odds *= (1 - sensitivity) / (1 - false_positive_rate)
    return odds / (1 + odds)


bayesgrade.check(prob_disease_after)
