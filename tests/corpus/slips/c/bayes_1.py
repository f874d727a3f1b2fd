# %%
import numpy as np


# %%
def prob_disease(sensitivity, prevalence, false_positive_rate):
    true_pos = sensitivity * prevalence
    false_pos = false_positive_rate * (1 - prevalence)
    return true_pos / (true_pos + false_pos)


# %%
def update(prior, likelihood):
    evidence = 0
    for i in range(len(prior)):
        evidence += prior[i] * likelihood[i]
    posterior = []
    for k in range(len(prior)):
        posterior.append(prior[k] * likelihood[k] / evidence)
    return posterior


# %%
def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    belief = [prevalence, 1 - prevalence]  # ill, healthy
    for result in results:
        if result:
            like = [sensitivity, false_positive_rate]
        else:
            like = [1 - sensitivity, 1 - false_positive_rate]
        belief = update(belief, like)
    return belief[0]
