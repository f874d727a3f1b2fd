# %%
import numpy as np

import bayesgrade

from cosmology import distance_modulus


# %%
bayesgrade.check(distance_modulus)


# %%
def log_posterior(theta, z, mu, sigma):
    om, ol = theta
    if not (0 <= om <= 1 and 0 <= ol <= 1.5):
        return -np.inf
    x = 1 + np.linspace(0, z.max(), 200)
    if np.any(om * x**3 + (1 - om - ol) * x**2 + ol <= 0):
        return -np.inf
    return -0.5 * np.sum(((mu - distance_modulus(z, om, ol)) / sigma) ** 2)


# %%
bayesgrade.check(log_posterior)


# %%
def run_chain(log_prob, start, seed):
    rng = np.random.default_rng(seed)
    here = np.array(start, dtype=float)
    lp = log_prob(here)
    chain = np.empty((30000, 2))
    shape = np.array([[0.04, 0.0], [0.05, 0.004]])
    for i in range(len(chain)):
        trial = here + shape @ rng.standard_normal(2)
        lp_trial = log_prob(trial)
        if np.log(rng.random()) < lp_trial - lp:
            here, lp = trial, lp_trial
        chain[i] = here
    return chain[3000:]


# %%
bayesgrade.check(run_chain)


# %%
def sample_interval(samples, level=0.68):
    tail = (1 - level) / 2
    low, high = np.quantile(samples, [tail, 1 - tail])
    return low, high


# %%
bayesgrade.check(sample_interval)


# %%
def sample_supernovae(z, mu, sigma, seed):
    samples = run_chain(lambda theta: log_posterior(theta, z, mu, sigma), np.array([0.4, 0.6]), seed)
    return samples


# %%
bayesgrade.check(sample_supernovae)
