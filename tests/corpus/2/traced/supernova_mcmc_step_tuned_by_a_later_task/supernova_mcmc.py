import numpy as np
from scipy.integrate import cumulative_trapezoid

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
    if not (0 <= om <= 1 and 0 <= ol <= 1.5 and had_big_bang(om, ol, z.max())):
        return -np.inf
    return -0.5 * np.sum(((mu - distance_modulus(z, om, ol)) / sigma) ** 2)


def metropolis(log_prob, start, step, count, rng):
    here = np.array(start, dtype=float)
    height = log_prob(here)
    chain = np.empty((count, 2))
    for i in range(count):
        there = here + step * rng.standard_normal(2)
        new_height = log_prob(there)
        if np.log(rng.random()) < new_height - height:
            here, height = there, new_height
        chain[i] = here
    return chain


def run_chain(log_prob, start, seed):
    rng = np.random.default_rng(seed)
    pilot = metropolis(log_prob, start, 0.05, 5000, rng)[2000:]
    low, high = np.transpose([sample_interval(column) for column in pilot.T])
    return metropolis(log_prob, pilot[-1], 0.4 * (high - low), 35000, rng)


def sample_interval(samples, level=0.68):
    tail = (100 - level) / 2
    low, high = np.percentile(samples, [tail, 100 - tail])
    return low, high


def sample_supernovae(z, mu, sigma, seed):
    def log_prob(theta):
        return log_posterior(theta, z, mu, sigma)

    return run_chain(log_prob, np.array([0.4, 0.6]), seed)
