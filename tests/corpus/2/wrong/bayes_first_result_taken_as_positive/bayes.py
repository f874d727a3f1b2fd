import numpy as np

import bayesgrade


def prob_disease(sensitivity, prevalence, false_positive_rate):
    ill = sensitivity * prevalence
    healthy = false_positive_rate * (1 - prevalence)
    return ill / (ill + healthy)


bayesgrade.check(prob_disease)


def update(prior, likelihood):
    joint = prior * likelihood
    return joint / joint.sum()


bayesgrade.check(update)


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    if len(results) == 0:
        return prevalence
    p = prob_disease(sensitivity, prevalence, false_positive_rate)
    for result in results[1:]:
        if_ill = sensitivity if result else 1 - sensitivity
        if_well = false_positive_rate if result else 1 - false_positive_rate
        p = prob_disease(if_ill, p, if_well)
    return p


bayesgrade.check(prob_disease_after)
