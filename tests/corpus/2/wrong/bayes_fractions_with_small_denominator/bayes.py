import numpy as np
from fractions import Fraction


def prob_disease(sensitivity, prevalence, false_positive_rate):
    s, p, f = (
        Fraction(value).limit_denominator(1000)
        for value in (sensitivity, prevalence, false_positive_rate)
    )
    return float(s * p / (s * p + f * (1 - p)))


def update(prior, likelihood):
    joint = prior * likelihood
    return joint / joint.sum()


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    odds = prevalence / (1 - prevalence)
    for result in results:
        if result:
            odds *= sensitivity / false_positive_rate
        else:
            odds *= (1 - sensitivity) / (1 - false_positive_rate)
    return odds / (1 + odds)
