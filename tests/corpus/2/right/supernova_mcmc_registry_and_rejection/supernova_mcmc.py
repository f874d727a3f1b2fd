import enum

import numpy as np
from scipy.stats import qmc

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s
BOX = np.zeros((2, 2))
BOX[1] = 1.0, 1.5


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


def log_posterior(theta, z, mu, sigma):
    if np.any(np.clip(theta, *BOX) != theta) or not had_big_bang(*theta, z.max()):
        return np.array(-np.inf)
    return np.array(-0.5 * np.square((mu - distance_modulus(z, *theta)) / sigma).sum())


Method = enum.Enum("Method", "POPULATION REJECTION")


class Samplers(dict):
    def __call__(self, key):
        return lambda function: self.__setitem__(key, function)


samplers = Samplers()


@samplers(Method.POPULATION)
def _(log_prob, start, seed, members=16):
    """Differential-evolution Markov chains. The result has one chain for each member."""
    rng = np.random.default_rng(seed)
    crowd = np.asarray(start) + rng.uniform(-0.005, 0.005, (members, 2))
    heights = [float(log_prob(point)) for point in crowd]
    history = []
    for _ in range(1500):
        for i in range(members):
            a, b = (i + 1 + rng.permutation(members - 1)[:2]) % members
            trial = crowd[i] + rng.uniform(0.3, 1.4) * (crowd[a] - crowd[b]) + rng.normal(0, 0.003, 2)
            height = float(log_prob(trial))
            if height - heights[i] > -rng.exponential():
                crowd[i], heights[i] = trial, height
        history.append(crowd.copy())
    return np.swapaxes(history[500::2], 0, 1)


@samplers(Method.REJECTION)
def _(log_prob, box, seed):
    rng = np.random.default_rng(seed)
    sobol = qmc.Sobol(2, seed=rng)

    def survey(low, high, count):
        points = low + (high - low) * sobol.random(count)
        return points, np.array([log_prob(point) for point in points])

    points, heights = survey(*box, 4096)
    good = points[heights > heights.max() - 14]
    box = np.clip([good.min(0) - 0.03, good.max(0) + 0.03], *box)
    points, heights, keep = np.empty((0, 2)), np.empty(0), np.empty(0, bool)
    while keep.sum() < 1000:
        more = survey(*box, 4096)
        points, heights = np.r_[points, more[0]], np.r_[heights, more[1]]
        keep = heights - heights.max() > -rng.exponential(size=len(heights))
    return rng.permutation(points[keep])


run_chain = samplers[Method.POPULATION]
sample_interval = lambda samples, level=0.68: np.quantile(samples, np.r_[1 - level, 1 + level] / 2)


def sample_supernovae(z, mu, sigma, seed):
    return samplers[Method.REJECTION](lambda theta: log_posterior(theta, z, mu, sigma), BOX, seed)
