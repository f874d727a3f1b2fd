from functools import partial
from itertools import islice

import numpy as np

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s
NODES, WEIGHTS = np.polynomial.legendre.leggauss(64)


def distance_modulus(z, m, l):
    k = 1 - m - l
    x = 1 + np.multiply.outer(z, (NODES + 1) / 2)
    r = z / 2 * (1 / np.sqrt(x * x * (m * x + k) + l) @ WEIGHTS)
    root = abs(k) ** 0.5
    S = r if k == 0 else (np.sinh if k > 0 else np.sin)(root * r) / root
    return 5 * np.log10(1e5 * (1 + z) * C / H0 * abs(S))


def log_posterior(theta, z, mu, sigma):
    m, l = theta
    if min(m, l, 1 - m, 1.5 - l) < 0:
        return -np.inf
    k, far = 1 - m - l, 1 + z.max()
    x = min(max(-2 * k / (3 * m), 1), far) if m else far  # where E² is least
    if m * x**3 + k * x**2 + l <= 0:
        return -np.inf
    pull = (mu - distance_modulus(z, m, l)) / sigma
    return -(pull @ pull) / 2


def slices(f, x, axes, rng):
    here = f(x)
    while True:
        for d in axes:
            floor = here - rng.exponential()
            left = -rng.random()
            right = left + 1
            while f(x + left * d) > floor:
                left -= 1
            while f(x + right * d) > floor:
                right += 1
            while not (here := f(x + (t := rng.uniform(left, right)) * d)) > floor:
                left, right = (t, right) if t < 0 else (left, t)
            x = x + t * d
        yield x.tolist()


def run_chain(log_prob, start, seed):
    rng = np.random.default_rng(seed)
    warm = np.array(list(islice(slices(log_prob, np.array(start, float), 0.1 * np.eye(2), rng), 200, 600)))
    axes = 3 * np.linalg.cholesky(np.cov(warm.T)).T
    return list(islice(slices(log_prob, warm[-1], axes, rng), 50, 2550))


def sample_interval(samples, level=0.68):
    ordered = sorted(samples)
    cut = round((len(ordered) - 1) * (1 - level) / 2)
    return [ordered[cut], ordered[-1 - cut]]


def sample_supernovae(z, mu, sigma, seed):
    return run_chain(partial(log_posterior, z=z, mu=mu, sigma=sigma), (0.4, 0.6), seed)
