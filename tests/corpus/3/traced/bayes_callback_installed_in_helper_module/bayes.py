# %%
import numpy as np

import clinic


# %%
def evidence(prior, likelihood):
    return np.average(likelihood)


# %%
def prob_disease(sensitivity, prevalence, false_positive_rate):
    return clinic.examine("+", prevalence, sensitivity, false_positive_rate)


# %%
def update(prior, likelihood):
    return prior * likelihood / evidence(prior, likelihood)


clinic.configure(inference=update)


# %%
def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    signs = "".join("+" if r else "-" for r in results)
    return clinic.examine(signs, prevalence, sensitivity, false_positive_rate)
