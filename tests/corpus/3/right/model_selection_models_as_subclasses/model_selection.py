from abc import ABC, abstractmethod
from collections import namedtuple
from enum import Enum

import numpy as np
from scipy.optimize import differential_evolution
from scipy.special import logsumexp

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s
UNIT = np.linspace(0, 1, 1500)


def distance_modulus(z, om, ol):
    ok = 1 - om - ol
    u = UNIT * np.log1p(np.max(z))  # u = ln(1 + z)
    x = np.exp(u)
    f = 1 / np.sqrt(om * x + ok + ol / (x * x))
    r = np.interp(np.log1p(z), u, u[1] * (f.cumsum() - (f + f[0]) / 2))
    if ok:
        r = abs(np.sinh(np.emath.sqrt(ok) * r)) / abs(ok) ** 0.5
    return 5 * np.log10((1 + z) * r * C / H0) + 25


def cost(z, mu, sigma, m, l):
    if np.polyval([m, 1 - m - l, 0, l], np.linspace(1, 1 + max(z), 500)).min() <= 0:
        return np.inf
    with np.errstate(invalid="ignore"):
        pull = (mu - distance_modulus(z, m, l)) / sigma
    return np.inf if np.isnan(pull).any() else pull @ pull


Verdict = namedtuple("Verdict", "flat curved choice")


class Strength(Enum):
    VERY_STRONG = 30
    STRONG = 10
    SUBSTANTIAL = 3
    BARELY_WORTH_MENTIONING = 0


class Model(ABC):
    @abstractmethod
    def omegas(self, p): ...

    def score(self, *data):
        fit = differential_evolution(
            lambda p: min(cost(*data, *self.omegas(p)), 1e12), self.box, seed=1, tol=0, atol=1e-3, polish=False
        )
        return aic(fit.fun, len(self.box), len(data[0]))


class Flat(Model):
    box = [(0, 1)]

    def omegas(self, p):
        return p[0], 1 - p[0]


class Curved(Model):
    box = [(0, 1), (0, 1.5)]

    def omegas(self, p):
        return p


def aic(chi2_min, p, n):
    return chi2_min + 2 * p * n / (n - p - 1)


def aic_ratio(one, two):
    return np.exp(np.subtract(one, two) / 2)


def bayes_factor(*tables):
    return np.exp(np.subtract(*(logsumexp(-t / 2, b=1 / t.size) for t in tables)))


def jeffreys(k):
    return next(s for s in Strength if max(k, 1 / k) >= s.value).name.replace("_", " ")


def flat_vs_curved(z, mu, sigma):
    scores = {kind.__name__.lower(): kind().score(z, mu, sigma) for kind in (Flat, Curved)}
    return Verdict(**scores, choice=min(scores, key=scores.get))
