# %%
import numpy as np


# %%
def prob_disease(sensitivity, prevalence, false_positive_rate):
    # the two ways of testing positive
    true_pos = sensitivity * prevalence
    false_pos = false_positive_rate * (1 - prevalence)
    return true_pos / (true_pos + false_pos)


# %%
def update(prior, likelihood):
    evidence = 0
    for i in range(len(prior)):
        evidence += prior[i] * likelihood[i]
    posterior = []
    for j in range(len(prior)):
        posterior.append(prior[j] * likelihood[j] / evidence)
    return np.array(posterior)


# %%
def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    belief = prevalence
    healthy = 1 - prevalence
    for result in results:
        if result:
            like = [sensitivity, false_positive_rate]
        else:
            like = [1 - sensitivity, 1 - false_positive_rate]
        # the posterior becomes the next prior
        belief, healthy = update([belief, healthy], like)
    return belief
