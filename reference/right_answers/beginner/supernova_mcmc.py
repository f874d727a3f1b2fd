import math

import numpy as np
from scipy.integrate import quad

c = 3e5
H0 = 70


def integrand(z, om, ol):
    return (om * (1 + z) ** 3 + (1 - om - ol) * (1 + z) ** 2 + ol) ** -0.5


def distance_modulus(z, om, ol):
    r = quad(integrand, 0, z, args=(om, ol))[0]
    ok = 1 - om - ol
    if ok > 1e-9:
        r = math.sinh(math.sqrt(ok) * r) / math.sqrt(ok)
    elif ok < -1e-9:
        r = math.sin(math.sqrt(-ok) * r) / math.sqrt(-ok)
    return 5 * math.log10(abs(r) * (1 + z) * c / H0) + 25


def log_posterior(theta, z, mu, sigma):
    om, ol = map(float, theta)
    if not (0 < om < 1 and 0 < ol < 1.5):
        return -np.inf
    stretch = 1 + np.linspace(0, max(z), 30)
    if np.any(om * stretch**3 + (1 - om - ol) * stretch**2 + ol <= 0):
        return -np.inf
    model = np.array([distance_modulus(one, om, ol) for one in z])
    return -0.5 * np.sum(((mu - model) / sigma) ** 2 + np.log(2 * np.pi * sigma**2))


def run_chain(log_prob, start, seed):
    random = np.random.default_rng(seed)
    here, log_here = np.array(start), log_prob(start)
    chain = []
    for _ in range(15_000):
        there = here + 0.05 * random.standard_normal(2)
        log_there = log_prob(there)
        if np.log(random.random()) < log_there - log_here:
            here, log_here = there, log_there
        chain.append(here)
    return chain[3000:]


def sample_interval(samples, level=0.68):
    ordered = sorted(samples)
    skip = int(len(ordered) * (1 - level) / 2)
    return ordered[skip], ordered[-1 - skip]


def sample_supernovae(z, mu, sigma, seed):
    return run_chain(lambda theta: log_posterior(theta, z, mu, sigma), [0.3, 0.7], seed)
