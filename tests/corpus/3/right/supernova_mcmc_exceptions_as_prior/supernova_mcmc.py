import math
import random
import statistics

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


class Impossible(Exception):
    pass


def demand(condition, why):
    if not condition:
        raise Impossible(why)


def zero_if_impossible(f):
    def guarded(*args):
        try:
            return f(*args)
        except Impossible:
            return -math.inf

    return guarded


@zero_if_impossible
def log_posterior(theta, z, mu, sigma):
    m, l = map(float, theta)
    demand(0 <= m <= 1, "matter")
    demand(0 <= l <= 1.5, "dark energy")
    k, far = 1 - m - l, 1 + z.max()
    for x in (far, -2 * k / (3 * m) if m else far):
        demand(not 1 <= x <= far or m * x**3 + k * x**2 + l > 0, "no big bang")
    normalisation = np.log(sigma * math.sqrt(math.tau)).sum() + math.log(1.5)
    return -0.5 * (((mu - distance_modulus(z, m, l)) / sigma) ** 2).sum() - normalisation


def run_chain(log_prob, start, seed):
    dice = random.Random(int(seed))
    here, ln, kept = complex(*start), log_prob(np.array(start, float)), []
    seen = []
    for n in range(-6000, 24000):
        there = here + (0.04 if n < 0 else 0.005) * complex(dice.gauss(), dice.gauss())
        if n >= 0:  # two places from the warm-up set the size and tilt of the step
            there += dice.choice(seen) - dice.choice(seen)
        elif n >= -4000:
            seen.append(here)
        new = log_prob(np.array([there.real, there.imag]))
        if dice.random() < (1 + math.tanh((new - ln) / 2)) / 2:
            here, ln = there, new
        if n >= 0 and n % 6 == 0:
            kept.append((here.real, here.imag))
    return kept


def sample_interval(samples, level=0.68):
    cuts = statistics.quantiles(map(float, samples), n=200_000, method="inclusive")
    k = max(round(100_000 * (1 - level)), 1)
    return cuts[k - 1], cuts[-k]


def sample_supernovae(z, mu, sigma, seed):
    return run_chain(lambda theta: log_posterior(theta, z, mu, sigma), (0.4, 0.6), seed)
