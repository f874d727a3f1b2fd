import math
from functools import partial

import numpy as np


def update(prior, likelihood):
    weights = np.asarray(prior) * np.asarray(likelihood)
    return weights / weights.sum()


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    odds = prevalence
    ratios = {
        True: sensitivity / false_positive_rate,
        False: (1 - sensitivity) / (1 - false_positive_rate),
    }
    odds *= math.prod(ratios[bool(result)] for result in results)
    return odds / (1 + odds)


HISTORIES = {"+": [True], "-": [False], "++": [True, True]}
SCENARIOS = {signs: partial(prob_disease_after, tests) for signs, tests in HISTORIES.items()}


def prob_disease(sensitivity, prevalence, false_positive_rate):
    return SCENARIOS["+"](sensitivity, prevalence, false_positive_rate)
