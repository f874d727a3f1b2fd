# %%
import numpy as np


# %%
def normalise(w):
    return w / np.sum(w)


# %%
def prob_disease(sens, prev, fpr):
    """Bayes' theorem for a single positive."""
    p_plus = sens * prev + fpr * (1 - prev)
    return sens * prev / p_plus


# %%
def update(prior, likelihood):
    unnorm = np.array(prior) * np.array(likelihood)
    return normalise(unnorm)


# %%
def prob_disease_after(results, sens, prev, fpr):
    # order doesn't matter, so just count (logs so that long lists are ok)
    n_pos = sum(results)
    n_neg = len(results) - n_pos
    log_ill = np.log(prev) + n_pos * np.log(sens) + n_neg * np.log(1 - sens)
    log_well = np.log(1 - prev) + n_pos * np.log(fpr) + n_neg * np.log(1 - fpr)
    return np.exp(log_ill - np.logaddexp(log_ill, log_well))
