# %%
import emcee
import numpy as np
from scipy.integrate import cumulative_trapezoid

import bayesgrade

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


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
    omega_m, omega_l = theta[0], theta[1]
    if omega_m < 0 or omega_m > 1 or omega_m < 0 or omega_l > 1.5:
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
    random = np.random.RandomState(seed)
    ball = np.asarray(start) + 1e-3 * random.standard_normal((32, 2))
    sampler = emcee.EnsembleSampler(32, 2, log_prob)
    sampler.run_mcmc(emcee.State(ball, random_state=random.get_state()), 1000)
    return sampler.get_chain(discard=200, flat=True)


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
    def log_prob(theta):
        return log_posterior(theta, z, mu, sigma)

    return run_chain(log_prob, np.array([0.3, 0.7]), seed)


# %%
bayesgrade.check(sample_supernovae)
