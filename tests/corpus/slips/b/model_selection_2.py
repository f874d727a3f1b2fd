# %%
import math

import numpy as np

H_0 = 70
c = 2.99792458e5
TINY = 1e-10


# %%
def hubble_squared(zp1, matter, vacuum):
    return matter * zp1**3 + (1 - matter - vacuum) * zp1**2 + vacuum


def distance_modulus(redshift, matter, vacuum):
    zz, dz = np.linspace(0.0, np.amax(redshift), 1201, retstep=True)
    f = 1 / np.sqrt(hubble_squared(1 + zz, matter, vacuum))

    # trapezium rule by hand
    integral = np.zeros(len(zz))
    integral[1:] = np.cumsum(0.5 * (f[:-1] + f[1:]) * dz)
    dist = np.interp(redshift, zz, integral)

    omk = 1 - matter - vacuum
    if omk > TINY:
        dist = np.sinh(math.sqrt(omk) * dist) / math.sqrt(omk)
    if omk < -TINY:
        dist = np.sin(math.sqrt(-omk) * dist) / math.sqrt(-omk)

    mpc = (1 + redshift) * c * np.fabs(dist) / H_0
    modulus = 5 * np.log10(mpc) + 25
    return modulus


# %%
def aic(best, k, n):
    top = 2 * k * (k + 1)
    bottom = n - k - 1
    value = best + 2 * k + top / bottom
    return value


# %%
def aic_ratio(A1, A2):
    return math.e ** (-(A2 - A1) / 2)


# %%
def bayes_factor(one, two):
    min1 = np.amin(one)
    min2 = np.amin(two)
    avg1 = np.sum(np.exp((min1 - one) / 2)) / one.size
    avg2 = np.sum(np.exp((min2 - two) / 2)) / two.size
    # put back what the two shifts took out
    restore = np.exp((min2 - min1) / 2)
    return restore * avg1 / avg2


# %%
def jeffreys(factor):
    if factor < 1:
        return jeffreys(1 / factor)
    verdict = "Barely worth mentioning"
    if factor >= 3:
        verdict = "Substantial"
    if factor >= 10:
        verdict = "Strong"
    if factor > 30:
        verdict = "Very strong"
    return verdict


# %%
def golden(func, left, right):
    """Golden-section search. Returns the smallest value."""
    g = (math.sqrt(5) - 1) / 2
    for _ in range(22):
        p = right - g * (right - left)
        q = left + g * (right - left)
        fp, fq = func(p), func(q)
        if fp <= fq:
            right = q
        else:
            left = p
    return min(fp, fq)


def flat_vs_curved(redshift, observed, errors):
    stretch = 1 + np.linspace(0.0, np.amax(redshift), 1201)

    def score(m, v):
        if np.min(hubble_squared(stretch, m, v)) <= 0:
            return math.inf
        return np.sum(((observed - distance_modulus(redshift, m, v)) / errors) ** 2)

    def along_flat(m):
        return score(m, 1 - m)

    def along_valley(m):
        return golden(lambda v: score(m, v), 0, 1.5)

    count = len(redshift)
    flat = aic(golden(along_flat, 0, 1), 1, count)
    curved = aic(golden(along_valley, 0, 1), 2, count)
    winner = "curved" if curved < flat else "flat"
    return flat, curved, winner
