import numpy as np

import bayesgrade


def prob_disease(sensitivity, prevalence, false_positive_rate):
    people = 100_000
    ill = people * prevalence
    true_positives = round(ill * sensitivity)
    false_positives = round((people - ill) * false_positive_rate)
    return true_positives / (true_positives + false_positives)


bayesgrade.check(prob_disease)


def update(prior, likelihood):
    joint = prior * likelihood
    return joint / joint.sum()


bayesgrade.check(update)


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    belief = np.array([prevalence, 1 - prevalence])
    positive = np.array([sensitivity, false_positive_rate])
    for result in results:
        belief = update(belief, positive if result else 1 - positive)
    return belief[0]


bayesgrade.check(prob_disease_after)
