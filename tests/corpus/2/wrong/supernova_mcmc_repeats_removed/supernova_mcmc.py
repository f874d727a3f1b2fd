import numpy as np
from scipy.integrate import cumulative_trapezoid

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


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


def log_posterior(theta, z, mu, sigma):
    om, ol = theta
    if not (0 <= om <= 1 and 0 <= ol <= 1.5):
        return -np.inf
    x = 1 + np.linspace(0, z.max(), 200)
    if np.any(om * x**3 + (1 - om - ol) * x**2 + ol <= 0):
        return -np.inf
    return -0.5 * np.sum(((mu - distance_modulus(z, om, ol)) / sigma) ** 2)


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


def sample_interval(samples, level=0.68):
    tail = (1 - level) / 2
    low, high = np.quantile(np.unique(samples), [tail, 1 - tail])
    return low, high


def sample_supernovae(z, mu, sigma, seed):
    def log_prob(theta):
        return log_posterior(theta, z, mu, sigma)

    return run_chain(log_prob, np.array([0.3, 0.7]), seed)
