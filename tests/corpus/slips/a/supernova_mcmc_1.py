# %%
import emcee
import numpy as np
from scipy.integrate import cumulative_trapezoid

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


# %%
def distance_modulus(z, omega_m, omega_l):
    omega_k = 1 - omega_m - omega_l
    nodes = np.linspace(0, np.max(z), 1000)
    E = np.sqrt(omega_m * (1 + nodes) ** 3 + omega_k * (1 + nodes) ** 2 + omega_l)
    table = cumulative_trapezoid(1 / E, nodes, initial=0)
    r = np.interp(z, nodes, table)
    if omega_k > 1e-8:  # open
        S = np.sinh(np.sqrt(omega_k) * r) / np.sqrt(omega_k)
    elif omega_k < -1e-8:  # closed
        S = np.sin(np.sqrt(-omega_k) * r) / np.sqrt(-omega_k)
    else:
        S = r
    d_L = (1 + z) * C / H0 * np.abs(S)
    return 5 * np.log10(d_L) + 25


# %%
def log_posterior(theta, z, mu, sigma):
    om, ol = theta
    if not (0 <= om <= 1 and 0 <= ol <= 1.5):
        return -np.inf
    # no big bang?
    zs = np.linspace(0, np.max(z), 1000)
    E2 = om * (1 + zs) ** 3 + (1 - om - ol) * (1 + zs) ** 2 + ol
    if np.any(E2 <= 0):
        return -np.inf
    chi2 = np.sum(((mu - distance_modulus(z, om, ol)) / sigma) ** 2)
    return -0.5 * chi2


# %%
def run_chain(log_prob, start, seed):
    n_walkers = 32
    random = np.random.RandomState(seed)
    ball = np.array(start) + 1e-3 * random.standard_normal((n_walkers, 2))
    sampler = emcee.EnsembleSampler(n_walkers, 2, log_prob)
    sampler.run_mcmc(emcee.State(ball, random_state=random.get_state()), 1000)
    return sampler.get_chain(discard=200, flat=True)


# %%
def sample_interval(samples, level=0.68):
    tail = 100 * (1 - level) / 2
    low = np.percentile(samples, tail)
    high = np.percentile(samples, 100 - tail)
    return low, high


# %%
def sample_supernovae(z, mu, sigma, seed):
    def log_prob(theta):
        return log_posterior(theta, z, mu, sigma)

    samples = run_chain(log_prob, [0.3, 0.7], seed)
    return samples
