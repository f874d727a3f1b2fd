# %%
import numpy as np


# %%
def prob_disease(p_pos_given_d, p_d, p_pos_given_not_d):
    p_not_d = 1.0 - p_d
    numerator = p_pos_given_d * p_d
    denominator = numerator + p_pos_given_not_d * p_not_d
    answer = numerator / denominator
    return answer


# %%
def update(prior, likelihood):
    p_data = np.dot(prior, likelihood)  # sum over all the hypotheses
    return prior * likelihood / p_data


# %%
def prob_disease_after(results, p_pos_given_d, p_d, p_pos_given_not_d):
    # keep the odds, and multiply by a likelihood ratio for each test
    odds = p_d / (1 - p_d)
    for positive in results:
        if positive == True:
            odds *= p_pos_given_d / p_pos_given_not_d
        else:
            odds *= (1 - p_pos_given_d) / (1 - p_pos_given_not_d)
    return odds / (1 + odds)
