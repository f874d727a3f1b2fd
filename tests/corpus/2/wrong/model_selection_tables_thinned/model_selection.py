# %%
import numpy as np
from scipy.optimize import minimize, minimize_scalar

import bayesgrade

from cosmology import distance_modulus


# %%
bayesgrade.check(distance_modulus)


# %%
def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    pulls = (mu - distance_modulus(z, omega_m, omega_l)) / sigma
    return np.sum(pulls**2)


# %%
def aic(chi2_min, n_params, n_data):
    correction = 2 * n_params * (n_params + 1) / (n_data - n_params - 1)
    return chi2_min + 2 * n_params + correction


# %%
bayesgrade.check(aic)


# %%
def aic_ratio(aic_1, aic_2):
    delta = aic_1 - aic_2
    return float(np.exp(0.5 * delta))


# %%
bayesgrade.check(aic_ratio)


# %%
def log_evidence(chi2):
    chi2 = np.asarray(chi2)
    if chi2.ndim == 2:
        chi2 = chi2[::2, ::2]
    best = chi2.min()
    return np.log(np.mean(np.exp(-0.5 * (chi2 - best)))) - 0.5 * best


def bayes_factor(chi2_grid_1, chi2_grid_2):
    return np.exp(log_evidence(chi2_grid_1) - log_evidence(chi2_grid_2))


# %%
bayesgrade.check(bayes_factor)


# %%
def jeffreys(k):
    if k < 1:
        k = 1 / k
    if k < 3:
        return "barely worth mentioning"
    if k < 10:
        return "substantial"
    if k <= 30:
        return "strong"
    return "very strong"


# %%
bayesgrade.check(jeffreys)


# %%
def flat_vs_curved(z, mu, sigma):
    x = 1 + np.linspace(0, z.max(), 200)

    def cost(theta):
        om, ol = theta
        if not (0 <= om <= 1 and 0 <= ol <= 1.5):
            return np.inf
        if np.min(om * x**3 + (1 - om - ol) * x**2 + ol) <= 0:
            return np.inf
        return supernova_chi2(z, mu, sigma, om, ol)

    flat = minimize_scalar(lambda om: cost((om, 1 - om)), bounds=(0, 1), method="bounded")
    starts = [(0.3, 0.7), (0.7, 0.3), (0.6, 0.95)]
    chi2_curved = min(minimize(cost, s, method="Nelder-Mead").fun for s in starts)
    n = len(z)
    aic_flat, aic_curved = aic(flat.fun, 1, n), aic(chi2_curved, 2, n)
    return aic_flat, aic_curved, "flat" if aic_flat < aic_curved else "curved"


# %%
bayesgrade.check(flat_vs_curved)
