from contextlib import contextmanager

import numpy as np
import pandas as pd

import bayesgrade

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s
DATA = np.loadtxt("data/supernovae.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3), unpack=True)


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


@contextmanager
def using(*data):
    global DATA
    saved, DATA = DATA, data
    try:
        yield
    finally:
        DATA = saved


def ln_p(theta):
    z, mu, sigma = DATA
    try:
        if min(theta) < 0 or theta[0] > 1 or theta[1] > 1.5 or not had_big_bang(*theta, z.max()):
            raise ValueError("This universe is ruled out.")
    except ValueError:
        return -np.inf
    return len(z) / 2 - np.sum(((mu - distance_modulus(z, *theta)) / sigma) ** 2) / 2


def log_posterior(theta, *data):
    with using(*data):
        return ln_p(theta)


def run_chain(log_prob, start, seed):
    """Draw a cloud round a shifted centre, then pick one of it or stay, by the Gumbel trick."""
    rng = np.random.default_rng(seed)
    here, root = np.array(start, float), 0.05 * np.eye(2)
    height = log_prob(here)
    for length in (800, 600, 6000):
        rows = []
        for _ in range(length):
            cloud = [here, *(here + (rng.normal(size=2) + rng.normal(size=(4, 2))) @ root.T)]
            heights = [height, *map(log_prob, cloud[1:])]
            pick = np.argmax(heights + rng.gumbel(size=5))
            here, height = cloud[pick], heights[pick]
            rows.append(here)
        samples = pd.DataFrame(rows, columns=["first", "second"])
        root = 1.2 * np.linalg.cholesky(samples.tail(length // 2).cov() + 1e-8 * np.eye(2))
    return samples


def sample_interval(samples, level=0.68):
    return tuple(pd.Series(samples).quantile([(1 - level) / 2, (1 + level) / 2]))


def sample_supernovae(z, mu, sigma, seed):
    with using(z, mu, sigma):
        return run_chain(ln_p, (0.3, 0.7), seed).set_axis(["omega_m", "omega_l"], axis=1)


bayesgrade.check(log_posterior)
bayesgrade.check(run_chain)
bayesgrade.check(sample_interval)
bayesgrade.check(sample_supernovae)
