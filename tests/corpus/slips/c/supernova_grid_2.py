# %%
import numpy as np

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


# %%
def joint_probability(chisq):
    w = np.exp(-0.5 * (chisq - chisq.min()))
    w /= w.sum()
    return w


def marginalize(P):
    first = P.sum(axis=1)
    second = P.sum(axis=0)
    return first, second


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
def supernova_intervals(zs, mus, errs, Oms, OLs):
    surface = np.array([[supernova_chi2(zs, mus, errs, m, l) for l in OLs] for m in Oms])
    marginals = marginalize(joint_probability(surface))
    answer = []
    for values, probs in zip([Oms, OLs], marginals):
        cdf = np.cumsum(probs) - probs / 2
        answer.append(tuple(np.interp([0.16, 0.84], cdf, values)))
    return tuple(answer)
