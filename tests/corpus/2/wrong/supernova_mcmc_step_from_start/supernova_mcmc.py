import numpy as np
from scipy.integrate import cumulative_trapezoid

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s

sn_z, sn_mu, sn_sigma = np.loadtxt(
    "data/supernovae.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3), unpack=True
)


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
    omega_m, omega_l = theta[0], theta[1]
    if omega_m < 0 or omega_m > 1 or omega_l < 0 or omega_l > 1.5:
        return -np.inf
    path = np.linspace(0, np.max(z), 300)
    e2 = omega_m * (1 + path) ** 3 + (1 - omega_m - omega_l) * (1 + path) ** 2 + omega_l
    if e2.min() <= 0:
        return -np.inf
    pulls = (mu - distance_modulus(z, omega_m, omega_l)) / sigma
    return -(pulls @ pulls) / 2


def run_chain(log_prob, start, seed):
    rng = np.random.default_rng(seed)
    here = np.array(start, dtype=float)
    lp = log_prob(here)
    chain = np.empty((30000, 2))
    step = 0.1 * np.abs(here)
    for i in range(len(chain)):
        trial = here + step * rng.standard_normal(2)
        lp_trial = log_prob(trial)
        if np.log(rng.random()) < lp_trial - lp:
            here, lp = trial, lp_trial
        chain[i] = here
    return chain[3000:]


def sample_interval(samples, level=0.68):
    percent = 50 * (1 - level)
    return np.percentile(samples, percent), np.percentile(samples, 100 - percent)


def sample_supernovae(z, mu, sigma, seed):
    def log_prob(theta):
        return log_posterior(theta, z, mu, sigma)

    return run_chain(log_prob, np.array([0.3, 0.7]), seed)
