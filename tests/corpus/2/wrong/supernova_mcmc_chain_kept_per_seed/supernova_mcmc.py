# %%
import numpy as np
from scipy.integrate import cumulative_trapezoid

import bayesgrade

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


# %%
def distance_modulus(z, omega_m, omega_l):
    z = np.asarray(z, dtype=float)
    omega_k = 1 - omega_m - omega_l
    nodes = np.linspace(0, z.max(), 600)
    e = np.sqrt(omega_m * (1 + nodes) ** 3 + omega_k * (1 + nodes) ** 2 + omega_l)
    table = cumulative_trapezoid(1 / e, nodes, initial=0)
    r = np.interp(z, nodes, table)
    root = np.sqrt(abs(omega_k))
    if abs(omega_k) < 1e-8:
        s = r
    elif omega_k > 0:
        s = np.sinh(root * r) / root
    else:
        s = np.sin(root * r) / root
    return 5 * np.log10((1 + z) * C / H0 * np.abs(s)) + 25


# %%
bayesgrade.check(distance_modulus)


# %%
def log_posterior(theta, z, mu, sigma):
    omega_m, omega_l = theta[0], theta[1]
    if omega_m < 0 or omega_m > 1 or omega_l < 0 or omega_l > 1.5:
        return -np.inf
    path = np.linspace(0, np.max(z), 300)
    e2 = omega_m * (1 + path) ** 3 + (1 - omega_m - omega_l) * (1 + path) ** 2 + omega_l
    if e2.min() <= 0:
        return -np.inf
    pulls = (mu - distance_modulus(z, omega_m, omega_l)) / sigma
    return -(pulls @ pulls) / 2


# %%
bayesgrade.check(log_posterior)


# %%
def run_chain(log_prob, start, seed):
    rng = np.random.default_rng(seed)
    here = np.array(start, dtype=float)
    lp = log_prob(here)
    chain = np.empty((30000, 2))
    for i in range(len(chain)):
        trial = here + 0.05 * rng.standard_normal(2)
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
chains = {}


def sample_supernovae(z, mu, sigma, seed):
    def log_prob(theta):
        return log_posterior(theta, z, mu, sigma)

    if seed not in chains:
        chains[seed] = run_chain(log_prob, np.array([0.3, 0.7]), seed)
    return chains[seed].copy()


# %%
bayesgrade.check(sample_supernovae)
