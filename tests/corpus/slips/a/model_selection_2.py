# %%
import numpy as np

H0 = 70.0
C = 299792.458
HUBBLE_DISTANCE = C / H0  # Mpc
N_STEPS = 800


# %%
def e_squared(z, om, ol):
    a = 1 + z
    return om * a**3 + (1 - om - ol) * a**2 + ol


def comoving(z, om, ol):
    """Midpoint rule, keeping the running total."""
    edges = np.linspace(0, np.max(z), N_STEPS + 1)
    mids = (edges[1:] + edges[:-1]) / 2
    pieces = np.diff(edges) / np.sqrt(e_squared(mids, om, ol))
    return np.interp(z, edges, np.append(0, np.cumsum(pieces)))


def curve(r, ok):
    if abs(ok) < 1e-9:
        return r
    root = abs(ok) ** 0.5
    if ok > 0:
        return np.sinh(root * r) / root
    return np.sin(root * r) / root


def distance_modulus(z, om, ol):
    transverse = curve(comoving(z, om, ol), 1 - om - ol)
    lum_dist = HUBBLE_DISTANCE * (1 + z) * abs(transverse)
    return 25 + 5 * np.log10(lum_dist)


# %%
def aic(chisq, p, N):
    return chisq + 2 * p + (2 * p**2 + 2 * p) / (N - p - 1)


# %%
def aic_ratio(first, second):
    difference = first - second
    ratio = np.exp(0.5 * difference)
    return ratio


# %%
def log_evidence(table):
    best = table.min()
    total = np.exp(-0.5 * (table - best)).sum()
    return np.log(total / table.size) - 0.5 * best


def bayes_factor(table_1, table_2):
    return np.exp(log_evidence(table_1) - log_evidence(table_2))


# %%
SCALE = [(30, "very strong"), (10, "strong"), (3, "substantial")]


def jeffreys(K):
    strength = max(K, 1 / K)
    for threshold, words in SCALE:
        if strength > threshold:
            return words
    return "barely worth mentioning"


# %%
def safe_chi2(data, om, ol):
    z, mu, sigma = data
    if e_squared(np.linspace(0, z.max(), 2 * N_STEPS + 1), om, ol).min() <= 0:
        return np.inf
    return np.sum((mu - distance_modulus(z, om, ol)) ** 2 / sigma**2)


def zoom_min(f, lo, hi):
    """Smallest value of f, from grids that close in on it."""
    for _ in range(6):
        points = np.linspace(lo, hi, 11)
        values = [f(point) for point in points]
        k = np.argmin(values)
        lo = points[max(k - 1, 0)]
        hi = points[min(k + 1, 10)]
    return values[k]


def flat_vs_curved(z, mu, sigma):
    data = (z, mu, sigma)

    def best_at(om):
        return zoom_min(lambda ol: safe_chi2(data, om, ol), 0, 1.5)

    chi2_flat = zoom_min(lambda om: safe_chi2(data, om, 1 - om), 0, 1)
    chi2_curved = zoom_min(best_at, 0, 1)
    scores = [aic(chi2_flat, 1, z.size), aic(chi2_curved, 2, z.size)]
    return scores[0], scores[1], ["flat", "curved"][np.argmin(scores)]
