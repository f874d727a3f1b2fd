# %%
import emcee
import numpy as np
from scipy.integrate import cumulative_trapezoid

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


# %%
def E_squared(z, omega_m, omega_l):
    omega_k = 1 - omega_m - omega_l
    return omega_m * (1 + z) ** 3 + omega_k * (1 + z) ** 2 + omega_l


def distance_modulus(z, omega_m, omega_l):
    nodes = np.linspace(0, np.max(z), 1000)
    E = np.sqrt(E_squared(nodes, omega_m, omega_l))
    table = cumulative_trapezoid(1 / E, nodes, initial=0)
    r = np.interp(z, nodes, table)
    ok = 1 - omega_m - omega_l
    if ok > 1e-10:
        S = np.sinh(np.sqrt(ok) * r) / np.sqrt(ok)
    elif ok < -1e-10:
        S = np.sin(np.sqrt(-ok) * r) / np.sqrt(-ok)
    else:
        S = r
    d_L = (1 + z) * C / H0 * np.abs(S)
    return 5 * np.log10(d_L) + 25


# %%
def log_posterior(theta, z, mu, sigma):
    om, ol = theta
    if not (0 <= om <= 1 and 0 <= ol <= 1.5):
        return -np.inf
    z_test = np.linspace(0, np.max(z), 1000)
    if np.any(E_squared(z_test, om, ol) <= 0):
        return -np.inf
    chi2 = np.sum(((mu - distance_modulus(z, om, ol)) / sigma) ** 2)
    return -0.5 * chi2


# %%
n_walkers = 32
n_steps = 1000
burn_in = 300


def run_chain(log_prob, start, seed):
    rs = np.random.RandomState(seed)
    ball = np.array(start) + 1e-3 * rs.standard_normal((n_walkers, 2))
    sampler = emcee.EnsembleSampler(n_walkers, 2, log_prob)
    sampler.run_mcmc(emcee.State(ball, random_state=rs.get_state()), n_steps)
    return sampler.get_chain(discard=burn_in, flat=True)


# %%
def sample_interval(samples, level=0.68):
    tail = (1 - level) / 2
    low = np.percentile(samples, 100 * tail)
    high = np.percentile(samples, 100 * (1 - tail))
    return low, high


# %%
def sample_supernovae(z, mu, sigma, seed):
    def log_prob(theta):
        return log_posterior(theta, z, mu, sigma)

    return run_chain(log_prob, [0.3, 0.7], seed)
