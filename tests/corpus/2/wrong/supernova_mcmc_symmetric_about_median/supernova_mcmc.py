# %%
import numpy as np
from scipy.integrate import cumulative_trapezoid

import bayesgrade

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s

sn_z, sn_mu, sn_sigma = np.loadtxt(
    "data/supernovae.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3), unpack=True
)


# %%
def transverse(r, ok):
    if ok > 1e-10:
        return np.sinh(ok**0.5 * r) / ok**0.5
    if ok < -1e-10:
        return np.sin((-ok) ** 0.5 * r) / (-ok) ** 0.5
    return r


def distance_modulus(z, om, ol):
    ok = 1 - om - ol
    x = np.linspace(1, 1 + np.max(z), 800)
    running = cumulative_trapezoid((om * x**3 + ok * x**2 + ol) ** -0.5, x, initial=0)
    d_l = (1 + z) * (C / H0) * abs(transverse(np.interp(1 + z, x, running), ok))
    return 25 + 5 * np.log10(d_l)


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
    centre = np.median(samples)
    half_width = np.quantile(np.abs(samples - centre), level)
    return centre - half_width, centre + half_width


# %%
bayesgrade.check(sample_interval)


# %%
def sample_supernovae(z, mu, sigma, seed):
    samples = run_chain(lambda theta: log_posterior(theta, z, mu, sigma), np.array([0.4, 0.6]), seed)
    return samples


# %%
bayesgrade.check(sample_supernovae)
