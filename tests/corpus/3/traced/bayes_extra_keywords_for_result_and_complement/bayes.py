# %%
import numpy as np


# %%
def prob_disease(sensitivity, prevalence, false_positive_rate, *, positive=True, as_array=False):
    if not positive:
        sensitivity, false_positive_rate = 1 - sensitivity, 1 - false_positive_rate
    ill = sensitivity * prevalence
    healthy = false_positive_rate
    answer = ill / (ill + healthy)
    return np.asarray(answer) if as_array else float(answer)


# %%
def update(prior, likelihood):
    # Each hypothesis against all the others taken together.
    others = 1 - np.eye(len(prior))
    rest = others @ prior
    rival = np.divide(others @ (prior * likelihood), rest, out=np.zeros(len(prior)), where=rest > 0)
    return prob_disease(likelihood, prior, rival, as_array=True)


# %%
def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    belief = prevalence
    for result in results:
        belief = prob_disease(sensitivity, belief, false_positive_rate, positive=result)
    return belief
