import random
from itertools import islice

import numpy as np

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


def distance_modulus(z, omega_m, omega_l):
    omega_k = 1 - omega_m - omega_l
    x, step = np.linspace(1, 1 + np.max(z), 1500, retstep=True)
    f = 1 / np.sqrt((omega_m * x + omega_k) * x * x + omega_l)
    r = np.interp(1 + z, x, step * (np.cumsum(f) - (f + f[0]) / 2))
    k = np.sqrt(abs(omega_k))
    s = r if k < 1e-8 else (np.sinh if omega_k > 0 else np.sin)(k * r) / k
    return 5 * np.log10((1 + z) * C / H0 * np.abs(s)) + 25


def had_big_bang(om, ol, z_max):
    """E² is a cubic in 1 + z, so it is least at an end or at its turning point."""
    ok = 1 - om - ol
    x = 1 + z_max
    if om > 0:
        x = min(max(-2 * ok / (3 * om), 1), x)
    return (om * x + ok) * x * x + ol > 0


def only_where(test):
    def decorate(f):
        return lambda theta, z, *rest: f(theta, z, *rest) if test(*theta, max(z)) else float("-inf")

    return decorate


@only_where(lambda om, ol, _: 0 <= om <= 1 and 0 <= ol <= 1.5)
@only_where(had_big_bang)
def log_posterior(theta, z, mu, sigma):
    pull = (mu - distance_modulus(z, *theta)) / sigma
    return -float(pull @ pull) / 2


def slices(log_prob, here, axes, rng):
    height = log_prob(here)
    while True:
        for axis in axes:
            floor = height - rng.expovariate(1)
            low = -rng.random()
            high = low + 1
            while log_prob(here + low * axis) > floor:
                low -= 1
            while log_prob(here + high * axis) > floor:
                high += 1
            while not (height := log_prob(here + (t := rng.uniform(low, high)) * axis)) >= floor:
                low, high = (t, high) if t < 0 else (low, t)
            here = here + t * axis
        yield here


def run_chain(log_prob, start, seed):
    rng = random.Random(int(seed))
    pilot = list(islice(slices(log_prob, np.array(start, float), 0.2 * np.eye(2), rng), 200, 500))
    axes = 3 * np.linalg.cholesky(np.cov(np.transpose(pilot))).T
    return [tuple(point) for point in islice(slices(log_prob, pilot[-1], axes, rng), 2000)]


def sample_interval(samples, level=0.68):
    ordered = sorted(samples)
    cut = round((len(ordered) - 1) * (1 - level) / 2)
    return ordered[cut], ordered[~cut]


def sample_supernovae(z, mu, sigma, seed):
    return run_chain(lambda theta: log_posterior(theta, z, mu, sigma), (0.3, 0.7), seed)
