# %%
import numpy as np


# %%
def prob_disease(sens, prev, fpr):
    """Bayes' theorem for one positive test."""
    p_positive = sens * prev + fpr * (1 - prev)
    return sens * prev / p_positive


# %%
def normalise(values):
    return values / np.sum(values)


def update(prior, likelihood):
    unnormalised = np.asarray(prior) * np.asarray(likelihood)
    return normalise(unnormalised)


# %%
def prob_disease_after(results, sens, prev, fpr):
    """The order does not matter, so just count the results."""
    n_pos = sum(results)
    n_neg = len(results) - n_pos
    like_ill = sens**n_pos * (1 - sens) ** n_neg
    like_well = fpr**n_pos * (1 - fpr) ** n_neg
    post = update([prev, 1 - prev], [like_ill, like_well])
    return post[0]
