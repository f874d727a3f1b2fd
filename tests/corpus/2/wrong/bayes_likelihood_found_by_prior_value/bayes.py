import numpy as np

import bayesgrade


def prob_disease(sensitivity, prevalence, false_positive_rate):
    ill = sensitivity * prevalence
    healthy = false_positive_rate * (1 - prevalence)
    return ill / (ill + healthy)


bayesgrade.check(prob_disease)


def update(prior, likelihood):
    prior = list(prior)
    weights = []
    for p in prior:
        i = prior.index(p)
        weights.append(p * likelihood[i])
    return np.array(weights) / sum(weights)


bayesgrade.check(update)


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    belief = np.array([prevalence, 1 - prevalence])
    positive = np.array([sensitivity, false_positive_rate])
    for result in results:
        belief = update(belief, positive if result else 1 - positive)
    return belief[0]


bayesgrade.check(prob_disease_after)
