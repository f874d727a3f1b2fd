import emcee
import numpy as np

from cosmology import distance_modulus

sn_z, sn_mu, sn_sigma = np.loadtxt(
    "data/supernovae.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3), unpack=True
)


def log_posterior(theta, z, mu, sigma):
    om, ol = theta
    if not (0 <= om <= 1 and 0 <= ol <= 1.5 - om):
        return -np.inf
    x = 1 + np.linspace(0, z.max(), 200)
    if np.any(om * x**3 + (1 - om - ol) * x**2 + ol <= 0):
        return -np.inf
    return -0.5 * np.sum(((mu - distance_modulus(z, om, ol)) / sigma) ** 2)


def run_chain(log_prob, start, seed):
    random = np.random.RandomState(seed)
    ball = np.asarray(start) + 1e-3 * random.standard_normal((32, 2))
    sampler = emcee.EnsembleSampler(32, 2, log_prob)
    sampler.run_mcmc(emcee.State(ball, random_state=random.get_state()), 1000)
    return sampler.get_chain(discard=200, flat=True)


def sample_interval(samples, level=0.68):
    tail = (1 - level) / 2
    low, high = np.quantile(samples, [tail, 1 - tail])
    return low, high


def sample_supernovae(z, mu, sigma, seed):
    def log_prob(theta):
        return log_posterior(theta, z, mu, sigma)

    return run_chain(log_prob, np.array([0.3, 0.7]), seed)
