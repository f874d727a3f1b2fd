# %%
import math

import numpy as np
from scipy.special import logsumexp

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


# %%
D_H = C / H0  # Hubble distance in Mpc
N_STEPS = 800


def comoving(zs, Om, OL):
    """Midpoint rule, keeping the running total."""
    edges = np.linspace(0, zs.max(), N_STEPS + 1)
    dz = edges[1] - edges[0]
    u = 1 + edges[:-1] + dz / 2
    hubble = np.sqrt(Om * u**3 + (1 - Om - OL) * u**2 + OL)
    total = np.concatenate([[0.0], np.cumsum(dz / hubble)])
    return np.interp(zs, edges, total)


def bend(chi, Ok):
    if abs(Ok) < 1e-9:
        return chi
    root = np.sqrt(abs(Ok))
    if Ok > 0:
        return np.sinh(root * chi) / root
    return np.sin(root * chi) / root


def distance_modulus(zs, Om, OL):
    zs = np.asarray(zs, dtype=float)
    transverse = bend(comoving(zs, Om, OL), 1 - Om - OL)
    lum_dist = D_H * (1 + zs) * abs(transverse)
    return 25 + 5 * np.log10(lum_dist)


# %%
def supernova_chi2(zs, mus, errs, Om, OL):
    pulls = (mus - distance_modulus(zs, Om, OL)) / errs
    return float(np.dot(pulls, pulls))


# %%
def aic(chisq, p, N):
    return chisq + 2 * p + 2 * p * (p + 1) / (N - p - 1)


# %%
def aic_ratio(first, second):
    diff = first - second
    return np.exp(0.5 * diff)


# %%
def log_evidence(table):
    table = np.asarray(table)
    return logsumexp(-table / 2) - math.log(table.size)


def bayes_factor(table1, table2):
    lnK = log_evidence(table1) - log_evidence(table2)
    return np.exp(lnK)


# %%
SCALE = [(30, "very strong"), (10, "strong"), (3, "substantial")]


def jeffreys(K):
    strength = max(K, 1 / K)
    for threshold, words in SCALE:
        if strength > threshold:
            return words
    return "barely worth mentioning"


# %%
def had_big_bang(Om, OL, z_max):
    # E^2 is a cubic in 1+z: try the far end and the turning point
    Ok = 1 - Om - OL
    places = [1 + z_max]
    if Om > 0:
        turn = -2 * Ok / (3 * Om)
        if 1 < turn < 1 + z_max:
            places.append(turn)
    return all(Om * s**3 + Ok * s**2 + OL > 0 for s in places)


def zoom_min(f, lo, hi):
    """Lowest value of f between lo and hi, from grids that close in."""
    for _ in range(7):
        xs = np.linspace(lo, hi, 11)
        vals = [f(x) for x in xs]
        best = int(np.argmin(vals))
        lo = xs[max(best - 1, 0)]
        hi = xs[min(best + 1, 10)]
    return vals[best]


def flat_vs_curved(zs, mus, errs):
    def safe_chi2(Om, OL):
        if not had_big_bang(Om, OL, max(zs)):
            return np.inf
        return supernova_chi2(zs, mus, errs, Om, OL)

    def best_for(Om):
        return zoom_min(lambda OL: safe_chi2(Om, OL), 0, 1.5)

    chi_flat = zoom_min(lambda Om: safe_chi2(Om, 1 - Om), 0, 1)
    chi_curved = zoom_min(best_for, 0, 1)
    n = len(zs)
    scores = {"flat": aic(chi_flat, 1, n), "curved": aic(chi_curved, 2, n)}
    winner = min(scores, key=scores.get)
    return scores["flat"], scores["curved"], winner
