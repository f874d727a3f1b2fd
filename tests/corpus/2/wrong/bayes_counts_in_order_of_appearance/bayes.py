import numpy as np
from collections import Counter


def prob_disease(sensitivity, prevalence, false_positive_rate):
    ill = sensitivity * prevalence
    healthy = false_positive_rate * (1 - prevalence)
    return ill / (ill + healthy)


def update(prior, likelihood):
    evidence = np.dot(prior, likelihood)
    return np.array([p * like / evidence for p, like in zip(prior, likelihood)])


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    counts = list(Counter(results).values()) + [0, 0]
    n_pos, n_neg = counts[:2]
    ill = prevalence * sensitivity**n_pos * (1 - sensitivity) ** n_neg
    well = (1 - prevalence) * false_positive_rate**n_pos * (1 - false_positive_rate) ** n_neg
    return ill / (ill + well)
