import emcee
import numpy as np
from scipy.integrate import cumulative_trapezoid

from priors import BOX

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


def distance_modulus(z, omega_m, omega_l):
    omega_k = 1 - omega_m - omega_l
    nodes = np.linspace(0, np.max(z), 400)
    e2 = omega_m * (1 + nodes) ** 3 + omega_k * (1 + nodes) ** 2 + omega_l
    r = np.interp(z, nodes, cumulative_trapezoid(e2**-0.5, nodes, initial=0))
    root = np.sqrt(abs(omega_k))
    if omega_k > 1e-10:
        r = np.sinh(root * r) / root
    elif omega_k < -1e-10:
        r = np.sin(root * r) / root
    return 5 * np.log10((1 + z) * C / H0 * np.abs(r)) + 25


def had_big_bang(om, ol, z_max):
    x = 1 + np.linspace(0, z_max, 400)
    return np.all(om * x**3 + (1 - om - ol) * x**2 + ol > 0)


def log_posterior(theta, z, mu, sigma):
    om, ol = theta
    if not (theta in BOX and had_big_bang(om, ol, z.max())):
        return -np.inf
    return -0.5 * np.sum(((mu - distance_modulus(z, om, ol)) / sigma) ** 2)


def run_chain(log_prob, start, seed):
    random = np.random.RandomState(seed)
    ball = np.asarray(start) + 1e-3 * random.standard_normal((32, 2))
    sampler = emcee.EnsembleSampler(32, 2, log_prob)
    sampler.run_mcmc(emcee.State(ball, random_state=random.get_state()), 1000)
    return sampler.get_chain(discard=250, flat=True)


def sample_interval(samples, level=0.68):
    return tuple(np.quantile(samples, [(1 - level) / 2, (1 + level) / 2]))


def with_data(function):
    def bind(*data):
        return lambda theta: function(theta, *data)

    return bind


posterior_for = with_data(log_posterior)


def sample_supernovae(z, mu, sigma, seed):
    return run_chain(posterior_for(z, mu, sigma), np.array([0.4, 0.6]), seed)
