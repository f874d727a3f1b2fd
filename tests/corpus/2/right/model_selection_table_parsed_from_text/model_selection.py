"""Flat or curved?

| 1  | barely worth mentioning |
| 3  | substantial             |
| 10 | strong                  |
| 30 | very strong             |
"""

import bisect
import re
from fractions import Fraction

import numpy as np
from scipy.optimize import minimize_scalar

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s

EDGES, WORDS = [], []
for edge, words in re.findall(r"\| (\d+) +\| (.+?) +\|", __doc__):
    EDGES.append(np.log(int(edge)))
    WORDS.append(words.upper())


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
    return chi2_min + float(2 * p + Fraction(2 * p * (p + 1)) / Fraction(n - p - 1))


def aic_ratio(aic_1, aic_2):
    weights = np.exp((min(aic_1, aic_2) - np.array([aic_1, aic_2])) / 2)
    return weights[1] / weights[0]


def bayes_factor(chi2_grid_1, chi2_grid_2):
    def log_evidence(table):
        """Add the likelihood up in horizontal layers, as nested sampling does."""
        ordered = np.sort(table, axis=None)
        like = np.exp((ordered[0] - ordered) / 2)
        volume = np.arange(1, like.size + 1) / like.size
        return np.log(-np.diff(like, append=0) @ volume) - ordered[0] / 2

    return np.exp(log_evidence(chi2_grid_1) - log_evidence(chi2_grid_2))


def jeffreys(k):
    return WORDS[bisect.bisect(EDGES, abs(np.log(k))) - 1]


def lowest(f, top):
    points = np.linspace(0, top, 21)
    values = [f(p) for p in points]
    i = int(np.argmin(values))
    bounds = points[max(i - 1, 0)], points[min(i + 1, 20)]
    return min(values[i], minimize_scalar(f, bounds=bounds, method="bounded").fun)


def flat_vs_curved(z, mu, sigma):
    def cost(om, ol):
        return min(supernova_chi2(z, mu, sigma, om, ol), 1e12)

    flat = aic(lowest(lambda om: cost(om, 1 - om), 1), 1, len(z))
    curved = aic(lowest(lambda om: lowest(lambda ol: cost(om, ol), 1.5), 1), 2, len(z))
    return [flat, curved, ["flat", "curved"][int(curved < flat)]]
