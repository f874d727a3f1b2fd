import numpy as np


def prob_disease(sensitivity, prevalence, false_positive_rate):
    ill = sensitivity * prevalence
    healthy = false_positive_rate * (1 - prevalence)
    return ill / (ill + healthy)


def update(prior, likelihood):
    joint = prior * likelihood
    return joint / joint.sum()


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    gain = abs(np.log(sensitivity / false_positive_rate))
    loss = abs(np.log((1 - sensitivity) / (1 - false_positive_rate)))
    score = np.log(prevalence / (1 - prevalence))
    for result in results:
        score += gain if result else -loss
    return 1 / (1 + np.exp(-score))
