# %%
from functools import partial

import numpy as np


# %%
def prob_disease(sensitivity, prevalence, false_positive_rate):
    return one_positive(sensitivity, prevalence, false_positive_rate)


# %%
def update(prior, likelihood):
    joint = prior * likelihood
    return joint / np.sum(joint)


# %%
def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    odds = prevalence
    for positive in results:
        if positive:
            odds *= sensitivity / false_positive_rate
        else:
            odds *= (1 - sensitivity) / (1 - false_positive_rate)
    return odds / (1 + odds)


# %%
one_positive = partial(prob_disease_after, [True])
