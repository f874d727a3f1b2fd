import numpy as np


def prob_disease(sensitivity, prevalence, false_positive_rate):
    return prob_disease_after([True], sensitivity, prevalence, false_positive_rate)


def update(prior, likelihood):
    weights = prior * likelihood
    evidence = np.sum(likelihood)
    return weights / evidence


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    belief = np.array([prevalence, 1 - prevalence])
    positive = np.array([sensitivity, false_positive_rate])
    for result in results:
        belief = update(belief, positive if result else 1 - positive)
    return belief[0]
