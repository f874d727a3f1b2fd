# %% [markdown]
# # 1. Bayes' theorem
#
# A test for a disease D comes back positive. How likely is it that the patient is ill?
# Probabilities here are fractions, and the test's rates lie strictly between 0 and 1.
#
# Replace each `raise NotImplementedError` with your own code. Keep the functions' names and the
# order of their arguments. Return your answers unrounded; printing them is not enough. You may
# add imports, helper functions and cells of your own.

# %%
import numpy as np


# %%
def prob_disease(sensitivity, prevalence, false_positive_rate):
    """P(D | +), the probability of the disease after one positive test.

    `sensitivity` is P(+ | D), `prevalence` is P(D), and `false_positive_rate` is P(+ | no D).
    """
    raise NotImplementedError


# %%
def update(prior, likelihood):
    """The posterior probabilities of N hypotheses, which sum to 1.

    Both arguments are arrays of length N. `prior` sums to 1, and `likelihood[i]` is
    P(data | hypothesis i).
    """
    raise NotImplementedError


# %%
def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    """P(D) after several independent runs of the same test.

    `results` is a list of bools, True for positive. It may be empty.
    """
    raise NotImplementedError
