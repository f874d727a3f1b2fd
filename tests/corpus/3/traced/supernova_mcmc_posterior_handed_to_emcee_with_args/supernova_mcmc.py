# %%
import emcee
import numpy as np
from scipy.integrate import cumulative_trapezoid

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s
BOX = np.array([[0.0, 1.0], [0.0, 1.0]])


# %%
def distance_modulus(z, omega_m, omega_l):
    z = np.asarray(z, dtype=float)
    omega_k = 1 - omega_m - omega_l
    nodes = np.linspace(0, z.max(), 800)
    e2 = omega_m * (1 + nodes) ** 3 + omega_k * (1 + nodes) ** 2 + omega_l
    r = np.interp(z, nodes, cumulative_trapezoid(1 / np.sqrt(e2), nodes, initial=0))
    root = np.sqrt(abs(omega_k))
    if omega_k > 1e-10:
        r = np.sinh(root * r) / root
    elif omega_k < -1e-10:
        r = np.sin(root * r) / root
    return 5 * np.log10((1 + z) * C / H0 * np.abs(r)) + 25


# %%
def had_big_bang(omega_m, omega_l, z_max):
    u = np.linspace(1, 1 + z_max, 800)
    return np.min(omega_m * u**3 + (1 - omega_m - omega_l) * u**2 + omega_l) > 0


# %%
def log_posterior(theta, z, mu, sigma):
    omega_m, omega_l = theta
    if np.any(theta < BOX[:, 0]) or np.any(theta > BOX[:, 1]):
        return -np.inf
    if not had_big_bang(omega_m, omega_l, np.max(z)):
        return -np.inf
    return -0.5 * np.sum(((mu - distance_modulus(z, omega_m, omega_l)) / sigma) ** 2)


# %%
def run_chain(log_prob, start, seed, **sampler_options):
    random = np.random.RandomState(seed)
    ball = np.asarray(start) + 1e-3 * random.standard_normal((32, 2))
    sampler = emcee.EnsembleSampler(32, 2, log_prob, **sampler_options)
    sampler.run_mcmc(emcee.State(ball, random_state=random.get_state()), 1000)
    return sampler.get_chain(discard=300, flat=True)


# %%
def sample_interval(samples, level=0.68):
    low, high = np.quantile(samples, [(1 - level) / 2, (1 + level) / 2])
    return low, high


# %%
def sample_supernovae(z, mu, sigma, seed):
    return run_chain(log_posterior, np.array([0.3, 0.7]), seed, args=(z, mu, sigma))
