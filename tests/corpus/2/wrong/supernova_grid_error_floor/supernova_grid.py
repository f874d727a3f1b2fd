# %%
import numpy as np

import bayesgrade

from cosmology import distance_modulus


# %%
bayesgrade.check(distance_modulus)


# %%
def supernova_chi2(z, mu, sigma, om, ol):
    residual = mu - distance_modulus(z, om, ol)
    sigma = np.maximum(sigma, 0.04)
    return float(np.dot(residual**2, 1 / sigma**2))


# %%
bayesgrade.check(supernova_chi2)


# %%
def central_68(grid, p):
    cdf = (np.cumsum(p) - p / 2) / p.sum()
    return np.interp(0.16, cdf, grid), np.interp(0.84, cdf, grid)


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    chi2 = np.array([[supernova_chi2(z, mu, sigma, om, ol) for ol in ol_grid] for om in om_grid])
    joint = np.exp(-(chi2 - chi2.min()) / 2)
    return central_68(om_grid, joint.sum(axis=1)), central_68(ol_grid, joint.sum(axis=0))


# %%
bayesgrade.check(supernova_intervals)
