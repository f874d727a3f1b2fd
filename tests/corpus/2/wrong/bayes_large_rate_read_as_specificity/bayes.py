import numpy as np


def prob_disease(sensitivity, prevalence, false_positive_rate):
    specificity = max(false_positive_rate, 1 - false_positive_rate)
    hits = sensitivity * prevalence
    alarms = (1 - specificity) * (1 - prevalence)
    return hits / (hits + alarms)


def update(prior, likelihood):
    evidence = np.dot(prior, likelihood)
    return np.array([p * like / evidence for p, like in zip(prior, likelihood)])


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    belief = np.array([prevalence, 1 - prevalence])
    positive = np.array([sensitivity, false_positive_rate])
    for result in results:
        belief = update(belief, positive if result else 1 - positive)
    return belief[0]
