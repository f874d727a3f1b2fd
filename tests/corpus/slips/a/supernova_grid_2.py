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
def supernova_chi2(z, mu_obs, err, om, ol):
    mu_model = distance_modulus(z, om, ol)
    return float(np.sum((mu_obs - mu_model) ** 2 / err**2))


# %%
def supernova_intervals(z, mu_obs, err, oms, ols):
    table = np.array([[supernova_chi2(z, mu_obs, err, m, l) for l in ols] for m in oms])
    table -= table.min()
    post = np.exp(-0.5 * table)
    post /= post.sum()
    answer = []
    for values, marginal in [(oms, post.sum(axis=1)), (ols, post.sum(axis=0))]:
        cumulative = marginal.cumsum()
        lo = values[cumulative >= 0.16][0]
        hi = values[cumulative >= 0.84][0]
        answer.append((lo, hi))
    return tuple(answer)
