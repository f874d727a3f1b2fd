# %%
from itertools import accumulate

import numpy as np


# %%
def prob_disease(sensitivity, prevalence, false_positive_rate):
    return prob_disease_after([True], sensitivity, prevalence, false_positive_rate)


# %%
def update(prior, likelihood):
    evidence = np.dot(prior, likelihood)
    return np.round(prior * likelihood / evidence, 4)


# %%
def history(start, observations, step=update):
    """The belief before any data, and after each observation."""
    return list(accumulate(observations, step, initial=start))


# %%
def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    plus = np.array([sensitivity, false_positive_rate])
    observations = [plus if r else 1 - plus for r in results]
    return history(np.array([prevalence, 1 - prevalence]), observations)[-1][0]
