from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np
from scipy.optimize import differential_evolution
from scipy.special import logsumexp

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


class Strength(StrEnum):
    def __new__(cls, words, floor):
        member = str.__new__(cls, words)
        member._value_, member.floor = words, floor
        return member

    VERY_STRONG = "Very Strong", 30
    STRONG = "Strong", 10
    SUBSTANTIAL = "Substantial", 3
    BARELY = "Barely Worth Mentioning", 0

    @classmethod
    def of(cls, k):
        return next(s for s in cls if k >= s.floor or k * s.floor <= 1)


class Space(StrEnum):
    FLAT = auto()
    CURVED = auto()


class Verdict(NamedTuple):
    flat: float
    curved: float
    choice: Space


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


def supernova_chi2(z, mu, sigma, om, ol):
    if not had_big_bang(om, ol, np.max(z)):
        return np.inf
    return np.sum(((mu - distance_modulus(z, om, ol)) / sigma) ** 2)


def aic(chi2_min, p, n):
    return chi2_min + 2 * p * n / (n - p - 1)


def aic_ratio(aic_1, aic_2):
    return np.sqrt(np.e) ** (aic_1 - aic_2)


def bayes_factor(*tables):
    return np.exp(np.subtract(*(logsumexp(-t / 2, b=1 / t.size) for t in tables)))


jeffreys = Strength.of


def flat_vs_curved(z, mu, sigma):
    def score(omegas, bounds):
        fit = differential_evolution(
            lambda t: supernova_chi2(z, mu, sigma, *omegas(*t)), bounds, seed=1, tol=0, atol=1e-4, polish=False
        )
        return aic(fit.fun, len(bounds), len(z))

    scores = {
        Space.FLAT: score(lambda m: (m, 1 - m), [(0, 1)]),
        Space.CURVED: score(lambda m, l: (m, l), [(0, 1), (0, 1.5)]),
    }
    return Verdict(*scores.values(), min(scores, key=scores.get))
